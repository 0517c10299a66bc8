"""An open book, with its settings and its clock. Admin commands need no more, and so start quickly."""

import asyncio
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from sqlalchemy import Connection

from bot.core.failure_counter import FailureCounter
from bot.core.unit_of_work import UnitOfWork
from bot.messages import storable
from config.errors import UserError
from config.settings import Settings, load_settings
from ledger.people import Person
from ledger.store.database import Database
from ledger.store.identity import people
from ledger.store.maintenance.opening import open_book
from ledger.store.messaging.queues import OUTBOX, Queue

if TYPE_CHECKING:
    from graphs.catalogue.action import ActionRules

Clock = Callable[[], datetime]
P = ParamSpec("P")
T = TypeVar("T")


def real_clock() -> datetime:
    return datetime.now(UTC)


class AppContext:
    def __init__(self, settings: Settings, db: Database, clock: Clock = real_clock) -> None:
        self.settings = settings
        self.db = db
        self.clock = clock
        self.actions: Mapping[str, ActionRules] = {}  # the catalogue, which admin commands do not load
        self.failures = FailureCounter()
        self.before_commit: list[Callable[[UnitOfWork], None]] = []
        self.on_work: dict[Queue, Callable[[], object]] = {}  # wakes whatever is waiting on each queue
        self.stopping = threading.Event()  # a long job looks at it between its steps

    @contextmanager
    def unit_of_work(self, actor: str, **options: Any) -> Iterator[UnitOfWork]:
        """One transaction. Its postings, messages and audit rows are committed together or not at all."""
        with self.db.transaction() as conn:
            uow = UnitOfWork(conn, self.settings, self.clock(), actor, **options)
            yield uow
            for listener in self.before_commit:
                listener(uow)
            uow.finish()
        self.announce_work(OUTBOX)

    clerk = unit_of_work  # its released name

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
        namesakes = [f'"{one.id}"' for one in people.staff(self.db) if who.casefold() in one.id.casefold().split()]
        wanted = (
            f"the whole name: {' or '.join(namesakes)}" if namesakes else "a staff member's name or a borrower's id"
        )
        raise UserError(f"Nobody is called {who!r}. Give {wanted}.")


@contextmanager
def open_context() -> Iterator[AppContext]:
    settings = load_settings()
    db = open_book(settings)
    try:
        yield AppContext(settings, db)
    finally:
        db.close()
