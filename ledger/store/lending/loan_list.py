"""A branch's loans to leaf through."""

from datetime import date

from sqlalchemy import func, or_, select

from ledger.loan import Loan
from ledger.store.database import Reader
from ledger.store.lending import loans as whole_loans
from ledger.store.schema.book import loans
from ledger.store.schema.people import people


def most_behind_first(db: Reader, branch: str, words: str, skip: int, limit: int) -> list[Loan]:
    """`words` is part of a borrower's name, id or group."""
    fits = (column.icontains(words, autoescape=True) for column in (people.c.name, people.c.id, people.c.group_name))
    query = select(loans.c.id).join(people, people.c.id == loans.c.borrower).where(loans.c.branch == branch, or_(*fits))
    ordered = query.order_by(func.coalesce(loans.c.oldest_unpaid_due_on, date.max), loans.c.id)
    numbers = db.execute(ordered.offset(skip).limit(limit)).scalars().all()
    return sorted(whole_loans.where(db, loans.c.id.in_(numbers)), key=lambda loan: numbers.index(loan.id))
