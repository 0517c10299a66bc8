"""Savings going out: in cash to the member, or onto their loan. A second person approves both."""

from collections.abc import Iterator, Sequence

from bot.actions.command import CommandAction, always_a_card
from bot.core.unit_of_work import UnitOfWork
from bot.features.loans.loan_checks import RUNNING_LOAN, a_second_person_agrees
from bot.features.repayments import booking
from bot.features.repayments.record import more_than_is_owed
from bot.features.savings import service as savings
from bot.features.savings.actions import likely_duplicates
from bot.features.savings.reversals import OFFSET, WITHDRAW, savings_suffice, undoing
from config.replies import Phrase, say
from graphs import checks
from graphs.catalogue.arguments import Arguments, Borrower, Sum
from graphs.context import TurnContext
from graphs.findings import Caution, Choice, Filled, Finding, Missing, Refused
from ledger.deposits import Deposit, savings_of
from ledger.drafts import Draft
from ledger.journal import BRANCH
from ledger.loan import Repayment
from ledger.money import Money
from ledger.people import Person
from ledger.settlement import to_settle
from ledger.store.identity import people


class SavingsOutArguments(Arguments):
    borrower: Borrower
    amount: Sum


def sum_is_given(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """With no sum, the book's figures are offered. An offset that can be only one of them takes it."""
    member = checks.known_borrower(draft, ctx)
    if member is None or (draft.type == OFFSET and draft.loan is None):
        return
    saved = savings.saved(ctx.db, member)
    if not saved:
        yield Refused(say("savings.has_none", borrower=member))
    elif checks.is_unsaid(draft, "amount"):
        figures = {saved: "all_of_it"}
        if draft.type == OFFSET:
            position = ctx.position(ctx.loan(draft))
            owed = {position.due_now: "what_is_due", to_settle(position): "to_close"}
            most = min(saved, to_settle(position))
            figures = {amount: key for amount, key in (figures | owed).items() if amount and amount <= most}
        choices = [Choice(say(f"savings.{key}", amount=one), {"amount": one.major}) for one, key in figures.items()]
        if draft.type == OFFSET and len(choices) == 1:
            yield Filled(choices[0].fields)
        else:
            yield Missing("amount", say("savings.how_much", borrower=member, saved=saved), tuple(choices))


def is_not_waiting_already(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    waiting = (other for item in ctx.open_proposals if item.kind == "approval" for other in item.drafts)
    if any((one.type, one.borrower, one.amount) == (draft.type, draft.borrower, draft.amount) for one in waiting):
        yield Refused(say("savings.waits_already"))


def what_the_book_knows(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """Savings are not held against a loan, which India forbids. Whoever approves is told what is late."""
    yield from likely_duplicates("withdrawal", draft, ctx)
    for loan in ctx.loans_of(str(draft.borrower)):
        position = ctx.position(loan)
        if position.arrears:
            yield Caution(f"late {loan.id}", say("status.arrears", arrears=position.arrears, days=position.days_late))
        if loan.is_reported_dead:
            yield Caution("dead", say("savings.reported_dead", borrower=ctx.borrower(draft)))


def no_more_than_closes_the_loan(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """The quote may be rounded up to a whole unit, as for any repayment."""
    quote = to_settle(ctx.position(ctx.loan(draft)))
    if draft.money.minor > quote.minor + -quote.minor % 100:
        yield Refused(say("savings.more_than_the_loan", amount=quote))


def _left_after(draft: Draft, ctx: TurnContext) -> Money:
    return savings.saved(ctx.db, ctx.borrower(draft)) - draft.money


def _booker(ctx: TurnContext) -> Person:
    """A member's own request is booked by whoever approved it."""
    return ctx.sender if ctx.sender.is_staff else ctx.approver or ctx.sender


def _staff_to_tell(member: Person, ctx: TurnContext) -> list[Person]:
    officer = people.at_work_in(ctx.db, member.branch, member.officer)
    return list(dict.fromkeys(filter(None, (_booker(ctx), officer))))


_SUM = (checks.amount_is_money, checks.needs("borrower"), sum_is_given, checks.currency_is_the_branchs)
_CONTROLS = (savings_suffice, is_not_waiting_already, always_a_card, a_second_person_agrees)


class WithdrawSavings(CommandAction):
    type = WITHDRAW
    description = "Pay a member's savings out to them"
    arguments = SavingsOutArguments
    moves_money = True
    checks = (checks.borrower_is_theirs, *_SUM)
    rules = (*_CONTROLS, what_the_book_knows)

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        member, left = ctx.borrower(draft), _left_after(draft, ctx)
        return [say("savings.withdraw_card", amount=draft.money, borrower=member, left=left)]

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> Draft | None:
        """It comes from the branch, as a loan's cash does, so it lowers nothing that an officer must hand in."""
        member = ctx.borrower(draft)
        taken = (draft.money, member.day_of(uow.now), None, BRANCH, _booker(ctx).id, uow.now)
        withdrawal = savings.book(uow, member, Deposit(member.id, "withdrawal", *taken))
        for person in _staff_to_tell(member, ctx):
            news = say("savings.withdrawn", **savings.values_of(withdrawal), borrower=member)
            uow.tell(person, news, savings.left(uow.conn, member))
        return undoing(withdrawal) if ctx.sender.is_staff else None


class OffsetSavings(CommandAction):
    type = OFFSET
    description = "Pay a member's loan from their savings"
    arguments = SavingsOutArguments
    moves_money = True
    belongs_to_core = True
    checks = (*RUNNING_LOAN, *_SUM)
    rules = (no_more_than_closes_the_loan, *_CONTROLS, more_than_is_owed)

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        card = say(
            "savings.offset_card", amount=draft.money, borrower=ctx.borrower(draft), left=_left_after(draft, ctx)
        )
        return [card, say("savings.with_consent")] if ctx.sender.is_staff else [card]

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> Draft | None:
        member, loan = ctx.borrower(draft), ctx.loan(draft)
        paid = Repayment(loan.id, draft.money, member.day_of(uow.now), savings_of(member.id), _booker(ctx).id, uow.now)
        loan = booking.book(uow, member, loan, paid)
        number = loan.repayments[-1].id
        for person in _staff_to_tell(member, ctx):
            news = say("savings.offset", amount=draft.money, borrower=member, number=number)
            uow.tell(person, news, *booking.standing(ctx.position(loan)), savings.left(uow.conn, member))
        undo = Draft(type="reverse_repayment", borrower=member.id, details={"receipt": str(number)})
        return undo if ctx.sender.is_staff else None


ACTIONS = (WithdrawSavings, OffsetSavings)
