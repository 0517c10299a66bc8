"""Balances at the end of a day, from the journal: of every account, every member's savings and every loan."""

from collections.abc import Iterator
from datetime import date
from itertools import islice
from typing import NamedTuple

from sqlalchemy import case, func, select

from ledger.deposits import savings_of
from ledger.journal import PORTFOLIO
from ledger.loan import Account, Loan
from ledger.money import Money
from ledger.store.accounting import milestones, standings
from ledger.store.accounting.standings import BRANCH_THEN, Scope
from ledger.store.database import Reader
from ledger.store.lending.loans import PAGE
from ledger.store.schema.book import journal, loans
from ledger.store.schema.people import people
from ledger.store.schema.periods import closed_loans

_line = journal.c
_SAVINGS = savings_of("").name


class Saver(NamedTuple):
    branch: str
    group: str | None
    member: str
    name: str
    balance: Money


class LoanThen(NamedTuple):
    loan: Loan  # with only the events that the journal had by the day
    name: str
    branch: str
    officer: str
    principal_outstanding: int  # minor units


def of_accounts(db: Reader, branch: str | None, day: date) -> Iterator[tuple[Account, Money]]:
    """A debit is positive. All members' savings are one account here."""
    holder = case((_line.account == _SAVINGS, ""), else_=_line.holder).label("whose")
    query = select(_line.account, holder, _line.currency, func.sum(_line.amount)).where(_line.day <= day)
    query = query.where(_line.branch == branch) if branch else query
    for name, whose, currency, minor in db.execute(query.group_by(_line.account, holder, _line.currency)):
        yield Account(name, whose), Money(int(minor), currency)


def of_savers(db: Reader, scope: Scope, day: date) -> Iterator[Saver]:
    keys = (_line.branch, people.c.group_name, people.c.id, people.c.name, _line.currency)
    wanted = ((_line.branch, scope.branch), (people.c.officer, scope.officer))
    query = (
        select(*keys, func.sum(_line.amount))
        .join_from(journal, people, people.c.id == _line.holder)
        .where(_line.account == _SAVINGS, _line.day <= day, *(column == value for column, value in wanted if value))
        .group_by(*keys)
        .order_by(_line.branch, func.coalesce(people.c.group_name, ""), people.c.id)
    )
    for branch, group, member, name, currency, minor in db.execute(query):
        yield Saver(branch, group, member, name, Money(-int(minor), currency))


def of_loans(db: Reader, scope: Scope, day: date) -> Iterator[LoanThen]:
    """Every loan that had been lent by then, whether or not it was still running."""
    left = (
        select(_line.loan, func.sum(_line.amount).label("left"))
        .where(_line.account == PORTFOLIO.name, _line.day <= day)
        .group_by(_line.loan)
        .subquery()
    )
    kept = closed_loans.c
    # A loan that ended before a closed period has no row for it, and keeps the officer that it ended with.
    is_closed = day <= (milestones.day_of(db, "closed_through") or date.min)
    last_kept = select(kept.officer).where(kept.loan == loans.c.id).order_by(kept.last_day.desc())
    earlier = [last_kept.where(kept.last_day < day).limit(1).correlate(loans).scalar_subquery()] * is_closed
    officer = func.coalesce(kept.officer, *earlier, people.c.officer, "")
    wanted = ((BRANCH_THEN, scope.branch), (officer, scope.officer))
    query = (
        select(loans.c.id, people.c.name, BRANCH_THEN, officer, left.c.left)
        .select_from(standings.with_officers(day).join(left, left.c.loan == loans.c.id))
        .where(*(column == value for column, value in wanted if value))
    )
    rows = iter(db.execute(query.order_by(loans.c.id)))
    while page := {row[0]: row for row in islice(rows, PAGE)}:
        for loan in standings.loans_as_of(db, list(page), day):
            _, name, branch, officer_then, minor = page[loan.id]
            yield LoanThen(loan, name, branch, officer_then, int(minor))
