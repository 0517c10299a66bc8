import json

import openpyxl
import pytest
from typer.testing import CliRunner

from bot.cli import cli
from bot.features.payments.incoming.statement import read_statement
from bot.spreadsheets import Conventions
from config.errors import UserError
from ledger.journal import cash_of
from tests.servers.daraja import confirmation

MPESA = """\
Account Holder:,Demo Credit
Time Period:,From 01-03-2026 to 11-03-2026

Receipt No.,Completion Time,Details,Transaction Status,Paid In,Withdrawn,Balance,A/C No.
UCB1AAAAA1,2026-03-11 08:00:00,Pay Bill from JOSEPH,Completed,"1,500.00",,"1,500.00",8832
UCB1AAAAA2,2026-03-11 08:05:00,Pay Bill from GRACE,COMPLETED.,700.00,,"2,200.00",8630
UCB1AAAAA3,2026-03-10 09:00:00,Pay Bill from PETER Acc. 8015,Completed,900.00,,"3,100.00",
UCB1AAAAA3,2026-03-10 09:00:00,Pay Bill Charge,Completed,,-5.00,"3,095.00",
UCB1AAAAA4,2026-03-10 09:30:00,Pay Bill from ANNE,Completed,250.00,,"3,345.00",school fees
UCB1AAAAA5,2026-03-11 09:40:00,Pay Bill from MARY,Completed,400.00,,"3,745.00",4539
UCB1AAAAA6,2026-03-11 09:45:00,Pay Bill from MARY,Cancelled,300.00,,"3,745.00",4539
UCB1AAAAA7,2025-03-11 09:45:00,Pay Bill from MARY,Completed,300.00,,"4,045.00",4539
{payout},2026-03-11 09:50:00,Business Payment to 254700000512,Completed,,-500.00,"3,545.00",
Total,,,,"4,050.00",-505.00,"3,545.00",
"""


@pytest.fixture
def reconcile(lender, monkeypatch, database):
    monkeypatch.setenv("HESABU_HOME", str(lender.home))
    monkeypatch.setenv("HESABU_DATABASE__URL", database.get("url", ""))

    def run(path, *options):
        return CliRunner().invoke(cli, ["reconcile", str(path), *options], catch_exceptions=False).stdout

    return run


def codes(report):
    found = json.loads(report)
    return [[one["code"] for one in found[kind]] for kind in ("statement_only", "book_only", "different")]


@pytest.mark.both_databases
def test_an_mpesa_statement_is_compared_and_then_booked(mpesa, reconcile, tmp_path):
    mpesa.hear(confirmation("UCB1AAAAA1", 1500, "8832"))
    for note in ("8630 paid 700 code UCB1AAAAA2", "4539 paid 450 code UCB1AAAAA5", "9305 paid 800 code UCB9ZZZZZ9"):
        mpesa.say("amina", note)
    mpesa.say("amina", "send 500 to 0700 000 512")
    mpesa.hear()
    path = tmp_path / "statement.csv"
    path.write_text(MPESA.format(payout=mpesa.gateway.payouts[0].code))

    report = reconcile(path, "--json")
    assert codes(report) == [["UCB1AAAAA3", "UCB1AAAAA4", "UCB1AAAAA7"], ["UCB9ZZZZZ9"], ["UCB1AAAAA5"]]
    assert (json.loads(report)["agreeing"], json.loads(report)["charges"], mpesa.lender.booked("8015")) == (
        3,
        "5.00",
        0,
    )

    assert "Booked: 1. Held in suspense: 1. Confirmed: 1." in reconcile(path, "--book")
    assert "Booked: 0. Held in suspense: 0. Confirmed: 0." in reconcile(path, "--book")
    assert (mpesa.lender.booked("8015"), mpesa.lender.booked("4539"), mpesa.in_suspense()) == (900, 450, 250)
    assert mpesa.balance(cash_of("amina")) == 450 + 800


def test_a_bank_statement_is_matched_by_the_utr_in_its_narration(lender, reconcile, tmp_path):
    lender.say("ravi", "7490 paid 1200.50 UTR 607012345678")
    workbook = openpyxl.Workbook()
    for row in (
        ("Txn Date", "Narration", "Chq./Ref.No.", "Value Dt", "Withdrawal Amt.", "Deposit Amt."),
        ("11 Mar 2026", "UPI-RAMESH-919000000012@examplebank-607012345678-7490", "S1234", "11 Mar 2026", None, 1200.5),
        ("11 Mar 2026", "NEFT CR", "0000607012345679", "11 Mar 2026", None, 300),
        ("11 Mar 2026", "CASH DEPOSIT", "000000000000", "11 Mar 2026", None, 5000),
    ):
        workbook.active.append(row)
    workbook.save(path := tmp_path / "bank.xlsx")
    with pytest.raises(UserError, match="--currency"):
        reconcile(path)
    assert codes(reconcile(path, "--json", "--currency", "inr")) == [["607012345679", None], [], []]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Receipt,Date,Note\nUCB1AAAAA1,2026-03-11,x\n", "no column of sums"),
        ("Receipt,Date,Amount\nUCB1AAAAA1,,500\n", "it is blank"),
        ("Receipt,Date,Amount\nUCB1AAAAA1,03/04/2026,500\n", "--dates"),
        ("Receipt,Date,Amount,Status\nUCB1AAAAA1,2026-03-11,,Completed\n", "no sum"),
        ("Receipt,Date,Amount,Status\nUCB1AAAAA1,2026-03-11,500,Imekamilika\n", "not one of: completed"),
        ("Receipt,Date,Amount,Status\nUCB1AAAAA1,2026-03-11,500,\n", '"Status": it is blank'),
        ("Receipt,Date,Amount,Dr/Cr\nUCB1AAAAA1,2026-03-11,500,\n", '"Dr/Cr": it is blank'),
        ("Receipt,Date,Amount,Dr/Cr\nUCB1AAAAA1,2026-03-11,500,X\n", "not one of: credit, debit"),
        ("Receipt,Date,Amount,Currency\nUCB1AAAAA1,2026-03-11,500,USD\n", "neither KES nor INR"),
        ("Receipt,Date,Amount\n", "no completed payment"),
    ],
)
def test_a_statement_that_cannot_be_read_names_the_cause(tmp_path, text, cause):
    with pytest.raises(UserError, match=cause):
        movements(tmp_path, text)


def movements(tmp_path, text):
    (path := tmp_path / "statement.csv").write_text(text)
    return [(one.code, f"{one.amount:.0f}") for one in read_statement(path, Conventions()).movements]


@pytest.mark.parametrize(
    ("headings", "credit", "debit"),
    [
        ("Amount,Type", "500,Credit", "200,DR"),
        ("Amount,Type", "500,Pay Bill", "-200,Transfer"),
        ("Amount", "500.00 Cr", "200.00(Dr)"),
        ("Credit,Paid Out,Balance", "500,,n/a", ",200,see below"),
        ("Amount,Dr/Cr,Narration,Remarks", "500,C,NEFT,seen", "200,D,NEFT,seen"),
    ],
)
def test_money_out_is_told_from_money_in(tmp_path, headings, credit, debit):
    text = f"Date,Ref,{headings}\n2026-03-10,S1,{credit}\n2026-03-11,S2,{debit}\nGrand Total,,700\n"
    assert movements(tmp_path, text) == [("S1", "500"), ("S2", "-200")]


@pytest.mark.parametrize("order", [1, -1])
def test_the_balance_gives_away_money_out_that_has_no_sign(tmp_path, order):
    def statement(*balances):
        rows = [f"2026-03-11,S{sum},{sum},{balance}" for sum, balance in zip((500, 200, 90), balances, strict=True)]
        return "\n".join(["Date,Ref,Amount,Balance", *rows[::order]])

    assert len(movements(tmp_path, statement(500, 700, 790))) == 3
    with pytest.raises(UserError, match="Row 3: it reads as money in"):
        movements(tmp_path, statement(500, 300, 390))


@pytest.mark.parametrize(
    ("reference", "narration", "code"),
    [
        ("S1", "UPI/919000000012/607012345678/rent", "607012345678"),
        ("0000607012345678", "UPI-501000123456-607012345678", "607012345678"),
        ("FT26070XK2", "MPS 254700000010 UCB4X7K2M9 8832", "UCB4X7K2M9"),
        ("FT26070XK2", "MPESA FROM VALENTINAH", "FT26070XK2"),
        ("UCB4X7K2N1", "M-PESA reversal of UCB4X7K2M9", "UCB4X7K2N1"),
    ],
)
def test_the_code_is_the_one_on_the_payers_phone(tmp_path, reference, narration, code):
    assert movements(tmp_path, f"Date,Ref,Narration,Credit\n2026-03-11,{reference},{narration},500") == [(code, "500")]


def test_money_that_the_statement_takes_back_is_not_booked(mpesa, reconcile, tmp_path):
    mpesa.hear(confirmation("UCB1AAAAA2", 700, "8630"))
    (path := tmp_path / "statement.csv").write_text(
        "Receipt No.,Completion Time,Details,Paid In,Withdrawn,Linked Transaction ID,A/C No.\n"
        "UCB1AAAAA1,2026-03-11,Pay Bill,900,,,8015\n"
        "UCB1AAAAA2,2026-03-11,Pay Bill,700,,,8630\n"
        "UCB1AAAAA3,2026-03-11,Pay Utility Reversal,,-900,UCB1AAAAA1,\n"
        "UCB1AAAAA4,2026-03-11,Reversal of UCB1AAAAA2,,-700,,\n"
    )
    assert codes(reconcile(path, "--json", "--book")) == [
        ["UCB1AAAAA1", "UCB1AAAAA3", "UCB1AAAAA4"],
        [],
        ["UCB1AAAAA2"],
    ]
    assert (mpesa.lender.booked("8015"), mpesa.with_gateway()) == (0, 700)


@pytest.mark.parametrize("is_known", [True, False])
def test_a_payout_that_came_back_is_no_repayment(upi, reconcile, tmp_path, is_known):
    upi.say("ravi", "pay 500 to asha@examplebank")
    upi.hear()
    (payout,) = upi.gateway.payouts
    if is_known:
        upi.gateway.reverse(payout)
        upi.hear()
    (path := tmp_path / "statement.csv").write_text(
        f"Date,UTR,Credit,Debit\n2026-03-11,{payout.code},,500\n2026-03-11,{payout.code},500,\n"
    )
    report = reconcile(path, "--json", "--book", "--gateway", "razorpay")
    assert (codes(report), upi.in_suspense("INR")) == ([[], [], [] if is_known else [payout.code]], 0)
