"""Where the API and the console hand in a message and wait for its answer."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Annotated
from weakref import WeakValueDictionary

from fastapi import Depends, HTTPException, Request

from bot.app import App
from bot.messages import Answer, Incoming
from bot.turns.direct import converse
from config.errors import UserError
from graphs.audit_trail import Watcher
from ledger.people import Person
from ledger.store.messaging import inbox

_WHAT_WAS_SAID = {"text", "button", "conversation", "about", "quoted_item"}


@dataclass(frozen=True, slots=True)
class Answered:
    turn: int
    answer: Answer


class TurnRunner:
    """One person's messages run in order. Those that wait hold no thread, so a slow model holds up nobody else."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._threads = ThreadPoolExecutor(app.settings.worker.turns_at_once, "web turn")
        self._queues: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def hand_in(
        self, channel: str, sender: Person, key: str, watcher: Watcher | None = None, **said: str | None
    ) -> Answered:
        """The key is the sender's own, so that nobody can fetch another's answer with it."""
        envelope = {"channel": channel, "person": sender.id, "key": f"{sender.id}\n{key}", "sent_at": self._app.clock()}
        incoming = Incoming.model_validate(envelope | said)
        async with self._queues.setdefault(sender.id, asyncio.Lock()):
            return await asyncio.get_running_loop().run_in_executor(self._threads, self._converse, incoming, watcher)

    def _converse(self, incoming: Incoming, watcher: Watcher | None) -> Answered:
        try:
            answer = converse(self._app, incoming, watcher=watcher)
        except UserError as error:
            raise HTTPException(503, str(error)) from None
        row = inbox.find(self._app.db, incoming.channel, incoming.key)
        assert row is not None
        first = incoming if row.state == "erased" else Incoming.model_validate(row.payload)
        if first.model_dump(include=_WHAT_WAS_SAID) != incoming.model_dump(include=_WHAT_WAS_SAID):
            raise HTTPException(409, "This key was used for a different request, so nothing was done. Use a new one.")
        return Answered(row.id, answer)


async def _app(request: Request) -> App:
    app: App = request.app.state.app
    return app


async def _runner(request: Request) -> TurnRunner:
    runner: TurnRunner = request.app.state.runner
    return runner


TheApp = Annotated[App, Depends(_app)]
TheTurnRunner = Annotated[TurnRunner, Depends(_runner)]
