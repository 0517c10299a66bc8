"""The payouts behind new loans."""

from sqlalchemy import func, select

from ledger.journal import CHARGE_ACCOUNTS, PORTFOLIO
from ledger.loan import Account
from ledger.payments import DISBURSING, UNSETTLED, Payment
from ledger.store.database import Reader
from ledger.store.gateways import payments
from ledger.store.schema import book


def under_way(db: Reader, borrower: str) -> list[Payment]:
    unsettled = payments.where(db, book.payments.c.state.in_(UNSETTLED))
    return [payment for payment in unsettled if payment.details.get("borrower") == borrower]


def paid_from(db: Reader, loan: int) -> dict[Account, int]:
    """The accounts that a loan's money left, each with its sum in minor units."""
    line = book.journal.c
    sums = select(line.account, line.holder, func.sum(line.amount)).group_by(line.account, line.holder)
    rows = db.execute(sums.where(line.loan == loan, line.kind.in_(("disbursement", "cash_payout"))))
    funds = {Account(name, holder): -int(total) for name, holder, total in rows if total}
    return {account: minor for account, minor in funds.items() if account not in (PORTFOLIO, *CHARGE_ACCOUNTS)}


def loan_opened_by(db: Reader, payment: Payment) -> int | None:
    """It is posted straight after the payout. One that was never paid opened none."""
    line = book.journal.c
    passing = (line.account == DISBURSING.name, line.holder == DISBURSING.holder)
    paid = select(func.min(line.id)).where(*passing, line.kind == "payout", line.source == str(payment.id))
    theirs = select(line.loan).join(book.loans).where(*passing, book.loans.c.borrower == payment.details["borrower"])
    return db.execute(theirs.where(line.id > paid.scalar_subquery()).order_by(line.id).limit(1)).scalar()
