"""Promises to pay, and requests to be reminded."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

from sqlalchemy import ColumnElement, Connection, bindparam, insert, or_, select, update

from ledger.money import Money
from ledger.store.database import Reader
from ledger.store.schema.book import follow_ups
from ledger.store.schema.people import people

State = Literal[
    "open",
    "kept",
    "broken",
    "replaced",
    "memo",  # "remind me", by which the borrower promised nothing
]
_ROW = follow_ups.c
_PROMISES_OF = (
    select(follow_ups)
    .where(_ROW.borrower == bindparam("borrower"), _ROW.state != "replaced", _ROW.state != "memo")
    .order_by(_ROW.id)
)


@dataclass(frozen=True, slots=True)
class FollowUp:
    id: int
    borrower: str
    due_on: date | None
    amount: int | None  # minor units
    made_by: str
    made_at: datetime
    state: State


def add(
    conn: Connection, borrower: str, due_on: date | None, amount: Money | None, by: str, now: datetime, state: State
) -> None:
    """It takes the place of one for the same day, or for no day."""
    same = (_ROW.borrower == borrower, _ROW.state == state, or_(_ROW.due_on == due_on, _ROW.due_on.is_(None)))
    conn.execute(update(follow_ups).where(*same).values(state="replaced"))
    promised = {"borrower": borrower, "due_on": due_on, "amount": amount.minor if amount else None}
    conn.execute(insert(follow_ups), promised | {"made_by": by, "made_at": now, "state": state})


def promises_of(db: Reader, borrower: str) -> list[FollowUp]:
    """Oldest first."""
    return [FollowUp(**row) for row in db.execute(_PROMISES_OF, {"borrower": borrower}).mappings()]


def due_on(db: Reader, day: date, *whose: ColumnElement[bool], limit: int | None = None) -> list[FollowUp]:
    return where(db, _ROW.state.in_(("open", "memo")), _ROW.due_on == day, *whose, limit=limit)


def open_past(db: Reader, branch: str, today: date, limit: int) -> list[FollowUp]:
    return where(db, _ROW.state == "open", _ROW.due_on < today, people.c.branch == branch, limit=limit)


def where(db: Reader, *conditions: ColumnElement[bool], limit: int | None = None) -> list[FollowUp]:
    """The conditions may name the borrower's row in `people`."""
    query = select(follow_ups).join(people, people.c.id == _ROW.borrower).where(*conditions)
    return [FollowUp(**row) for row in db.execute(query.order_by(_ROW.id).limit(limit)).mappings()]


def mark(conn: Connection, follow_up: FollowUp, state: State) -> None:
    conn.execute(update(follow_ups).where(_ROW.id == follow_up.id).values(state=state))


def pass_memos(conn: Connection, borrower: str, old: str, new: str) -> None:
    conn.execute(update(follow_ups).where(of(borrower), _ROW.state == "memo", _ROW.made_by == old).values(made_by=new))


def of(borrower: str) -> ColumnElement[bool]:
    return _ROW.borrower == borrower
