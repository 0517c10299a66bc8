"""Saying whose money it is: a supervisor assigns what is in suspense, and an officer answers "the same money?"."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bot.actions.base import Action
from bot.actions.command import always_a_card
from bot.core.unit_of_work import UnitOfWork
from bot.features.cash import holdings
from bot.features.claims import service as claims
from bot.features.payments.incoming import inflow, same_money, suspense
from bot.features.repayments import booking
from bot.features.savings import service as savings
from bot.features.savings.actions import likely_duplicates
from bot.features.savings.reversals import undoing
from config.commands.words import mentions
from config.replies import Phrase, say
from graphs import checks
from graphs.catalogue.arguments import Arguments, Borrower, Code
from graphs.catalogue.request import Request
from graphs.context import TurnContext
from graphs.findings import Filled, Finding, NeedsApproval, Refused
from ledger.confirmations import Confirmation
from ledger.drafts import Draft
from ledger.loan import Repayment
from ledger.people import STAFF, SUPERVISORS
from ledger.store.gateways import confirmations
from ledger.store.lending import loans

MOST_LISTED = 20
MOST_WORDS = 30  # among which a code is looked for


class AssignArguments(Arguments):
    reference: Code
    borrower: Borrower
    to_savings: bool = False


class MatchArguments(Arguments):
    receipt: str = ""


def money_is_waiting(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """Another branch's money is answered like a code that does not exist."""
    if draft.reference is None:
        return
    held = confirmations.find(ctx.db, draft.reference)
    if held is None or not held.in_suspense or not suspense.is_in_reach(held, ctx.sender):
        yield Refused(say("suspense.not_held", code=draft.reference))
    else:
        yield Filled({"amount": held.unassigned.major, "currency": held.amount.currency, "date": held.day})


def loan_or_savings(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """A member who has never had a loan can only be saving."""
    member = checks.known_borrower(draft, ctx)
    if member and not ctx.loans_of(member.id):
        yield Filled({"details": draft.with_details(to_savings="yes").details})
    elif not AssignArguments.of(draft).to_savings:
        yield from checks.loan_is_chosen(draft, ctx)


def fits_the_borrower(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    if ctx.borrower(draft).country.currency != draft.currency:
        yield Refused(say("suspense.other_currency", amount=draft.money, borrower=ctx.borrower(draft)))
    elif AssignArguments.of(draft).to_savings:
        yield from likely_duplicates("savings", draft, ctx)


def note_is_still_unmatched(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    noted, held = _noted(draft, ctx), confirmations.find(ctx.db, str(draft.reference))
    if noted and held and not held.may_be(noted):
        yield Refused(say("suspense.note_is_taken", number=noted.id))


def clearing_cash_is_approved(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """If the borrower paid twice, "the same money" would let its holder keep the cash."""
    noted = _noted(draft, ctx)
    holder = holdings.holder_of(noted.held_in, ctx) if noted else None
    if holder and holdings.takes_a_second_person(holder, ctx):
        yield NeedsApproval(say("suspense.clears_cash", amount=draft.money, officer=holder))


def _noted(draft: Draft, ctx: TurnContext) -> Repayment | None:
    return next((paid for paid in ctx.loan(draft).repayments if str(paid.id) == MatchArguments.of(draft).receipt), None)


def _held(draft: Draft, uow: UnitOfWork) -> Confirmation:
    held = confirmations.find(uow.conn, str(draft.reference))
    assert held is not None
    return held


def _book(held: Confirmation, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
    borrower, loan = ctx.borrower(draft), ctx.loan(draft)
    part = max((paid.part + 1 for paid in loans.repayments_with_reference(ctx.db, held.code)), default=0)
    loan = booking.book(uow, borrower, loan, held.repayment(loan, draft.money, ctx.sender.id, uow.now, part))
    uow.tell(ctx.sender, booking.arrival(borrower, loan))
    booking.tell_officer(uow, borrower, loan)


class ListSuspense(Action):
    type = "list_suspense"
    description = "Money that came in and belongs to nobody yet"
    is_harmless = True
    roles = SUPERVISORS
    before_answers = True

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        held = [one for one in confirmations.in_suspense(ctx.db) if suspense.is_in_reach(one, ctx.sender)]
        if not held:
            uow.tell(ctx.sender, say("suspense.empty"))
            return
        lines = map(suspense.described, held[:MOST_LISTED])
        uow.tell(ctx.sender, say("suspense.count", count=len(held)), *lines, say("suspense.how", code=held[0].code))


class AssignMoney(Action):
    type = suspense.ASSIGN
    description = "Say whose the money in suspense is, by its code"
    arguments = AssignArguments
    roles = SUPERVISORS
    moves_money = True
    before_answers = True
    checks = (money_is_waiting, checks.borrower_is_theirs, loan_or_savings, checks.needs("borrower"))
    rules = (fits_the_borrower, always_a_card)

    def drafts_for(self, request: Request) -> Sequence[Draft]:
        """A bank's code may have any form, so the one that is in suspense is looked for among the words."""
        (draft,) = super().drafts_for(request)
        if mentions("savings.savings", request.text) and not mentions("savings.not_to_savings", request.text):
            draft = draft.with_details(to_savings="yes")
        words = [word.upper().strip(".,:") for word in request.text.split()[:MOST_WORDS] if any(map(str.isdigit, word))]
        held = [word for word in words if confirmations.find(request.ctx.db, word)]
        unknown = [word for word in words if word != draft.borrower]
        return [draft.settled(reference=next(iter(held), draft.reference or next(iter(unknown), None)))]

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        key = "savings.assign_card" if AssignArguments.of(draft).to_savings else "suspense.assign_card"
        return [say(key, amount=draft.money, code=draft.reference, borrower=ctx.borrower(draft))]

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> Draft | None:
        held, borrower = _held(draft, uow), ctx.borrower(draft)
        if AssignArguments.of(draft).to_savings:
            deposit = savings.book_confirmed(uow, borrower, held, draft.money, ctx.sender.id)
            uow.tell(ctx.sender, say("savings.booked", **savings.values_of(deposit), borrower=borrower))
            suspense.announce_assignment(uow, held, borrower, draft.money)
            return undoing(deposit)
        if held.unassigned == held.amount and (uncoded := same_money.matching_note(ctx.db, held, ctx.borrower(draft))):
            same_money.ask(uow, held, ctx.loan(draft), uncoded, decider=ctx.sender.id)
            return None
        _book(held, draft, ctx, uow)
        suspense.announce_assignment(uow, held, borrower, draft.money)
        return None


class MatchMoney(Action):
    """With a receipt number the confirmed money is that note's; with none it is other money."""

    type = same_money.MATCH
    arguments = MatchArguments
    roles = STAFF
    moves_money = True
    checks = (checks.borrower_is_theirs, money_is_waiting)
    rules = (note_is_still_unmatched, clearing_cash_is_approved)

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        values = {"amount": draft.money, "code": draft.reference, "borrower": ctx.borrower(draft)}
        number = MatchArguments.of(draft).receipt
        return [
            say("suspense.match_card", **values, number=number) if number else say("suspense.assign_card", **values)
        ]

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        held, noted = _held(draft, uow), _noted(draft, ctx)
        if noted is None:
            _book(held, draft, ctx, uow)
            return
        inflow.move_to_gateway(uow, held, ctx.loan(draft), noted)
        suspense.rebalance(uow, replace(held, borrower=draft.borrower))
        borrower, values = ctx.borrower(draft), {"amount": held.amount, "code": held.code, "number": noted.id}
        uow.tell(ctx.sender, say("suspense.matched", **values))
        buttons = claims.receipt_buttons(uow, borrower, noted)
        uow.tell(borrower, say("suspense.matched", **values), buttons=buttons, purpose="receipt")
        claims.settle(uow, borrower, replace(noted, reference=held.code, held_in=held.held_in))


ACTIONS = (ListSuspense, AssignMoney, MatchMoney)
