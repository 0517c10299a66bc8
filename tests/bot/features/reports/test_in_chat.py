import base64
import csv
import io
import re
from typing import get_args

import openpyxl
import pytest

from bot.core.progress import silently
from bot.features.importing.files import import_files
from bot.features.importing.importer import Choices
from bot.features.payments.incoming.reconcile import reconcile
from bot.features.reports import show_report
from bot.features.reports.making import REPORTS
from bot.spreadsheets import Conventions
from ledger.journal import BANK
from ledger.store.accounting import journal


def file_for(lender, who, text):
    (reply,) = lender.say(who, text).replies
    file = reply.get("file")
    return file and (file["name"], base64.urlsafe_b64decode(file["content"]))


@pytest.mark.both_databases
def test_every_report_comes_as_a_workbook(lender):
    assert len(get_args(show_report.Name)) == len(REPORTS)
    for report in REPORTS:
        name, content = file_for(lender, "wekesa", f"report {report}")
        headings = next(openpyxl.load_workbook(io.BytesIO(content)).active.values)
        assert (name.partition("_")[0], "currency" in headings) == (report, True)
    assert len(lender.audit("report")) == len(REPORTS)


def test_a_file_is_of_the_period_asked_for_and_of_the_supervisors_branch(lender):
    name, content = file_for(lender, "wekesa", "send me the journal for last month as csv")
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
    assert name == "journal_2026-02-01_2026-02-28.csv"
    assert {(row["date"][:7], row["branch"]) for row in rows} == {("2026-02", "nairobi")}
    assert file_for(lender, "amina", "par") is None


def test_a_file_that_is_too_long_is_not_sent(lender, monkeypatch):
    monkeypatch.setattr(show_report, "MOST_ROWS", 2)
    (reply,) = lender.say("wekesa", "loans report").replies
    assert ("over 2 rows" in reply["text"], "file" in reply) == (True, False)


def test_banked_cash_on_the_banks_statement_is_not_taken_for_new_money(lender, tmp_path):
    for sum in (4000, 900):
        lender.say("wekesa", f"banked {sum}")
        lender.tap("wekesa", "Confirm")
    (path := tmp_path / "bank.csv").write_text("Date,Ref,Narration,Credit\n2026-03-11,FT1,CASH DEP,4000\n")
    found = reconcile(lender.app, "cli", path, currency="KES", dry_run=False).found
    assert (found.agreeing, found.missing) == (1, [])
    assert [(one.kind, one.in_book.major) for one in found.mismatches] == [("book_only", 900)]
    assert journal.balance(lender.app.db, BANK, "KES").major == 4900


def test_what_an_import_loaded_is_not_among_the_bookings(lender, tmp_path):
    (path := tmp_path / "past.csv").write_text("borrower_id,amount,date\n8832,777,2026-03-02\n")
    import_files(lender.app, "cli", None, path, Conventions(), Choices(), dry_run=False, progress=silently)
    lender.say("amina", "8630 paid 300")
    (reply,) = lender.say("wekesa", "what was booked today").replies
    assert lender.booked("8832") == 777
    assert reply["text"].endswith("Repayments: 1, KES 300 in all.")


def test_a_report_gives_its_main_figures_as_text(lender):
    lender.say("amina", "8832 paid 700")
    lender.say("amina", "8630 paid 300")
    (reply,) = lender.say("wekesa", "collections report for today").replies
    assert re.search(r"• amina: KES 1,000, with KES [\d,.]+ of it interest. Repayments: 2", reply["text"])
    assert (
        "nothing to show"
        in lender.say("wekesa", "send me the collection efficiency for January 2020").replies[0]["text"]
    )
