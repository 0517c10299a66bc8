"""Taking back savings, a withdrawal or a fee."""

from collections.abc import Iterator, Sequence

from bot.actions.base import Lock
from bot.actions.command import CommandAction, always_a_card, borrower_fields, with_ids
from bot.core.unit_of_work import UnitOfWork
from bot.features.repayments.reversals import approval_to_take_back
from bot.features.savings import service as savings
from config.commands.words import after, mentions
from config.replies import Phrase, say
from graphs import checks
from graphs.catalogue.arguments import Arguments
from graphs.catalogue.stated import with_day_and_code
from graphs.context import TurnContext
from graphs.findings import Filled, Finding, NeedsApproval, Refused
from graphs.reading.note import Note
from ledger.deposits import Deposit, DepositKind, savings_of
from ledger.drafts import Draft
from ledger.money import Money
from ledger.people import STAFF
from ledger.store.lending import deposits

WITHDRAW, OFFSET, REVERSE = "withdraw_savings", "offset_savings", "reverse_deposit"


class ReverseDepositArguments(Arguments):
    deposit: int | None = None
    kind: DepositKind | None = None


def undoing(deposit: Deposit) -> Draft:
    return Draft(type=REVERSE, borrower=deposit.borrower, details={"deposit": str(deposit.id)})


def _deposit(draft: Draft, ctx: TurnContext) -> Deposit:
    return deposits.get(ctx.db, ReverseDepositArguments.of(draft).deposit or 0)


def _taken_from_savings(draft: Draft, ctx: TurnContext) -> int:
    """In minor units."""
    if draft.type == REVERSE:
        deposit = _deposit(draft, ctx)
        return max(0, deposit.paid_in) if deposit.account == savings_of(deposit.borrower) else 0
    return draft.money.minor if draft.type in (WITHDRAW, OFFSET) else 0


def savings_suffice(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """For all that the message takes out. It runs again under the member's lock, so no race overdraws."""
    member = ctx.borrower(draft)
    saved = savings.saved(ctx.db, member)
    taken = sum(_taken_from_savings(other, ctx) for other in ctx.batch if other.borrower == member.id)
    if taken > saved.minor:
        yield Refused(say("savings.too_little", borrower=member, saved=saved, amount=Money(taken, saved.currency)))


def deposit_is_found(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """The newest that fits."""
    borrower, asked = checks.known_borrower(draft, ctx), ReverseDepositArguments.of(draft)
    if borrower is None:
        return
    fitting = [
        one
        for one in deposits.of_borrower(ctx.db, borrower.id)
        if asked.deposit in (None, one.id) and asked.kind in (None, one.kind)
        if draft.amount in (None, one.amount.major) and draft.date in (None, one.on)
        if draft.reference in (None, one.reference)
    ]
    if not fitting:
        yield Refused(say("savings.nothing_to_reverse", borrower=borrower))
        return
    sum_ = fitting[-1].amount
    yield Filled({"amount": sum_.major, "currency": sum_.currency, "details": undoing(fitting[-1]).details})


def is_approved(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """Reversing a withdrawal says that the branch still has the cash, so it takes a second person."""
    deposit = _deposit(draft, ctx)
    if deposit.kind == "withdrawal":
        yield NeedsApproval(say("servicing.needs_a_second"))
    else:
        yield from approval_to_take_back(deposit, ctx)


class ReverseDeposit(CommandAction):
    type = REVERSE
    arguments = ReverseDepositArguments
    roles = STAFF
    moves_money = True
    checks = (checks.borrower_is_theirs, checks.amount_is_money, checks.needs("borrower"), deposit_is_found)
    rules = (savings_suffice, always_a_card, is_approved)

    def parse(self, note: Note, ctx: TurnContext) -> Sequence[Draft]:
        if not ctx.sender.is_staff or after("savings.reverse", note.text) is None:
            return []
        kinds = [kind for kind in ("withdrawal", "savings", "fee", "tax") if mentions(f"savings.{kind}", note.text)]
        if not kinds or (kinds[0] != "withdrawal" and mentions("savings.another_fee", note.text)):
            return []
        spans = with_ids(note)
        amount = next((span.value for span in spans if span.kind == "sum"), None)
        draft = Draft(type=self.type, amount=amount, details={"kind": kinds[0]}, **borrower_fields(spans))
        return [with_day_and_code(draft, spans)]

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        deposit = _deposit(draft, ctx)
        key = "savings.reverse_withdrawal" if deposit.kind == "withdrawal" else "repayment.reverse_card"
        card = say(key, **savings.values_of(deposit), borrower=ctx.borrower(draft))
        return [card, say("repayment.goes_to_suspense")] if deposit.held_in.name == "gateway" else [card]

    def locks(self, draft: Draft, ctx: TurnContext) -> Iterator[Lock]:
        yield from super().locks(draft, ctx)
        if code := _deposit(draft, ctx).reference:
            yield Lock("code", code)

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        deposit, borrower = _deposit(draft, ctx), ctx.borrower(draft)
        savings.reverse(uow, borrower, deposit, ctx.sender)
        uow.tell(ctx.sender, say("repayment.reversed", **savings.values_of(deposit), borrower=borrower))


ACTIONS = (ReverseDeposit,)
