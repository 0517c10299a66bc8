"""Typing or tapping in the console. Each is a turn, as it would be in chat."""

import asyncio
import hashlib
import json
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from fastapi import Form, Header, HTTPException, Query, Response
from fastapi.responses import StreamingResponse

from bot.messages import Answer
from bot.web.console.events import events_of
from bot.web.console.pages import HEADERS, SCRIPTED, address, fragment, go_to, json_line
from bot.web.console.routing import Field, console_router
from bot.web.console.sessions import Submitter, Visit
from bot.web.scope import LARGEST_NUMBER
from bot.web.turn_runner import Answered, TheTurnRunner
from config.replies import render
from graphs.audit_trail import Watcher
from ledger.proposals import token_of
from ledger.store import proposals
from ledger.store.auditing import audit_queries
from ledger.store.auditing.audit import Event
from ledger.store.auditing.audit_queries import Step

CHANNEL = "console"  # and the name of its conversation, so that nothing typed here answers a question in chat
MOST_FRAMES = 12  # a long list has more steps than anybody would watch one by one
# A later step may yet be rolled back, so it is shown only from the audit log.
_THINKING = ("message", "spans", "reading", "model_call", "fault", "correction", "policy_search", "policy_review")

LastTurn = Annotated[int | None, Query(ge=0, le=LARGEST_NUMBER)]

router = console_router()


@dataclass(frozen=True, slots=True)
class Exchange:
    """The bot's answer to something that the visitor typed or tapped."""

    turn: int
    answer: Answer
    replies: list[dict[str, Any]]  # the visitor's own, with the buttons that still work


def exchange_of(visit: Visit, turn: int | None) -> Exchange | None:
    if turn is None:
        return None
    stored = audit_queries.stored_turns(visit.app.db, turn, turn).get(turn)
    if stored is None or stored.lane != visit.person.id or not stored.answer:
        raise HTTPException(404, "There is no such turn of yours.")
    answer = Answer.model_validate(stored.answer)
    own = [reply for reply in answer.replies if reply["to"] == visit.person.id]
    return Exchange(turn, answer, [reply if _is_open(visit, reply) else reply | {"buttons": []} for reply in own])


def _is_open(visit: Visit, reply: dict[str, Any]) -> bool:
    shown = proposals.find(visit.app.db, token_of(reply["buttons"][0]["data"])) if reply["buttons"] else None
    return shown is not None and shown.state == "open" and not shown.has_expired(visit.app.clock())


@router.post("/say/{back_to}")
async def say(
    visit: Submitter,
    runner: TheTurnRunner,
    back_to: Literal["note", "waiting"],
    once: Annotated[str, Form(min_length=1)],
    text: Annotated[str, Form()] = "",
    button: Annotated[str | None, Form()] = None,
    item: Field = "",
    reply_to: Field = "",
    accept: Annotated[str, Header()] = "",
) -> Response:
    """`item` is the token of the card or question that the words were typed beside."""
    if button is None and not text.strip():
        return go_to(back_to)
    text = (f"/reply {reply_to} {text}" if reply_to else text).replace("\r\n", "\n")
    key = hashlib.sha256(json.dumps([once, text, button, item]).encode()).hexdigest()
    said = {"text": text, "button": button} | (await asyncio.to_thread(_about, visit, item) if item else {})

    def run(watcher: Watcher | None) -> Awaitable[Answered]:
        return runner.hand_in(CHANNEL, visit.person, key, watcher, conversation=CHANNEL, **said)

    if accept == SCRIPTED and back_to == "note":
        unbuffered = HEADERS | {"X-Accel-Buffering": "no"}
        return StreamingResponse(_as_it_happens(visit, run, back_to), headers=unbuffered, media_type=SCRIPTED)
    return go_to(back_to, turn=(await run(None)).turn)


def _about(visit: Visit, token: str) -> dict[str, str | None]:
    item = proposals.find(visit.app.db, token)
    if item is None or item.owner != visit.person.id or item.kind not in ("card", "question"):
        raise HTTPException(404, "There is no such card or question of yours.")
    return {"quoted": render(item.text, visit.person.language), "quoted_item": token}


async def _as_it_happens(
    visit: Visit, run: Callable[[Watcher], Awaitable[Answered]], back_to: str
) -> AsyncIterator[str]:
    """A line for each step, with the timeline so far, and a last one with the page to go to."""
    loop, events = asyncio.get_running_loop(), asyncio.Queue[Event | None]()

    def watch(event: Event) -> None:
        if event.name in _THINKING:
            loop.call_soon_threadsafe(events.put_nowait, event)

    turn = asyncio.ensure_future(run(watch))
    turn.add_done_callback(lambda _: events.put_nowait(None))
    steps: list[Step] = []
    while event := await events.get():
        if event.name == "message":  # after a conflict the turn starts again
            steps.clear()
        detail = json.loads(json.dumps(event.detail, default=str))
        steps.append(Step(0, visit.app.clock(), None, visit.person.id, event.name, event.borrower, event.text, detail))
        if events.empty() or len(steps) <= MOST_FRAMES:
            yield json_line(timeline=fragment("events", visit, events=events_of(steps)))
    yield json_line(next=address(back_to, turn=(await turn).turn))
