"""The connection to the book: a SQLite file, or PostgreSQL."""

import os
import sqlite3
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, Protocol

from sqlalchemy import (
    URL,
    Connection,
    Engine,
    Executable,
    Result,
    Row,
    Table,
    create_engine,
    event,
    func,
    make_url,
    select,
)
from sqlalchemy.dialects.postgresql import Insert as PostgresInsert
from sqlalchemy.dialects.sqlite import Insert as SqliteInsert
from sqlalchemy.exc import ArgumentError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeout

from config.errors import UserError
from config.settings import Settings

DATABASE_FILE = "hesabu.db"
BUSY_TIMEOUT_S = 10
HUNG_AFTER_S = 60
POOL_SIZE = 8
OLDEST_SQLITE = (3, 35)  # for RETURNING and DROP COLUMN

OUTAGES = (OperationalError, PoolTimeout)  # the database is locked, full or away, and the work is to be tried again


Rows = Result[*tuple[Any, ...]]
AnyRow = Row[*tuple[Any, ...]]


class Conflict(Exception):
    """Another transaction changed it first. Nothing was written, and the turn runs again on what is there now."""


class Reader(Protocol):
    def execute(self, statement: Executable, parameters: Mapping[str, Any] | None = None, /) -> Rows: ...


class Database:
    def __init__(self, url: URL) -> None:
        self.url = url
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self._reads = _engine(url, writes=False)
        self._writes = _engine(url, writes=True)
        self.engines = self._reads, self._writes

    def execute(self, statement: Executable, parameters: Mapping[str, Any] | None = None, /) -> Rows:
        """One read. No connection is held afterwards, so none waits on a slow model."""
        with self.reading() as conn:
            return conn.execute(statement, parameters).freeze()()

    def reading(self) -> Connection:
        return self._reads.connect()

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """Many reads of one moment, for a report or a check."""
        with self.reading() as conn:
            if self.is_sqlite:
                conn.exec_driver_sql("BEGIN")
            else:
                conn.execution_options(isolation_level="REPEATABLE READ", postgresql_readonly=True)
            yield conn

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        with self._writes.begin() as conn:
            if self.is_sqlite:
                conn.exec_driver_sql("BEGIN IMMEDIATE")
            yield conn

    @contextmanager
    def exclusively(self, lock: int) -> Iterator[Connection]:
        """On PostgreSQL, a connection outside any transaction, for one process at a time.

        It polls, since a query that waits for the lock would deadlock with CREATE INDEX CONCURRENTLY.
        """
        with self.reading() as conn:
            deadline = time.monotonic() + BUSY_TIMEOUT_S
            while not conn.scalar(select(func.pg_try_advisory_lock(lock))):
                if time.monotonic() > deadline:
                    raise UserError("Another process is setting up the database. Try again in a moment.")
                time.sleep(0.1)
            try:
                yield conn
            finally:
                conn.execute(select(func.pg_advisory_unlock(lock)))

    def close(self) -> None:
        for engine in self.engines:
            engine.dispose()


def sqlite_url(path: Path) -> URL:
    return URL.create("sqlite", database=os.fspath(path))


def url_of(settings: Settings) -> URL:
    if settings.database.url is None:
        return sqlite_url(settings.home / DATABASE_FILE)
    return postgres_url(settings.database.url.get_secret_value())


def postgres_url(given: str) -> URL:
    try:
        url = make_url(given)
    except (ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgres", "postgresql"):
        raise UserError("Wrong setting database.url (HESABU_DATABASE__URL): it must start with postgresql://")
    return url.set(drivername="postgresql+psycopg")


def upsert(conn: Connection, table: Table) -> SqliteInsert | PostgresInsert:
    """An insert that takes `on_conflict_do_nothing` or `on_conflict_do_update`."""
    return SqliteInsert(table) if conn.dialect.name == "sqlite" else PostgresInsert(table)


def insert_once(conn: Connection, table: Table, row: Mapping[str, Any]) -> int | None:
    """The new row's id, or `None` if a unique column holds that value already."""
    number: int | None = conn.scalar(_inserting_once(conn.dialect.name, table), row)
    return number


@cache
def _inserting_once(dialect: str, table: Table) -> Executable:
    insert = SqliteInsert(table) if dialect == "sqlite" else PostgresInsert(table)
    return insert.on_conflict_do_nothing().returning(table.c.id)


def _engine(url: URL, *, writes: bool) -> Engine:
    options: dict[str, Any] = {"pool_size": POOL_SIZE, "max_overflow": POOL_SIZE, "hide_parameters": True}
    if not writes:
        options["isolation_level"] = "AUTOCOMMIT"
    if url.get_backend_name() != "sqlite":
        return _postgres_engine(url, options, writes=writes)

    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        needed = ".".join(map(str, OLDEST_SQLITE))
        raise UserError(f"Hesabu needs SQLite {needed} or newer, and this Python has {sqlite3.sqlite_version}.")
    if writes:  # SQLite has one writer. Waiting for it in the pool is prompt; its own busy handler sleeps.
        options |= {"pool_size": 1, "max_overflow": 0, "pool_timeout": HUNG_AFTER_S}
    engine = create_engine(url, connect_args={"timeout": BUSY_TIMEOUT_S, "isolation_level": None}, **options)

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        durable = ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON")
        for pragma in durable if writes else ("query_only=ON",):
            connection.execute(f"PRAGMA {pragma}")

    return engine


def _postgres_engine(url: URL, options: dict[str, Any], *, writes: bool) -> Engine:
    try:
        engine = create_engine(url.set(query={"connect_timeout": str(BUSY_TIMEOUT_S), **url.query}), **options)
    except ImportError:
        raise UserError('PostgreSQL needs the postgres extra: pip install ".[postgres]"') from None

    def limit_idle_transactions(connection: Any, _: object) -> None:
        """A machine that hangs must not keep its locks. PgBouncer would refuse this as a startup option."""
        name = "idle_in_transaction_session_timeout"
        connection.execute(
            f"SELECT set_config('{name}', '{HUNG_AFTER_S}s', false) WHERE current_setting('{name}') = '0'"
        )
        connection.commit()

    if writes:
        event.listen(engine, "connect", limit_idle_transactions)
    return engine
