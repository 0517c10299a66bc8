"""The Audit page, and one turn's story."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Path, Query, Response
from pydantic import BaseModel, ConfigDict, Field

from bot.web.console.pages import HEADERS, ROOT, page
from bot.web.console.sessions import Visit, Visitor
from bot.web.console.timeline import TimelineTurn, chapters_of, timeline_of
from bot.web.scope import LARGEST_NUMBER
from ledger.store.auditing import audit, audit_queries
from ledger.store.auditing.audit_queries import LOG, Condition
from ledger.store.identity import people

TURNS_A_PAGE = 40
ROWS_A_PAGE = 1000
EVENTS = (
    "message", "model_call", "fault", "correction", "policy_review", "question", "card", "approval", "request",
    "tap", "decision", "posting", "payment", "error", "sign_in",
)  # fmt: skip

router = APIRouter(prefix=ROOT)


class Filters(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True, str_max_length=200)

    words: str = ""
    person: str = ""
    borrower: str = ""
    event: str = ""
    before: int = Field(LARGEST_NUMBER, ge=0, le=LARGEST_NUMBER)
    seen: int | None = Field(None, ge=0, le=LARGEST_NUMBER, exclude=True)  # the end of the log, at the last look


@router.get("/audit")
def log(visit: Visitor, filters: Annotated[Filters, Query()]) -> Response:
    db, reader = visit.app.db, visit.person
    head, _ = audit.head(db)
    conditions = _conditions(visit, filters)
    if filters.seen is not None and not audit_queries.newest(db, reader, 1, LOG.seq > filters.seen, *conditions):
        return Response(status_code=204, headers=HEADERS)
    rows = audit_queries.newest(db, reader, ROWS_A_PAGE, LOG.seq < filters.before, *conditions)
    found = chapters_of(reversed(rows))
    shown, rest = found[:TURNS_A_PAGE], found[TURNS_A_PAGE:]
    older = rest[0].first.seq + 1 if rest else rows[0].seq if len(rows) == ROWS_A_PAGE else None
    return page(
        "audit",
        visit,
        chapters=_whole(visit, shown),
        filters=filters,
        older=older,
        seen=head if filters.before > head else None,
        events=dict.fromkeys(filter(None, (*EVENTS, filters.event))),
    )


@router.get("/turns/{turn}")
def story(visit: Visitor, turn: Annotated[int, Path(ge=0, le=LARGEST_NUMBER)]) -> Response:
    chapters = timeline_of(visit.app.db, visit.person, turn)
    if not chapters:
        raise HTTPException(404, "There is no such turn among those that you may read.")
    return page("turn", visit, turn=turn, chapters=chapters)


def _conditions(visit: Visit, filters: Filters) -> list[Condition]:
    known = people.find(visit.app.db, filters.person)
    conditions = audit.matching(known.id if known else filters.person, filters.borrower, filters.event)
    return [*conditions, audit_queries.mentioning(filters.words)] if filters.words else conditions


def _whole(visit: Visit, found: list[TimelineTurn]) -> list[TimelineTurn]:
    """A search finds some of a turn's rows, and its line in the list needs them all."""
    turns = [chapter.first.turn for chapter in found if chapter.first.turn is not None]
    whole = {one.first.turn: one for one in chapters_of(audit_queries.of_turns(visit.app.db, visit.person, turns))}
    return [whole.get(chapter.first.turn, chapter) for chapter in found]
