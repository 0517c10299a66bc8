"""One leader among the processes on a PostgreSQL book. The lock lasts as long as its connection."""

from sqlalchemy import Connection, func, select, text

from ledger.store.database import Database

SILENT_FOR_S = 15  # after this the server drops a leader that has hung

_LOCK = 0x48455343


class Leadership:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._conn: Connection | None = None

    def acquire(self) -> bool:
        if self._conn is None:
            self._conn = self._db.reading()
            self._conn.execute(text(f"SET idle_session_timeout = '{SILENT_FOR_S}s'"))
        return bool(self._conn.scalar(select(func.pg_try_advisory_lock(_LOCK))))

    def renew(self) -> None:
        """Raises once the connection, and so the lock, has gone."""
        assert self._conn is not None
        self._conn.execute(select(1))

    def give_up(self) -> None:
        if self._conn is not None:
            self._conn.invalidate()
            self._conn.close()
            self._conn = None
