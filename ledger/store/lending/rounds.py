"""The loans and repayments of an officer's round, a group or a branch."""

from datetime import date, datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, select

from ledger.loan import Loan, Repayment
from ledger.payments import DISBURSING
from ledger.people import Person
from ledger.store.database import Reader
from ledger.store.identity import people as stored_people
from ledger.store.lending import loans as stored_loans
from ledger.store.lending.imports import IMPORTER
from ledger.store.schema.book import loans, repayments
from ledger.store.schema.people import people


class Round(NamedTuple):
    branch: str
    officer: str | None = None
    group: str | None = None

    @property
    def conditions(self) -> list[ColumnElement[bool]]:
        """On the borrower's row in `people`."""
        narrowing = (
            (people.c.branch, self.branch),
            (people.c.officer, self.officer),
            (people.c.group_name, self.group),
        )
        return [column == value for column, value in narrowing if value]


class Booking(NamedTuple):
    borrower: str
    repayment: Repayment


def groups_of(db: Reader, branch: str | None) -> list[str]:
    query = select(people.c.group_name).where(people.c.role == "borrower", people.c.group_name.is_not(None)).distinct()
    return list(db.execute(query.where(people.c.branch == branch) if branch else query).scalars())


def members(db: Reader, branch: str, group: str) -> list[Person]:
    return stored_people.where(db, people.c.role == "borrower", people.c.branch == branch, people.c.group_name == group)


def open_loans_of(db: Reader, borrowers: list[Person]) -> list[Loan]:
    theirs = loans.c.borrower.in_([borrower.id for borrower in borrowers])
    return list(stored_loans.where(db, theirs, loans.c.status == "open"))


def open_loans(db: Reader, round_: Round, limit: int) -> list[int]:
    query = select(loans.c.id).join(people, people.c.id == loans.c.borrower)
    query = query.where(loans.c.branch == round_.branch, loans.c.status == "open", *round_.conditions)
    return list(db.execute(query.order_by(loans.c.id).limit(limit)).scalars())


def unpaid_since(db: Reader, round_: Round, day: date, limit: int, *, latest_first: bool = False) -> list[int]:
    """The loans with something unpaid that fell due on or before `day`, in the order of that date."""
    since = loans.c.oldest_unpaid_due_on
    query = select(loans.c.id).join(people, people.c.id == loans.c.borrower)
    query = query.where(loans.c.branch == round_.branch, since <= day, *round_.conditions)
    order = (since.desc(), loans.c.id.desc()) if latest_first else (since, loans.c.id)
    return list(db.execute(query.order_by(*order).limit(limit)).scalars())


def unpaid_after(db: Reader, branch: str, day: date, loan: int, limit: int) -> list[int]:
    """The same for a whole branch, a page at a time."""
    due = (loans.c.branch == branch, loans.c.oldest_unpaid_due_on <= day, loans.c.id > loan)
    return list(db.execute(select(loans.c.id).where(*due).order_by(loans.c.id).limit(limit)).scalars())


def with_borrowers(db: Reader, numbers: list[int]) -> list[tuple[Person, Loan]]:
    """In the order given."""
    found = {loan.id: loan for loan in stored_loans.where(db, loans.c.id.in_(numbers))}
    borrowers = by_id(db, {loan.borrower for loan in found.values()})
    return [(borrowers[found[number].borrower], found[number]) for number in numbers]


def by_id(db: Reader, ids: set[str]) -> dict[str, Person]:
    return {person.id: person for person in stored_people.where(db, people.c.id.in_(ids))}


def bookings(db: Reader, *conditions: ColumnElement[bool], limit: int | None = None) -> list[Booking]:
    """Oldest first, and reversed ones too. The conditions may name the loan's row."""
    query = select(repayments, loans.c.currency, loans.c.borrower).join(loans).where(*conditions)
    rows = db.execute(query.order_by(repayments.c.id).limit(limit))
    return [Booking(row.borrower, stored_loans.repayment_of(row, row.currency)) for row in rows]


def booked_in(db: Reader, round_: Round, since: datetime, until: datetime) -> list[Booking]:
    """An officer's are those that they booked, whoever's borrower paid.

    Nobody collected what an import loaded, or what a top-up settled, so those are left out.
    """
    theirs = loans.c.borrower.in_(select(people.c.id).where(*round_._replace(officer=None).conditions))
    whose: list[ColumnElement[bool]] = [theirs] if round_.group or not round_.officer else []
    whose += [repayments.c.booked_by == round_.officer] if round_.officer else []
    collected = repayments.c.booked_by != IMPORTER, repayments.c.account != DISBURSING.name
    return bookings(db, repayments.c.booked_at >= since, repayments.c.booked_at < until, *collected, *whose)


def borrowers_of(db: Reader, officer: str) -> list[Person]:
    return stored_people.where(db, people.c.officer == officer)


def highest_id(db: Reader) -> int:
    """Of the borrowers whose id is a number."""
    ids = db.execute(select(people.c.id).where(people.c.role == "borrower")).scalars()
    return max((int(one) for one in ids if one.isascii() and one.isdigit()), default=0)
