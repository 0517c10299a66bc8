"""A payment with two receipt codes, when a gateway or a statement confirms it."""

import pytest

from bot.features.payments.incoming.reconcile import reconcile
from ledger.journal import gateway
from ledger.store.accounting import journal
from tests.servers.daraja import confirmation
from tests.transcript import Stage

BANKS, MPESAS = "NHEUF7K2QZLD", "UCB4X7K2M9"
SMS = f"You have successfully sent KES 1,500.00 to Demo Credit. Bank Ref {BANKS}, M-Pesa Ref, {MPESAS} on 11/03/2026"


def test_a_confirmation_under_a_notes_second_code_is_the_same_money(mpesa):
    mpesa.say("amina", "8832 paid 1500, ref NHEUF7K2QZLD, code UCB4X7K2M9")
    assert mpesa.tap("amina", "Confirm").outcome == "done"
    mpesa.hear(confirmation("UCB4X7K2M9", 1500, "8832"))
    assert (mpesa.lender.booked("8832"), mpesa.with_gateway(), mpesa.in_suspense()) == (1500, 1500, 0)


@pytest.mark.parametrize("then", ["nothing", "confirmed", "confirmed and undone"])
@pytest.mark.parametrize(("code", "other"), [(BANKS, MPESAS), (MPESAS, BANKS)])
def test_a_statement_with_only_one_of_the_codes_books_nothing_again(mpesa, tmp_path, code, other, then):
    def compared(code):
        (path := tmp_path / "bank.csv").write_text(f"Date,Ref,Account,Credit\n2026-03-11,{code},8832,1500\n")
        found = reconcile(mpesa.lender.app, "cli", path, currency="KES", gateway="bank", dry_run=False).found
        return found.agreeing, found.mismatches

    mpesa.say("8832", SMS)
    mpesa.tap("amina", "Accept")
    if "confirmed" in then:
        assert compared(other) == (1, [])
    if "undone" in then:
        Stage(mpesa.lender).play("wekesa: reverse receipt 36\nwekesa taps Confirm")
    assert compared(code) == compared(code) == (1, [])
    assert (mpesa.lender.booked("8832"), mpesa.in_suspense()) == ((0, 1500) if "undone" in then else (1500, 0))
    assert journal.balance(mpesa.lender.app.db, gateway("bank"), "KES").major == 1500
