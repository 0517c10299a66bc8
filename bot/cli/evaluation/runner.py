"""Running cases through the real graph, in a dry run, with all of the reader or a part of it."""

import uuid
from collections.abc import Callable, Sequence
from datetime import date, datetime, time

from langchain_core.messages import BaseMessage

from bot.app import App
from bot.cli.evaluation.cases import Case
from bot.cli.evaluation.plain import plain_call
from bot.cli.evaluation.scoring import Result
from bot.cli.terminal.lines import Line, send
from bot.messages import Answer
from config.errors import UserError
from config.settings.core import PaymentSettings
from graphs import reading
from graphs.conversation.offers import SUGGESTION
from graphs.model.client import Attempt, Extractor
from graphs.model.tools import Tool
from graphs.reading.note import Note, Reading
from ledger.proposals import token_of
from ledger.store import proposals
from ledger.store.auditing.audit import Event
from ledger.store.identity import people

CASES_DAY = date(2026, 3, 11)  # for a case that does not say when it was sent


class EvaluationRun:
    def __init__(self, app: App, day: date = CASES_DAY) -> None:
        self._app, self._day = app, day
        self._model, self._extractor = app.model, _remembering(app.extractor) if app.extractor else None
        # Only the reading is scored, so nobody lacks the right to pay, and no policy answer is written.
        anyone_may_pay = PaymentSettings(gateway="sandbox", payers="officers", approve_new_payees=False)
        self._settings = app.settings.model_copy(update={"payments": anyone_may_pay})
        app.model = None

    def readers(self) -> dict[str, Callable[[Case], Result]]:
        """From the least to the whole."""
        return {
            "one plain call": self.plain,
            "model, validated": lambda case: self._run(case, _no_rules, self._extractor, max_tries=1),
            "model, with reflection": lambda case: self._run(case, _no_rules, self._extractor),
            "rules alone": lambda case: self._run(case, reading.read_by_grammar, None),
            "rules and model": self.as_set_up,
        }

    def as_set_up(self, case: Case) -> Result:
        return self._run(case, reading.read_by_grammar, self._extractor)

    def plain(self, case: Case) -> Result:
        assert self._model is not None
        sender = self._app.person(case.who)
        scene = self._app.scene(sender, sender.day_of(self._sent_at(case)))
        return Result(case, [plain_call(self._model, case.text, scene)])

    def _run(self, case: Case, rules: Callable[[Note], Reading], extractor: Extractor | None, **model: int) -> Result:
        app = self._app
        app.rules, app.extractor = rules, extractor
        app.settings = self._settings.model_copy(update={"model": self._settings.model.model_copy(update=model)})
        sender = {"as": case.who, "at": self._sent_at(case), "thread": uuid.uuid4().hex}
        events = list[Event]()
        answers = [send(app, Line.model_validate(sender | {"text": case.text}), events.append)]
        if answers[0].outcome == "ask" and case.expect.answer is not None:
            answers.append(send(app, Line.model_validate(sender | {"text": case.expect.answer})))
        money = frozenset(kind for kind, action in app.actions.items() if action.moves_money)
        read = next((event.detail["actions"] for event in events if event.name == "reading"), ())
        return Result(case, answers, money, self._suggested(answers[0]), read)

    def check(self, cases: Sequence[Case]) -> None:
        """A case that could never be read would be refused, and a refusal can count as right."""
        for case in cases:
            if people.find(self._app.db, case.who) is None:
                raise UserError(f'Case {case.id} is from "{case.who}", who is not in this book.')
            for label in (*case.expect.actions, *case.expect.then):
                if label.type not in self._app.actions:
                    raise UserError(f'Case {case.id} expects "{label.type}", which is no type of action.')

    def _suggested(self, answer: Answer) -> list[str]:
        tokens = {token_of(button["data"]) for reply in answer.replies for button in reply["buttons"]}
        offers = filter(None, (proposals.find(self._app.db, token) for token in tokens))
        return [option.drafts[0].type for one in offers if one.topic == SUGGESTION for option in one.options]

    def _sent_at(self, case: Case) -> datetime:
        return case.at or datetime.combine(self._day, time(10), self._app.person(case.who).country.zone)


def _no_rules(note: Note) -> Reading:
    return Reading(sure=False)


def _remembering(extractor: Extractor) -> Extractor:
    """The readers that are compared share their first call, so it is paid for once."""
    answers: dict[str, Attempt] = {}

    def extract(prompt: list[BaseMessage], tools: Sequence[Tool]) -> Attempt:
        key = repr([message.content for message in prompt])
        if key not in answers:
            answers[key] = extractor(prompt, tools)
        return answers[key]

    return extract
