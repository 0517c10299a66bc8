"""On the book of `fill`, whose figures test_reports.py works out."""

from dataclasses import replace
from datetime import date
from decimal import Decimal

import pytest
from pydantic import ValidationError

from config.settings import Settings
from ledger.classification import PRESETS
from ledger.journal import BRANCH
from ledger.loan import Loan, Repayment
from ledger.money import Money
from ledger.schedule import Terms
from tests.admin import HEADINGS, loan_row
from tests.bot.features.reports.test_reports import columns, fill


def total(rows, name):
    return sum(Decimal(row[name] or 0) for row in rows)


def test_the_trial_balance_under_the_lenders_codes(either_admin):
    admin = either_admin
    fill(admin)
    admin.sections = {"account_codes": {"portfolio": 1200, "Cash Akinyi": "1011", "cash": "1010"}}
    assert columns(admin.report("trial-balance"), "account", "code", "debit", "credit") == [
        ("branch", "", "", "138000.00"),
        ("interest_income", "", "", "840.00"),
        ("losses", "", "48000.00", ""),
        ("cash akinyi", "1011", "6340.00", ""),
        ("portfolio", "1200", "84500.00", ""),
    ]
    earlier = admin.report("trial-balance", "--as-of", "2026-01-31", "--branch", "kisumu")
    assert columns(earlier, "account", "debit") == [("branch", ""), ("portfolio", "84000.00")]
    codes = set(columns(admin.report("journal"), "account", "code"))
    assert codes >= {("portfolio", "1200"), ("cash", "1011"), ("branch", "")}


def test_every_loan_with_its_balance_and_state(either_admin):
    admin = either_admin
    fill(admin)
    admin.repay(1, 13500, "2026-05-20")
    names = (
        "borrower",
        "status",
        "days_late",
        "class",
        "principal_outstanding",
        "outstanding",
        "overpaid",
        "provision",
    )
    assert columns(admin.report("loans"), *names) == [
        ("1", "overpaid", "0", "", "0.00", "0.00", "60.00", "0.00"),
        ("2", "open", "31", "substandard", "24000.00", "26880.00", "0.00", "6000.00"),
        ("3", "open", "66", "doubtful", "31500.00", "35100.00", "0.00", "23625.00"),
        ("4", "open", "0", "normal", "11000.00", "12320.00", "0.00", "110.00"),
        ("5", "written_off", "0", "", "0.00", "0.00", "0.00", "0.00"),
        ("6", "open", "0", "normal", "6000.00", "6720.00", "0.00", "60.00"),
    ]
    earlier = admin.report("loans", "--as-of", "2026-04-01", "--officer", "otieno")
    assert columns(earlier, "borrower", "status", "paid") == [("3", "open", "3360.00"), ("5", "open", "0.00")]


def test_a_loan_that_ended_keeps_its_officer_in_later_closed_periods(either_admin):
    admin = either_admin
    admin.run("import", admin.file(f"{HEADINGS},paid", f"{loan_row(1)},13440"), "--as-of", "2026-02-01")
    for day in ("2026-03-31", "2026-04-30"):
        admin.run("close", day)
    admin.run("staff", "add", "otieno", "--role", "officer", "--branch", "kisumu")
    with admin.db.transaction() as conn:
        conn.exec_driver_sql("UPDATE people SET officer = 'otieno' WHERE id = '1'")
    officers = [admin.report("loans", "--as-of", day)[0]["officer"] for day in ("2026-04-30", "2026-05-01")]
    assert officers == ["akinyi", "otieno"]


def test_reports_carry_the_lenders_number_and_savings(either_admin):
    admin = either_admin
    admin.run("import", admin.file(f"{HEADINGS},loan_id,savings", f"{loan_row(1)},LN-1,800", f"{loan_row(2)},LN-2,"))
    assert [admin.report(name)[0]["loan_id"] for name in ("loans", "late-loans", "journal")] == ["LN-1"] * 3
    assert columns(admin.report("savings"), "borrower", "balance") == [("1", "800.00")]
    assert admin.report("savings", "--as-of", "2026-05-19") == []
    assert ("savings", "800.00") in columns(admin.report("trial-balance"), "account", "credit")


@pytest.mark.parametrize(
    ("settings", "loans", "provision"),
    [
        ({}, "2 1 1 1 0", 170 + 600 + 6000 + 23625),
        ({"preset": "sasra"}, "2 1 2 0 0", 170 + 600 + 13875),
        ({"preset": "rbi"}, "2 0 2 1 0 0 0", 845),  # nothing is 91 days old, so 1% of 84,500
        ({"bands": [{"name": "good", "from_day": 0, "percent": 0}, {"name": "bad", "from_day": 60, "percent": 10}]},
         "4 1", 3150),
    ],
)  # fmt: skip
def test_classification(admin, settings, loans, provision):
    fill(admin)
    admin.sections = {"classification": settings}
    rows = admin.report("classification")
    assert [row["loans"] for row in rows] == loans.split()
    assert (total(rows, "principal_outstanding"), total(rows, "provision")) == (84500, provision)
    assert ("unverified" in rows[0]["rules"]) == ("bands" not in settings)


def test_bands_must_cover_every_day():
    with pytest.raises(ValidationError, match="from_day = 0"):
        Settings(classification={"bands": [{"name": "late", "from_day": 1, "percent": 5}]})


def rbi(day, *repayments):
    """Of a loan of 12,000 at no interest, with 1,000 due at each month's end from 31 March."""
    terms = Terms(Money.of(12000, "INR"), Decimal(0), "flat", 12, "monthly", date(2026, 3, 1), date(2026, 3, 31))
    loan = Loan(1, "1", "pune", terms)
    paid = [Repayment(1, Money.of(sum, "INR"), date(2026, *on), BRANCH, "ravi", None) for sum, on in repayments]
    loan = replace(loan, repayments=tuple(paid))
    position = loan.position(date(2026, *day))
    band, provision = PRESETS["rbi"].grade(loan, position, position.principal_outstanding.minor)
    return band.name, provision // 100


def test_rbi_counts_the_due_date_as_day_one_and_provides_on_instalments():
    days = [(3, 30), (3, 31), (4, 29), (4, 30), (6, 28), (6, 29)]
    assert [rbi(day)[0] for day in days] == ["standard", "SMA-0", "SMA-0", "SMA-1", "SMA-2", "NPA"]
    assert rbi((9, 26)) == ("NPA", 1000 + 500 + 500)  # March's is 180 days old; April's and May's are over 90


def test_rbi_keeps_a_loan_non_performing_until_all_its_arrears_are_paid():
    assert rbi((7, 10), (3000, (7, 5))) == ("NPA", 0)
    assert rbi((8, 10), (3000, (7, 5)), (1000, (7, 20))) == ("SMA-0", 0)
