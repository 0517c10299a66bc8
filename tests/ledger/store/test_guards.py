"""What the database itself refuses, and what `audit verify` notices when somebody goes around it."""

import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import insert, text
from sqlalchemy.exc import DBAPIError, IntegrityError

from config.errors import UserError
from config.settings import Settings
from ledger.store.auditing.verify import faults
from ledger.store.lending import loan_events, loans
from ledger.store.maintenance.opening import open_book
from ledger.store.schema import all_tables
from ledger.store.schema.book import repayments
from tests.lender import Lender

pytestmark = pytest.mark.both_databases


def test_a_receipt_code_cannot_stand_twice(lender):
    lender.say("amina", "8832 paid 700 code TCA9GF4S1L")
    (booked,) = loans.repayments_with_reference(lender.app.db, "TCA9GF4S1L")
    with pytest.raises(IntegrityError), lender.app.db.transaction() as conn:
        conn.execute(insert(repayments), loan_events.repayment_row(booked))


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE audit_log SET actor = 'x'",
        "UPDATE audit_log SET text = 'x'",
        "DELETE FROM audit_log",
        "UPDATE journal SET amount = 1",
        "DELETE FROM journal",
    ],
)
def test_the_past_cannot_be_changed(lender, change):
    lender.say("amina", "8832 paid 700")
    with pytest.raises(DBAPIError, match="append-only"), lender.app.db.transaction() as conn:
        conn.execute(text(change))


def test_the_migrations_build_the_schema(lender):
    tables = all_tables()

    def is_ours(name, kind, _):
        return kind != "table" or name in tables.tables

    with lender.app.db.transaction() as conn:
        assert compare_metadata(MigrationContext.configure(conn, opts={"include_name": is_ours}), tables) == []


@pytest.mark.parametrize(
    ("tampering", "named"),
    [
        ("UPDATE audit_log SET detail = '{}' WHERE seq IN (3, 5)", "audit row 3 was altered"),
        ("UPDATE audit_log SET text = '8832 paid 70' WHERE seq = 1", "audit row 1 was altered"),
        ("DELETE FROM audit_log WHERE seq = 2", "audit row 2 is missing"),
        ("DELETE FROM audit_log WHERE seq > 4", "audit row 5 is missing"),
        ("UPDATE journal SET amount = amount + 1 WHERE account = 'cash'", "does not balance"),
        ("UPDATE repayments SET amount = 7000 WHERE amount = 70000", "borrower 8832 disagrees with the journal"),
        ("UPDATE loans SET paid = 0 WHERE borrower = '8832'", "stored summary"),
    ],
)
def test_tampering_is_named(home, tampering, named):
    lender = Lender(home)
    lender.say("amina", "8832 paid 700")
    with closing(sqlite3.connect(home / "hesabu.db", isolation_level=None)) as outsider:
        for (trigger,) in outsider.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'").fetchall():
            outsider.execute(f"DROP TRIGGER {trigger}")
        outsider.execute(tampering)
    with closing(lender.app.db) as db:
        assert named in faults(db)[0]


def test_a_book_newer_than_the_program_is_refused(home):
    with closing(sqlite3.connect(home / "hesabu.db", isolation_level=None)) as outsider:
        outsider.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(UserError, match="newer than this program"):
        open_book(Settings(home=home))
