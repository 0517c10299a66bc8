"""Booking and reversing a repayment, whoever reports it. The borrower always hears: that is their protection."""

from bot.clerk import Clerk
from config.replies import Phrase, say
from ledger.loan import Loan, Repayment
from ledger.people import Person
from ledger.position import Position
from ledger.store import books


def book(clerk: Clerk, borrower: Person, loan: Loan, repayment: Repayment) -> Loan:
    """The caller has locked the borrower. The booked repayment is the last of the loan that comes back."""
    loan, entry = books.repay(clerk.conn, loan, repayment)
    booked = loan.repayments[-1]
    clerk.record_posting(
        entry, borrower.id, amount=booked.amount.major, currency=loan.currency, reference=booked.reference
    )
    receipt = say(
        "repayment.receipt", number=booked.id, amount=booked.amount, day=booked.on, collector=booked.booked_by
    )
    clerk.tell(borrower, receipt, *standing(loan.latest(borrower.day_of(clerk.now))), purpose="receipt")
    return loan


def reverse(clerk: Clerk, borrower: Person, loan: Loan, repayment: Repayment, by: str) -> Loan:
    today = borrower.day_of(clerk.now)
    loan, entry = books.reverse(clerk.conn, loan, repayment, by, today, clerk.now)
    clerk.record_posting(entry, borrower.id, amount=repayment.amount.major, currency=loan.currency, by=by)
    notice = say("repayment.reversal_notice", number=repayment.id, amount=repayment.amount, day=repayment.on, by=by)
    clerk.tell(borrower, notice, *standing(loan.latest(today)), purpose="receipt")
    return loan


def standing(position: Position) -> list[Phrase]:
    """Where a loan stands, in a line or three."""
    if position.status != "open":
        return [say(f"status.{position.status}", overpaid=position.money(position.split.overpaid))]
    lines = [say("status.balance", balance=position.outstanding)]
    if position.arrears:
        lines.append(say("status.arrears", arrears=position.arrears, days=position.days_late))
    if position.penalties:
        lines.append(say("status.penalties", penalties=position.penalties))
    if upcoming := position.next_instalment:
        lines.append(say("status.next", amount=position.money(upcoming.total), day=upcoming.due_on))
    return lines
