"""Saving a supervisor's answer to a question that the documents did not answer, so that they do next time."""

import hashlib
import json
from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path

from bot.actions.command import CommandAction, always_a_card
from bot.core.unit_of_work import UnitOfWork
from bot.spreadsheets.writing import replacing
from config.replies import Phrase, say
from graphs.catalogue.arguments import Arguments
from graphs.context import TurnContext
from graphs.policy.index import FOLDER
from graphs.policy.passages import Audience
from ledger.drafts import Draft
from ledger.people import SUPERVISORS, Person
from ledger.proposals import Option
from ledger.store.auditing import audit
from ledger.store.database import Reader
from ledger.store.schema.conversation import audit_log

ASKED_WITHIN = timedelta(days=3)
LONGEST_HEADING = 200  # characters


def unanswered_question(db: Reader, asker: Person, now: datetime) -> str | None:
    """Their last question on the rules, if it is recent and the documents had no answer."""
    for search in audit.last(db, 1, *audit.matching(person=asker.id, event="policy_search")):
        if json.loads(search["detail"]).get("answer") or now - datetime.fromisoformat(search["at"]) > ASKED_WITHIN:
            return None
        asked = audit.last(db, 1, audit_log.c.turn == search["turn"], *audit.matching(event="message"))
        return next((row["text"] for row in asked), None)
    return None


def offer_to_save(uow: UnitOfWork, supervisor: Person, asker: Person, answer: str) -> None:
    if question := unanswered_question(uow.conn, asker, uow.now):
        details = {"question": question, "answer": answer, "branch": asker.branch, "staff_only": str(asker.is_staff)}
        saving = Option(label=say("policy.save"), drafts=(Draft(type=SavePassage.type, details=details),))
        uow.tell(supervisor, say("policy.may_save"), buttons=uow.offer(supervisor, saving))


def save_passage(home: Path, question: str, answer: str, audience: Audience) -> Path:
    """One file a question, so that a newer answer takes the older one's place. Gives the file."""
    heading = _heading(question)
    path = home / FOLDER / audience.folder / file_name(question)
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft:
        draft.write_text(f"# {_as_text(heading)}\n\n{_as_text(' '.join(answer.split()))}\n", "utf-8")
    return path


def save_answer(uow: UnitOfWork, question: str, answer: str, audience: Audience) -> None:
    path = save_passage(uow.settings.home, question, answer, audience)
    uow.trail.record("policy_added", text=answer, file=path.name)


def file_name(question: str) -> str:
    return f"answer-{hashlib.sha256(_heading(question).casefold().encode()).hexdigest()[:8]}.md"


def _heading(question: str) -> str:
    return " ".join(question.split())[:LONGEST_HEADING]


def _as_text(words: str) -> str:
    return "".join(f"\\{mark}" if mark in "\\`*_~#<>[]|&-+" else mark for mark in words)


class PassageArguments(Arguments):
    question: str
    answer: str
    branch: str
    staff_only: bool


class SavePassage(CommandAction):
    type = "save_passage"
    arguments = PassageArguments
    roles = SUPERVISORS
    rules = (always_a_card,)

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        passage = PassageArguments.of(draft)
        readers = say("policy.for_staff" if passage.staff_only else "policy.of_branch", branch=passage.branch)
        return [say("policy.save_card", question=passage.question, answer=passage.answer), readers]

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        passage = PassageArguments.of(draft)
        if not self.app.dry_run:
            save_answer(uow, passage.question, passage.answer, Audience(passage.staff_only, passage.branch))
        uow.tell(ctx.sender, say("policy.saved"))


ACTIONS = (SavePassage,)
