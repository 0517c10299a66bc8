import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import text

from bot.features.maintenance import backups
from config.errors import UserError
from ledger.store.database import Database, postgres_url, sqlite_url
from ledger.store.leadership import Leadership
from tests.lender import Lender
from tests.postgres import new_database, through_pgbouncer
from tests.servers.loopback import eventually


def shown(db, setting):
    with db.transaction() as conn:
        return conn.scalar(text(f"SHOW {setting}"))


def test_the_bot_works_through_pgbouncer(home, demo_postgres, tmp_path):
    with (
        new_database(demo_postgres) as direct,
        through_pgbouncer(direct, tmp_path) as url,
        closing(Lender(home, database={"url": url})) as lender,
    ):
        db = lender.app.db
        lender.say("amina", "8832 paid 12,000")
        lender.tap("amina", "Confirm")
        assert (lender.booked("8832"), shown(db, "idle_in_transaction_session_timeout")) == (12_000, "1min")
        assert backups.back_up(lender.app).exists()

        first, second = Leadership(db), Leadership(db)
        assert (first.acquire(), second.acquire()) == (True, False)
        first.give_up()
        eventually(second.acquire)
        second.give_up()


def test_the_addresss_own_options_hold_for_writes_too():
    options = "-c%20search_path%3Dhesabu%20-c%20idle_in_transaction_session_timeout%3D5s"
    with new_database() as url, closing(Database(postgres_url(f"{url}?options={options}"))) as db:
        assert (shown(db, "search_path"), shown(db, "idle_in_transaction_session_timeout")) == ("hesabu", "5s")


def test_an_old_sqlite_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(UserError, match=r"SQLite 3\.35 or newer"):
        Database(sqlite_url(tmp_path / "hesabu.db"))
