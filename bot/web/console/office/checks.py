"""The Checks page: what `hesabu doctor` finds."""

from fastapi import Response

from bot.core.progress import Progress
from bot.doctor import examine
from bot.web.console.office.jobs import Job, Output, Table, TheJobs
from bot.web.console.pages import page
from bot.web.console.routing import Field, console_router
from bot.web.console.sessions import Submitter, Supervisor

router = console_router()


@router.get("/checks")
def checks(visit: Supervisor) -> Response:
    return page("office/checks", visit)


@router.post("/checks")
def run_checks(visit: Submitter, _: Supervisor, jobs: TheJobs, once: Field) -> Response:
    """A finding's words can be about any branch, so a supervisor gets only the verdicts."""

    def work(progress: Progress) -> Output:
        step, rows = progress("Checking", None), []
        for finding in examine(visit.app):
            rows.append((finding.verdict, finding.part, finding.text if visit.person.role == "admin" else ""))
            step()
        faults = sum(verdict == "FIX" for verdict, _, _ in rows)
        with visit.app.unit_of_work(visit.person.id) as uow:
            uow.trail.record("checks_run", faults=faults)
        findings = Table("Findings", ("verdict", "part", "text"), rows)
        return Output([f"{faults} to fix." if faults else "Nothing to fix."], [findings])

    return jobs.start(visit, Job("checks", "Checks", work), once)
