"""A supervisor forgives late fees, or interest that is not yet due, or writes a loan off. Each needs a reason."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import ClassVar

import regex

from bot.actions.command import (
    CommandAction,
    always_a_card,
    borrower_fields,
    every_sum,
    free_words,
    is_an_order,
    with_ids,
)
from bot.core.unit_of_work import UnitOfWork
from bot.features.repayments.booking import standing
from config.commands import heard
from config.commands.words import mentions, wordings
from config.replies import Phrase, say
from graphs import checks, reading
from graphs.context import TurnContext
from graphs.findings import Filled, Finding, Missing, Refused
from graphs.reading.note import Note
from ledger.drafts import Doubt, Draft
from ledger.loan import Adjustment, AdjustmentKind
from ledger.money import Money
from ledger.people import SUPERVISORS
from ledger.position import Position
from ledger.proposals import Question
from ledger.store.lending import loan_events

LONGEST_REASON = 300  # characters
_BEFORE_THE_REASON = regex.compile(
    rf"(?:[,;:.\n]|\s-)\s+(?:{wordings('waiver.because')})?|{wordings('waiver.because')}", regex.I
)


def _order_and_reason(text: str) -> tuple[str, str]:
    order, *reason = _BEFORE_THE_REASON.split(text, maxsplit=1)
    return order, " ".join("".join(reason).split()).strip(":,.- ")[:LONGEST_REASON]


def _opens_with_a_sum(reason: str, note: Note) -> bool:
    """As in "waive the interest: 500", where no sum would mean all of it."""
    return any(reason.startswith(span.text) for span in every_sum(note))


def _waivable(draft: Draft, position: Position) -> Money:
    if draft.type == WaivePenalty.type:
        return position.penalties
    if draft.type == WaiveInterest.type:
        return position.money(sum(row.interest for row in position.owing if row.due_on > position.day))
    return position.outstanding


def sum_is_owed(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """With no sum named, it is all that there is. A loan is written off whole."""
    if draft.loan is None:
        return
    most, borrower = _waivable(draft, ctx.position(ctx.loan(draft))), ctx.borrower(draft)
    if not most:
        yield Refused(say(f"waiver.{draft.type}_none", borrower=borrower))
    elif checks.is_unsaid(draft, "amount"):
        yield Filled({"amount": most.major})
    elif draft.amount and draft.amount > most.major:
        yield Refused(say("waiver.too_much", most=most))
    elif draft.type == WriteOff.type and draft.amount != most.major:
        yield Refused(say("waiver.only_whole", owed=most))


def reason_is_given(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    if not draft.details.get("reason"):
        yield Missing("reason", say("waiver.why"))


class Forgiving(CommandAction):
    kind: ClassVar[AdjustmentKind]
    roles = SUPERVISORS
    moves_money = True
    checks = (
        checks.borrower_is_theirs,
        checks.loan_is_chosen,
        checks.amount_is_money,
        checks.needs("borrower"),
        sum_is_owed,
        checks.currency_is_the_branchs,
        reason_is_given,
    )
    rules = (always_a_card,)

    @abstractmethod
    def is_meant(self, order: str, note: Note) -> bool: ...

    def hear(self, note: Note, ctx: TurnContext) -> Sequence[Draft]:
        order, reason = _order_and_reason(note.text)
        if not ctx.sender.is_staff:
            return []
        if self.is_meant(order, note):
            spans = [span for span in with_ids(note) if span.end <= len(order)]
        elif self._comes_after_its_reason(order, reason, note):
            start = len(order)
            order, reason = reason, " ".join(order.split())[:LONGEST_REASON]
            spans = [span for span in with_ids(note) if span.kind == "borrower" or span.start >= start]
        else:
            return []
        sums = [span.value for span in spans if span.kind == "sum"]
        details = {"reason": reason} if reason else {}
        draft = Draft(type=self.type, details=details, quote=order, **borrower_fields(spans))
        if "%" in order or mentions("waiver.a_part", order) or (not sums and _opens_with_a_sum(reason, note)):
            return [draft.settled(doubts=(*draft.doubts, Doubt(field="amount", kind="ambiguous")))]
        return [draft.settled(amount=sums[-1] if sums else None)]

    def _comes_after_its_reason(self, first: str, rest: str, note: Note) -> bool:
        """As in "Joseph is settling early, waive the interest". With a sum in it, the first half is an entry."""
        has_a_sum = any(span.start < len(first) for span in note.of("sum"))
        if not rest or has_a_sum or "?" in note.text or mentions("waiver.if", note.text):
            return False
        return self.is_meant(rest, reading.preparse(rest, note.scene))

    def answer(self, note: Note, drafts: tuple[Draft, ...], question: Question) -> tuple[Draft, ...] | None:
        if question.field != "reason":
            return super().answer(note, drafts, question)
        reason = free_words(note)
        return (drafts[0].with_details(reason=reason[:LONGEST_REASON]),) if reason else None

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        left = ctx.position(ctx.loan(draft)).outstanding - draft.money
        return [
            say(f"waiver.{self.type}_card", amount=draft.money, borrower=ctx.borrower(draft), left=left),
            say("waiver.reason", reason=draft.details["reason"]),
        ]

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        borrower, loan, reason = ctx.borrower(draft), ctx.loan(draft), draft.details["reason"]
        change = Adjustment(self.kind, ctx.position(loan).day, draft.money.minor)
        loan, entry = loan_events.adjust(uow.conn, loan, change, reason, ctx.sender, uow.now)
        uow.record_posting(entry, borrower.id, amount=draft.amount, currency=loan.currency)
        uow.trail.record(self.kind, borrower=borrower.id, text=reason, amount=draft.amount)
        done = [say(f"waiver.{self.type}_done", amount=draft.money, borrower=borrower)]
        if self.kind == "write_off":
            uow.tell(ctx.sender, *done)  # the lender's own accounting, which frees the borrower of nothing
            return
        for person in (ctx.sender, borrower):
            uow.tell(person, *done, *standing(ctx.position(loan)))


def _is_waiving(order: str, note: Note) -> bool:
    is_an_apology = heard("card.oops", order) is not None  # "माफ़ करना"
    return not is_an_apology and is_an_order("waiver.waive", order, note.spans, "waiver.penalty", "waiver.interest")


class WaivePenalty(Forgiving):
    type = "waive_penalty"
    kind = "penalty_waiver"

    def is_meant(self, order: str, note: Note) -> bool:
        return _is_waiving(order, note) and (
            mentions("waiver.penalty", order) or not mentions("waiver.interest", order)
        )


class WaiveInterest(Forgiving):
    type = "waive_interest"
    kind = "interest_waiver"

    def is_meant(self, order: str, note: Note) -> bool:
        return _is_waiving(order, note) and mentions("waiver.interest", order)


class WriteOff(Forgiving):
    type = "write_off"
    kind = "write_off"

    def is_meant(self, order: str, note: Note) -> bool:
        return is_an_order("waiver.write_off", order, note.spans) and not mentions("waiver.penalty", order)


ACTIONS = (WaivePenalty, WaiveInterest, WriteOff)
