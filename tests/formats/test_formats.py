"""A book that a release wrote opens whole in this version, and what was open in it goes on."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from bot.turns.turn import take_turn
from config.settings import Settings
from ledger.store.database import Database, sqlite_url
from ledger.store.lending import loans
from ledger.store.maintenance.formats import FORMATS, format_of, migrate
from ledger.store.maintenance.opening import open_book
from ledger.store.messaging.queues import INBOX
from tests.lender import NOW, Lender
from tests.transcript import Stage

BOOKS = sorted(Path(__file__).parent.glob("*.db"))

AFTER = """
amina: make it 11,000
amina taps Confirm
= booked 8832 11000
deepa: Patil
= booked 7292 300
deepa taps Approve
= sent qr_code upi://pay?pa=john@paytm&am=60000.00&cu=INR 60000
amina taps Accept
= booked 9305 700
amina: 8015 paid 100 code TCA9GF4S1L
= refused
deepa: reply 7490 we open at nine
bot to 7490: we open at nine
wekesa: /pending
bot: 1,000
"""


@pytest.fixture(params=BOOKS, ids=lambda book: book.stem)
def old(request, tmp_path):
    shutil.copy(request.param, tmp_path / "hesabu.db")
    with closing(Lender(tmp_path)) as lender:  # on closing, it verifies the audit chain and the journal
        lender.replies = json.loads(request.param.with_suffix(".json").read_text())
        yield lender


def test_the_current_format_has_its_book():
    assert FORMATS[-1] in [book.stem for book in BOOKS]


def test_its_loans_stand_where_they_stood(old):
    owed = {loan.borrower: loan.latest().outstanding.major for loan in loans.where(old.app.db)}
    assert (len(owed), owed["8832"], owed["8630"], owed["4539"]) == (10, 49_500, 33_000, 23_100)
    assert [payment.state for payment in old.payments()] == ["paid"]


def test_its_paused_conversations_go_on(old):
    assert (old.paused_at("amina"), old.paused_at("deepa")) == (("confirm",), ("ask",))
    Stage(old).play(AFTER)


def test_its_cards_still_work(old):
    assert (old.tap("amina", "Confirm").outcome, old.booked("8832")) == ("done", 12_000)


def test_its_unread_message_is_read(old):
    with old.app.db.transaction() as conn:
        [job] = INBOX.claim(conn, 10, NOW)
    take_turn(old.app, job, fetch=None)
    assert old.booked("4390") == 90


def test_an_older_book_is_backed_up_as_it_was_and_then_upgraded(tmp_path):
    with closing(Database(sqlite_url(tmp_path / "hesabu.db"))) as older:
        migrate(older, FORMATS[0])
    with closing(open_book(Settings(home=tmp_path))) as db:
        assert format_of(db) == FORMATS[-1]
    with closing(sqlite3.connect(tmp_path / "backups" / f"before-upgrade-from-{FORMATS[0]}.db")) as backup:
        assert backup.execute("SELECT version_num FROM alembic_version").fetchall() == [(FORMATS[0],)]
