from datetime import date
from decimal import Decimal

import pytest
from sqlalchemy import func, select

from ledger.journal import BRANCH, cash_of
from ledger.money import Money
from ledger.store.accounting import journal
from ledger.store.identity import people
from ledger.store.lending import loans
from ledger.store.schema.conversation import outbox
from tests.admin import HEADINGS, loan_row

PAST = "borrower_id,amount,date,reference"


def kes(major):
    return Money.of(major, "KES")


def test_a_sheet_as_it_is_really_kept(either_admin):
    admin = either_admin
    sheet = admin.file(
        "Mkopo Ltd;;",
        "",
        "Member No.;Client Name;Mobile;Branch;Country;Loan Officer;Loan Amount;Interest Rate (% p.a.);Interest Type;"
        "No. of Installments;Repayment Frequency;Date Disbursed;Grace (days);"
        "Group;Language;First Due Date;Rounding;Notes",
        "101;Zoe Njeri;711000101;Kisumu;Kenya;Akinyi;KES 45 000,00;18,5%;Reducing Balance;26;Bi-weekly;03/02/2026;3;"
        "Tumaini;Kiswahili;20/02/2026;10;x",
        "102;Asha Rao;919800000103;Nashik;India;Kiran;₹60000;24;FLAT;12;Monthly;19/01/2026;;;;;;",
    )
    said = admin.run("import", sheet)
    assert "Loaded 2 loans, 2 borrowers, 2 officers, 2 branches." in said
    assert "Columns of sheet.csv that were not read: Notes" in said
    zoe, terms = people.get(admin.db, "101"), admin.loan(101).terms
    assert (zoe.phone, zoe.language, zoe.group_name, zoe.officer) == ("+254711000101", "sw", "Tumaini", "Akinyi")
    assert (terms.principal, terms.annual_rate_percent, terms.round_to) == (kes(45000), Decimal("18.5"), 1000)
    assert (terms.interest_method, terms.frequency, terms.grace_days) == ("declining", "fortnightly", 3)
    assert (terms.disbursed_on, terms.first_due_on) == (date(2026, 2, 3), date(2026, 2, 20))
    assert people.get(admin.db, "102").phone == "+919800000103"
    assert "Loaded nothing new" in admin.run("import", sheet)
    assert len(list(loans.where(admin.db))) == 2


def test_a_dry_run_leaves_nothing(admin):
    assert "Would load 1 loan" in admin.run("import", admin.file(HEADINGS, loan_row(1)), "--dry-run")
    assert people.where(admin.db) == []


def test_every_bad_row_is_named_and_no_good_one_is_loaded(admin):
    bad = {
        loan_row(1): "repeats the loan in row 2",
        loan_row(1, 500, name="Somebody Else"): "another name in row 2",
        loan_row(2, "INR 500"): "lends in KES",
        loan_row(3, 0): "more than zero",
        loan_row(4, "10.1234"): "two decimals",
        loan_row(5, disbursed_on="2026-05-21"): "has not come yet",
        loan_row(6, branch="busia"): "akinyi works in kisumu",
        loan_row(7).replace(",,", ",071100010,"): "not one whole phone number",
        loan_row(8).replace(",12,flat", ",0.18,flat"): "18% a year (--rates fraction)",
        loan_row(9).replace("KE", "IN"): "kisumu is in KE",
        loan_row("akinyi"): "name of a staff member",
        loan_row("01", name="Borrower 1"): "zeros in front",
    }
    lines = admin.refusal("import", admin.file(HEADINGS, loan_row(1), *bad)).splitlines()[1:]
    for number, (line, reason) in enumerate(zip(lines, bad.values(), strict=True), start=3):
        assert line.startswith(f"Row {number}, column")
        assert reason in line
    assert people.where(admin.db) == []


def test_a_later_loan_is_added_but_a_changed_one_is_refused(admin):
    admin.run("import", admin.file(HEADINGS, loan_row(1, disbursed_on="2026-03-04")))
    for changed in (
        loan_row(1, 13000, "2026-03-04"),
        loan_row(1, disbursed_on="2026-04-03"),
        loan_row(1, disbursed_on="2026-03-04").replace("flat", "declining"),
    ):
        assert "never changes a loan" in admin.refusal("import", admin.file(HEADINGS, changed))
    assert "belongs to" in admin.refusal("import", admin.file(HEADINGS, loan_row(1, 500, name="Another")))
    assert "is in kisumu" in admin.refusal("import", admin.file(HEADINGS, loan_row(1, 500, branch="busia")))
    admin.run("import", admin.file(HEADINGS, loan_row(1, 5000, "2026-05-01")))
    assert [loan.terms.principal for loan in loans.of_borrower(admin.db, "1")] == [kes(12000), kes(5000)]


def test_a_second_import_fills_a_missing_phone_and_never_replaces_one(admin):
    admin.run("import", admin.file(HEADINGS, loan_row(1)))
    admin.run("import", admin.file(HEADINGS, loan_row(1).replace(",,", ",0711000101,")))
    said = admin.run("import", admin.file(HEADINGS, loan_row(1).replace(",,", ",0711000999,")))
    assert "keeps the phone +254711000101" in said
    assert people.get(admin.db, "1").phone == "+254711000101"


def test_what_was_paid_is_in_the_branch_and_differences_are_listed(admin):
    sheet = admin.file(f"{HEADINGS},paid,balance", f"{loan_row(1)},2240,11200", f"{loan_row(2)},1120,12000")
    admin.run("import", sheet)
    said = admin.run("import", sheet)
    assert "1 difference" in said
    assert "Borrower 2 (2) has KES 12,000 outstanding in the sheet and KES 12,320 in the book" in said
    assert journal.balance(admin.db, BRANCH, "KES") == kes(2240 + 1120 - 24000)
    assert not journal.balance(admin.db, cash_of("akinyi"), "KES")
    assert admin.db.execute(select(func.count()).select_from(outbox)).scalar() == 0
    assert admin.report("collections") == []


def test_past_repayments_load_once_and_in_any_order(either_admin):
    admin = either_admin
    rows = ["1,500,2026-03-15,", "1,500,2026-03-15,", "1,1120,2026-02-15,ab1", "2,1120,2026-02-15,ab1"]
    admin.run(
        "import", admin.file(HEADINGS, loan_row(1), loan_row(2)), "--repayments", admin.file(PAST, *rows, name="p")
    )
    admin.reverse_first(2)
    said = admin.run("import", "--repayments", admin.file(PAST, *rows, "1,120,2026-02-01,"))
    assert "Loaded 1 repayment.\nAlready in the book: 4 repayments." in said
    assert [admin.loan(id).latest().paid for id in (1, 2)] == [kes(2240), kes(0)]
    assert "AB1 is already in the book" in admin.refusal(
        "import", "--repayments", admin.file(PAST, "1,9,2026-04-01,ab1")
    )


def test_a_bad_repayment_takes_the_loans_with_it(admin):
    past = admin.file(PAST, "9,500,2026-03-15,", "1,500,2026-01-14,", "1,500,2026-06-01,", name="past.csv")
    said = admin.refusal("import", admin.file(HEADINGS, loan_row(1)), "--repayments", past)
    assert all(reason in said for reason in ("9 has no loan", "before the loan", "has not come yet"))
    assert people.where(admin.db) == []
    assert "--repayments" in admin.refusal("import", past)


@pytest.mark.parametrize(("choice", "paid"), [("includes", 2240), ("excludes", 3360)])
@pytest.mark.parametrize("together", [True, False])
def test_money_is_not_counted_both_as_paid_so_far_and_as_a_repayment(admin, choice, paid, together):
    sheet = admin.file(f"{HEADINGS},paid", f"{loan_row(1)},2240")
    if not together:
        admin.run("import", sheet)
    command = ["import", *[sheet] * together, "--repayments", admin.file(PAST, "1,1120,2026-02-15,", name="past.csv")]
    assert "--paid-so-far" in admin.refusal(*command)
    for _ in range(2):
        admin.run(*command, "--paid-so-far", choice)
        assert admin.loan(1).latest().paid == kes(paid)


def test_with_two_loans_a_repayment_must_say_which(admin):
    admin.run("import", admin.file(f"{HEADINGS},Loan No", f"{loan_row(1)},L1", f"{loan_row(1)},L2"))
    assert "had 2 loans" in admin.refusal("import", "--repayments", admin.file(PAST, "1,500,2026-03-15,"))
    admin.run("import", "--repayments", admin.file(f"{PAST},loan_id", "1,500,2026-03-15,,l2"))
    assert [loan.latest().paid for loan in loans.of_borrower(admin.db, "1")] == [kes(0), kes(500)]


def test_late_fees_start_at_go_live_from_a_product_set_up_after_the_import(either_admin):
    admin = either_admin
    rows = [f"{loan_row(1)},Biashara,", f"{loan_row(2)},Biashara,0", f"{loan_row(3)},,"]
    admin.run("import", admin.file(f"{HEADINGS},product,grace_days", *rows))
    assert "[products.biashara]" in admin.refusal("go-live")
    admin.sections = {"products": {"Biashara": {"grace_days": 3, "late_fee_percent": 5, "late_fee_cap": 150}}}
    admin.run("go-live", "--dry-run")
    assert admin.loan(1).penalties_from is None
    assert "late by the book: 3" in admin.run("go-live")

    def fees(month, day):
        return [admin.loan(id).position(date(2026, month, day)).penalties.major for id in (1, 2, 3)]

    # Four instalments were late before 20 May, and cost nothing. Each later one costs 5% of 1,120.
    assert fees(6, 15) == [0, 0, 0]
    assert fees(6, 18) == [0, 56, 0]
    assert fees(6, 19) == [56, 56, 0]
    assert fees(7, 19) == [112, 112, 0]
    assert fees(12, 31) == [150, 150, 0]
    admin.turn_to("2026-07-01")
    assert "since 2026-05-20" in admin.run("go-live")


def test_a_stray_stop_or_hyphen_makes_no_second_branch_officer_or_group(admin):
    rows = [
        f"{loan_row(1, officer='J. Akinyi')},Tumaini B",
        f"{loan_row(2, officer='j akinyi', branch='Kisumu.')},tumaini-b.",
        f"{loan_row(3, officer='J. Akinyi', branch='ｋｉｓｕｍｕ')},Tumaini",
    ]
    assert "3 borrowers, 1 officer, 1 branch" in admin.run("import", admin.file(f"{HEADINGS},group", *rows))
    assert [people.get(admin.db, id).group_name for id in "123"] == ["Tumaini B", "Tumaini B", "Tumaini"]


def test_a_loan_that_is_not_running_is_not_loaded_in_silence(admin):
    headings, active = f"{HEADINGS},Loan Status", f"{loan_row(1)},Active"
    refusal = admin.refusal("import", admin.file(headings, active, f"{loan_row(2)},Written Off"))
    assert 'Row 3, column "Loan Status": "Written Off" would be loaded as a running loan' in refusal
    said = admin.run("import", admin.file(headings, active, f"{loan_row(2)},Closed"))
    assert ("Borrower 2" in said, "13,440" in said, "Borrower 1" in said) == (True, True, False)


@pytest.mark.parametrize(("status", "kind"), [("Reversed", "Repayment"), ("Completed", "Disbursement")])
def test_a_line_that_brought_no_money_in_is_not_booked(admin, status, kind):
    admin.run("import", admin.file(HEADINGS, loan_row(1)))
    lines = [f"{PAST},Status,Transaction Type", "1,500,2026-02-15,,Completed,Repayment"]
    refusal = admin.refusal("import", "--repayments", admin.file(*lines, f"1,700,2026-03-15,,{status},{kind}"))
    assert ("Row 3" in refusal, "Row 2" in refusal) == (True, False)
    admin.run("import", "--repayments", admin.file(*lines))
    assert admin.loan(1).latest().paid == kes(500)


def test_an_id_that_lost_its_zero_is_pointed_out(admin):
    admin.run("import", admin.file(HEADINGS, loan_row("0815")))
    assert "but for the zeros" in admin.refusal("import", "--repayments", admin.file(PAST, "815,500,2026-02-15,"))
