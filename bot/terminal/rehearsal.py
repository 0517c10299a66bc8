"""A dry run: the same graph and checks, on a copy of the book that is thrown away."""

import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path

from bot.app import App
from bot.logs import set_up_logs
from bot.office import open_office, real_clock
from ledger.store.copying import copy_to_file
from ledger.store.database import Database, sqlite_url


class SetClock:
    """A clock that shows the time that it was last set to, or else the real one."""

    def __init__(self, now: datetime | None = None) -> None:
        self.now = now

    def __call__(self) -> datetime:
        return self.now or real_clock()


@contextmanager
def open_rehearsal() -> Iterator[App]:
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "rehearsal.db"
        with open_office() as office:
            set_up_logs(office.settings)
            copy_to_file(office.db, copy)
        with closing(Database(sqlite_url(copy))) as db:
            yield App(office.settings, db, SetClock(), dry_run=True)
