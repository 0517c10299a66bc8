"""A payment with two receipt codes, when the gateway confirms it."""

from tests.servers.daraja import confirmation


def test_a_confirmation_under_a_notes_second_code_is_the_same_money(mpesa):
    mpesa.say("amina", "8832 paid 1500, ref NHEUF7K2QZLD, code UCB4X7K2M9")
    assert mpesa.tap("amina", "Confirm").outcome == "done"
    mpesa.hear(confirmation("UCB4X7K2M9", 1500, "8832"))
    assert (mpesa.lender.booked("8832"), mpesa.with_gateway(), mpesa.in_suspense()) == (1500, 1500, 0)
