"""Work that takes longer than a request. It runs in a thread of this process, and its page shows how far it is."""

import hashlib
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Annotated, NamedTuple

import structlog
from fastapi import Depends, HTTPException, Request, Response

from bot.core.progress import Progress
from bot.web.console.pages import go_to, page
from bot.web.console.routing import console_router
from bot.web.console.sessions import Supervisor, Visit
from config.errors import UserError

MOST_KEPT = 20
KEPT_FOR = timedelta(hours=2)

log = structlog.get_logger()
router = console_router()


class Table(NamedTuple):
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[object]]


class Output(NamedTuple):
    lines: Sequence[str] = ()
    tables: Sequence[Table] = ()
    can_apply: bool = False  # it was a dry run, and found something to do


@dataclass
class Job:
    section: str  # the page that started it, which has a template for its result. Each runs one job at a time.
    title: str
    work: Callable[[Progress], Output]
    subject: object = None  # what its page needs to start the next, such as an upload's files
    id: str = ""
    owner: str = ""
    started_at: datetime = field(init=False)
    stage: str = "Starting"
    steps: int | None = None
    steps_done: int = 0
    output: Output | None = None
    error: str | None = None

    @property
    def is_running(self) -> bool:
        return self.output is None and self.error is None

    def run(self) -> None:
        try:
            self.output = self.work(self._begin_stage)
        except UserError as error:
            self.error = str(error)
        except Exception as error:  # only its kind is shown, since a library's message can repeat a key
            log.exception("a console job failed", job=self.section)
            self.error = f"It failed with {type(error).__name__}. The server's log has the cause."

    def _begin_stage(self, stage: str, steps: int | None) -> Callable[[], None]:
        self.stage, self.steps, self.steps_done = stage, steps, 0
        return self._count_step

    def _count_step(self) -> None:
        self.steps_done += 1


class Jobs:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._jobs: dict[str, Job] = {}

    def start(self, visit: Visit, job: Job, form: object) -> Response:
        """Go to the job's page. `form` is all that was sent, so that a form which is sent twice starts one job."""
        job.owner, job.started_at = visit.person.id, visit.app.clock()
        job.id = hashlib.sha256(ascii((job.owner, job.title, form)).encode()).hexdigest()[:16]
        with self._lock:
            self._forget_old(job.started_at)
            if job.id not in self._jobs:
                self._check_free(job.section)
                self._jobs[job.id] = job
                # A daemon, so that it never holds up a shutdown. What it has not committed is rolled back.
                threading.Thread(target=job.run, name=f"console {job.section}", daemon=True).start()
        return go_to(f"jobs/{job.id}")

    def of(self, visit: Visit) -> list[Job]:
        """Newest first."""
        with self._lock:
            self._forget_old(visit.app.clock())
            return [job for job in reversed(self._jobs.values()) if job.owner == visit.person.id]

    def get(self, visit: Visit, id: str) -> Job:
        if job := next((job for job in self.of(visit) if job.id == id), None):
            return job
        raise HTTPException(404, "That job is over two hours old, or the server has restarted since. Start it again.")

    def _check_free(self, section: str) -> None:
        for job in self._jobs.values():
            if job.section == section and job.is_running:
                raise UserError(f"{job.owner} has a job running: {job.title}. Try again when it has finished.")

    def _forget_old(self, now: datetime) -> None:
        finished = [job for job in self._jobs.values() if not job.is_running]
        for place, job in enumerate(reversed(finished)):
            if place >= MOST_KEPT or now - job.started_at > KEPT_FOR:
                del self._jobs[job.id]


async def _jobs(request: Request) -> Jobs:
    jobs: Jobs = request.app.state.jobs
    return jobs


TheJobs = Annotated[Jobs, Depends(_jobs)]


@router.get("/jobs/{id}")
def progress(visit: Supervisor, jobs: TheJobs, id: str) -> Response:
    job = jobs.get(visit, id)
    return page(f"office/{'running' if job.is_running else f'{job.section}_result'}", visit, job=job)
