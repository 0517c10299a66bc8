"""What a committed turn still has to do outside: messages to send, gateways to call."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Connection, bindparam, insert, select, update

from ledger.store.database import AnyRow, Reader
from ledger.store.messaging.queues import OUTBOX, Job
from ledger.store.numbering import numbered
from ledger.store.schema.conversation import outbox

PARKED_FOR = timedelta(days=7)

_ADD = insert(outbox)
_OF_TURN = select(outbox.c.id, outbox.c.payload).where(
    outbox.c.turn == bindparam("turn"), outbox.c.kind == bindparam("kind"), outbox.c.state == "pending"
)
_UNPARK = update(outbox).where(
    outbox.c.state == "parked", outbox.c.lane == bindparam("reader"), outbox.c.queued_at > bindparam("since")
)
_MOVE_TO_POOL = update(outbox).where(
    outbox.c.state == "pending", outbox.c.lane == bindparam("reader"), outbox.c.pool != bindparam("new_pool")
)


def add(
    conn: Connection,
    kind: str,
    lane: str,
    payload: dict[str, Any],
    turn: int | None,
    now: datetime,
    *,
    pool: str | None = None,
    after: timedelta = timedelta(0),
) -> None:
    row = OUTBOX.row(lane, payload, now) | {"kind": kind, "turn": turn, "pool": pool or kind, "due_at": now + after}
    conn.execute(_ADD, numbered(conn, outbox, [row]))


def move_to_pool(conn: Connection, reader: str, pool: str) -> None:
    """A reader's messages go in order, so those ahead of a reply join the reply's pool."""
    conn.execute(_MOVE_TO_POOL, {"reader": reader, "new_pool": pool, "pool": pool})


def unpark(conn: Connection, reader: str, now: datetime) -> None:
    """Somebody can be reached again, so the last week's messages to them go out."""
    conn.execute(
        _UNPARK, {"reader": reader, "since": now - PARKED_FOR, "state": "pending", "due_at": now, "attempts": 0}
    )


def pending_of_turn(db: Reader, turn: int, kind: str) -> Sequence[AnyRow]:
    return db.execute(_OF_TURN, {"turn": turn, "kind": kind}).all()


def is_holding_up_others(db: Reader, job: Job) -> bool:
    behind = select(outbox.c.id).where(outbox.c.state == "pending", outbox.c.lane == job.lane, outbox.c.id > job.id)
    return db.execute(behind.limit(1)).first() is not None
