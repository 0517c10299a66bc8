"""A loan whose payout came back after it was opened. A supervisor pays it out in cash, or else cancels it."""

from bot.actions.base import Action
from bot.core.unit_of_work import UnitOfWork
from bot.features.loans.origination import PAID_IN_CASH
from config.replies import say
from graphs.catalogue.arguments import Arguments
from graphs.context import TurnContext
from ledger.drafts import Draft
from ledger.journal import BRANCH, Entry
from ledger.payments import DISBURSING
from ledger.people import SUPERVISORS
from ledger.store.accounting import journal
from ledger.store.gateways import payments
from ledger.store.identity import people


class ReturnedArguments(Arguments):
    payment: int


class PayOutInCash(Action):
    type = PAID_IN_CASH
    arguments = ReturnedArguments
    roles = SUPERVISORS

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        loan, borrower = ctx.loan(draft), ctx.borrower(draft)
        payment, today = payments.get(uow.conn, ReturnedArguments.of(draft).payment), borrower.day_of(uow.now)
        lines = {DISBURSING: payment.amount.minor, BRANCH: -payment.amount.minor}
        entry = Entry("cash_payout", str(payment.id), today, loan.branch, loan.currency, lines, loan.id)
        journal.post(uow.conn, [entry], uow.now)
        uow.record_posting(entry, borrower.id, amount=payment.amount.major, currency=loan.currency)
        news = say("lending.paid_in_cash", who=ctx.sender, amount=payment.amount, borrower=borrower)
        for reader in dict.fromkeys((ctx.sender.id, payment.sender, borrower.id)):
            uow.tell(people.get(uow.conn, reader), news)
        uow.tell(borrower, say("lending.not_received"))


ACTIONS = (PayOutInCash,)
