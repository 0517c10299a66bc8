import json

import openpyxl
import pytest
from typer.testing import CliRunner

from bot.cli import cli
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
        ("Receipt,Date,Amount\n", "no completed payment"),
    ],
)
def test_a_statement_that_cannot_be_read_names_the_cause(tmp_path, text, cause):
    (path := tmp_path / "statement.csv").write_text(text)
    with pytest.raises(UserError, match=cause):
        CliRunner().invoke(cli, ["reconcile", str(path)], catch_exceptions=False)
