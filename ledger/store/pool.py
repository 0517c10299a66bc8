"""SQLite connections that stay open. Going to the pool for one costs more than the query that it is wanted for."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue

from sqlalchemy import Connection, Engine


class ConnectionPool:
    def __init__(self, engine: Engine, count: int) -> None:
        self._engine = engine
        self._idle: SimpleQueue[Connection | None] = SimpleQueue()
        for _ in range(count):
            self._idle.put(None)  # opened when it is first wanted

    @contextmanager
    def borrow(self) -> Iterator[Connection]:
        """Waits until one is free."""
        conn = self._idle.get()
        try:
            conn = conn or self._engine.connect()
            yield conn
        except BaseException:
            suspect, conn = conn, None
            if suspect:
                suspect.close()
            raise
        finally:
            self._idle.put(conn)

    def close(self) -> None:
        with suppress(Empty):
            for _ in range(self._idle.qsize()):
                if conn := self._idle.get_nowait():
                    conn.close()
                self._idle.put(None)
