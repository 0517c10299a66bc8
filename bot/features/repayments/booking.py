"""Booking and reversing a repayment, whoever reports it. The borrower is always told, so they can dispute it."""

from dataclasses import replace

from bot.core.unit_of_work import UnitOfWork
from bot.features.claims import service as claims
from bot.features.payments.incoming import suspense
from bot.features.reminders import promises
from bot.features.repayments.closing import with_its_purpose
from bot.features.repayments.standing import standing as standing
from bot.features.savings import service as savings
from bot.gateways import GATEWAYS
from config.replies import Phrase, say
from ledger.confirmations import is_confirmed
from ledger.deposits import is_from_savings
from ledger.loan import Loan, Repayment
from ledger.people import Person
from ledger.store.gateways import confirmations
from ledger.store.identity import people
from ledger.store.lending import loan_events


def book(uow: UnitOfWork, borrower: Person, loan: Loan, repayment: Repayment) -> Loan:
    """The caller has locked the borrower. The booked repayment is the last of the loan that comes back."""
    confirmed = confirmations.lock(uow.conn, repayment.reference) if repayment.reference else None
    repayment = with_its_purpose(repayment, loan)
    loan, entry = loan_events.repay(
        uow.conn, loan, replace(repayment, held_in=confirmed.held_in) if confirmed else repayment
    )
    booked = loan.repayments[-1]
    uow.record_posting(
        entry, borrower.id, amount=booked.amount.major, currency=loan.currency, reference=booked.reference
    )
    if confirmed:
        suspense.rebalance(uow, replace(confirmed, borrower=borrower.id))
    _tell_borrower(uow, borrower, loan, booked, _receipt(booked))
    if not is_from_savings(booked):  # which is not the money that a claim speaks of
        claims.settle(uow, borrower, booked)
    promises.update_states(uow, borrower)
    return loan


def reverse(uow: UnitOfWork, borrower: Person, loan: Loan, repayment: Repayment, by: str) -> Loan:
    """Money that a gateway confirmed did arrive, so it goes to suspense."""
    confirmed = confirmations.lock(uow.conn, repayment.reference) if repayment.reference else None
    loan = take_back(uow, borrower, loan, repayment, by)
    if confirmed:
        # The journal keeps one confirmation's suspense in one branch.
        branch = confirmed.branch if confirmed.in_suspense else loan.branch
        suspense.put_to_supervisors(uow, suspense.rebalance(uow, replace(confirmed, branch=branch)))
    return loan


def take_back(uow: UnitOfWork, borrower: Person, loan: Loan, repayment: Repayment, by: str) -> Loan:
    """The reversal alone, for a caller that will itself see to suspense."""
    loan, entry = loan_events.reverse(uow.conn, loan, repayment, by, borrower.day_of(uow.now), uow.now)
    uow.record_posting(
        entry, borrower.id, amount=repayment.amount.major, currency=loan.currency, reference=repayment.reference, by=by
    )
    who = suspense.source_of(by) if by in GATEWAYS else by
    notice = say("repayment.reversal_notice", number=repayment.id, amount=repayment.amount, day=repayment.on, by=who)
    _tell_borrower(uow, borrower, loan, repayment, notice)
    promises.update_states(uow, borrower)
    return loan


def tell_officer(uow: UnitOfWork, borrower: Person, loan: Loan) -> None:
    """Of the loan's last repayment, which they did not book."""
    officer = people.at_work_in(uow.conn, borrower.branch, borrower.officer)
    if officer and officer.id != uow.actor:
        uow.tell(officer, arrival(borrower, loan))


def arrival(borrower: Person, loan: Loan) -> Phrase:
    booked = loan.repayments[-1]
    balance = loan.latest(borrower.day_of(booked.booked_at)).outstanding
    return say("repayment.came_in", **_confirmed_values(booked), borrower=borrower, balance=balance)


def _tell_borrower(uow: UnitOfWork, borrower: Person, loan: Loan, repayment: Repayment, news: Phrase) -> None:
    position = loan.latest(borrower.day_of(uow.now))
    buttons = claims.receipt_buttons(uow, borrower, repayment)
    letter = [say("status.ask_for_no_dues")] if repayment.purpose == "settlement" and not position.outstanding else []
    saved = [savings.left(uow.conn, borrower)] if is_from_savings(repayment) else []
    uow.tell(borrower, news, *standing(position), *saved, *letter, buttons=buttons, purpose="receipt")


def _receipt(booked: Repayment) -> Phrase:
    if is_confirmed(booked):
        return say("repayment.confirmed_receipt", **_confirmed_values(booked))
    if is_from_savings(booked):
        return say("savings.offset_receipt", number=booked.id, amount=booked.amount, day=booked.on)
    collector = booked.held_in.holder or booked.booked_by
    return say("repayment.receipt", number=booked.id, amount=booked.amount, day=booked.on, collector=collector)


def _confirmed_values(booked: Repayment) -> dict[str, object]:
    source = suspense.source_of(booked.held_in.holder)
    return {"number": booked.id, "amount": booked.amount, "day": booked.on, "code": booked.reference, "source": source}
