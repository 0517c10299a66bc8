"""What the book knows that bears on a new loan: whose its phone is, and what the branch usually lends."""

from datetime import datetime
from decimal import Decimal
from statistics import median_low
from typing import NamedTuple

from sqlalchemy import func, or_, select

from ledger.payments import SPENT, Payment
from ledger.people import Person
from ledger.store.database import Reader
from ledger.store.gateways import payments as stored_payments
from ledger.store.identity import people as stored_people
from ledger.store.schema.book import loans, payments
from ledger.store.schema.channels import identities
from ledger.store.schema.people import accounts, people

LOANS_COMPARED = 500  # the branch's newest


class UsualLoan(NamedTuple):
    median_rate_percent: Decimal
    largest: int  # minor units


def holders_of_phone(db: Reader, phone: str) -> list[Person]:
    """Those who have it as their registered number, or who chat from it."""
    spellings = (phone, phone.removeprefix("+"))
    its_identities = select(identities.c.address).where(identities.c.phone.in_(spellings))
    chats = or_(accounts.c.address.in_(spellings), accounts.c.address.in_(its_identities))
    return stored_people.where(
        db, or_(people.c.phone == phone, people.c.id.in_(select(accounts.c.person).where(chats)))
    )


def last_payment_to(db: Reader, phone: str, since: datetime, but_loans_of: str) -> Payment | None:
    sent = stored_payments.where(
        db, payments.c.payee == phone, payments.c.state.in_(SPENT), payments.c.ordered_at > since
    )
    return next((payment for payment in reversed(sent) if payment.details.get("borrower") != but_loans_of), None)


def usual_loan(db: Reader, branch: str) -> UsualLoan | None:
    theirs = loans.c.branch == branch
    newest = select(loans.c.annual_rate_percent).where(theirs).order_by(loans.c.id.desc()).limit(LOANS_COMPARED)
    if not (rates := db.execute(newest).scalars().all()):
        return None
    return UsualLoan(median_low(rates), db.execute(select(func.max(loans.c.principal)).where(theirs)).scalar_one())
