"""Messages that no channel could deliver."""

import json
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, Select, func, or_, select, update

from ledger.people import Person
from ledger.proposals import COMPLAINT, DISPUTE
from ledger.store.database import Reader
from ledger.store.schema.conversation import outbox, proposals
from ledger.store.schema.people import people


class Undelivered(NamedTuple):
    number: int
    to: str
    text: str
    why: str
    written_at: datetime


def newest(db: Reader, supervisor: Person, limit: int) -> list[Undelivered]:
    rows = db.execute(select(outbox).where(*_in_reach(supervisor)).order_by(outbox.c.id.desc()).limit(limit))
    return [
        Undelivered(row.id, row.lane, row.payload.get("text", ""), (row.result or {}).get("why", ""), row.queued_at)
        for row in rows
    ]


def count(db: Reader, supervisor: Person) -> int:
    return int(db.execute(select(func.count()).where(*_in_reach(supervisor))).scalar_one())


def send_again(conn: Connection, supervisor: Person, number: int, now: datetime) -> bool:
    return _change(conn, supervisor, number, state="pending", due_at=now, attempts=0)


def give_up(conn: Connection, supervisor: Person, number: int) -> bool:
    return _change(conn, supervisor, number, state="failed")


def _change(conn: Connection, supervisor: Person, number: int, **values: object) -> bool:
    changed = update(outbox).where(outbox.c.id == number, *_in_reach(supervisor)).values(values)
    return bool(conn.execute(changed).rowcount)


def _in_reach(supervisor: Person) -> list[ColumnElement[bool]]:
    """A message to an admin may be of another branch, and one to a fellow supervisor may be about this one."""
    parked = outbox.c.state == "parked"
    if supervisor.role == "admin":
        return [parked]
    below = (people.c.branch == supervisor.branch, people.c.role.in_(("borrower", "officer")))
    return [parked, outbox.c.lane.in_(select(people.c.id).where(*below)), outbox.c.lane.not_in(_accusers(supervisor))]


def _accusers(supervisor: Person) -> Select[str]:
    """Whoever has complained of them, since the answers to a complaint repeat it."""
    row = proposals.c
    is_named = row.body["also_barred"].as_string().contains(json.dumps(supervisor.id), autoescape=True)
    return select(row.owner).where(row.topic.in_((COMPLAINT, DISPUTE)), or_(row.barred == supervisor.id, is_named))
