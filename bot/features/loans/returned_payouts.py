"""A loan whose payout came back after it was opened. A supervisor pays it out in cash, or cancels it."""

from bot.actions.base import Action
from bot.core.unit_of_work import UnitOfWork
from bot.features.loans.origination import CANCEL, PAID_IN_CASH
from config.replies import Phrase, say
from graphs.catalogue.arguments import Arguments
from graphs.context import TurnContext
from ledger.drafts import Draft
from ledger.journal import BRANCH, Entry
from ledger.loan import Adjustment, Repayment
from ledger.payments import DISBURSING
from ledger.people import SUPERVISORS
from ledger.store.accounting import journal
from ledger.store.gateways import payments
from ledger.store.identity import people
from ledger.store.lending import loan_events


class ReturnedArguments(Arguments):
    payment: int


class PayOutInCash(Action):
    type = PAID_IN_CASH
    arguments = ReturnedArguments
    roles = SUPERVISORS

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        loan, borrower = ctx.loan(draft), ctx.borrower(draft)
        lent, today = loan.terms.principal, borrower.day_of(uow.now)
        lines = {DISBURSING: lent.minor, BRANCH: -lent.minor}
        payment = str(ReturnedArguments.of(draft).payment)
        entry = Entry("cash_payout", payment, today, loan.branch, loan.currency, lines, loan.id)
        journal.post(uow.conn, [entry], uow.now)
        uow.record_posting(entry, borrower.id, amount=lent.major, currency=loan.currency)
        _tell_all(draft, ctx, uow, say("lending.paid_in_cash", who=ctx.sender, amount=lent, borrower=borrower))
        uow.tell(borrower, say("lending.not_received"))


class CancelLoan(Action):
    """The money that came back repays it on its first day, so that no interest and no late fee ever fell."""

    type = CANCEL
    arguments = ReturnedArguments
    roles = SUPERVISORS

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        loan, borrower = ctx.loan(draft), ctx.borrower(draft)
        lent, first_day = loan.terms.principal, loan.terms.disbursed_on
        gateway = payments.get(uow.conn, ReturnedArguments.of(draft).payment).gateway
        waiver = Adjustment("interest_waiver", first_day, sum(row.interest for row in loan.instalments))
        loan, waived = loan_events.adjust(uow.conn, loan, waiver, "the payout came back", ctx.sender, uow.now)
        loan, repaid = loan_events.repay(
            uow.conn, loan, Repayment(loan.id, lent, first_day, DISBURSING, gateway, uow.now)
        )
        uow.record_posting(waived, borrower.id)
        uow.record_posting(repaid, borrower.id, amount=lent.major, currency=loan.currency)
        news = [say("lending.cancelled", amount=lent, borrower=borrower)]
        if overpaid := loan.latest().split.overpaid:
            news.append(say("lending.to_refund", amount=loan.latest().money(overpaid)))
        _tell_all(draft, ctx, uow, *news)


def _tell_all(draft: Draft, ctx: TurnContext, uow: UnitOfWork, *news: Phrase) -> None:
    proposer = payments.get(uow.conn, ReturnedArguments.of(draft).payment).sender
    for reader in dict.fromkeys((ctx.sender.id, proposer, ctx.borrower(draft).id)):
        uow.tell(people.get(uow.conn, reader), *news)


ACTIONS = (PayOutInCash, CancelLoan)
