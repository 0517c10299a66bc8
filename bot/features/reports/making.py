"""Making any report by its name: the one way in for the command line, the chat and the console."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, datetime
from typing import Any

from bot.core.progress import Progress, silently
from bot.features.reports import month_end, periods, tables
from bot.features.reports.report import Report, Request
from config.errors import UserError
from config.settings import Settings
from ledger.store.database import Reader

REPORTS: dict[str, Callable[[Reader, Request], Report]] = {
    "collections": tables.collections,
    "arrears": tables.arrears,
    "late-loans": tables.late_loans,
    "par30": tables.par30,
    "journal": tables.journal,
    "roll-forward": tables.roll_forward,
    "trial-balance": month_end.trial_balance,
    "loans": month_end.loans,
    "savings": month_end.savings,
    "classification": month_end.classification,
    "demand": month_end.demand,
}
OF_A_PERIOD = ("collections", "journal", "roll-forward", "demand")  # the rest are of one day
BY_BRANCH_ONLY = ("roll-forward", "trial-balance")  # loans move between officers, and most accounts have none


def make_report(
    db: Reader,
    settings: Settings,
    now: datetime,
    name: str,
    *,
    as_of: date | None = None,
    since: date | None = None,
    branch: str | None = None,
    officer: str | None = None,
    progress: Progress = silently,
) -> Report:
    """It only reads. Give it a snapshot, and keep that open until the rows have been taken."""
    if name not in REPORTS:
        raise UserError(f"There is no report {name!r}. There are: {', '.join(REPORTS)}.")
    scope = periods.scope_of(db, branch, officer)
    day = as_of or periods.todays(db, now, scope.branch)[-1]
    if since and since > day:
        raise UserError(f"--from {since} is after the report's last day, {day}.")
    if since and name not in OF_A_PERIOD:
        raise UserError("This report is of one day. Give --as-of, and leave out --from.")
    if officer and name in BY_BRANCH_ONLY:
        raise UserError(f"The {name} is by branch, and not by officer. Leave out --officer.")
    step = progress("Reporting", None)
    made = REPORTS[name](db, Request(settings, scope, day, since))
    title = ", ".join(filter(None, (made.title, scope.branch, scope.officer)))
    return made._replace(title=title, rows=_counted(made.rows, step))


def _counted(rows: Iterable[Sequence[Any]], step: Callable[[], None]) -> Iterator[Sequence[Any]]:
    for row in rows:
        yield row
        step()
