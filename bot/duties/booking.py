"""Booking and reversing a repayment, whoever reports it. The borrower always hears: that is their protection."""

from dataclasses import replace

from bot.clerk import Clerk
from bot.duties import claims, promises
from bot.gateways import GATEWAYS
from bot.money import suspense
from config.replies import Phrase, say
from ledger.confirmations import is_confirmed
from ledger.loan import Loan, Repayment
from ledger.people import Person
from ledger.position import Position
from ledger.store import books, confirmations, people


def book(clerk: Clerk, borrower: Person, loan: Loan, repayment: Repayment) -> Loan:
    """The caller has locked the borrower. The booked repayment is the last of the loan that comes back."""
    confirmed = confirmations.lock(clerk.conn, repayment.reference) if repayment.reference else None
    loan, entry = books.repay(
        clerk.conn, loan, replace(repayment, held_in=confirmed.held_in) if confirmed else repayment
    )
    booked = loan.repayments[-1]
    clerk.record_posting(
        entry, borrower.id, amount=booked.amount.major, currency=loan.currency, reference=booked.reference
    )
    if confirmed:
        suspense.square(clerk, replace(confirmed, borrower=borrower.id))
    _tell_borrower(clerk, borrower, loan, booked, _receipt(booked))
    claims.settle(clerk, borrower, booked)
    promises.weigh(clerk, borrower)
    return loan


def reverse(clerk: Clerk, borrower: Person, loan: Loan, repayment: Repayment, by: str) -> Loan:
    """Money that a gateway confirmed did arrive, so it goes to suspense."""
    confirmed = confirmations.lock(clerk.conn, repayment.reference) if repayment.reference else None
    loan = take_back(clerk, borrower, loan, repayment, by)
    if confirmed:
        # The journal keeps one confirmation's suspense in one branch.
        branch = confirmed.branch if confirmed.in_suspense else loan.branch
        suspense.put_to_supervisors(clerk, suspense.square(clerk, replace(confirmed, branch=branch)))
    return loan


def take_back(clerk: Clerk, borrower: Person, loan: Loan, repayment: Repayment, by: str) -> Loan:
    """The reversal alone, for a caller that will itself see to suspense."""
    loan, entry = books.reverse(clerk.conn, loan, repayment, by, borrower.day_of(clerk.now), clerk.now)
    clerk.record_posting(
        entry, borrower.id, amount=repayment.amount.major, currency=loan.currency, reference=repayment.reference, by=by
    )
    who = suspense.source_of(by) if by in GATEWAYS else by
    notice = say("repayment.reversal_notice", number=repayment.id, amount=repayment.amount, day=repayment.on, by=who)
    _tell_borrower(clerk, borrower, loan, repayment, notice)
    promises.weigh(clerk, borrower)
    return loan


def tell_officer(clerk: Clerk, borrower: Person, loan: Loan) -> None:
    """Of the loan's last repayment, which they did not book."""
    officer = people.at_work_in(clerk.conn, borrower.branch, borrower.officer)
    if officer and officer.id != clerk.actor:
        clerk.tell(officer, arrival(borrower, loan))


def arrival(borrower: Person, loan: Loan) -> Phrase:
    booked = loan.repayments[-1]
    balance = loan.latest(borrower.day_of(booked.booked_at)).outstanding
    return say("repayment.came_in", **_confirmed_values(booked), borrower=borrower, balance=balance)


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


def _tell_borrower(clerk: Clerk, borrower: Person, loan: Loan, repayment: Repayment, news: Phrase) -> None:
    position = loan.latest(borrower.day_of(clerk.now))
    buttons = claims.receipt_buttons(clerk, borrower, repayment)
    clerk.tell(borrower, news, *standing(position), buttons=buttons, purpose="receipt")


def _receipt(booked: Repayment) -> Phrase:
    if is_confirmed(booked):
        return say("repayment.confirmed_receipt", **_confirmed_values(booked))
    collector = booked.held_in.holder or booked.booked_by
    return say("repayment.receipt", number=booked.id, amount=booked.amount, day=booked.on, collector=collector)


def _confirmed_values(booked: Repayment) -> dict[str, object]:
    source = suspense.source_of(booked.held_in.holder)
    return {"number": booked.id, "amount": booked.amount, "day": booked.on, "code": booked.reference, "source": source}
