"""The Requests page: what a person has asked for, how each ended, and what the bot has told them since."""

from typing import NamedTuple

from fastapi import Response

from bot.web.console import navigation
from bot.web.console.pages import page
from bot.web.console.results import Result, endings_of, results_of
from bot.web.console.routing import Seen, console_router, nothing_new
from bot.web.console.sessions import Visit, Visitor
from bot.web.console.timeline import Summary, TimelineTurn, turns_of
from ledger.proposals import Proposal
from ledger.store import proposals
from ledger.store.auditing import audit, audit_queries
from ledger.store.auditing.audit_queries import LOG
from ledger.store.messaging import notices

MOST_REQUESTS = 30
MOST_NOTICES = 30

router = console_router()


class Request(NamedTuple):
    turn: TimelineTurn
    summaries: list[Summary]
    result: Result | None
    open_approval: Proposal | None


@router.get("/requests")
def requests(visit: Visitor, seen: Seen = None) -> Response:
    head, _ = audit.head(visit.app.db)
    if seen == head:
        return nothing_new()
    told, read_up_to = notices.newest(visit.app.db, visit.person.id, MOST_NOTICES), navigation.read_up_to(visit)
    response = page("requests", visit, seen=head, requests=_requests(visit), notices=told, read_up_to=read_up_to)
    if told:
        navigation.mark_read(visit, response, told[0].number)
    return response


def _requests(visit: Visit) -> list[Request]:
    """Their approvals and payments, newest first. One that they changed is listed as it last stood."""
    db, person = visit.app.db, visit.person
    own = (LOG.actor == person.id, LOG.event.in_(("approval", "payment")))
    numbers = {row.turn for row in audit_queries.newest(db, person, MOST_REQUESTS, *own) if row.turn}
    turns = [turn for turn in turns_of(audit_queries.of_turns(db, numbers)) if not _is_for_somebody_else(turn)]
    endings = endings_of(db, turns)
    waiting = {item.token[:6]: item for item in proposals.open_of(db, person.id, visit.app.clock())}
    latest = {
        ending.turn.number: Request(
            turn, turn.summaries, result, waiting.get(str(ending.waits_on.proposal)) if ending.waits_on else None
        )
        for turn, ending, result in zip(turns, endings, results_of(db, endings), strict=True)
    }
    return list(reversed(latest.values()))


def _is_for_somebody_else(turn: TimelineTurn) -> bool:
    """A supervisor's tap on Approve, or on what became of an unknown payment, is no request of their own."""
    kinds = {step.detail["kind"] for step in turn.rows("choice")}
    return "approval" in kinds or ("request" in kinds and not turn.rows("approval"))
