"""Locks on things that may have no row yet."""

from sqlalchemy import Connection, func, select


def hold(conn: Connection, name: str) -> None:
    """Until the commit. SQLite has one writer, and so needs none."""
    if conn.dialect.name != "sqlite":
        conn.execute(select(func.pg_advisory_xact_lock(func.hashtextextended(name, 0))))
