"""A whole book, copied as it stands at one moment, between SQLite and PostgreSQL in either direction."""

import sqlite3
from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection, MetaData, Table, delete, func, insert, inspect, select

from ledger.store.database import Database, sqlite_url
from ledger.store.maintenance.formats import format_of, migrate
from ledger.store.maintenance.work_folders import work_folder
from ledger.store.numbering import next_number

ROWS_AT_ONCE = 2000
_NOT_OURS = ("alembic_version", "checkpoint", "writes", "sqlite_")


def copy_to_file(db: Database, target: Path) -> None:
    """Safe while the bot runs. The file appears only once it is whole."""
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with work_folder(target.parent) as folder:
        partial = folder / target.name
        partial.touch(mode=0o600)
        if db.is_sqlite:
            with db.reading() as conn, closing(sqlite3.connect(partial)) as copy:
                source = conn.connection.driver_connection
                assert isinstance(source, sqlite3.Connection)
                source.backup(copy)
        else:
            with closing(Database(sqlite_url(partial))) as copy_db:
                copy_book(db, copy_db)
        partial.replace(target)


def copy_book(source: Database, empty: Database) -> None:
    from ledger.store.checkpoints import copy_checkpoints, set_up_checkpoints

    migrate(empty, format_of(source) or "head")
    set_up_checkpoints(source)
    set_up_checkpoints(empty)
    with source.snapshot() as reading, empty.transaction() as writing:
        originals = {table.name: table for table in _tables(reading)}
        copies = _tables(writing)
        for table in copies:
            _copy_rows(reading, originals[table.name], writing, table)
        if not empty.is_sqlite:
            _set_sequences(writing, copies)
        copy_checkpoints(reading, writing)


def is_empty(db: Database) -> bool:
    """No book, or one that `hesabu init` made and nobody has used."""
    with db.reading() as conn:
        tables = [table for table in _tables(conn) if table.name != "audit_head"]
        return not any(conn.execute(select(table).limit(1)).first() for table in tables)


def _tables(conn: Connection) -> list[Table]:
    """As the database has them, not as this program would: a book is backed up before it is upgraded."""
    found = MetaData()
    found.reflect(conn, only=[name for name in inspect(conn).get_table_names() if not name.startswith(_NOT_OURS)])
    return found.sorted_tables


def _copy_rows(reading: Connection, original: Table, writing: Connection, copy: Table) -> None:
    if copy.name == "audit_head":
        writing.execute(delete(copy))
    # Officers go in before the borrowers who point at them.
    order = [key.parent.is_not(None) for key in original.foreign_keys if key.column.table is original]
    found = reading.execute(select(original).order_by(*order).execution_options(stream_results=True))
    for rows in found.mappings().partitions(ROWS_AT_ONCE):
        writing.execute(insert(copy), [dict(row) for row in rows])


def _set_sequences(conn: Connection, tables: list[Table]) -> None:
    for table in tables:
        if (serial := table.autoincrement_column) is not None and serial.name == "id":
            sequence = func.pg_get_serial_sequence(table.name, serial.name)
            conn.execute(select(func.setval(sequence, next_number(conn, table), False)))
