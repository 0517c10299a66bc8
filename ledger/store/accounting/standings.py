"""Where every loan stood at the end of a day, counting only what the journal had by that day.

So a repayment that was reversed later still counts, and one that was backdated into a closed period does not.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time
from itertools import islice
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, FromClause, Select, and_, case, exists, func, or_, select

from config.countries import COUNTRIES
from ledger.journal import LOAN_ACCOUNTS, PORTFOLIO
from ledger.loan import Loan
from ledger.schedule import unfolding
from ledger.store.database import AnyRow, Reader
from ledger.store.lending import loans as whole_loans
from ledger.store.schema.book import adjustments, journal, loans, repayments
from ledger.store.schema.people import people
from ledger.store.schema.periods import closed_loans

Query = Select[*tuple[Any, ...]]

# A closed period keeps the branch and officer that it was closed with.
BRANCH_THEN = func.coalesce(closed_loans.c.branch, loans.c.branch)
OFFICER_THEN = func.coalesce(closed_loans.c.officer, people.c.officer, "")
ON_A_LOAN_ACCOUNT = journal.c.account.in_([account.name for account in LOAN_ACCOUNTS])

_ZONES = {country.currency: country.zone for country in COUNTRIES.values()}


@dataclass(frozen=True, slots=True)
class Scope:
    branch: str | None = None
    officer: str | None = None

    def conditions(self, branch: ColumnElement[str] = BRANCH_THEN) -> list[ColumnElement[bool]]:
        wanted = ((branch, self.branch), (OFFICER_THEN, self.officer))
        return [column == value for column, value in wanted if value is not None]


class Standing(NamedTuple):
    """Sums are in minor units."""

    loan: int
    borrower: str
    name: str
    branch: str
    officer: str
    currency: str
    loan_id: str | None  # the lender's own number
    principal_outstanding: int
    oldest_unpaid_due_on: date | None
    overdue: int = 0  # principal, interest and late fees

    def days_late(self, day: date) -> int:
        return max(0, (day - self.oldest_unpaid_due_on).days) if self.oldest_unpaid_due_on else 0


_WHOSE = (loans.c.id, loans.c.borrower, people.c.name, BRANCH_THEN, OFFICER_THEN, loans.c.currency, loans.c.loan_id)
_TERMS = [
    column for column in loans.c if column.name not in ("id", "borrower", "branch", "currency", "loan_id", "paid")
]


def covering(day: date | ColumnElement[date]) -> ColumnElement[bool]:
    """Joins a loan to its row for the closed period that holds `day`."""
    kept = closed_loans.c
    return and_(kept.loan == loans.c.id, kept.first_day <= day, kept.last_day >= day)


def with_officers(day: date) -> FromClause:
    return loans.join(people).outerjoin(closed_loans, covering(day))


def on(db: Reader, scope: Scope, day: date, *, with_overdue: bool = True) -> Iterator[Standing]:
    """Each loan that had principal outstanding. Overdue sums take a schedule each, so they can be left at zero."""
    everyone = select(*_WHOSE).select_from(with_officers(day)).where(*scope.conditions())
    kept = closed_loans.c
    if db.execute(select(kept.loan).where(kept.last_day == day).limit(1)).first():
        frozen = everyone.add_columns(kept.principal_outstanding, kept.oldest_unpaid_due_on, kept.overdue)
        yield from (Standing(*row) for row in db.execute(frozen.where(kept.principal_outstanding > 0)))
        return

    moved = _moved_after(day)
    current = everyone.where(~moved, loans.c.principal_outstanding > 0)
    if with_overdue:
        late = current.where(loans.c.oldest_unpaid_due_on < day)
        yield from _worked_out(db, late.add_columns(loans.c.principal_outstanding.label("left"), loans.c.paid), day)
        current = current.where(loans.c.oldest_unpaid_due_on >= day)
    stored = current.add_columns(loans.c.principal_outstanding, loans.c.oldest_unpaid_due_on)
    yield from (Standing(*row) for row in db.execute(stored))
    yield from _worked_out(db, _with_sums_by(day, everyone, moved), day)


def _moved_after(day: date) -> ColumnElement[bool]:
    """The stored summary of any other loan still holds for `day`."""
    posted = select(journal.c.loan).where(journal.c.day > day, journal.c.loan.is_not(None))
    last_touched = func.coalesce(adjustments.c.reversed_at, adjustments.c.made_at)
    adjusted = select(adjustments.c.loan).where(last_touched > datetime.combine(day, time.min, UTC))
    return or_(loans.c.id.in_(posted.correlate(None)), loans.c.id.in_(adjusted.correlate(None)))


def _with_sums_by(day: date, everyone: Query, moved: ColumnElement[bool]) -> Query:
    line = journal.c
    left = func.sum(case((line.account == PORTFOLIO.name, line.amount), else_=0))
    paid = -func.sum(case((and_(ON_A_LOAN_ACCOUNT, line.kind != "disbursement"), line.amount), else_=0))
    sums = (
        select(line.loan, left.label("left"), paid.label("paid"))
        .where(line.day <= day, line.loan.in_(select(loans.c.id).where(moved).correlate(None)))
        .group_by(line.loan)
        .subquery()
    )
    return everyone.join(sums, sums.c.loan == loans.c.id).add_columns(sums.c.left, sums.c.paid).where(sums.c.left > 0)


def _worked_out(db: Reader, query: Query, day: date) -> Iterator[Standing]:
    """`query` gives whose each loan is, the principal that was left, and what had been paid."""
    needs_fold = or_(
        and_(loans.c.late_fee_fixed.is_not(None), loans.c.penalties_from < day),
        loans.c.in_duplum,
        loans.c.core_as_of.is_not(None),
        exists().where(adjustments.c.loan == loans.c.id),
        exists().where(repayments.c.loan == loans.c.id, repayments.c.purpose != "instalments"),
    )
    rows = iter(db.execute(query.add_columns(needs_fold.label("needs_fold"), *_TERMS)))
    while page := list(islice(rows, whole_loans.PAGE)):
        whole = {loan.id: loan for loan in loans_as_of(db, [row.id for row in page if row.needs_fold], day)}
        for row in page:
            loan, borrower, name, branch, officer, currency, loan_id, left = row[:8]
            lateness = _from_the_fold(whole[loan], day) if loan in whole else _from_the_schedule(row, day)
            yield Standing(loan, borrower, name, branch, officer, currency, loan_id, int(left), *lateness)


def _from_the_schedule(row: AnyRow, day: date) -> tuple[date | None, int]:
    """With no fee and no adjustment, only the total that was paid matters, and no event need be read."""
    oldest, short = None, -int(row.paid)
    for due_on, (principal, interest) in unfolding(whole_loans.terms_of(row)):
        if due_on >= day and short + principal + interest > 0:
            return oldest or due_on, max(0, short)
        short += principal + interest
        if short > 0 and oldest is None:
            oldest = due_on
    return oldest, max(0, short)


def _from_the_fold(loan: Loan, day: date) -> tuple[date | None, int]:
    position = loan.position(day)
    oldest = position.oldest_unpaid
    return oldest.due_on if oldest else None, position.arrears.minor


def loans_as_of(db: Reader, ids: Sequence[int], day: date) -> Iterator[Loan]:
    """Each with only the events that the journal had by the end of `day`."""
    if not ids:
        return
    line = journal.c
    events = select(line.kind, line.source).where(line.loan.in_(ids), line.day <= day).distinct()
    posted = {(kind, source) for kind, source in db.execute(events)}
    for loan in whole_loans.where(db, loans.c.id.in_(ids)):
        paid_by_then = tuple(
            paid if paid.stands else replace(paid, reversed_at=None)
            for paid in loan.repayments
            if ("repayment", str(paid.id)) in posted and ("reversal", str(paid.id)) not in posted
        )
        day_end = datetime.combine(day, time.max, _ZONES[loan.currency])
        changes = tuple(
            replace(change, reversed_at=None)
            for change in loan.adjustments
            if (change.made_at or day_end) <= day_end and (change.reversed_at is None or change.reversed_at > day_end)
        )
        yield replace(loan, repayments=paid_by_then, adjustments=changes)
