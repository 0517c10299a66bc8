"""A supervisor forgives late fees, or interest that is not yet due, or writes a loan off. Each needs a reason."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import ClassVar

import regex

from bot.actions.command import CommandAction, always_a_card
from bot.core.unit_of_work import UnitOfWork
from bot.features.loans import adjusting
from bot.features.loans.loan_checks import a_second_person_agrees
from config.commands.words import mentions, wordings
from config.replies import Phrase, say
from graphs import checks
from graphs.catalogue.arguments import LONGEST_TEXT, Arguments, Borrower, Sum, Text
from graphs.catalogue.request import Request
from graphs.context import TurnContext
from graphs.findings import Caution, Check, Filled, Finding, Refused
from ledger.drafts import Doubt, Draft
from ledger.loan import Adjustment, AdjustmentKind, Loan
from ledger.money import Money
from ledger.people import SUPERVISORS
from ledger.position import Position
from ledger.settlement import to_settle
from ledger.store.identity import people

_BEFORE_THE_REASON = regex.compile(
    rf"(?:[,;:.\n]|\s-)\s+(?:{wordings('waiver.because')})?|{wordings('waiver.because')}", regex.I
)


class WaiverArguments(Arguments):
    borrower: Borrower
    amount: Sum = None
    reason: Text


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


class Forgiving(CommandAction):
    kind: ClassVar[AdjustmentKind]
    arguments = WaiverArguments
    roles = SUPERVISORS
    moves_money = True
    belongs_to_core = True
    checks = (
        checks.borrower_is_theirs,
        checks.loan_is_chosen,
        checks.amount_is_money,
        checks.needs("borrower"),
        sum_is_owed,
        checks.currency_is_the_branchs,
    )
    rules: ClassVar[Sequence[Check]] = (always_a_card,)

    def drafts_for(self, request: Request) -> Sequence[Draft]:
        """The order may stand before its reason or after it. A sum in the reason is not the sum to forgive."""
        first, *rest = _BEFORE_THE_REASON.split(request.text, maxsplit=1)
        order, reason = first, "".join(rest)
        if reason and mentions("waiver.order", reason) and not mentions("waiver.order", first):
            order, reason = reason, first
        reason = " ".join(reason.split()).strip(":,.- ")[:LONGEST_TEXT]
        start = request.text.index(order)
        sums = [one for one in request.of("figure") if start <= one.start < start + len(order)]
        (draft,) = super().drafts_for(replace(request, found={**request.found, "sum": sums}))
        draft = draft.with_details(reason=reason) if reason and "reason" not in draft.details else draft
        # With no sum it would be all of it, which "half" and "the interest: 500" do not mean.
        is_a_part = "%" in order or mentions("waiver.a_part", order)
        if is_a_part or (not sums and any(reason.startswith(one.text) for one in request.of("figure"))):
            return [draft.settled(amount=None, doubts=(*draft.doubts, Doubt(field="amount", kind="ambiguous")))]
        return [draft]

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        position = ctx.position(ctx.loan(draft))
        left = position.outstanding - draft.money
        if self.kind == "interest_waiver":  # its card gives the sum that closes the loan
            left = min(left, to_settle(position))
        return [
            say(f"waiver.{self.type}_card", amount=draft.money, borrower=ctx.borrower(draft), left=left),
            say("waiver.reason", reason=WaiverArguments.of(draft).reason),
        ]

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> Draft:
        change = Adjustment(self.kind, ctx.position(ctx.loan(draft)).day, draft.money.minor)
        loan = adjusting.adjust(uow, ctx.loan(draft), change, WaiverArguments.of(draft).reason, ctx.sender)
        self.announce(draft, loan, ctx, uow)
        return adjusting.undoing(loan)

    def announce(self, draft: Draft, loan: Loan, ctx: TurnContext, uow: UnitOfWork) -> None:
        done = say(f"waiver.{self.type}_done", amount=draft.money, borrower=ctx.borrower(draft))
        adjusting.announce(uow, ctx.sender, ctx.borrower(draft), loan, done)


class WaivePenalty(Forgiving):
    type = "waive_penalty"
    description = "Forgive a borrower's late fees"
    kind = "penalty_waiver"


class WaiveInterest(Forgiving):
    type = "waive_interest"
    description = "Forgive interest that is not yet due"
    kind = "interest_waiver"


def write_off_is_seen(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    loan = ctx.loan(draft)
    if not (ctx.position(loan).arrears or loan.is_reported_dead):
        yield Caution("up to date", say("waiver.up_to_date"))
    if ctx.settings.loans.approve_write_offs and people.supervisors(ctx.db, loan.branch, but=[ctx.sender.id]):
        yield from a_second_person_agrees(draft, ctx)


class WriteOff(Forgiving):
    type = "write_off"
    description = "Write a loan off as a bad debt"
    kind = "write_off"
    rules = (always_a_card, write_off_is_seen)

    def announce(self, draft: Draft, loan: Loan, ctx: TurnContext, uow: UnitOfWork) -> None:
        """Not to the borrower: it is the lender's own accounting, which frees them of nothing."""
        values = {"amount": draft.money, "borrower": ctx.borrower(draft)}
        uow.tell(ctx.sender, say("waiver.write_off_done", **values))
        for supervisor in [] if ctx.approver else people.supervisors(uow.conn, loan.branch, but=[ctx.sender.id]):
            uow.tell(supervisor, say("waiver.written_off_by", who=ctx.sender, **values))


ACTIONS = (WaivePenalty, WaiveInterest, WriteOff)
