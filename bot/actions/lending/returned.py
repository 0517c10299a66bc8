"""A loan whose payout came back after it was opened. A supervisor pays it out in cash, or cancels it."""

from bot.actions.base import Action
from bot.clerk import Clerk
from bot.duties.lending import CANCEL, PAID_IN_CASH
from config.replies import Phrase, say
from graphs.desk import Desk
from ledger.drafts import Draft
from ledger.journal import BRANCH, Entry
from ledger.loan import Adjustment, Repayment
from ledger.payments import DISBURSING
from ledger.people import SUPERVISORS
from ledger.store import books, journal, payments, people


class PayOutInCash(Action):
    type = PAID_IN_CASH
    roles = SUPERVISORS

    def perform(self, draft: Draft, desk: Desk, clerk: Clerk) -> None:
        loan, borrower = desk.loan(draft), desk.borrower(draft)
        lent, today = loan.terms.principal, borrower.day_of(clerk.now)
        lines = {DISBURSING: lent.minor, BRANCH: -lent.minor}
        entry = Entry("cash_payout", draft.details["payment"], today, loan.branch, loan.currency, lines, loan.id)
        journal.post(clerk.conn, [entry], clerk.now)
        clerk.record_posting(entry, borrower.id, amount=lent.major, currency=loan.currency)
        _tell_all(draft, desk, clerk, say("lending.paid_in_cash", who=desk.sender, amount=lent, borrower=borrower))
        clerk.tell(borrower, say("lending.not_received"))


class CancelLoan(Action):
    """The money that came back repays it on its first day, so that no interest and no late fee ever fell."""

    type = CANCEL
    roles = SUPERVISORS

    def perform(self, draft: Draft, desk: Desk, clerk: Clerk) -> None:
        loan, borrower = desk.loan(draft), desk.borrower(draft)
        lent, first_day = loan.terms.principal, loan.terms.disbursed_on
        gateway = payments.get(clerk.conn, int(draft.details["payment"])).gateway
        waiver = Adjustment("interest_waiver", first_day, sum(row.interest for row in loan.instalments))
        loan, waived = books.adjust(clerk.conn, loan, waiver, "the payout came back", desk.sender, clerk.now)
        loan, repaid = books.repay(
            clerk.conn, loan, Repayment(loan.id, lent, first_day, DISBURSING, gateway, clerk.now)
        )
        clerk.record_posting(waived, borrower.id)
        clerk.record_posting(repaid, borrower.id, amount=lent.major, currency=loan.currency)
        news = [say("lending.cancelled", amount=lent, borrower=borrower)]
        if overpaid := loan.latest().split.overpaid:
            news.append(say("lending.to_refund", amount=loan.latest().money(overpaid)))
        _tell_all(draft, desk, clerk, *news)


def _tell_all(draft: Draft, desk: Desk, clerk: Clerk, *news: Phrase) -> None:
    proposer = payments.get(clerk.conn, int(draft.details["payment"])).sender
    for reader in dict.fromkeys((desk.sender.id, proposer, desk.borrower(draft).id)):
        clerk.tell(people.get(clerk.conn, reader), *news)


ACTIONS = (PayOutInCash, CancelLoan)
