"""LangGraph's checkpoints, kept by its own savers, but written in the turn's transaction.

With the checkpoint in a commit of its own, a crash between the two would lose a booking or repeat one.
"""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from datetime import datetime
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
from sqlalchemy import Connection
from sqlalchemy.exc import OperationalError

from ledger.store.database import Conflict, Database

_SETUP_LOCK = 0x48455342


class HeldSaver(BaseCheckpointSaver[str]):
    """One turn's saver: it reads the thread once, and holds back what the graph writes."""

    def __init__(self, db: Database, thread: str) -> None:
        super().__init__()
        self._thread = thread
        self._config = RunnableConfig(configurable={"thread_id": thread, "checkpoint_ns": ""})
        with db.reading() as conn, _outages_named(conn):
            self._real = saver_on(conn)
            self._found = self._real.get_tuple(self._config)
        self._newest: tuple[Checkpoint, CheckpointMetadata] | None = None
        self._writes: list[tuple[RunnableConfig, Sequence[tuple[str, Any]], str, str]] = []

    def remembered(self) -> Mapping[str, Any]:
        """The thread's state as the last turn left it."""
        return self._found.checkpoint["channel_values"] if self._found else {}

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
        checkpoint, metadata = self._newest
        with _outages_named(conn):
            real = saver_on(conn)
            if _id_of(real.get_tuple(self._config)) != _id_of(self._found):
                raise Conflict("the conversation has moved on")
            real.delete_thread(self._thread)
            real.put(self._config, checkpoint, metadata, checkpoint["channel_versions"])
            for config, *written in self._writes:
                if config["configurable"]["checkpoint_id"] == checkpoint["id"]:
                    real.put_writes(config, *written)  # type: ignore[arg-type]


def _id_of(found: CheckpointTuple | None) -> str | None:
    return found.checkpoint["id"] if found else None


@contextmanager
def _outages_named(conn: Connection) -> Iterator[None]:
    """The savers use the driver directly, so its errors are turned into SQLAlchemy's, which callers retry."""
    try:
        yield
    except conn.dialect.loaded_dbapi.OperationalError as error:
        conn.invalidate()
        raise OperationalError(None, None, error) from error


def saver_on(conn: Connection) -> BaseCheckpointSaver[str]:
    """LangGraph's saver, on a connection that the caller commits."""
    driver: Any = conn.connection.driver_connection
    if isinstance(driver, sqlite3.Connection):
        return _UncommittingSqliteSaver(driver)
    from langgraph.checkpoint.postgres import PostgresSaver

    return PostgresSaver(driver)


def copy_checkpoints(source: Connection, target: Connection) -> None:
    """Through the savers, since each database has tables of its own shape."""
    writer = saver_on(target)
    for found in saver_on(source).list(None):
        config = RunnableConfig(
            configurable={"thread_id": found.config["configurable"]["thread_id"], "checkpoint_ns": ""}
        )
        saved = writer.put(config, found.checkpoint, found.metadata, found.checkpoint["channel_versions"])
        for task, writes in groupby(found.pending_writes or (), itemgetter(0)):
            writer.put_writes(saved, [(channel, value) for _, channel, value in writes], task)


def forget_if_idle(db: Database, thread: str, since: datetime) -> None:
    """A paused thread holds the words of its card or question, which erasure must reach."""
    with db.transaction() as conn:
        saver = saver_on(conn)
        found = saver.get_tuple(RunnableConfig(configurable={"thread_id": thread, "checkpoint_ns": ""}))
        if found and found.checkpoint["channel_values"].get("last_heard_at", since) < since:
            saver.delete_thread(thread)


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
    """LangGraph has no option for this. A test pins that the saver reaches its connection only through `cursor`."""

    @contextmanager
    def cursor(self, transaction: bool = True) -> Iterator[sqlite3.Cursor]:
        with closing(self.conn.cursor()) as cursor:
            yield cursor
