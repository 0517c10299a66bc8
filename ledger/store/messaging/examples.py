"""Requests that wait for an admin to make them examples for the router."""

from datetime import datetime
from typing import Literal, NamedTuple

from sqlalchemy import Connection, delete, insert, select, update

from ledger.people import Person
from ledger.store.database import Reader
from ledger.store.schema.examples import router_examples

LONGEST_EXAMPLE = 300  # characters
State = Literal["proposed", "accepted", "rejected"]
_ROW = router_examples.c


class ProposedExample(NamedTuple):
    id: int
    at: datetime
    sender: Literal["staff", "borrower"]
    country: str
    text: str
    label: str | None  # what they tapped, or the admin chose


def propose(conn: Connection, token: str, sender: Person, text: str, now: datetime) -> None:
    who = {"sender": "staff" if sender.is_staff else "borrower", "country": sender.country_code}
    words = " ".join(text.split())[:LONGEST_EXAMPLE]
    conn.execute(insert(router_examples).values(token=token, at=now, text=words, state="proposed", **who))


def label_as_tapped(conn: Connection, token: str, label: str) -> None:
    conn.execute(update(router_examples).where(_ROW.token == token, _ROW.state == "proposed").values(label=label))


def in_state(db: Reader, state: State, limit: int | None = None) -> list[ProposedExample]:
    """The newest first."""
    query = select(*(_ROW[name] for name in ProposedExample._fields)).where(_ROW.state == state)
    return [ProposedExample(*row) for row in db.execute(query.order_by(_ROW.id.desc()).limit(limit))]


def find(db: Reader, number: int) -> ProposedExample | None:
    row = db.execute(select(*(_ROW[name] for name in ProposedExample._fields)).where(_ROW.id == number)).first()
    return ProposedExample(*row) if row else None


def decide(conn: Connection, number: int, state: State, label: str | None) -> None:
    conn.execute(update(router_examples).where(_ROW.id == number).values(state=state, label=label))


def erase_unaccepted(conn: Connection, before: datetime) -> int:
    return conn.execute(delete(router_examples).where(_ROW.state != "accepted", _ROW.at < before)).rowcount
