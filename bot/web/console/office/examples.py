"""The Examples page: requests that the router did not understand, and training on those that are accepted."""

from typing import Annotated, Literal

from fastapi import Form, Path, Response

from bot.core.progress import Progress
from bot.features.learning import service
from bot.web.console.office.jobs import Job, Output, Table, TheJobs
from bot.web.console.pages import done, page
from bot.web.console.routing import Field, console_router
from bot.web.console.sessions import Admin, Submitter
from bot.web.scope import LARGEST_NUMBER
from ledger.store.messaging.examples import in_state

MOST_LISTED = 50

router = console_router()


@router.get("/examples")
def examples(visit: Admin) -> Response:
    db = visit.app.db
    waiting, accepted = in_state(db, "proposed", MOST_LISTED), in_state(db, "accepted", MOST_LISTED)
    return page("office/examples", visit, waiting=waiting, accepted=accepted, labels_for=service.labels_for)


@router.post("/examples/train")
def train(visit: Submitter, _: Admin, jobs: TheJobs, once: Field) -> Response:
    def work(progress: Progress) -> Output:
        progress("Training, which takes a minute or two", None)
        trained = service.retrain(visit.app, visit.person.id)
        return Output([trained.verdict], [Table("Scores", service.SCORE_HEADINGS, trained.scores)])

    return jobs.start(visit, Job("examples", "Training the router", work), once)


@router.post("/examples/{number}")
def review(
    visit: Submitter,
    _: Admin,
    number: Annotated[int, Path(ge=0, le=LARGEST_NUMBER)],
    choice: Annotated[Literal["accept", "reject"], Form()],
    label: Field = "",
) -> Response:
    with visit.app.unit_of_work(visit.person.id) as uow:
        if choice == "accept":
            service.accept(uow, number, label)
        else:
            service.reject(uow, number)
    return done(visit, "Accepted. Train to teach it to the bot." if choice == "accept" else "Left out.", "examples")
