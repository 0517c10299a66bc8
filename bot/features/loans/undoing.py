"""Reversing an adjustment: a waiver, a write-off, a rescheduling, a cancellation, a refund, or a mistaken death."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated, ClassVar, Literal

from bot.actions.command import CommandAction, always_a_card
from bot.core.unit_of_work import UnitOfWork
from bot.features.loans import adjusting, deaths
from bot.features.loans.loan_checks import a_supervisor_decides
from config.replies import Phrase, say
from graphs import checks
from graphs.catalogue.action import ArgumentsModel
from graphs.catalogue.arguments import Arguments, Borrower, Variant
from graphs.context import TurnContext
from graphs.findings import Choice, Filled, Finding, Missing, Refused
from ledger.drafts import Draft
from ledger.loan import Adjustment, Loan
from ledger.payments import DISBURSING
from ledger.people import STAFF
from ledger.store.lending import disbursements, loans

# The kinds of adjustment that each variant of the request means. A holiday is undone by moving the date again.
KINDS = {
    "write_off": ("write_off",),
    "reschedule": ("reschedule",),
    "waiver": ("penalty_waiver", "interest_waiver"),
    "death": ("death", "death_report"),
    "cancellation": ("cancellation",),
    "settlement": ("settlement",),
    "refund": ("refund",),
}


class UndoArguments(Arguments):
    borrower: Borrower
    kind: Annotated[
        Literal["", "write_off", "reschedule", "waiver", "death", "cancellation", "settlement", "refund"], Variant
    ] = ""
    change: str = ""  # the adjustment's number


class WriteOffArguments(Arguments):
    borrower: Borrower
    change: str = ""


def _can_be_undone(change: Adjustment, loan: Loan, theirs: Sequence[Loan], ctx: TurnContext) -> bool:
    """A loan that was corrected, was a top-up or had its payout come back stays cancelled, and is entered anew."""
    if change.kind == "death_report":
        return not loan.last("death")
    if change.kind != "cancellation":
        return True
    is_replaced = any(other.replaces == loan.id for other in theirs)
    return not is_replaced and DISBURSING not in disbursements.paid_from(ctx.db, loan.id)


def change_is_found(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    if (borrower := checks.known_borrower(draft, ctx)) is None:
        return
    variant = "write_off" if draft.type == ReverseWriteOff.type else draft.details.get("kind", "")
    kinds, theirs = KINDS.get(variant) or sum(KINDS.values(), ()), loans.of_borrower(ctx.db, borrower.id)
    found = [
        (change, loan)
        for loan in reversed(theirs)
        for change in reversed(loan.adjustments)
        if change.stands and change.kind in kinds and draft.details.get("change") in (None, str(change.id))
        if _can_be_undone(change, loan, theirs, ctx)
    ]
    choices = [
        Choice(adjusting.name_of(change, loan), {"loan": loan.id, "details": {"change": str(change.id)}})
        for change, loan in found
    ]
    if not choices:
        yield Refused(say("servicing.nothing_to_undo", borrower=borrower))
    elif len(choices) == 1 or variant == "death":
        yield Filled(choices[0].fields)
    else:
        yield Missing("change", say("servicing.which_change", borrower=borrower), tuple(choices[: checks.MOST_CHOICES]))


def _change(draft: Draft, ctx: TurnContext) -> Adjustment:
    return next(change for change in ctx.loan(draft).adjustments if str(change.id) == UndoArguments.of(draft).change)


def is_approved(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """A report of a death changed no sum."""
    if _change(draft, ctx).kind != "death_report":
        yield from a_supervisor_decides(draft, ctx)


class UndoLoanChange(CommandAction):
    type = adjusting.UNDO
    description = "Undo a waiver, a rescheduling, a cancellation or a wrong report of a death"
    arguments: ClassVar[ArgumentsModel] = UndoArguments
    roles = STAFF
    moves_money = True
    checks = (checks.borrower_is_theirs, checks.needs("borrower"), change_is_found)
    rules = (always_a_card, is_approved)

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        loan, change = ctx.loan(draft), _change(draft, ctx)
        without = replace(loan, adjustments=tuple(one for one in loan.adjustments if one is not change))
        values = {"change": adjusting.name_of(change, loan), "left": ctx.position(without).outstanding}
        return [say("servicing.undo_card", borrower=ctx.borrower(draft), **values)]

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        borrower, change = ctx.borrower(draft), _change(draft, ctx)
        if change.kind in KINDS["death"]:
            deaths.dismiss(uow, borrower, ctx.sender)
            return
        loan = adjusting.reverse(uow, ctx.loan(draft), change, ctx.sender)
        news = say("servicing.undone", borrower=borrower, change=adjusting.name_of(change, loan))
        adjusting.announce(uow, ctx.sender, borrower, loan, news)


class ReverseWriteOff(UndoLoanChange):
    type = "reverse_write_off"
    description = "Undo a write-off, so that the loan runs again"
    arguments = WriteOffArguments
    belongs_to_core = True


ACTIONS = (UndoLoanChange, ReverseWriteOff)
