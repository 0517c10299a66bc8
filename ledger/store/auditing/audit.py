"""The audit log: append-only, and each row's hash covers the one before it."""

import hashlib
import json
import secrets
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, RowMapping, bindparam, insert, or_, select, update

from ledger.store.database import Reader
from ledger.store.schema.conversation import audit_head, audit_log
from ledger.store.schema.people import people

FIRST_HASH = "0" * 64
PAGE = 2000

_CHAINED = ("seq", "at", "turn", "actor", "event", "borrower", "detail", "digest")
_HEAD = select(audit_head.c.seq, audit_head.c.hash)
_LOCK_HEAD = _HEAD.with_for_update()
_MOVE_HEAD = update(audit_head)
_ACTORS_BRANCH = select(people.c.branch).where(people.c.id == bindparam("by"), people.c.role != "admin")
_APPEND = insert(audit_log).values(branch=_ACTORS_BRANCH.scalar_subquery())


@dataclass(frozen=True, slots=True)
class Event:
    name: str
    detail: Mapping[str, Any] = field(default_factory=dict)
    borrower: str | None = None
    text: str | None = None  # anybody's own words go here and never in `detail`, so that they can be erased


def append(
    conn: Connection, events: Sequence[Event], actor: str, turn: int | None, now: datetime, *, for_admins: bool = False
) -> None:
    """Writers hold the head until they commit, so rows appear in the order of their numbers."""
    if not events:
        return
    seq, previous = conn.execute(_LOCK_HEAD).one()
    at = now.astimezone(UTC).isoformat(timespec="milliseconds")
    rows = []
    for event in events:
        seq += 1
        salt = None if event.text is None else secrets.token_hex(8)
        row = {
            "seq": seq,
            "at": at,
            "turn": turn,
            "actor": actor,
            "event": event.name,
            "borrower": event.borrower,
            "detail": json.dumps(event.detail, ensure_ascii=False, default=str),
            "text": event.text,
            "salt": salt,
            "digest": None if event.text is None else _digest(salt, event.text),
        }
        row["hash"] = previous = _hash(previous, row)
        rows.append(row)
    conn.execute(_APPEND, [row | {"by": None if for_admins else actor} for row in rows])
    conn.execute(_MOVE_HEAD, {"seq": seq, "hash": previous})


def matching(
    person: str | None = None, borrower: str | None = None, event: str | None = None
) -> list[ColumnElement[bool]]:
    """A borrower's rows are the whole of each turn that touched them."""
    log = audit_log.c
    conditions = []
    if person:
        conditions.append(log.actor == person)
    if borrower:
        turns = select(log.turn).where(log.borrower == borrower).correlate(None)
        conditions.append(or_(log.borrower == borrower, log.actor == borrower, log.turn.in_(turns)))
    if event:
        conditions.append(log.event == event)
    return conditions


def last(db: Reader, count: int, *conditions: ColumnElement[bool]) -> list[RowMapping]:
    query = select(audit_log).where(*conditions).order_by(audit_log.c.seq.desc()).limit(count)
    return list(reversed(db.execute(query).mappings().all()))


def after(db: Reader, seq: int, *conditions: ColumnElement[bool]) -> Iterator[RowMapping]:
    query = select(audit_log).where(*conditions).order_by(audit_log.c.seq).limit(PAGE)
    while rows := db.execute(query.where(audit_log.c.seq > seq)).mappings().all():
        yield from rows
        seq = rows[-1]["seq"]


def head(db: Reader) -> tuple[int, str]:
    seq, hash = db.execute(_HEAD).one()
    return seq, hash


def public(row: RowMapping) -> dict[str, Any]:
    shown = {name: row[name] for name in ("seq", "at", "turn", "actor", "event", "borrower")}
    words = {} if row["text"] is None else {"text": row["text"]}
    return shown | {"detail": json.loads(row["detail"]) | words, "hash": row["hash"]}


def first_break(snapshot: Connection) -> str | None:
    """What is wrong with the first row that is not as it was written."""
    seq, previous = 0, FIRST_HASH
    for row in after(snapshot, -1):
        seq += 1
        if row["seq"] != seq:
            return f"audit row {seq} is missing"
        text_holds = row["text"] is None or _digest(row["salt"], row["text"]) == row["digest"]
        if row["hash"] != _hash(previous, dict(row)) or not text_holds:
            return f"audit row {seq} was altered"
        previous = row["hash"]
    if (seq, previous) != head(snapshot):
        return f"audit row {seq + 1} is missing, or the end of the log was rewritten"
    return None


def _digest(salt: str | None, text: str) -> str:
    return hashlib.sha256(f"{salt}{text}".encode()).hexdigest()


def _hash(previous: str, row: Mapping[str, Any]) -> str:
    return hashlib.sha256(json.dumps([previous, *(row[name] for name in _CHAINED)], default=repr).encode()).hexdigest()
