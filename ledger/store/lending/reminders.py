"""Which reminders have been written, and who wants none."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import Connection, delete, select

from ledger.store.database import Reader, upsert
from ledger.store.schema.routine import reminder_stops, reminders


def reserve(conn: Connection, occasion: str, reader: str, now: datetime) -> bool:
    """True for the one caller who is to write it."""
    row = upsert(conn, reminders).values(occasion=occasion, reader=reader, written_at=now)
    return conn.scalar(row.on_conflict_do_nothing().returning(reminders.c.occasion)) is not None


def written(db: Reader, occasions: Collection[str]) -> set[str]:
    return set(db.execute(select(reminders.c.occasion).where(reminders.c.occasion.in_(occasions))).scalars())


def release(conn: Connection, reader: str, written_at: datetime) -> None:
    """They were never sent, so they may be written again."""
    conn.execute(delete(reminders).where(reminders.c.reader == reader, reminders.c.written_at == written_at))


def has_stopped(db: Reader, person: str) -> bool:
    return db.execute(select(reminder_stops).where(reminder_stops.c.person == person)).first() is not None


def stop(conn: Connection, person: str) -> None:
    conn.execute(upsert(conn, reminder_stops).values(person=person).on_conflict_do_nothing())


def resume(conn: Connection, person: str) -> None:
    conn.execute(delete(reminder_stops).where(reminder_stops.c.person == person))
