"""The Waiting page: whatever needs this person's word, and the messages that did not get through."""

from typing import Annotated, Literal

from fastapi import Form, Path, Response
from fastapi.responses import HTMLResponse
from sqlalchemy import true

from bot.features.support import handovers
from bot.messages import LONGEST_MESSAGE
from bot.web.console import navigation
from bot.web.console.chat import CHANNEL, Exchange, LastTurn, exchange_of
from bot.web.console.conversations import conversation_of
from bot.web.console.pages import HEADERS, fragment, go_to, page
from bot.web.console.results import original_notes
from bot.web.console.routing import Seen, console_router, nothing_new
from bot.web.console.sessions import Submitter, Supervisor, Visit, Visitor
from bot.web.scope import LARGEST_NUMBER
from config.replies import render
from ledger.proposals import Proposal, token_of
from ledger.store import proposals
from ledger.store.auditing import audit
from ledger.store.messaging import undelivered
from ledger.store.schema import conversation as tables

MOST_SHOWN = 200
MOST_UNDELIVERED_SHOWN = 20
HEADINGS = {
    "approval": "Approvals",
    "claim": "Claims",
    "suspense": "Suspense",
    "same_money": "The same money twice?",
    "unknown_payment": "Unknown payments",
    "hand_in": "Cash handed in",
    "card": "Your cards",
    "question": "Questions for you",
}

router = console_router()


@router.get("/waiting")
def waiting(visit: Visitor, turn: LastTurn = None, seen: Seen = None) -> Response:
    db, person, now = visit.app.db, visit.person, visit.app.clock()
    head, _ = audit.head(db)
    if seen == head:
        return nothing_new()
    if seen is not None:
        count = navigation.counts(visit)["waiting"]
        return HTMLResponse(fragment("waiting_count", visit, seen=head, count=count), headers=HEADERS)
    exchange = exchange_of(visit, turn)
    theirs = proposals.waiting_for(db, person, now, MOST_SHOWN)
    own = [item for item in proposals.open_of(db, person.id, now) if item.kind != "approval"]
    attended = [item for topic in handovers.TOPICS for item in theirs if item.topic == topic]
    just_shown = [item for item in own if _is_in(exchange, item, person.language)][-1:]
    return page(
        "waiting",
        visit,
        seen=head,
        exchange=exchange,
        longest=LONGEST_MESSAGE,
        groups=_grouped([item for item in (*theirs, *own) if item not in (*just_shown, *attended)]),
        conversations=[conversation_of(visit, item) for item in attended],
        just_shown=just_shown,
        notes=original_notes(db, [item for item in theirs if item.kind == "approval"]),
        with_others=_with_others(visit, theirs),
        has_more=len(theirs) == MOST_SHOWN,
        undelivered=undelivered.newest(db, person, MOST_UNDELIVERED_SHOWN) if person.supervises else [],
        undelivered_in_all=undelivered.count(db, person) if person.supervises else 0,
    )


@router.post("/undelivered/{number}")
@router.post("/letters/{number}")  # its released address
def deal_with_undelivered(
    visit: Submitter,
    _: Supervisor,
    number: Annotated[int, Path(ge=0, le=LARGEST_NUMBER)],
    choice: Annotated[Literal["send_again", "give_up"], Form()],
) -> Response:
    with visit.app.unit_of_work(visit.person.id) as uow:
        if choice == "send_again":
            is_changed = undelivered.send_again(uow.conn, visit.person, number, uow.now)
        else:
            is_changed = undelivered.give_up(uow.conn, visit.person, number)
        if is_changed:
            uow.trail.record("undelivered_letter", letter=number, choice=choice)
    return go_to("waiting")


def _is_in(exchange: Exchange | None, item: Proposal, language: str) -> bool:
    """The bot's latest reply stands at the top of the page, so what it shows is not listed again."""
    replies = exchange.replies if exchange else []
    if not item.options:
        return item.thread.endswith(f"\n{CHANNEL}") and any(
            render(item.text, language) in one["text"] for one in replies
        )
    return any(token_of(button["data"]) == item.token for reply in replies for button in reply["buttons"])


def _with_others(visit: Visit, theirs: list[Proposal]) -> list[Proposal]:
    """A person's own requests for approval and, for a supervisor, what waits for their staff: claims, mostly."""
    person, row = visit.person, tables.proposals.c
    followed = (row.kind == "approval") & (row.owner == person.id)
    if person.supervises:
        in_reach = true() if person.role == "admin" else row.branch == person.branch
        followed |= (row.kind == "request") & (row.decider != person.id) & in_reach
    found = proposals.open_where(visit.app.db, followed, limit=MOST_SHOWN)
    shown = [item for item in found if person.id not in item.kept_from[1:] and not item.has_expired(visit.app.clock())]
    # Money in suspense is put to several supervisors at once, and is one matter all the same.
    matters = {(item.topic, item.subject or item.token): item for item in (*shown, *theirs)}
    return [item for item in matters.values() if item not in theirs]


def _grouped(items: list[Proposal]) -> dict[str, list[Proposal]]:
    groups: dict[str, list[Proposal]] = {heading: [] for heading in HEADINGS.values()}
    for item in items:
        topic = item.topic if item.kind == "request" else item.kind
        groups.setdefault(HEADINGS.get(topic, topic.replace("_", " ").capitalize()), []).append(item)
    return {heading: found for heading, found in groups.items() if found}
