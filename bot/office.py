"""An open book, with its settings and its clock. Admin commands need no more, and so start quickly."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any, Concatenate, ParamSpec, TypeVar

from sqlalchemy import Connection

from bot.clerk import Clerk
from bot.messages import storable
from bot.operations.troubles import Troubles
from config.errors import UserError
from config.settings import Settings, load_settings
from ledger.people import Person
from ledger.store import people
from ledger.store.database import Database
from ledger.store.opening import open_book
from ledger.store.queues import OUTBOX, Queue

Clock = Callable[[], datetime]
P = ParamSpec("P")
T = TypeVar("T")


def real_clock() -> datetime:
    return datetime.now(UTC)


class Office:
    def __init__(self, settings: Settings, db: Database, clock: Clock = real_clock) -> None:
        self.settings = settings
        self.db = db
        self.clock = clock
        self.troubles = Troubles()
        self.before_commit: list[Callable[[Clerk], None]] = []
        self.on_work: dict[Queue, Callable[[], object]] = {}  # wakes whatever is waiting on each queue

    @contextmanager
    def clerk(self, actor: str, **options: Any) -> Iterator[Clerk]:
        """One transaction. Its postings, letters and audit rows are committed together or not at all."""
        with self.db.transaction() as conn:
            clerk = Clerk(conn, self.settings, self.clock(), actor, **options)
            yield clerk
            for listener in self.before_commit:
                listener(clerk)
            clerk.finish()
        self.announce_work(OUTBOX)

    async def write(self, change: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """One store function in a transaction of its own, off the event loop."""

        def commit() -> T:
            with self.db.transaction() as conn:
                return change(conn, *args, **kwargs)

        return await asyncio.to_thread(commit)

    def announce_work(self, queue: Queue) -> None:
        if wake := self.on_work.get(queue):
            wake()

    def person(self, who: str) -> Person:
        if person := people.find(self.db, storable(who)):
            return person
        raise UserError(f"Nobody is called {who!r}. Give a staff member's name or a borrower's id.")


@contextmanager
def open_office() -> Iterator[Office]:
    settings = load_settings()
    db = open_book(settings)
    try:
        yield Office(settings, db)
    finally:
        db.close()
