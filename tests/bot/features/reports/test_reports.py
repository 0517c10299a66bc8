"""The figures here are worked out in the comments, from instalments of 1/12 of the principal and 1% of it."""

import random
from datetime import date, timedelta

import openpyxl
import pytest

from bot.features.reports import layout
from bot.features.reports.making import REPORTS
from ledger.store.accounting import standings
from ledger.store.identity import people
from ledger.store.lending import loans
from tests.admin import HEADINGS, loan_row


def fill(admin):
    """As it stands on 20 May."""
    rows = [
        loan_row(1, 12000, "2026-03-20"),  # due on 20 April: 30 days late, so not at risk
        loan_row(2, 24000, "2026-03-19"),  # due on 19 April: 31 days late
        loan_row(3, 36000, "2026-01-15", "otieno"),  # has paid February and half of March: 66 days late
        loan_row(4, 12000, "2026-04-10", "otieno"),  # up to date
        loan_row(5, 48000, "2026-01-15", "otieno"),  # written off
        loan_row(6, 6000, "2026-05-02", "wafula", "busia", name="=SUM(A1)"),  # nothing due yet
    ]
    admin.run("import", admin.file(HEADINGS, *rows))
    admin.repay(3, 3360, "2026-02-15")
    admin.repay(3, 1860, "2026-04-02")
    admin.repay(4, 1120, "2026-05-10")
    admin.adjust(5, "write_off")


def columns(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def test_par30_by_officer_and_branch(either_admin):
    fill(either_admin)
    rows = either_admin.report("par30")
    assert columns(rows, "branch", "officer", "principal_at_risk", "principal_outstanding", "par30_percent") == [
        ("busia", "wafula", "0.00", "6000.00", "0.00"),
        ("busia", "(all)", "0.00", "6000.00", "0.00"),
        ("kisumu", "akinyi", "24000.00", "36000.00", "66.67"),
        ("kisumu", "otieno", "31500.00", "42500.00", "74.12"),  # 36,000 - 3,000 - 1,500, and 11,000 of loan 4
        ("kisumu", "(all)", "55500.00", "78500.00", "70.70"),
        ("(all)", "(all)", "55500.00", "84500.00", "65.68"),
    ]
    assert columns(either_admin.report("par30", "--officer", "Akinyi"), "par30_percent") == [("66.67",)]
    # On 1 April loan 3 was 17 days late, and loan 5 was 45 days late and not yet written off.
    earlier = either_admin.report("par30", "--as-of", "2026-04-01", "--officer", "otieno")
    assert columns(earlier, "principal_at_risk", "principal_outstanding") == [("48000.00", "81000.00")]


def test_arrears_by_age(admin):
    fill(admin)
    assert columns(admin.report("arrears"), "days_late", "loans", "overdue", "principal_outstanding")[:4] == [
        ("1-30", "1", "1120.00", "12000.00"),  # today's instalment is not overdue
        ("31-60", "1", "4480.00", "24000.00"),
        ("61-90", "1", "8220.00", "31500.00"),  # 4 x 3,360 - 5,220
        ("91-180", "0", "0.00", "0.00"),
    ]
    assert columns(admin.report("late-loans"), "borrower", "days_late") == [("2", "31"), ("1", "30"), ("3", "66")]


def test_collections_and_the_roll_forward(either_admin):
    admin = either_admin
    fill(admin)
    admin.turn_to("2026-05-21")
    admin.reverse_first(4)
    admin.repay(5, 700, "2026-05-21")
    rows = admin.report("collections", "--from", "2026-04-01")
    assert columns(rows, "date", "booked", "reversed", "collected", "principal", "interest", "other") == [
        ("2026-04-02", "1860.00", "0.00", "1860.00", "1500.00", "360.00", "0.00"),
        ("2026-05-10", "1120.00", "0.00", "1120.00", "1000.00", "120.00", "0.00"),
        ("2026-05-21", "700.00", "1120.00", "-420.00", "-1000.00", "-120.00", "700.00"),
    ]
    rolled = admin.report("roll-forward", "--from", "2026-04-01", "--branch", "Kisumu")
    assert columns(rolled, "opening", "disbursed", "repaid", "written_off", "closing") == [
        ("117000.00", "12000.00", "1500.00", "48000.00", "79500.00")
    ]


@pytest.mark.parametrize("page", [2, 2000])
def test_the_screen_adds_up_a_journal_of_any_length(admin, monkeypatch, page):
    monkeypatch.setattr(layout, "PAGE", page)
    fill(admin)
    # 138,000 lent, 6,340 repaid and 48,000 written off.
    assert admin.run("report", "journal").splitlines()[-1].split() == ["total", "KES", "192340.00", "192340.00"]


def test_a_name_that_looks_like_a_formula_stays_text(admin):
    fill(admin)
    assert admin.report("journal", "--branch", "busia")[0]["name"] == "'=SUM(A1)"
    admin.run("report", "journal", "--branch", "busia", "-o", admin.folder / "journal.xlsx")
    row = {title.value: cell for title, cell, _ in openpyxl.load_workbook(admin.folder / "journal.xlsx").active.columns}
    assert (row["name"].value, row["name"].data_type, row["debit"].value) == ("=SUM(A1)", "s", 6000)
    assert row["date"].value.date() == date(2026, 5, 2)


def test_a_closed_period_never_changes(either_admin):
    admin = either_admin
    fill(admin)
    admin.repay(1, 13440, "2026-04-20")

    def closed_reports():
        return [admin.run("report", name, "--as-of", day) for name in REPORTS for day in ("2026-04-30", "2026-04-10")]

    before = closed_reports()
    admin.run("close", "2026-04-30")
    admin.repay(2, 2240, "2026-04-19")
    admin.reverse_first(3)
    admin.reverse_first(1)
    admin.repay(5, 500, "2026-03-01")
    admin.run("import", admin.file(HEADINGS, loan_row(7, disbursed_on="2026-02-01")))
    for borrower in (people.get(admin.db, id) for id in "13"):
        with admin.db.transaction() as conn:
            people.change(conn, borrower, officer="wafula")
    admin.sections = {"products": {"default": {"late_fee_fixed": 100}}}
    admin.run("go-live")
    admin.run("close", "2026-05-20")
    assert closed_reports() == before
    assert ("2026-05-01", "2240.00") in columns(admin.report("collections"), "date", "collected")


def test_what_cannot_be_closed_or_reported(admin):
    fill(admin)
    admin.run("close", "2026-04-30")
    assert "was already closed" in admin.run("close", "2026-04-30")
    assert "never reopened" in admin.refusal("close", "2026-03-31")
    assert "has not come" in admin.refusal("close", "2026-05-21")
    assert "not a date" in admin.refusal("close", "03/04/2026")
    assert "no branch" in admin.refusal("report", "par30", "--branch", "mars")
    assert "one day" in admin.refusal("report", "par30", "--from", "2026-04-01")
    assert ".csv or .xlsx" in admin.refusal("report", "par30", "-o", admin.folder / "hesabu.db")


@pytest.mark.parametrize("seed", range(2))
def test_a_past_day_is_reported_as_the_fold_had_it_on_that_day(admin, seed):
    chance, seen = random.Random(seed), {}
    admin.turn_to("2026-01-15")
    admin.sections = {"products": {"fees": {"late_fee_percent": 5, "grace_days": 2}}}
    admin.run("import", admin.file(f"{HEADINGS},product", *(f"{loan_row(id)},{'fees' * (id % 2)}" for id in range(4))))
    admin.run("go-live")
    for day in (date(2026, 1, 15) + timedelta(days=days) for days in range(0, 400, 13)):
        admin.turn_to(str(day))
        admin.repay(chance.randrange(4), chance.choice([300, 1120, 4000]), str(day))
        if chance.random() < 0.3:
            admin.reverse_first(chance.randrange(4))
        if chance.random() < 0.2:
            admin.adjust(1, chance.choice(["penalty_waiver", "interest_waiver"]), 4000)
        positions = {loan.id: loan.position(day) for loan in loans.where(admin.db)}
        seen[day] = {
            id: (one.principal_outstanding.minor, one.oldest_unpaid.due_on, one.arrears.minor)
            for id, one in positions.items()
            if one.status == "open"
        }
    for day, expected in seen.items():
        assert {one.loan: one[-3:] for one in standings.on(admin.db, standings.Scope(), day)} == expected
