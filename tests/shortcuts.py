"""What a running bot pays for once, a test process pays for once too, and not for each of its thousand books.

The commands that tests start in processes of their own take none of these.
"""

import gc
from contextlib import contextmanager
from functools import cache
from unittest.mock import patch

from sqlalchemy import event
from sqlalchemy.util import LRUCache

from bot import app
from ledger.store import database


class SharedStatements(LRUCache):
    """Compiled SQL for all the engines of one dialect. SQLAlchemy's key starts with the engine's own copy of that."""

    def get(self, key, default=None):
        return super().get(key[1:], default)

    def __setitem__(self, key, compiled):
        super().__setitem__(key[1:], compiled)


@cache
def statements_of(dialect):
    return SharedStatements(5000)


@contextmanager
def shortcuts():
    make_engine = database._engine

    def quick_engine(url, *, writes):
        engine = make_engine(url, writes=writes)
        engine.update_execution_options(compiled_cache=statements_of(engine.name))
        if engine.name == "sqlite":  # only a power cut could tell
            event.listen(engine, "connect", lambda connection, _: connection.execute("PRAGMA synchronous=OFF"))
        return engine

    with (
        patch.object(database, "_engine", quick_engine),
        patch.object(app, "build_conversation", cache(app.build_conversation)),
    ):
        gc.freeze()  # the imports stay, so no sweep need look at them
        yield
        gc.unfreeze()  # or zxing reports its types as leaked
