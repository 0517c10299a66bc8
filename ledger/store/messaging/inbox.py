"""Messages, taps and callbacks, stored before they are acknowledged. A row's id is the number of its turn."""

from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Connection, bindparam, func, select, update

from ledger.store.database import AnyRow, Reader, insert_once
from ledger.store.messaging.queues import INBOX
from ledger.store.schema.conversation import inbox

_SLOW_OR_MANY = ("media", "event")  # files and callbacks each have a pool, apart from text and taps
_BY_KEY = select(inbox).where(inbox.c.channel == bindparam("channel"), inbox.c.key == bindparam("key"))
_RECENT = select(func.count()).where(
    inbox.c.lane == bindparam("lane"),
    inbox.c.sent_at.between(bindparam("since"), bindparam("until")),
    inbox.c.id <= bindparam("turn"),
    inbox.c.is_tap == bindparam("is_tap"),
)


def add(
    conn: Connection,
    channel: str,
    key: str,
    lane: str,
    payload: dict[str, Any],
    sent_at: datetime,
    is_tap: bool,
    now: datetime,
) -> int | None:
    """The new row's id, or `None` for a delivery that has been seen before."""
    row = INBOX.row(lane, payload, now) | {"channel": channel, "key": key, "sent_at": sent_at, "is_tap": is_tap}
    pool = next((kind for kind in _SLOW_OR_MANY if kind in payload), "")
    return insert_once(conn, inbox, row | {"pool": pool})


def find(db: Reader, channel: str, key: str) -> AnyRow | None:
    return db.execute(_BY_KEY, {"channel": channel, "key": key}).first()


def count_in_minute(db: Reader, lane: str, turn: int, sent_at: datetime, is_tap: bool) -> int:
    """By the time of sending, so that a backlog after an outage is not taken for a flood."""
    minute = {"since": sent_at - timedelta(minutes=1), "until": sent_at}
    return int(db.execute(_RECENT, minute | {"lane": lane, "turn": turn, "is_tap": is_tap}).scalar_one())


def move_lane(conn: Connection, old: str, new: str) -> None:
    conn.execute(update(inbox).where(inbox.c.state == "pending", inbox.c.lane == old).values(lane=new))


def add_replies(conn: Connection, turn: int, replies: list[dict[str, Any]]) -> None:
    answer = conn.execute(select(inbox.c.result).where(inbox.c.id == turn)).scalar_one()
    conn.execute(
        update(inbox).where(inbox.c.id == turn).values(result=answer | {"replies": answer["replies"] + replies})
    )
