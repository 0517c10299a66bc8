"""The conversation of a complaint, a dispute or a call for a person. What is typed here never reaches the bot."""

import hashlib
from datetime import datetime
from itertools import takewhile
from typing import NamedTuple

from fastapi import HTTPException, Response

from bot.features.support import handovers
from bot.messages import LONGEST_MESSAGE
from bot.web.console.pages import go_to, page
from bot.web.console.routing import Field, Seen, Words, console_router, nothing_new
from bot.web.console.sessions import Submitter, Supervisor, Visit
from config.replies import render
from ledger.people import Person
from ledger.proposals import COMPLAINT, DISPUTE, Proposal
from ledger.store import proposals
from ledger.store.auditing import audit, conversations
from ledger.store.identity import people

LONGEST_ANSWER = LONGEST_MESSAGE - 200  # which leaves room in one chat message for the writer's name

# In chat, a hand-over's text ends with the last few lines and the command that answers. The page has both already.
_FOR_CHAT = ("handover.before_that", "handover.how_to_answer")
_UNITS = ((24 * 60, "day"), (60, "hour"), (1, "minute"))

router = console_router()


class Conversation(NamedTuple):
    handover: Proposal
    person: Person
    title: str
    matter: str
    age: str
    lines: list[conversations.Line]  # none once it is closed, since later words may be about this reader

    @property
    def is_answered(self) -> bool:
        """Whether staff, and not its owner, had the last word."""
        return next((line.by != self.person.id for line in reversed(self.lines) if line.by), False)


def conversation_of(visit: Visit, handover: Proposal) -> Conversation:
    titles = {COMPLAINT: f"Complaint {handover.subject}", DISPUTE: f"Dispute of receipt {handover.subject}"}
    matter = takewhile(lambda phrase: phrase.key not in _FOR_CHAT, handover.text)
    return Conversation(
        handover,
        people.get(visit.app.db, handover.owner),
        titles.get(handover.topic, "Call for a person"),
        render(list(matter), visit.person.language),
        _age(handover.shown_at, visit.app.clock()),
        conversations.of(visit.app.db, handover) if handover.state == "open" else [],
    )


@router.get("/conversations/{id}")
def conversation(visit: Supervisor, id: str, seen: Seen = None) -> Response:
    head, _ = audit.head(visit.app.db)
    if seen == head:
        return nothing_new()
    shown = conversation_of(visit, _handover(visit, id))
    return page("conversation", visit, conversation=shown, seen=head, longest=LONGEST_ANSWER)


@router.post("/conversations/{id}")
def answer(visit: Submitter, _: Supervisor, id: str, once: Field, text: Words) -> Response:
    key = hashlib.sha256(f"{once} {text}".encode()).hexdigest()[:16]
    owner = _handover(visit, id).owner
    with visit.app.unit_of_work(visit.person.id) as uow:
        people.lock(uow.conn, [owner])
        handover = proposals.find(uow.conn, id)
        assert handover is not None
        if not conversations.has_answer(uow.conn, owner, key):
            handovers.answer(uow, handover, visit.person, text, key=key)
    # The key makes it a new address, since a browser does not load the page that it is on for a fragment.
    return go_to(f"conversations/{id}", anchor="reply", sent=key)


def _handover(visit: Visit, token: str) -> Proposal:
    found = proposals.find(visit.app.db, token)
    if found is None or found.topic not in handovers.TOPICS or not found.may_be_decided_by(visit.person):
        raise HTTPException(404, "There is no such conversation among yours.")
    return found


def _age(since: datetime, now: datetime) -> str:
    minutes = max(0, int((now - since).total_seconds() // 60))
    count, unit = next((minutes // size, unit) for size, unit in _UNITS if minutes >= size or size == 1)
    return f"{count} {unit}{'' if count == 1 else 's'}"
