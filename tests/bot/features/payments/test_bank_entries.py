import pytest

from bot.features.payments.incoming.reconcile import reconcile
from tests.admin import HEADINGS, loan_row
from tests.transcript import Stage

BY_BANK = """\
amina: new loan Jane Akinyi, 12,000 at 24% flat, 4 months, less 3% processing fee, bank
amina taps Confirm
wekesa taps Approve
amina: Grace died yesterday
wekesa taps Confirm
wekesa: the insurer paid 20,000 for Grace
wekesa taps Confirm
wekesa: the insurer paid 700 for Grace
wekesa taps Confirm
wekesa taps Undo
wekesa taps Confirm
"""


def compared(lender, path, *rows, currency="KES"):
    path.write_text("\n".join(("Date,Ref,Narration,Debit,Credit", *rows)))
    return reconcile(lender.app, "cli", path, currency=currency).found


@pytest.mark.both_databases
def test_what_staff_booked_to_the_bank_is_matched_and_not_booked_again(lender, tmp_path):
    Stage(lender).play(BY_BANK)
    payout, insurer = "2026-03-11,FT1,TO JANE AKINYI,11640,", "2026-03-11,FT2,EXAMPLE ASSURANCE CLAIM,,20000"
    found = compared(lender, tmp_path / "bank.csv", payout, insurer)
    assert (found.agreeing, found.missing, found.mismatches) == (2, [], [])
    (lacking,) = compared(lender, tmp_path / "bank.csv", insurer).mismatches
    assert (lacking.kind, lacking.in_book.major) == ("book_only", -11640)


@pytest.mark.parametrize("noted", ["SBIN426070000111", "426070000111"])
def test_a_neft_is_matched_with_or_without_its_banks_letters(lender, tmp_path, noted):
    lender.say("ravi", f"7490 paid 1200 UTR {noted}")
    row = "2026-03-11,,BY TRANSFER-NEFT UTR NO: SBIN426070000111--RAMESH,,1200"
    found = compared(lender, tmp_path / "bank.csv", row, currency="INR")
    assert (found.agreeing, found.missing) == (1, [])


def test_a_upi_remark_names_the_borrower_only_if_it_is_plainly_one_id(admin):
    rows = (loan_row(id).replace(",KE,", ",IN,") for id in ("SM207", "SM208", "500", "CHD/26/5"))
    admin.run("import", admin.file(HEADINGS, *rows))
    remarks = ("a@ybl/kist sm207", "sm208@ybl/kist", "a@ybl/SM207 SM208", "a@ybl/500", "a@ybl/CHD/26/5", "CHD/26/50")
    credits = (f"2026-05-19,UPI/CR/61391234567{n}/IRFAN/{remark}--,{100 + n}" for n, remark in enumerate(remarks))
    said = admin.run("reconcile", admin.file("Date,Narration,Credit", *credits, name="bank.csv"), "--book")
    assert "Booked: 2. Held in suspense: 4." in said
    assert admin.loan("SM207").latest().paid.major == 100
    assert admin.loan("CHD/26/5").latest().paid.major == 104
