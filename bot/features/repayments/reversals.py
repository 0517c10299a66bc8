"""Taking back a repayment. Nothing is deleted: the journal gets the opposite lines."""

from collections.abc import Iterator, Sequence

from bot.actions.base import Action
from bot.actions.command import always_a_card
from bot.core.unit_of_work import UnitOfWork
from bot.features.cash import holdings
from bot.features.repayments import booking
from config.replies import Phrase, say
from graphs import checks
from graphs.catalogue.arguments import (
    Arguments,
    Borrower,
    Sum,
)
from graphs.catalogue.request import Request
from graphs.context import TurnContext
from graphs.conversation.quoting import quoted_receipt, receipt_number_in
from graphs.findings import Choice, Filled, Finding, Missing, NeedsApproval, Refused
from graphs.reading.note import Note
from ledger.confirmations import is_confirmed
from ledger.deposits import Deposit
from ledger.drafts import Draft
from ledger.loan import Repayment
from ledger.payments import DISBURSING
from ledger.people import STAFF, Person
from ledger.store.accounting import cash
from ledger.store.lending import deposits, loans


class ReversalArguments(Arguments):
    borrower: Borrower
    amount: Sum = None
    receipt: str = ""


def receipts_of(borrower: Person, ctx: TurnContext) -> list[Repayment]:
    """Without the money that came back and so cancelled a loan, which the borrower never had."""
    theirs = loans.of_borrower(ctx.db, borrower.id)
    return [paid for loan in theirs for paid in loan.repayments if paid.held_in != DISBURSING]


def _deposit_made_last(ctx: TurnContext) -> Deposit | None:
    """The sender's last entry, unless that is a repayment."""
    repaid_at = [paid.booked_at for _, paid in loans.booked_by(ctx.db, ctx.sender.id, limit=1)]
    return deposits.last_booked_by(ctx.db, ctx.sender.id, after=max(repaid_at, default=None))


def last_entry_is_meant(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """With nothing to find it by, it is the receipt that the message quotes, or else the sender's last."""
    is_named = draft.borrower and not any(flag.kind == "remembered" for flag in draft.flags)
    if is_named or draft.doubts or draft.amount or draft.reference or ReversalArguments.of(draft).receipt:
        return
    quoted = quoted_receipt(ctx)
    last = [] if ctx.message.quoted else loans.booked_by(ctx.db, ctx.sender.id, limit=1)
    for borrower, paid in [quoted] if quoted else last:
        if draft.borrower in (None, borrower):
            yield Filled({"borrower": borrower, "details": {"receipt": str(paid.id)}})


def repayment_is_found(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    borrower = checks.known_borrower(draft, ctx)
    if borrower is None or draft.doubts:
        return
    standing = [paid for paid in receipts_of(borrower, ctx) if paid.stands]
    fitting = sorted((paid for paid in standing if _fits(paid, draft, borrower)), key=lambda paid: -paid.id)
    if ReversalArguments.of(draft).receipt and not fitting:
        yield Refused(say("repayment.already_reversed", number=ReversalArguments.of(draft).receipt))
    elif draft.amount is None and len(fitting) != 1:
        choices = [Choice(say("repayment.choice", amount=paid.amount, day=paid.on), _fields(paid)) for paid in fitting]
        yield Missing("amount", say("repayment.which", borrower=borrower), tuple(choices[: checks.MOST_CHOICES]))
    elif fitting:
        yield Filled(_fields(fitting[0]))
    else:
        yield Refused(say("repayment.nothing_to_reverse", borrower=borrower, amount=draft.money))


def _fits(paid: Repayment, draft: Draft, borrower: Person) -> bool:
    if ReversalArguments.of(draft).receipt:
        return str(paid.id) == ReversalArguments.of(draft).receipt and draft.amount in (None, paid.amount.major)
    days = (None, paid.on, borrower.day_of(paid.booked_at))
    return (
        draft.amount in (None, paid.amount.major) and draft.reference in (None, paid.reference) and draft.date in days
    )


def _fields(paid: Repayment) -> dict[str, object]:
    sum_paid = {"amount": paid.amount.major, "currency": paid.amount.currency}
    return sum_paid | {"loan": paid.loan, "date": paid.on, "details": {"receipt": str(paid.id)}}


def reversed_repayment(draft: Draft, ctx: TurnContext) -> Repayment:
    return next(paid for paid in ctx.loan(draft).repayments if str(paid.id) == ReversalArguments.of(draft).receipt)


def is_reversed_once(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    if sum(other.details == draft.details for other in ctx.batch) > 1:
        yield Refused(say("repayment.reversed_twice", number=ReversalArguments.of(draft).receipt))


def own_entry_of_today(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    return approval_to_take_back(reversed_repayment(draft, ctx), ctx)


def approval_to_take_back(entry: Repayment | Deposit, ctx: TurnContext) -> Iterator[Finding]:
    sender = ctx.sender
    is_own_of_today = entry.booked_by == sender.id and sender.day_of(entry.booked_at) == sender.day_of(ctx.now)
    if not (is_own_of_today or sender.supervises):
        yield NeedsApproval(say("repayment.not_own_of_today"))
    holder, source = holdings.holder_of(entry.held_in, ctx), entry.number if isinstance(entry, Deposit) else entry.id
    if holder and holdings.takes_a_second_person(holder, ctx) and cash.was_counted(ctx.db, holder, str(source)):
        yield NeedsApproval(say("cash.was_counted", officer=holder))


class ReverseRepayment(Action):
    type = "reverse_repayment"
    description = "Take back a repayment that was booked"
    arguments = ReversalArguments
    has_a_grammar = True
    roles = STAFF
    moves_money = True
    runs_first = True  # which frees a receipt code for the right borrower in the same message
    menu = "undo"
    checks = (
        last_entry_is_meant,
        checks.borrower_is_theirs,
        checks.amount_is_money,
        checks.needs("borrower"),
        checks.currency_is_the_branchs,
        repayment_is_found,
    )
    rules = (is_reversed_once, always_a_card, own_entry_of_today)

    def drafts_for(self, request: Request) -> Sequence[Draft]:
        ctx = request.ctx
        if number := receipt_number_in(request.text):
            return [Draft(type="by_receipt_number", details={"receipt": number})]
        is_bare = not (request.of("borrower") or request.of("sum") or ctx.message.quoted)
        if is_bare and (deposit := _deposit_made_last(ctx)):
            return [Draft(type="reverse_deposit", borrower=deposit.borrower, details={"deposit": str(deposit.id)})]
        return super().drafts_for(request)

    def correct(self, note: Note, drafts: tuple[Draft, ...]) -> tuple[Draft, ...] | None:
        """A corrected reversal is about another repayment, which has to be found anew."""
        loosened = tuple(draft.settled(details={}, date=None) if draft.type == self.type else draft for draft in drafts)
        return super().correct(note, loosened)

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        card = say("repayment.reverse_card", **self._values(draft, ctx))
        return [card, say("repayment.goes_to_suspense")] if is_confirmed(reversed_repayment(draft, ctx)) else [card]

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        loan = booking.reverse(uow, ctx.borrower(draft), ctx.loan(draft), reversed_repayment(draft, ctx), ctx.sender.id)
        uow.tell(
            ctx.sender, say("repayment.reversed", **self._values(draft, ctx)), *booking.standing(ctx.position(loan))
        )

    def _values(self, draft: Draft, ctx: TurnContext) -> dict[str, object]:
        return {
            "amount": draft.money,
            "borrower": ctx.borrower(draft),
            "day": draft.date,
            "number": ReversalArguments.of(draft).receipt,
        }


ACTIONS = (ReverseRepayment,)
