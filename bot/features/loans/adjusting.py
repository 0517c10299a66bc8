"""Storing and reversing an adjustment, with its journal lines in the audit log."""

from bot.core.unit_of_work import UnitOfWork
from bot.features.loans.documents import Documents
from bot.features.repayments.standing import standing
from config.replies import Phrase, say
from ledger.drafts import Draft
from ledger.journal import BRANCH
from ledger.loan import Account, Adjustment, Loan
from ledger.people import Person
from ledger.store.lending import loan_events

UNDO = "undo_loan_change"


def adjust(uow: UnitOfWork, loan: Loan, change: Adjustment, reason: str, by: Person, source: Account = BRANCH) -> Loan:
    """The caller has locked the borrower. The stored adjustment is the last of the loan that comes back."""
    loan, entry = loan_events.adjust(uow.conn, loan, change, reason, by, uow.now, source)
    sums = {"amount": loan.latest().money(change.amount).major} if change.amount else {}
    uow.record_posting(entry, loan.borrower, **sums, currency=loan.currency)
    uow.trail.record(change.kind, borrower=loan.borrower, text=reason, loan=loan.id, date=change.on, **sums)
    return loan


def reverse(uow: UnitOfWork, loan: Loan, change: Adjustment, by: Person) -> Loan:
    loan, entry = loan_events.reverse_adjustment(uow.conn, loan, change, by, uow.now)
    uow.record_posting(entry, loan.borrower, currency=loan.currency)
    uow.trail.record(entry.kind, borrower=loan.borrower, loan=loan.id, by=by.id)
    return loan


def undoing(loan: Loan) -> Draft:
    """The draft that reverses the loan's last adjustment."""
    return Draft(type=UNDO, borrower=loan.borrower, loan=loan.id, details={"change": str(loan.adjustments[-1].id)})


def announce(uow: UnitOfWork, staff: Person, borrower: Person, loan: Loan, *news: Phrase) -> None:
    """Both hear the news, and where the loan now stands."""
    lines = (*news, *standing(loan.latest(borrower.day_of(uow.now))))
    uow.tell(staff, *lines)
    uow.tell(borrower, *lines, purpose="receipt")


def send_schedule(uow: UnitOfWork, staff: Person, borrower: Person, loan: Loan) -> None:
    file = documents(uow, borrower, borrower).schedule(loan)
    uow.tell(staff, say("servicing.schedule_file"), file=file)
    uow.tell(borrower, say("servicing.schedule_file"), file=file, purpose="receipt")


def documents(uow: UnitOfWork, borrower: Person, reader: Person) -> Documents:
    return Documents(uow.settings.lender.name, borrower, borrower.day_of(uow.now), reader.language)


def name_of(change: Adjustment, loan: Loan) -> Phrase:
    return say(f"servicing.the_{change.kind}", day=change.on, amount=loan.latest().money(change.amount))
