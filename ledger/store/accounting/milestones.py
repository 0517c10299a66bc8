"""Dates that hold for the whole book."""

from datetime import date
from typing import Literal

from sqlalchemy import Connection, bindparam, select

from ledger.store.database import Reader, upsert
from ledger.store.schema.book import milestones

Milestone = Literal["went_live", "closed_through"]

_DAY = select(milestones.c.day).where(milestones.c.name == bindparam("name"))


def day_of(db: Reader, name: Milestone) -> date | None:
    return db.execute(_DAY, {"name": name}).scalar()


def mark(conn: Connection, name: Milestone, day: date) -> None:
    marked = upsert(conn, milestones).values(name=name, day=day)
    conn.execute(marked.on_conflict_do_update(index_elements=["name"], set_={"day": day}))
