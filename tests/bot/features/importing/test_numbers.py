"""The lender's own loan numbers and national ids, from the sheet to what the book shows and posts."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from config.settings import Settings
from ledger.store.lending import loans
from ledger.store.maintenance.opening import open_book
from tests.admin import HEADINGS, loan_row
from tests.lender import Lender


def shown(admin, borrower):
    view = json.loads(admin.run("loan", "show", borrower, "--json"))
    return view["loan_id"], view["national_id"]


def test_they_are_kept_as_the_lender_writes_them(admin):
    rows = f"{loan_row(1)},Ln/007,2841 7730", f"{loan_row(2)},,"
    admin.run("import", admin.file(f"{HEADINGS},Loan No,National ID No", *rows))
    assert (shown(admin, 1), shown(admin, 2)) == (("Ln/007", "28417730"), (None, None))


def test_a_later_sheet_gives_them_to_loans_that_lack_them(admin):
    admin.run("import", admin.file(HEADINGS, loan_row(1)))
    output = admin.run("import", admin.file(f"{HEADINGS},loan_id,national_id", f"{loan_row(1)},LN-1,28417730"))
    assert "Loans given a loan_id that they lacked: 1." in output
    assert shown(admin, 1) == ("LN-1", "28417730")


def test_a_released_book_keeps_its_numbers_and_posts_them(tmp_path):
    shutil.copy(Path(__file__).parents[3] / "formats" / "0006.db", tmp_path / "hesabu.db")
    with closing(sqlite3.connect(tmp_path / "hesabu.db")) as old, old:
        old.execute("REPLACE INTO imported_loans SELECT id, 'LN-9', 0 FROM loans WHERE borrower = '8015'")
    with closing(open_book(Settings(home=tmp_path))) as db:
        assert {loan.borrower: loan.loan_id for loan in loans.where(db) if loan.loan_id} == {"8015": "LN-9"}
    with closing(Lender(tmp_path)) as lender:
        lender.say("amina", "8015 paid 700")
        assert lender.audit("posting")[-1]["detail"]["loan_id"] == "LN-9"
