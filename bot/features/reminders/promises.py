"""Marking promises to pay as kept or broken, from the repayments in the book."""

from collections.abc import Sequence
from datetime import date

from bot.core.unit_of_work import UnitOfWork
from ledger.loan import Loan
from ledger.people import Person
from ledger.store.lending import follow_ups, loans
from ledger.store.lending.follow_ups import FollowUp, State


def update_states(uow: UnitOfWork, borrower: Person) -> None:
    """Anew after each booking and reversal: a late entry can mend a broken promise, and an undo break a kept one."""
    promises = follow_ups.promises_of(uow.conn, borrower.id)
    theirs = loans.of_borrower(uow.conn, borrower.id) if promises else []
    for promise in promises:
        state = _verdict(promise, promises, theirs, borrower, borrower.day_of(uow.now))
        if state != promise.state:
            follow_ups.mark(uow.conn, promise, state)
            uow.trail.record("promise", borrower=borrower.id, date=promise.due_on, state=state)


def _verdict(
    promise: FollowUp, promises: Sequence[FollowUp], theirs: Sequence[Loan], borrower: Person, today: date
) -> State:
    first, last = borrower.day_of(promise.made_at), promise.due_on or date.max
    # "Paid 500 today, and the rest on Friday": what came with the promise does not keep it.
    paid = sum(
        repayment.amount.minor
        for loan in theirs
        for repayment in loan.repayments
        if repayment.stands and first <= repayment.on <= last and repayment.booked_at > promise.made_at
    )
    # "2,000 on Friday and 3,000 on Monday" is kept on Monday by 5,000.
    sooner = [other for other in promises if other.made_at == promise.made_at and (other.due_on or last) < last]
    promised = sum(one.amount or 1 for one in (promise, *sooner))
    if paid >= promised or all(loan.latest().status in ("closed", "overpaid") for loan in theirs):
        return "kept"
    return "broken" if today > last else "open"
