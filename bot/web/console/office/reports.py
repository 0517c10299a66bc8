"""The Reports page."""

from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

from fastapi import Query, Response
from fastapi.responses import FileResponse
from pydantic import BeforeValidator, Field
from starlette.background import BackgroundTask

from bot.features.reports.making import OF_A_PERIOD, REPORTS, make_report
from bot.spreadsheets import writing
from bot.spreadsheets.dates import YEARS
from bot.web.console.pages import download, page
from bot.web.console.routing import Search, console_router
from bot.web.console.sessions import Supervisor

_InRange = Annotated[date, Field(ge=date(YEARS[0], 1, 1), le=date(YEARS[-1], 12, 31))]
Day = Annotated[_InRange | None, BeforeValidator(lambda given: given or None), Query()]

router = console_router()


@router.get("/reports")
def reports(visit: Supervisor) -> Response:
    return page("office/reports", visit, reports=list(REPORTS), of_a_period=OF_A_PERIOD)


@router.get("/reports/download")
def report(
    visit: Supervisor,
    name: Search,
    format: Literal["csv", "xlsx"] = "csv",
    as_of: Day = None,
    since: Day = None,
    branch: Search = "",
    officer: Search = "",
) -> Response:
    """One form serves every report, so a first day is left out of those that are of one day."""
    app, folder = visit.app, TemporaryDirectory(prefix="hesabu-report-")
    since, scope = since if name in OF_A_PERIOD else None, visit.branch_in_reach(branch)
    path = Path(folder.name, f"report.{format}")
    with app.db.snapshot() as book:
        made = make_report(
            book, app.settings, app.clock(), name, as_of=as_of, since=since, branch=scope, officer=officer or None
        )
        writing.save(path, made.headings, made.rows)
    with app.unit_of_work(visit.person.id) as uow:
        uow.trail.record("report_downloaded", report=made.title)
    headers = download(f"{name}-{as_of or visit.person.day_of(uow.now)}.{format}")
    return FileResponse(path, headers=headers, background=BackgroundTask(folder.cleanup))
