import sqlite3
from contextlib import closing

import httpx
import pytest
from sqlalchemy import event

from bot.web.server import build_site
from tests.servers.loopback import on_loopback


@pytest.fixture
def health(lender):
    with on_loopback(build_site(lender.app, {})) as origin:
        yield lambda: httpx.get(f"{origin}/health", verify=False).status_code


def test_health_fails_while_another_process_holds_the_lock(lender, health, monkeypatch):
    with monkeypatch.context() as patch, closing(sqlite3.connect(lender.home / "hesabu.db")) as outsider:
        patch.setattr("bot.web.health.LONGEST_WAIT_S", 0.2)
        outsider.execute("BEGIN IMMEDIATE")
        assert health() == 503
    assert health() == 200


@pytest.mark.both_databases
def test_health_fails_on_a_book_that_can_only_be_read(lender, health):
    assert health() == 200
    read_only = "PRAGMA query_only=ON" if lender.app.db.is_sqlite else "SET TRANSACTION READ ONLY"
    event.listen(lender.app.db.engines[1], "checkout", lambda connection, *_: connection.execute(read_only))
    assert health() == 503
