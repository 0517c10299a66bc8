"""A SQLite book has one `serve`, and none while it is restored or moved."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager

from config.errors import UserError
from config.settings import Settings


@contextmanager
def alone_on_sqlite(settings: Settings) -> Iterator[None]:
    if settings.database.url is not None:
        yield
        return
    with (settings.home / "serve.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UserError(f"`hesabu serve` is already running on {settings.home}. Stop it first.") from None
        yield
