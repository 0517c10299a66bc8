"""The Audit page, and the timeline of one turn or one receipt."""

from typing import Annotated, NamedTuple

from fastapi import HTTPException, Path, Query, Response
from pydantic import BaseModel, ConfigDict, Field

from bot.web.console import timeline
from bot.web.console.pages import page
from bot.web.console.results import Result, endings_of, proposal_answered_in, results_of
from bot.web.console.routing import console_router, nothing_new
from bot.web.console.sessions import Visit, Visitor
from bot.web.console.timeline import Summary, TimelineTurn, summaries_of, turns_of
from bot.web.scope import LARGEST_NUMBER, borrower_in_reach
from ledger.store.auditing import audit, audit_queries, links
from ledger.store.auditing.audit_queries import LOG, Condition
from ledger.store.identity import people
from ledger.store.lending import deposits, loans

TURNS_A_PAGE = 40
ROWS_A_PAGE = 1000
EVENTS = (
    "message", "model_call", "fault", "correction", "policy_review", "question", "card", "approval", "request",
    "tap", "decision", "posting", "payment", "error", "sign_in", "staff_added", "invite", "upload",
)  # fmt: skip

router = console_router()


class Filters(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True, str_max_length=200)

    words: str = ""
    person: str = ""
    borrower: str = ""
    event: str = ""
    before: int = Field(LARGEST_NUMBER, ge=0, le=LARGEST_NUMBER)
    seen: int | None = Field(None, ge=0, le=LARGEST_NUMBER, exclude=True)  # the end of the log, at the last look


class Line(NamedTuple):
    turn: TimelineTurn
    summaries: list[Summary]
    result: Result | None


@router.get("/audit")
def log(visit: Visitor, filters: Annotated[Filters, Query()]) -> Response:
    db, reader = visit.app.db, visit.person
    head, _ = audit.head(db)
    conditions = _conditions(visit, filters)
    if filters.seen is not None and not _has_news(visit, filters.seen, conditions if filters.words else []):
        return nothing_new()
    rows = audit_queries.newest(db, reader, ROWS_A_PAGE, LOG.seq < filters.before, *conditions)
    found = turns_of(reversed(rows))
    shown, rest = found[:TURNS_A_PAGE], found[TURNS_A_PAGE:]
    older = rest[0].first.seq + 1 if rest else rows[0].seq if len(rows) == ROWS_A_PAGE else None
    return page(
        "audit",
        visit,
        lines=_lines(visit, _whole(visit, shown), filters.borrower),
        filters=filters,
        older=older,
        seen=head if filters.before > head else None,
        events=dict.fromkeys(filter(None, (*EVENTS, filters.event))),
    )


@router.get("/turns/{turn}")
def of_turn(visit: Visitor, turn: Annotated[int, Path(ge=0, le=LARGEST_NUMBER)]) -> Response:
    db = visit.app.db
    turns = timeline.of_turn(db, visit.person, turn)
    if not turns:
        raise HTTPException(404, "There is no such turn among those that you may read.")
    (result,) = results_of(db, endings_of(db, [one for one in turns if one.number == turn]))
    return page("timeline", visit, title=f"Turn {turn}", turns=turns, result=result, borrower=None)


@router.get("/receipts/{number}")
def of_receipt(visit: Visitor, number: Annotated[str, Path(pattern=r"^D?[1-9][0-9]{0,11}$")]) -> Response:
    db = visit.app.db
    payer = (deposits if number.startswith("D") else loans).payer_of(db, int(number.removeprefix("D")))
    borrower = borrower_in_reach(db, visit.person, payer or "")
    turns = timeline.of_receipt(db, visit.person, borrower.id, number)
    return page("timeline", visit, title=f"Receipt {number}", turns=turns, result=None, borrower=borrower)


def _conditions(visit: Visit, filters: Filters) -> list[Condition]:
    known = people.find(visit.app.db, filters.person)
    conditions = audit.matching(known.id if known else filters.person, filters.borrower, filters.event)
    return [*conditions, audit_queries.mentioning(filters.words)] if filters.words else conditions


def _has_news(visit: Visit, seen: int, search: list[Condition]) -> bool:
    """Any new row can change a badge. A search for words is slow, and so is run again only for a row that fits it."""
    in_reach = [audit_queries.visible_to(visit.person), *search] if search else []
    return bool(audit_queries.last_rows(visit.app.db, 1, LOG.seq > seen, *in_reach))


def _whole(visit: Visit, found: list[TimelineTurn]) -> list[TimelineTurn]:
    """A search finds some of a turn's rows, and its line in the list needs them all."""
    numbers = [turn.number for turn in found if turn.number is not None]
    rows = audit_queries.of_turns(visit.app.db, numbers, audit_queries.visible_to(visit.person))
    whole = {turn.number: turn for turn in turns_of(rows)}
    return [whole.get(turn.number, turn) for turn in found]


def _lines(visit: Visit, turns: list[TimelineTurn], borrower: str) -> list[Line]:
    """A turn that only closed a card is summed up by that card. With a borrower chosen, only their part is given."""
    db = visit.app.db
    closed = [None if turn.summaries else proposal_answered_in(turn) for turn in turns]
    cards = links.openings(db, set(filter(None, closed)))
    lines = []
    for turn, card, result in zip(turns, closed, results_of(db, endings_of(db, turns)), strict=True):
        summaries = summaries_of(cards[card]) if card in cards else turn.summaries
        lines.append(Line(turn, [one for one in summaries if one.who == borrower] or summaries, result))
    return lines
