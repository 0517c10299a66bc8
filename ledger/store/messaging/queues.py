"""The inbox and the outbox. Rows of one lane run in order, and different lanes side by side.

A row's pool is the kind of work that it is. Each pool has its own limit, so one that is slow holds up no other.
Whoever takes a row holds a lease on it, and can finish it only while nobody else has taken it over.
"""

import math
import secrets
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import takewhile
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, Table, bindparam, exists, func, or_, select, update

from ledger.store.database import Conflict, Reader
from ledger.store.schema import conversation as tables

LEASE = timedelta(seconds=30)
LONGEST_BACKOFF_S = 60
LONGEST_WAIT = timedelta(hours=1)  # a row that is due later than this was stamped by a wrong clock, and is due now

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
    pool: str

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
            row.pool,
        )
        is_behind = exists().where(earlier.state == "pending", earlier.lane == row.lane, earlier.id < row.id)
        is_due = or_(row.due_at <= bindparam("now"), row.due_at > bindparam("too_late"))
        is_ready = row.state == "pending", is_due, ~is_behind
        first = select(row.id, row.attempts).where(*is_ready).order_by(row.id).limit(bindparam("most"))
        self._ready = first.with_for_update(skip_locked=True, of=table)
        self._ready_in_pool = self._ready.where(row.pool == bindparam("of_pool"))
        pools = select(row.pool).where(row.state == "pending").distinct().subquery("pools")
        self._ready_pools = select(pools.c.pool).where(exists().where(row.pool == pools.c.pool, *is_ready))
        self._take = (
            update(table)
            .where(row.id.in_(bindparam("ids", expanding=True)), row.state == "pending")
            .values(attempts=row.attempts + 1)
            .returning(*self._columns)
        )
        self._held = update(table).where(row.id == bindparam("job"), row.lease == bindparam("held"))

    def row(self, lane: str, payload: dict[str, Any], now: datetime) -> dict[str, Any]:
        return {"lane": lane, "payload": payload, "state": "pending", "queued_at": now, "due_at": now, "attempts": 0}

    def ready_pools(self, db: Reader, now: datetime) -> list[str]:
        return list(db.execute(self._ready_pools, _as_of(now)).scalars())

    def claim(self, conn: Connection, most: int, now: datetime, pool: str | None = None) -> list[Job]:
        """A row that has failed is claimed alone, so that one which kills the process uses up no other's attempts."""
        query = self._ready if pool is None else self._ready_in_pool
        ready = conn.execute(query, _as_of(now) | {"most": most, "of_pool": pool}).all()
        together = list(takewhile(lambda row: row.attempts < self._alone_after, ready))
        return self.take(conn, [row.id for row in together or ready[:1]], now)

    def claim_from_pools(self, conn: Connection, room: Mapping[str, int], now: datetime) -> list[Job]:
        """Nothing is claimed after a row that must go alone."""
        jobs: list[Job] = []
        for pool, most in room.items():
            jobs += self.claim(conn, most, now, pool)
            if jobs and jobs[-1].attempts > self._alone_after:
                break
        return jobs

    def take(self, conn: Connection, ids: Sequence[int], now: datetime, lease: timedelta = LEASE) -> list[Job]:
        """Lease these very rows, if they are still to be done."""
        if not ids:
            return []
        rows = conn.execute(self._take, {"ids": list(ids), "lease": secrets.token_hex(8), "due_at": now + lease})
        return sorted((Job(*row) for row in rows), key=lambda job: job.id)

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


def _as_of(now: datetime) -> dict[str, Any]:
    return {"now": now, "too_late": now + LONGEST_WAIT}


INBOX = Queue(tables.inbox, tables.inbox.c.channel, tables.inbox.c.id, alone_after=2)
# Only the attempts of an inbox row can run out, so no outbox row need go alone.
OUTBOX = Queue(tables.outbox, tables.outbox.c.kind, tables.outbox.c.turn, alone_after=math.inf)
