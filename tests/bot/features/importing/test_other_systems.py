"""Sheets that other systems write, and what they hold beside a loan's terms."""

from datetime import date

import pytest

from ledger.deposits import Deposit, savings_of
from ledger.journal import BRANCH, Entry
from ledger.money import Money
from ledger.store.accounting import journal
from ledger.store.lending import deposits, loans
from tests.admin import HEADINGS, loan_row

FINERACT_LOANS = (
    "Office Name*,Client/Group Name*,Client ExternalID,Loan Officer*,Disbursed Date,Principal*,# of Repayments*,"
    "Repaid Every*,,Loan Term*,,Nominal Interest %*,,Amortization*,Interest Method*,Grace-Principal Payment,"
    "First Repayment On,Client Name,Lookup Client ExternalID,External Id"
)
FINERACT_LOAN = (
    "Busia,Jane Atieno,C9,Ouma,13 March 2026,13000,8,2,Weeks,16,Weeks,1.5,Per month,Equal installments,Flat,0,"
    "30 March 2026,Somebody Else,C1,000000031"
)


def test_fineracts_templates(admin):
    sheet = admin.file(FINERACT_LOANS, FINERACT_LOAN, f"{',' * 17}Another Client,C2,")
    past = admin.file(
        "Office Name*,Client Name*,Client Ext.Id,Loan Account No.*,Principal,Amount Repaid*,Date*,Type*,Receipt No",
        "Busia,Jane Atieno,,000000031-Active,13000,1715,30 March 2026,Cash,R5",
        name="past.csv",
    )
    said = admin.run("import", sheet, "--repayments", past, "--country", "KE")
    assert "not read: Loan Term*, #11 (no heading), Client Name, Lookup Client ExternalID." in said
    loan = admin.loan("C9")
    assert (loan.terms.frequency, loan.terms.annual_rate_percent, loan.loan_id) == ("fortnightly", 18, "000000031")
    assert (loan.instalments[0], loan.latest().paid.major) == ((date(2026, 3, 30), 162500, 9000), 1715)


@pytest.mark.parametrize(
    ("was", "now", "column"),
    [
        ("Flat,0", "Flat,2", "Grace-Principal Payment"),
        ("Equal installments,Flat", "Equal principal payments,Declining Balance", "Amortization*"),
        ("Per month", "Whole term", "Nominal Interest %*"),
        ("2,Weeks", "3,Months", "Repaid Every*"),
    ],
)
def test_terms_that_would_give_another_schedule_are_refused(admin, was, now, column):
    sheet = admin.file(FINERACT_LOANS, FINERACT_LOAN.replace(was, now))
    assert f'Row 2, column "{column}"' in admin.refusal("import", sheet, "--country", "KE")


@pytest.mark.parametrize(
    ("heading", "cell", "yearly", "is_named"),
    [
        ("Interest Rate (p.m)", "2", 24, False),
        ("Monthly ROI %", "2", 24, False),
        ("Rate per week", "1%", 52, False),
        ("Interest Rate", "2% p.m.", 24, False),
        ("Interest Rate", "2/month", 24, False),
        ("Riba kwa mwezi", "2", 24, True),
        ("Rate (p.a.),Monthly rate", "24,2", 24, False),
        ("Rate,Rate Period", "2,Monthly", 24, False),
    ],
)
def test_a_rate_is_for_the_period_that_the_sheet_names(admin, heading, cell, yearly, is_named):
    sheet = admin.file(HEADINGS.replace("annual_rate_percent", heading), loan_row(1).replace(",12,f", f",{cell},f"))
    said = admin.run("import", sheet, *["--column", f"annual_rate_percent={heading}"] * is_named)
    assert admin.loan(1).terms.annual_rate_percent == yearly
    assert ("were multiplied by" in said) == ("p.a." not in heading)


def test_a_loan_too_small_to_schedule_is_refused(admin):
    said = admin.refusal("import", admin.file(HEADINGS, loan_row(1), loan_row(2, "0.05")))
    assert ("Row 3: KES 0.05 is too small to schedule" in said, list(loans.where(admin.db))) == (True, [])


def test_a_repayment_may_name_only_its_loan(admin):
    admin.run("import", admin.file(f"{HEADINGS},loan_id", f"{loan_row(1)},L1", f"{loan_row(2)},7", f"{loan_row(3)},7"))
    said = admin.refusal(
        "import", "--repayments", admin.file("Loan No,Amount,Date", "7,5,2026-03-15", "8,5,2026-03-15")
    )
    assert ("2 borrowers have a loan 7" in said, "no loan in the book has the number 8" in said) == (True, True)
    admin.run("import", "--repayments", admin.file("Loan No,Amount,Date", "l1,500,2026-03-15"))
    assert admin.loan(1).latest().paid.major == 500


def saved(admin, member):
    return -journal.balance(admin.db, savings_of(member), "KES").major


def test_savings_are_brought_forward_once_for_members_with_a_loan_or_none(either_admin):
    admin = either_admin
    rows = [f"{loan_row(1)},800", f"{loan_row(1, 500)},800", "2,Only Saves,,kisumu,KE,akinyi,,,,,,,1500"]
    sheet = admin.file(f"{HEADINGS},Savings Balance", *rows)
    assert "2 savings balances" in admin.run("import", sheet)
    assert "Loaded nothing new" in admin.run("import", sheet)
    assert (saved(admin, "1"), saved(admin, "2"), loans.of_borrower(admin.db, "2")) == (800, 1500, [])
    changed = admin.file("borrower_id,name,branch,officer,savings", "2,Only Saves,kisumu,akinyi,1700")
    assert "KES 1,700 savings in the sheet and KES 1,500 in the book" in admin.run("import", changed)
    half_a_loan = admin.file(f"{HEADINGS},savings", f"{loan_row(3).replace('flat', '')},5")
    assert '"interest_method": it is blank' in admin.refusal("import", half_a_loan)


def test_savings_that_have_moved_in_the_book_need_the_sheets_day(admin):
    admin.run("import", admin.file(HEADINGS, loan_row(1)))
    deposit = Entry("savings", "D1", date(2026, 5, 10), "kisumu", "KES", {BRANCH: 10000, savings_of("1"): -10000})
    with admin.db.transaction() as conn:
        taken = Deposit("1", "savings", Money(10000, "KES"), deposit.on, None, BRANCH, "akinyi", admin.clock())
        deposits.add(conn, taken)
        journal.post(conn, [deposit], admin.clock())
    sheet = admin.file(f"{HEADINGS},savings", f"{loan_row(1)},800")
    assert ("--as-of" in admin.run("import", sheet), saved(admin, "1")) == (True, 100)
    admin.run("import", sheet, "--as-of", "2026-04-30")
    assert saved(admin, "1") == 900
