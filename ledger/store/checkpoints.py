"""LangGraph's checkpoints, kept by its own savers, but written in the turn's transaction.

With the checkpoint in a commit of its own, a crash between the two would lose a booking or repeat one.
"""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import groupby
from operator import itemgetter
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    BaseCheckpointSaver,
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
)
from langgraph.checkpoint.sqlite import SqliteSaver
from sqlalchemy import Connection, bindparam, column, func, select, table
from sqlalchemy.exc import OperationalError

from ledger.store.database import Conflict, Database

_SETUP_LOCK = 0x48455342
_CHECKPOINTS = table("checkpoints", column("thread_id"), column("checkpoint_id"))
_LATEST = select(func.max(_CHECKPOINTS.c.checkpoint_id)).where(_CHECKPOINTS.c.thread_id == bindparam("thread"))


class HeldSaver(BaseCheckpointSaver[str]):
    """One turn's saver: it reads the thread once, and holds back what the graph writes."""

    def __init__(self, db: Database, thread: str) -> None:
        super().__init__()
        self._thread = thread
        self._config = RunnableConfig(configurable={"thread_id": thread, "checkpoint_ns": ""})
        with db.glance() as conn, _outages_named(conn):
            self._real = saver_on(conn)
            self._found = self._real.get_tuple(self._config)
        self._found_id = self._found and self._found.checkpoint["id"]
        self._newest: tuple[Checkpoint, CheckpointMetadata] | None = None
        self._writes: list[tuple[RunnableConfig, Sequence[tuple[str, Any]], str, str]] = []

    def interrupt_id(self) -> str | None:
        pending = self._found.pending_writes or () if self._found else ()
        return next((value[0].id for _, channel, value in pending if channel == "__interrupt__"), None)

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return self._found

    def get_next_version(self, current: str | None, channel: None) -> str:
        return self._real.get_next_version(current, channel)

    def put(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        self._newest = checkpoint, metadata
        return RunnableConfig(configurable=self._config["configurable"] | {"checkpoint_id": checkpoint["id"]})

    def put_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        self._writes.append((config, writes, task_id, task_path))

    def flush(self, conn: Connection) -> None:
        """Replace the thread's checkpoint, so that a person has only ever one."""
        if self._newest is None:
            return
        if conn.scalar(_LATEST, {"thread": self._thread}) != self._found_id:
            raise Conflict("the conversation has moved on")
        checkpoint, metadata = self._newest
        with _outages_named(conn):
            real = saver_on(conn)
            real.delete_thread(self._thread)
            real.put(self._config, checkpoint, metadata, checkpoint["channel_versions"])
            for config, *written in self._writes:
                if config["configurable"]["checkpoint_id"] == checkpoint["id"]:
                    real.put_writes(config, *written)  # type: ignore[arg-type]


@contextmanager
def _outages_named(conn: Connection) -> Iterator[None]:
    """The savers talk to the driver, whose errors nobody else would know for an outage."""
    try:
        yield
    except conn.dialect.loaded_dbapi.OperationalError as error:
        conn.invalidate()
        raise OperationalError(None, None, error) from error


def saver_on(conn: Connection) -> BaseCheckpointSaver[str]:
    """The real saver, on a connection whose commit is not its own to make."""
    driver: Any = conn.connection.driver_connection
    if isinstance(driver, sqlite3.Connection):
        return _UncommittingSqliteSaver(driver)
    from langgraph.checkpoint.postgres import PostgresSaver

    return PostgresSaver(driver)


def copy_checkpoints(source: Connection, target: Connection) -> None:
    """Through the savers, since each database has tables of its own shape."""
    reader, writer = saver_on(source), saver_on(target)
    for thread in source.scalars(select(_CHECKPOINTS.c.thread_id).distinct()).all():
        config = RunnableConfig(configurable={"thread_id": thread, "checkpoint_ns": ""})
        found = reader.get_tuple(config)
        assert found is not None
        saved = writer.put(config, found.checkpoint, found.metadata, found.checkpoint["channel_versions"])
        for task, writes in groupby(found.pending_writes or (), itemgetter(0)):
            writer.put_writes(saved, [(channel, value) for _, channel, value in writes], task)


def set_up_checkpoints(db: Database) -> None:
    """The savers keep their own tables, and their own migrations."""
    if db.is_sqlite:
        with closing(sqlite3.connect(str(db.url.database))) as connection:
            SqliteSaver(connection).setup()
        return
    from langgraph.checkpoint.postgres import PostgresSaver

    with db.exclusively(_SETUP_LOCK) as conn:
        driver: Any = conn.connection.driver_connection
        PostgresSaver(driver).setup()


class _UncommittingSqliteSaver(SqliteSaver):
    @contextmanager
    def cursor(self, transaction: bool = True) -> Iterator[sqlite3.Cursor]:
        with closing(self.conn.cursor()) as cursor:
            yield cursor
