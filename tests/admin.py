"""The admin's commands, run in this process on an empty book, with a clock that the test holds."""

import csv
import io
from contextlib import closing, contextmanager
from datetime import UTC, date, datetime, time

import pytest
from typer.testing import CliRunner

from bot.cli import cli
from bot.cli.terminal.dry_run import SetClock
from bot.core import context
from config.errors import UserError
from config.settings import Settings
from ledger.journal import cash_of
from ledger.loan import Adjustment, Repayment
from ledger.money import Money
from ledger.store.auditing.verify import faults
from ledger.store.identity import people
from ledger.store.lending import loan_events, loans
from ledger.store.maintenance.opening import create_book
from tests.postgres import new_database

HEADINGS = (
    "borrower_id,name,phone,branch,country,officer,principal,annual_rate_percent,interest_method,instalments,"
    "frequency,disbursed_on"
)


def loan_row(id, principal=12000, disbursed_on="2026-01-15", officer="akinyi", branch="kisumu", name=None):
    """Twelve months at 12% flat, so that 12,000 is repaid as 1,000 and 120 a month."""
    return f"{id},{name or f'Borrower {id}'},,{branch},KE,{officer},{principal},12,flat,12,monthly,{disbursed_on}"


class Admin:
    def __init__(self, folder, db, database):
        self.folder, self.db, self.database = folder, db, database
        self.clock = SetClock(datetime(2026, 5, 20, 7, tzinfo=UTC))
        self.sections = {}

    @contextmanager
    def open_context(self):
        yield context.AppContext(
            Settings(home=self.folder, database=self.database, **self.sections), self.db, self.clock
        )

    def run(self, *arguments):
        result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    def refusal(self, *arguments):
        with pytest.raises(UserError) as error:
            self.run(*arguments)
        return str(error.value)

    def file(self, *lines, name="sheet.csv"):
        path = self.folder / name
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")
        return path

    def report(self, *arguments):
        return list(csv.DictReader(io.StringIO(self.run("report", *arguments, "--format", "csv"))))

    def turn_to(self, day):
        self.clock.now = datetime.combine(date.fromisoformat(day), time(7), UTC)

    def loan(self, borrower):
        return loans.of_borrower(self.db, str(borrower))[-1]

    def repay(self, borrower, amount, day):
        loan = self.loan(borrower)
        paid = Repayment(
            loan.id, Money.of(amount, "KES"), date.fromisoformat(day), cash_of("akinyi"), "akinyi", self.clock()
        )
        with self.db.transaction() as conn:
            loan_events.repay(conn, loan, paid)

    def reverse_first(self, borrower):
        loan = self.loan(borrower)
        if first := next((paid for paid in loan.repayments if paid.stands), None):
            with self.db.transaction() as conn:
                loan_events.reverse(conn, loan, first, "akinyi", self.clock().date(), self.clock())

    def adjust(self, borrower, kind, amount=0):
        loan, by = self.loan(borrower), people.get(self.db, "akinyi")
        with self.db.transaction() as conn:
            loan_events.adjust(conn, loan, Adjustment(kind, self.clock().date(), amount), "a reason", by, self.clock())


@contextmanager
def open_admin(folder, monkeypatch, database):
    with closing(create_book(Settings(home=folder, database=database))) as db:
        admin = Admin(folder, db, database)
        monkeypatch.setattr(context, "open_context", admin.open_context)
        yield admin
        assert faults(db) == []


@pytest.fixture
def admin(tmp_path, monkeypatch):
    with open_admin(tmp_path, monkeypatch, {}) as admin:
        yield admin


@pytest.fixture(params=["sqlite", "postgres"])
def either_admin(request, tmp_path, monkeypatch):
    if request.param == "sqlite":
        yield request.getfixturevalue("admin")
        return
    with new_database() as url, open_admin(tmp_path, monkeypatch, {"url": url}) as admin:
        yield admin
