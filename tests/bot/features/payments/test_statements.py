"""Statements as banks lay them out."""

import json
import re
import shlex

import pytest

from bot.features.payments.incoming.statement import read_statement
from bot.features.payments.incoming.statement_columns import COLUMNS
from bot.spreadsheets import Conventions
from bot.spreadsheets.headings import stated_headings
from config.errors import UserError
from ledger.journal import gateway
from ledger.money import Money
from ledger.store.accounting import journal
from tests.admin import HEADINGS, loan_row


@pytest.fixture
def read(tmp_path):
    def read(*lines, columns=()):
        (path := tmp_path / "statement.csv").write_text("\n".join(lines))
        return read_statement(path, Conventions(headings=stated_headings(columns, COLUMNS)))

    return read


def sums(statement):
    return [int(movement.amount) for movement in statement.movements]


@pytest.mark.parametrize(
    "lines",
    [
        ("Date,Withdrawl Amt,Deposit (Cr),Bal", "13-04-26,,900,1900", "14-04-26,40,,1860"),
        ("Value Dt,Amount,Dr / Cr,Balance,Dr / Cr", "13-04-26,900,CR,100,DR", "14-04-26,40,DR,140,DR"),
        ("Txn Date,Amount,,Balance,", "13-04-26,900,Cr,1900,Cr", "14-04-26,40,Dr,1860,Cr"),
        ("Post Date,Amount (INR)", "13-04-26,CR 900.00", "14-04-26,40.00 D"),
        ("Date,Details,Debit,Credit", "13-04-26,Opening Balance,,1000", "13-04-26,,,900", "14-04-26,,40,", ",,40,900"),
        ("Date,Dr,Cr", "13-04-26,,900", "14-04-26,40,", "STATEMENT SUMMARY :-", "Opening,Debits,Credits", "10,40,900"),
    ],
)
def test_layouts(read, lines):
    assert sums(read(*lines)) == [900, -40]


@pytest.mark.parametrize(
    "lines",
    [
        ("Date,DR,CR,BAL", "13-04-26,900,,1900", "14-04-26,,40,1860"),
        ("Date,Dr,Cr,Balance", "13-04-26,,900,1000", "14-04-26,40,,1040"),
        ("No,Date,Kutoa,Deposit", "1,13-04-26,,900", "2,14-04-26,40,"),
        ("Date,Amount,Ind", "13-04-26,900,CR", "14-04-26,40,DR"),
    ],
)
def test_what_a_refusal_advises_gets_the_file_read(read, lines):
    with pytest.raises(UserError) as refusal:
        read(*lines)
    advice = str(refusal.value).splitlines()
    # The second file is an overdraft's, and takes the last advice.
    advised = advice[-1] if "Balance" in lines[0] else next(line for line in advice if "--column" in line)
    columns = [shlex.split(option)[0] for option in re.findall(r'--column (\w+=(?:"[^"]*")?)', advised)]
    assert sums(read(*lines, columns=columns)) == [900, -40]


@pytest.mark.parametrize(
    ("last", "cause"),
    [
        (",rent,,40,", '"Date": it is blank'),
        ("15-04-26 CASH 40.00 1900.00", "is not a date"),
        ("15-04-26,rent,,40,1820", "reads as money in, but the balance falls"),
        ("15-04-26,rent,,,1820", "no sum, and yet the balance changes"),
        ("15-04-26,rent,40,40,1860", "the same sum both in and out"),
    ],
)
def test_a_row_with_a_figure_is_read_or_refused(read, last, cause):
    with pytest.raises(UserError, match=f"Row 4.*{cause}"):
        read("Date,Details,Debit,Credit,Balance", "13-04-26,a,,900,1900", "14-04-26,b,40,,1860", last)


def test_equal_payments_in_any_order_do_not_look_like_money_out(read):
    newest_day_first = ("14-04-26,500,1500", "14-04-26,500,2000", "13-04-26,500,500", "13-04-26,500,1000")
    assert read("Date,Credit,Balance", *newest_day_first).remarks == []
    shuffled = read("Date,Credit,Balance", *(f"13-04-26,500,{balance}" for balance in (1000, 500, 2000, 1500, 2500)))
    assert (sums(shuffled), "may have rows left out" in shuffled.remarks[0]) == ([500] * 5, True)


@pytest.mark.parametrize(
    ("reference", "narration", "code"),
    [
        ("S77", "UPIAR/610300000042/CR/ASHA", "610300000042"),
        ("IMPS-610300000042", "from ASHA", "610300000042"),
        ("S77", "NEFT CR-SBIN0001234-SBIN426103000042-ASHA", "SBIN426103000042"),
        ("CB77", "udd4k2m9qa~254700000010~8832", "UDD4K2M9QA"),
        ("CB77", "INVOICE UAA4K2M9QA", "CB77"),
        ("CB77", "UPI/ASHA RAO/,\n,,610300000042/loan", "610300000042"),
    ],
)
def test_the_payers_code_is_found_in_any_narration(read, reference, narration, code):
    first, _, rest = narration.partition(",\n")
    (movement,) = read("Date,Ref No,Narration,Credit", f"13-04-26,{reference},{first},900", rest).movements
    assert movement.code == code


def test_an_mpesa_code_settles_the_order_of_day_and_month(read):
    days = [
        read("Receipt,Date,Paid In", f"{code},03/04/2026,900").movements[0].day for code in ("UD34K2M9QA", "UC44K2M9QA")
    ]
    assert [str(day) for day in days] == ["2026-04-03", "2026-03-04"]


def test_a_payer_may_give_their_id_their_loan_number_or_their_national_id(admin):
    rows = f"{loan_row(1)},LN-1,", f"{loan_row(1, 9000, '2026-03-01')},LN-2,", f"{loan_row(2)},LN-3,28417730"
    admin.run("import", admin.file(f"{HEADINGS},loan_id,national_id", *rows))
    accounts = ("2 via API by EXAMPLE BANK", "ln-2", "28417730")
    lines = [f"UDD4K2M9Q{n},2026-04-13,Pay Bill Acc. {account},{n + 1}00" for n, account in enumerate(accounts)]
    admin.run("reconcile", admin.file("Receipt,Date,Details,Paid In", *lines), "--book")
    assert [admin.loan(id).latest().paid.major for id in (1, 2)] == [200, 400]


def test_money_booked_under_the_banks_reference_is_not_booked_again_under_the_payers(admin):
    admin.run("import", admin.file(HEADINGS, loan_row(1)))
    for narration in ("transfer", "UDD4K2M9QA~254700000010"):
        statement = admin.file("Date,Ref,Narration,Credit,Account", f"2026-04-13,CB77,{narration},900,1")
        admin.run("reconcile", statement, "--book")
    assert admin.loan(1).latest().paid.major == 900


def test_a_statement_misses_nothing_of_another_currency(admin):
    rupees = loan_row(2, officer="ravi", branch="pune").replace("KE", "IN")
    admin.run("import", admin.file(HEADINGS, loan_row(1), rupees))
    admin.run("reconcile", admin.file("Date,Ref,Credit", "2026-04-13,S1,700"), "--currency", "INR", "--book")
    report = admin.run("reconcile", admin.file("Date,Ref,Credit", "2026-04-13,S2,900"), "--currency", "KES", "--json")
    assert json.loads(report)["book_only"] == []


def test_charges_are_posted_once_however_statements_overlap(either_admin):
    admin = either_admin
    admin.run("import", admin.file(HEADINGS, loan_row(1)))
    charges = ["2026-04-13,SMS charges,15", "2026-04-13,SMS charges,15", "2026-04-14,Excise duty,6"]
    admin.run("reconcile", admin.file("Date,Narration,Debit", *charges))
    assert not journal.balance(admin.db, gateway("bank"), "KES")
    for rows, posted in ((charges[:2], 2), (charges, 1), (charges, 0)):
        statement = admin.file("Date,Narration,Debit", *rows)
        assert f"Charges posted: {posted}." in admin.run("reconcile", statement, "--book")
    assert journal.balance(admin.db, gateway("bank"), "KES") == Money.of(-36, "KES")
