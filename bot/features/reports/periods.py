"""Which day and whose loans a report is of, and closing a period."""

from datetime import date, datetime

from bot.core.unit_of_work import UnitOfWork
from config.countries import COUNTRIES
from config.errors import UserError
from ledger.store import locks
from ledger.store.accounting import milestones, periods
from ledger.store.accounting.standings import Scope
from ledger.store.database import Reader
from ledger.store.identity import people


def scope_of(db: Reader, branch: str | None, officer: str | None) -> Scope:
    branches = {name.casefold(): name for name in people.countries_of_branches(db)}
    if branch is not None and branch.casefold() not in branches:
        raise UserError(f"There is no branch {branch!r} (branches: {', '.join(branches.values()) or 'none yet'}).")
    person = None if officer is None else people.find(db, officer)
    if officer is not None and not (person and person.is_staff):
        raise UserError(f"There is no officer {officer!r}. `hesabu staff list` names them.")
    return Scope(branch and branches[branch.casefold()], person.id if person else None)


def todays(db: Reader, now: datetime, branch: str | None = None) -> list[date]:
    """The dates that it is in the branches, which differ for some hours of the night. Earliest first."""
    codes = {code for name, code in people.countries_of_branches(db).items() if branch in (None, name)}
    return sorted(COUNTRIES[code].day_of(now) for code in codes or COUNTRIES)


def close(uow: UnitOfWork, last_day: date) -> bool:
    """False if that period was closed already."""
    locks.hold_the_book(uow.conn)
    closed_through = milestones.day_of(uow.conn, "closed_through")
    if last_day == closed_through:
        return False
    if closed_through and last_day < closed_through:
        raise UserError(f"The book is already closed through {closed_through}, and a period is never reopened.")
    if last_day > todays(uow.conn, uow.now)[0]:
        raise UserError(f"{last_day} has not come yet, so it cannot be closed.")
    periods.close(uow.conn, last_day)
    uow.trail.record("period_closed", through=last_day)
    return True
