"""Locks on the whole book, and on things that may have no row yet."""

from sqlalchemy import Connection, func, select

from ledger.store.schema.people import branches, people


def hold(conn: Connection, name: str) -> None:
    """Until the commit. SQLite has one writer, and so needs none."""
    if conn.dialect.name != "sqlite":
        conn.execute(select(func.pg_advisory_xact_lock(func.hashtextextended(name, 0))))


def hold_the_book(conn: Connection) -> None:
    """Wait for every posting under way, and keep new ones out until the commit. SQLite has one writer anyway."""
    if conn.dialect.name != "sqlite":
        for key in (people.c.id, branches.c.name):
            conn.execute(select(key).order_by(key).with_for_update(key_share=True))
