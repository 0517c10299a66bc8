"""The Office page, which leads to the others."""

from fastapi import Response

from bot.web.console.office.jobs import TheJobs
from bot.web.console.pages import page
from bot.web.console.routing import console_router
from bot.web.console.sessions import Supervisor

router = console_router()


@router.get("/office")
def office(visit: Supervisor, jobs: TheJobs) -> Response:
    return page("office/home", visit, jobs=jobs.of(visit))
