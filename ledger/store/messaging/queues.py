"""The inbox and the outbox. Rows of one lane run in order, and different lanes side by side.

Whoever takes a row holds a lease on it, and can finish it only while nobody else has taken it over.
"""

import math
import secrets
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import takewhile
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, Table, bindparam, exists, func, select, update

from ledger.store.database import AnyRow, Conflict, Reader
from ledger.store.schema import conversation as tables

LEASE = timedelta(seconds=30)
LONGEST_BACKOFF_S = 60

Ending = Literal["done", "failed", "parked"]  # a parked message waits for its reader to have a channel


@dataclass(frozen=True, slots=True)
class Job:
    id: int
    lane: str
    payload: dict[str, Any]
    queued_at: datetime
    lease: str
    attempts: int  # this one included
    kind: str  # the channel of an inbox row; what an outbox row is
    turn: int | None
    result: Any  # what an earlier attempt got through

    @property
    def backoff(self) -> timedelta:
        return timedelta(seconds=min(2 ** min(self.attempts - 1, 10), LONGEST_BACKOFF_S))


class Queue:
    def __init__(self, table: Table, kind: ColumnElement[str], turn: ColumnElement[int], alone_after: float) -> None:
        self.table, self._alone_after = table, alone_after
        row, earlier = table.c, table.alias("earlier").c
        self._columns = (
            row.id,
            row.lane,
            row.payload,
            row.queued_at,
            row.lease,
            row.attempts,
            kind,
            turn.label("of_turn"),
            row.result,
        )
        is_behind = exists().where(earlier.state == "pending", earlier.lane == row.lane, earlier.id < row.id)
        ready = select(row.id, row.attempts).where(row.state == "pending", row.due_at <= bindparam("now"), ~is_behind)
        self._ready = ready.order_by(row.id).limit(bindparam("most")).with_for_update(skip_locked=True, of=table)
        self._any_ready = ready.limit(1)
        self._take = (
            update(table)
            .where(row.id.in_(bindparam("ids", expanding=True)), row.state == "pending")
            .values(attempts=row.attempts + 1)
            .returning(*self._columns)
        )
        self._held = update(table).where(row.id == bindparam("job"), row.lease == bindparam("held"))

    def row(self, lane: str, payload: dict[str, Any], now: datetime) -> dict[str, Any]:
        return {"lane": lane, "payload": payload, "state": "pending", "queued_at": now, "due_at": now, "attempts": 0}

    def has_work(self, db: Reader, now: datetime) -> bool:
        return db.execute(self._any_ready, {"now": now}).first() is not None

    def claim(self, conn: Connection, most: int, now: datetime) -> list[Job]:
        """A row that was tried in vain goes alone, lest one that kills the process use up the attempts of others."""
        ready = conn.execute(self._ready, {"now": now, "most": most}).all()
        together = list(takewhile(lambda row: row.attempts < self._alone_after, ready))
        return self.take(conn, [row.id for row in together or ready[:1]], now)

    def take(self, conn: Connection, ids: Sequence[int], now: datetime, lease: timedelta = LEASE) -> list[Job]:
        """Lease these very rows, if they are still to be done."""
        if not ids:
            return []
        rows = conn.execute(self._take, {"ids": list(ids), "lease": secrets.token_hex(8), "due_at": now + lease})
        return sorted(map(_job, rows), key=lambda job: job.id)

    def is_free(self, conn: Connection, id: int) -> bool:
        """And it stays so until the commit."""
        return conn.scalar(select(self.table.c.lease).where(self.table.c.id == id).with_for_update()) is None

    def renew(self, conn: Connection, jobs: Collection[Job], now: datetime) -> None:
        if jobs:
            conn.execute(self._held, [{"job": job.id, "held": job.lease, "due_at": now + LEASE} for job in jobs])

    def finish(self, conn: Connection, job: Job, now: datetime, result: Any = None, ending: Ending = "done") -> None:
        self._change(conn, job, state=ending, result=result, finished_at=now, lease=None)

    def postpone(self, conn: Connection, job: Job, until: datetime) -> None:
        self._change(conn, job, due_at=until, lease=None)

    def note_progress(self, conn: Connection, job: Job, result: Any) -> None:
        self._change(conn, job, result=result)

    def release_all(self, conn: Connection, now: datetime) -> None:
        """For a process that knows itself to be the only one: every lease is a dead process's."""
        row = self.table.c
        conn.execute(
            update(self.table).where(row.state == "pending", row.lease.is_not(None)).values(due_at=now, lease=None)
        )

    def backlog(self, db: Reader) -> tuple[int, datetime | None]:
        """How many rows wait, and since when."""
        row = self.table.c
        count, since = db.execute(select(func.count(), func.min(row.queued_at)).where(row.state == "pending")).one()
        return count, since

    def _change(self, conn: Connection, job: Job, **values: Any) -> None:
        if not conn.execute(self._held, {"job": job.id, "held": job.lease, **values}).rowcount:
            raise LeaseLost(f"{self.table.name} row {job.id} was taken over")


class LeaseLost(Conflict):
    """Another worker has this row now, so this one must leave it alone."""


def _job(row: AnyRow) -> Job:
    return Job(*row)


INBOX = Queue(tables.inbox, tables.inbox.c.channel, tables.inbox.c.id, alone_after=2)
# Only the attempts of a message can run out.
OUTBOX = Queue(tables.outbox, tables.outbox.c.kind, tables.outbox.c.turn, alone_after=math.inf)
