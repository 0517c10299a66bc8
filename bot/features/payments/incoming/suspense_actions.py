"""Saying whose money it is: a supervisor assigns what is in suspense, and an officer answers "the same money?"."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bot.actions.base import Action
from bot.actions.command import always_a_card
from bot.core.unit_of_work import UnitOfWork
from bot.features.claims import service as claims
from bot.features.payments.incoming import inflow, same_money, suspense
from bot.features.repayments import booking
from config.commands import heard
from config.replies import Phrase, say
from graphs import checks
from graphs.context import TurnContext
from graphs.findings import Filled, Finding, Refused
from graphs.reading.note import Note
from ledger.confirmations import Confirmation
from ledger.drafts import Doubt, Draft
from ledger.loan import Repayment
from ledger.people import STAFF, SUPERVISORS
from ledger.store.database import Conflict
from ledger.store.gateways import confirmations
from ledger.store.lending import loans

MOST_LISTED = 20


def money_is_waiting(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """Another branch's money is answered like a code that does not exist."""
    held = confirmations.find(ctx.db, draft.reference or "")
    if held is None or not held.in_suspense or not suspense.is_in_reach(held, ctx.sender):
        yield Refused(say("suspense.not_held", code=draft.reference))
    else:
        yield Filled({"amount": held.unassigned.major, "currency": held.amount.currency, "date": held.day})


def loan_is_in_that_currency(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    if ctx.loan(draft).currency != draft.currency:
        yield Refused(say("suspense.other_currency", amount=draft.money, borrower=ctx.borrower(draft)))


def note_is_still_unmatched(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    noted, held = _noted(draft, ctx), confirmations.find(ctx.db, str(draft.reference))
    if noted and held and not held.may_be(noted):
        yield Refused(say("suspense.note_is_taken", number=noted.id))


def _said_in_passing(note: Note, ctx: TurnContext) -> dict[str, str] | None:
    """Words as loose as "X is for Mary" are a command only from a supervisor, and of a code that is in suspense."""
    slots = heard("suspense.is_for", note.text) if ctx.sender.role in SUPERVISORS else None
    held = confirmations.find(ctx.db, slots["code"].upper()) if slots else None
    return slots if held and held.in_suspense else None


def _noted(draft: Draft, ctx: TurnContext) -> Repayment | None:
    return next((paid for paid in ctx.loan(draft).repayments if str(paid.id) == draft.details.get("receipt")), None)


def _held(draft: Draft, uow: UnitOfWork) -> Confirmation:
    held = confirmations.lock(uow.conn, str(draft.reference))
    if held is None or held.unassigned != draft.money:
        raise Conflict(f"{draft.reference} was assigned meanwhile")
    return held


def _book(held: Confirmation, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
    borrower, loan = ctx.borrower(draft), ctx.loan(draft)
    part = max((paid.part + 1 for paid in loans.repayments_with_reference(ctx.db, held.code)), default=0)
    loan = booking.book(uow, borrower, loan, held.repayment(loan, draft.money, ctx.sender.id, uow.now, part))
    uow.tell(ctx.sender, booking.arrival(borrower, loan))
    booking.tell_officer(uow, borrower, loan)


class ListSuspense(Action):
    type = "list_suspense"
    roles = SUPERVISORS
    before_answers = True

    def hear(self, note: Note, ctx: TurnContext) -> Sequence[Draft]:
        return [Draft(type=self.type)] if heard("suspense.list", note.text) is not None else []

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        held = [one for one in confirmations.in_suspense(ctx.db) if suspense.is_in_reach(one, ctx.sender)]
        if not held:
            uow.tell(ctx.sender, say("suspense.empty"))
            return
        lines = map(suspense.described, held[:MOST_LISTED])
        uow.tell(ctx.sender, say("suspense.count", count=len(held)), *lines, say("suspense.how", code=held[0].code))


class AssignMoney(Action):
    type = suspense.ASSIGN
    roles = SUPERVISORS
    moves_money = True
    before_answers = True
    checks = (money_is_waiting, checks.borrower_is_theirs, checks.loan_is_chosen, checks.needs("borrower"))
    rules = (loan_is_in_that_currency, always_a_card)

    def hear(self, note: Note, ctx: TurnContext) -> Sequence[Draft]:
        slots = heard("suspense.assign", note.text) or _said_in_passing(note, ctx)
        if slots is None or not any(letter.isdigit() for letter in slots["code"]) or " " in slots["code"]:
            return []
        draft, who = Draft(type=self.type, reference=slots["code"].upper()), slots["borrower"]
        fitting = next((span.value for span in note.of("borrower") if span.text == who and span.value), (who,))
        if len(fitting) == 1:
            return [draft.settled(borrower=fitting[0])]
        return [draft.settled(doubts=(Doubt(field="borrower", kind="ambiguous", said=who, choices=fitting),))]

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        return [say("suspense.assign_card", amount=draft.money, code=draft.reference, borrower=ctx.borrower(draft))]

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        held = _held(draft, uow)
        if held.unassigned == held.amount and (twin := same_money.twin_of(ctx.db, held, ctx.borrower(draft))):
            same_money.ask(uow, held, ctx.loan(draft), twin, decider=ctx.sender.id)
            return
        _book(held, draft, ctx, uow)
        suspense.announce_assignment(uow, held, ctx.borrower(draft), draft.money)


class MatchMoney(Action):
    """With a receipt number the confirmed money is that note's; with none it is other money."""

    type = same_money.MATCH
    roles = STAFF
    moves_money = True
    checks = (checks.borrower_is_theirs, money_is_waiting)
    rules = (note_is_still_unmatched,)

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        held, noted = _held(draft, uow), _noted(draft, ctx)
        if noted is None:
            _book(held, draft, ctx, uow)
            return
        inflow.vouch(uow, held, ctx.loan(draft), noted)
        suspense.square(uow, replace(held, borrower=draft.borrower))
        borrower, values = ctx.borrower(draft), {"amount": held.amount, "code": held.code, "number": noted.id}
        uow.tell(ctx.sender, say("suspense.matched", **values))
        buttons = claims.receipt_buttons(uow, borrower, noted)
        uow.tell(borrower, say("suspense.matched", **values), buttons=buttons, purpose="receipt")
        claims.settle(uow, borrower, replace(noted, reference=held.code, held_in=held.held_in))


ACTIONS = (ListSuspense, AssignMoney, MatchMoney)
