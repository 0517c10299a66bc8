"""Cancelling a loan that was entered by mistake, or whose payout came back."""

from collections.abc import Iterator, Sequence

from bot.actions.command import CommandAction, always_a_card
from bot.core.unit_of_work import UnitOfWork
from bot.features.loans import adjusting
from bot.features.loans.loan_checks import a_second_person_agrees, loan_is_running
from bot.features.loans.origination import CANCEL, RETURNED
from bot.features.repayments.standing import standing
from config.replies import Phrase, say
from graphs import checks
from graphs.catalogue.arguments import Arguments, Borrower
from graphs.context import TurnContext
from graphs.findings import Filled, Finding, Refused
from ledger.drafts import Draft
from ledger.loan import Adjustment, Loan, Repayment
from ledger.money import Money
from ledger.payments import DISBURSING
from ledger.people import STAFF
from ledger.store.database import Reader
from ledger.store.gateways import payments
from ledger.store.identity import people
from ledger.store.lending import disbursements, loan_events, loans
from ledger.store.messaging import requests


class CancelArguments(Arguments):
    borrower: Borrower
    payment: int | None = None  # the payout that came back, on a supervisor's button


def top_up_of(db: Reader, loan: Loan) -> Repayment | None:
    """The repayment by which this loan settled an older one."""
    older = loans.get(db, loan.replaces).repayments if loan.replaces else ()
    return next((paid for paid in older if paid.stands and paid.held_in == DISBURSING), None)


def sent_to_the_phone(db: Reader, loan: Loan) -> Money:
    passed_through = Money(disbursements.paid_from(db, loan.id).get(DISBURSING, 0), loan.currency)
    return passed_through - top_up.amount if (top_up := top_up_of(db, loan)) else passed_through


def _has_repayments(loan: Loan) -> bool:
    return any(paid.stands for paid in loan.repayments) or loan.last("refund") is not None


def the_unpaid_loan_is_meant(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    borrower = checks.known_borrower(draft, ctx)
    unpaid = [loan for loan in ctx.loans_of(borrower.id) if not _has_repayments(loan)] if borrower else []
    if draft.loan is None and len(unpaid) == 1:
        yield Filled({"loan": unpaid[0].id})


def can_be_taken_back(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    if draft.loan is None:
        return
    yield from loan_is_running(draft, ctx)
    borrower = ctx.borrower(draft)
    if any(request.drafts[0].loan == draft.loan for request in requests.of_owner(ctx.db, borrower.id, [RETURNED])):
        yield Refused(say("servicing.payout_came_back"))
    elif _has_repayments(ctx.loan(draft)):
        yield Refused(say("servicing.has_repayments", borrower=borrower))


def is_a_mistake_to_approve(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """A payout that came back was put to a supervisor, whose tap is enough."""
    if CancelArguments.of(draft).payment is not None:
        return
    yield from can_be_taken_back(draft, ctx)
    if sent := sent_to_the_phone(ctx.db, ctx.loan(draft)):
        yield Refused(say("servicing.money_has_gone", amount=sent, borrower=ctx.borrower(draft)))
    yield from always_a_card(draft, ctx)
    yield from a_second_person_agrees(draft, ctx)


class CancelLoan(CommandAction):
    type = CANCEL
    description = "Cancel a loan that was entered by mistake and has no repayments"
    arguments = CancelArguments
    roles = STAFF
    belongs_to_core = True
    moves_money = True
    checks = (checks.borrower_is_theirs, the_unpaid_loan_is_meant, checks.loan_is_chosen, checks.needs("borrower"))
    rules = (is_a_mistake_to_approve,)

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        loan = ctx.loan(draft)
        values = {"amount": loan.terms.principal, "borrower": ctx.borrower(draft), "day": loan.terms.disbursed_on}
        reopens = [say("servicing.old_reopens")] if top_up_of(ctx.db, loan) else []
        return [say("servicing.cancel_card", **values), *reopens]

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> Draft | None:
        loan, borrower, payout = ctx.loan(draft), ctx.borrower(draft), CancelArguments.of(draft).payment
        today, top_up = ctx.position(loan).day, top_up_of(uow.conn, loan)
        reason = draft.quote if payout is None else "the payout came back"
        loan = adjusting.adjust(uow, loan, Adjustment("cancellation", today), reason, ctx.sender)
        news = [say("lending.cancelled", amount=loan.terms.principal, borrower=borrower)]
        if overpaid := loan.latest().split.overpaid:
            news.append(say("lending.to_refund", amount=Money(overpaid, loan.currency)))
        if top_up:
            old = loans.get(uow.conn, top_up.loan)
            old, entry = loan_events.reverse(uow.conn, old, top_up, ctx.sender.id, today, uow.now)
            uow.record_posting(entry, borrower.id, amount=top_up.amount.major, currency=old.currency)
            news += [say("servicing.old_reopens"), *standing(ctx.position(old))]
        proposer = [] if payout is None else [payments.get(uow.conn, payout).sender]
        for reader in dict.fromkeys((ctx.sender.id, *proposer, borrower.id)):
            uow.tell(people.get(uow.conn, reader), *news)
        return adjusting.undoing(loan) if payout is None and top_up is None else None


ACTIONS = (CancelLoan,)
