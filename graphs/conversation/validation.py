"""Validation: every draft goes through its action's checks, and the findings say what happens next."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import ClassVar, Literal, TypeVar

from config.replies import Phrase, has_phrase, say
from graphs import reading
from graphs.context import TurnContext
from graphs.findings import Caution, Check, Filled, Finding, Missing, NeedsApproval, Refused
from graphs.reading.note import Note
from ledger.drafts import Draft
from ledger.people import EVERYONE, Person, Role
from ledger.proposals import LIFETIME, Question

MOST_ACTIONS = 200  # in one message

Step = Literal["refuse", "ask", "confirm", "approve", "act"]
Kind = TypeVar("Kind", bound=Finding)


class ActionRules:
    """The half of an action that only reads. `bot.actions.base.Action` adds the half that writes."""

    type: ClassVar[str]
    roles: ClassVar[frozenset[Role]] = EVERYONE
    menu: ClassVar[str | None] = None  # its command in the chat app's menu, described by the phrase `menu.<command>`
    moves_money: ClassVar[bool] = False
    safe_if_forged: ClassVar[bool] = False  # may come by SMS
    before_answers: ClassVar[bool] = False  # its command words are never an answer to an open question
    is_an_aside: ClassVar[bool] = False  # a bare figure or a "yes" that follows it may be about it
    totalled_with: ClassVar[str | None] = None  # another type of action, in a card's total
    card_lifetime: ClassVar[timedelta] = LIFETIME
    checks: ClassVar[Sequence[Check]] = ()  # complete the draft; each must bear with empty fields
    rules: ClassVar[Sequence[Check]] = ()  # weigh a complete draft against the book

    def hear(self, note: Note, ctx: TurnContext) -> Sequence[Draft]:
        """For an action with command words of its own. It is tried before the general reader."""
        return ()

    def overhear(self, note: Note, ctx: TurnContext) -> Sequence[Draft]:
        """The last try at a message in which the rules found nothing definite."""
        return ()

    def takes_a_no(self, ctx: TurnContext) -> bool:
        """Whether a message that reads as a typed no is this action's command instead: a borrower's STOP."""
        return False

    def answer(self, note: Note, drafts: tuple[Draft, ...], question: Question) -> tuple[Draft, ...] | None:
        """Merge a typed answer, or give `None` if the note is no answer."""
        return reading.answer(note, drafts, question.index, question.field)

    def correct(self, note: Note, drafts: tuple[Draft, ...]) -> tuple[Draft, ...] | None:
        return reading.correct(note, drafts)

    def rework(self, drafts: tuple[Draft, ...], ctx: TurnContext) -> tuple[Draft, ...]:
        """All the message's drafts, once each is complete, for an action that stands for or changes others."""
        return drafts

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        """The draft's lines on a card."""
        return ()

    def prepare(self, draft: Draft, ctx: TurnContext) -> Draft:
        """Slow work, such as a model call, which may not run inside the transaction."""
        return draft


@dataclass(frozen=True, slots=True)
class Consent:
    """A tap that agreed, and the warnings that its card showed."""

    warned: tuple[str, ...] = ()


@dataclass
class Validation:
    drafts: list[Draft]
    findings: list[tuple[int, Finding]] = field(default_factory=list)  # each with the index of its draft

    def all(self, kind: type[Kind]) -> list[Kind]:
        return [finding for _, finding in self.findings if isinstance(finding, kind)]

    @property
    def warnings(self) -> dict[str, Phrase]:
        return {caution.reason: caution.warning for caution in self.all(Caution) if caution.warning}

    def next_step(self, consent: Consent | None, approver: Person | None) -> Step:
        if self.all(Refused):
            return "refuse"
        if self.all(Missing):
            return "ask"
        if self.warnings.keys() - consent.warned if consent else self.all(Caution):
            return "approve" if approver else "confirm"
        return "approve" if self.all(NeedsApproval) and not approver else "act"

    def apply(self, index: int, checks: Sequence[Check], ctx: TurnContext) -> None:
        for check in checks:
            for finding in check(self.drafts[index], ctx):
                self.findings.append((index, finding))
                if isinstance(finding, Filled):
                    self.drafts[index] = self.drafts[index].settled(**finding.fields)
                if isinstance(finding, Refused):
                    return


def validate_drafts(drafts: Sequence[Draft], ctx: TurnContext, actions: Mapping[str, ActionRules]) -> Validation:
    validation = Validation(list(drafts))
    if len(drafts) > MOST_ACTIONS:
        validation.findings.append((0, Refused(say("refuse.too_many_actions", most=MOST_ACTIONS))))
        return validation
    for index, draft in enumerate(drafts):
        action = actions[draft.type]
        refusals = [(index, refusal) for refusal in _sender_may(action, ctx)]
        validation.findings += refusals
        validation.apply(index, () if refusals else action.checks, ctx)
    if any(isinstance(finding, Refused | Missing) for _, finding in validation.findings):
        return validation

    complete = tuple(validation.drafts)
    for kind in dict.fromkeys(draft.type for draft in complete):
        if (reworked := actions[kind].rework(complete, ctx)) != complete:
            return validate_drafts(reworked, ctx, actions)

    ctx.batch = complete
    for index, draft in enumerate(drafts):
        action = actions[draft.type]
        validation.apply(index, (_flags_bring_a_card, *action.rules) if action.moves_money else action.rules, ctx)
    if sum(actions[draft.type].moves_money for draft in drafts) > 1:
        validation.findings.append((0, Caution("several")))
    return validation


def _sender_may(action: ActionRules, ctx: TurnContext) -> Iterator[Refused]:
    if not ctx.sender.is_active:
        yield Refused(say("refuse.no_access", who=ctx.sender))
    elif ctx.sender.role not in action.roles:
        yield Refused(
            say("refuse.needs_supervisor" if ctx.sender.is_staff and "supervisor" in action.roles else "refuse.role")
        )
    elif ctx.message.forgeable and not action.safe_if_forged:
        yield Refused(say("refuse.forgeable"))


def _flags_bring_a_card(draft: Draft, ctx: TurnContext) -> Iterator[Caution]:
    for flag in draft.flags:
        if flag.kind == "model_only" and not ctx.settings.cards.model_readings:
            continue
        key = f"card.flag_{flag.kind}"
        yield Caution(f"{flag.kind} {flag.said}".strip(), say(key, said=flag.said) if has_phrase(key) else None)
