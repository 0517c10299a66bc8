"""A dry run: the same graph and checks, on a copy of the book that is thrown away."""

import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path

from bot.app import App
from bot.core.context import open_context, real_clock
from bot.core.logs import set_up_logs
from ledger.store.database import Database, sqlite_url
from ledger.store.maintenance.copying import copy_to_file


class SetClock:
    """A clock that shows the time that it was last set to, or else the real one."""

    def __init__(self, now: datetime | None = None) -> None:
        self.now = now

    def __call__(self) -> datetime:
        return self.now or real_clock()


@contextmanager
def open_dry_run() -> Iterator[App]:
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "dry_run.db"
        with open_context() as app:
            set_up_logs(app.settings)
            copy_to_file(app.db, copy)
        with closing(Database(sqlite_url(copy))) as db:
            yield App(app.settings, db, SetClock(), dry_run=True)
