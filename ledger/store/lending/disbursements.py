"""The payouts behind new loans."""

from sqlalchemy import func, select

from ledger.payments import DISBURSING, UNSETTLED, Payment
from ledger.store.database import Reader
from ledger.store.gateways import payments
from ledger.store.schema import book


def under_way(db: Reader, borrower: str) -> list[Payment]:
    unsettled = payments.where(db, book.payments.c.state.in_(UNSETTLED))
    return [payment for payment in unsettled if payment.details.get("borrower") == borrower]


def loan_opened_by(db: Reader, payment: Payment) -> int | None:
    """It is posted straight after the payout. One that was never paid opened none."""
    line = book.journal.c
    passing = (line.account == DISBURSING.name, line.holder == DISBURSING.holder)
    paid = select(func.min(line.id)).where(*passing, line.kind == "payout", line.source == str(payment.id))
    theirs = select(line.loan).join(book.loans).where(*passing, book.loans.c.borrower == payment.details["borrower"])
    return db.execute(theirs.where(line.id > paid.scalar_subquery()).order_by(line.id).limit(1)).scalar()
