"""Numbers that people and other systems have seen, such as a receipt's, are never given twice.

A restored book has lost its newest rows, so it gets a floor above any number that they can have had.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

from sqlalchemy import Connection, Executable, Table, func, select

from ledger.store.database import Reader, upsert
from ledger.store.schema.numbering import number_floors

Row = dict[str, Any]

COMPLAINTS = "complaints"  # they have no table, so their row among the floors counts them


def draw(conn: Connection, series: str, skipping: int = 0) -> int:
    """The next number of a series that has no table."""
    first = upsert(conn, number_floors).values(name=series, lowest=skipping + 1)
    counted = first.on_conflict_do_update(
        index_elements=["name"], set_={"lowest": number_floors.c.lowest + skipping + 1}
    )
    return int(conn.execute(counted.returning(number_floors.c.lowest)).scalar_one())


def numbered(conn: Connection, table: Table, rows: Sequence[Row]) -> Sequence[Row]:
    """The rows to insert. SQLite counts on from a table's highest id, so the first after a restore are given theirs.

    PostgreSQL's sequences are set when a book is copied into it.
    """
    lowest = conn.scalar(_unreached_floor(table)) if conn.dialect.name == "sqlite" else None
    return rows if lowest is None else [row | {"id": number} for number, row in enumerate(rows, lowest)]


def next_number(db: Reader, table: Table) -> int:
    return int(db.execute(_unreached_floor(table)).scalar() or highest(db, table) + 1)


def highest(db: Reader, table: Table) -> int:
    return int(db.execute(select(func.max(table.c.id))).scalar() or 0)


def set_floor(conn: Connection, table: Table, lowest: int) -> None:
    added = upsert(conn, number_floors).values(name=table.name, lowest=lowest)
    conn.execute(added.on_conflict_do_update(index_elements=["name"], set_={"lowest": lowest}))


@cache
def _unreached_floor(table: Table) -> Executable:
    reached = select(func.coalesce(func.max(table.c.id), 0)).scalar_subquery()
    return select(number_floors.c.lowest).where(number_floors.c.name == table.name, number_floors.c.lowest > reached)
