# ruff: noqa: E501
"""A provider's SMS inside a message. Every name and number is made up."""

from dataclasses import replace

import pytest

from tests.graphs.reading.branch import KAMAU, KENYA, RAMESH, drafts_of, not_understood, reading, table, written

BANK = "Dear UMOJA CREDIT, you have received Ksh. 900.00 from LUCY WAMBUI for 400200 on {} at 16:02:11. MPESA Ref. {}."
RECEIVED = "UCA4K7PQ2M Confirmed.You have received Ksh900.00 from LUCY WAMBUI 0700000302 on 10/3/26 at 3:15 PM."
SENT = "UCA4K7PQ2M Confirmed. Ksh900.00 sent to {} for account 400200 on 10/3/26 at 3:15 PM."


@pytest.mark.parametrize(
    ("day", "code", "meant"),
    table("""
    02/19/2026 => UBJ4K7PQ2M => 02-19 UBJ4K7PQ2M
    02/03/2026 => UB34K7PQ2M => 02-03 UB34K7PQ2M
    02/03/2026 => UC24K7PQ2M => 03-02 UC24K7PQ2M
    02/03/2026 => 4471902288 => 03-02 4471902288
    2 Mar => UC24K7PQ2M => 03-02 UC24K7PQ2M
    2 Mar => 4471902288 => 4471902288 ?date:invalid
    31/31/2026 => UC24K7PQ2M => UC24K7PQ2M ?date:invalid
    20260302 => 4471902288 => 4471902288 ?date:invalid
    """),
)
def test_the_code_settles_the_day_and_an_unread_day_is_never_today(day, code, meant):
    assert written(drafts_of(BANK.format(day, code))) == f"paid 7889 900.00 {meant}"


@pytest.mark.parametrize(
    "advert",
    [
        "Dial *544*7# & Enjoy 30 min talktime, 200MB and send money all @20 bob.",
        "Send money for less! Pata hadi Ksh 5,000 leo. Download the app on https://app.example/x1",
        "Earn interest daily on your savings, from Ksh 100.",
    ],
)
def test_an_advert_is_not_the_senders_words(advert):
    assert written(drafts_of(f"{RECEIVED} {advert}")) == "paid 7889 900.00 03-10 UCA4K7PQ2M"


def test_the_senders_words_after_an_advert_are_heard():
    said = f"{RECEIVED} Download the app on https://app.example/x1 200 of it is advance"
    assert reading(said) == "paid 7889 900.00 advance 200 03-10 UCA4K7PQ2M"


@pytest.mark.parametrize(
    "said",
    [
        "Do not share this code. Use code 550912 to send 300.00 KES to 254700000512.",
        "Enter 550912 as your verification code to pay Ksh 300 to 0700000512",
        "Your PIN to transfer KES 300 to 0700000512 is 5509. Valid for 5 minutes",
    ],
)
def test_a_one_time_code_orders_nothing(said):
    assert drafts_of(said) == ()


def test_a_sum_before_its_currency():
    said = "Trans. ID: 1609226044001 You have received 850.00Ksh from LUCY WAMBUI. Your available balance is 90.00Ksh."
    assert written(drafts_of(said)) == "paid 7889 850.00 1609226044001"


@pytest.mark.parametrize(
    "said",
    [
        "You have successfully sent KES 900.00 to Umoja Credit. Bank Ref NHEUF7K2QZLD, M-Pesa Ref, UCB3C3D9KL on 11/03/2026",
        "I paid 900, code UCB3C3D9KL, ref NHEUF7K2QZLD",
    ],
)
def test_every_reference_is_kept(said):
    (draft,) = drafts_of(said, KAMAU)
    assert (draft.reference, draft.details) == ("UCB3C3D9KL", {"other_references": "NHEUF7K2QZLD"})


def test_money_that_came_to_a_borrower_or_paid_a_bill_is_no_claim():
    assert drafts_of(RECEIVED, KAMAU) == ()
    assert drafts_of(SENT.format("KPLC PREPAID"), KAMAU) == ()


def test_until_the_lender_is_named_a_receipts_payee_needs_a_look():
    assert not_understood(SENT.format("CITY BUTCHERY"), KAMAU) == "CITY BUTCHERY"
    assert not_understood(SENT.format("UMOJA CREDIT"), replace(KAMAU, lender_names=KENYA.lender_names)) == ""


def test_a_persons_words_are_never_taken_into_an_sms():
    assert reading("Paid ₹2,720 yesterday. UPI ref 606991504433", RAMESH) == "claims 2720 03-10 606991504433"
    assert "fake" in not_understood(f"{RECEIVED} I think it is fake, she sent it at 16:40")
