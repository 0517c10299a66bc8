# ruff: noqa: E501
"""Layouts follow the providers' habits. Every name and number in them is made up."""

from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from config.countries import COUNTRIES
from graphs.reading.entities import receipts

KENYA, INDIA = COUNTRIES["KE"], COUNTRIES["IN"]
DAY = date(2026, 2, 4)
UTR = "603512340987"

PAYBILL = (
    "UB47QW2K9D Confirmed. Ksh1,250.00 sent to TUMAINI LOANS for account 7712 on 4/2/26 at 9:05 AM "
    "New M-PESA balance is Ksh310.40. Transaction cost, Ksh15.00."
)
RECEIVED = (
    "UB41ZX8M3P Confirmed.You have received Ksh1,250.00 from GRACE  NJERI 0711000222 on 4/2/26 at 1:12 PM "
    "New M-PESA balance is Ksh7,020.00."
)
DEBIT = f"Rs.1250.00 debited from A/c XX4410 on 04-02-26 to VPA tumainiloans@okaxis. UPI Ref No {UTR}. Not you? Call 18001230000"

# The SMS, its reference, and whom it names as payer and payee. Each is for 1,250 on 4 February.
KENYAN = [
    (PAYBILL, "UB47QW2K9D", None, "TUMAINI LOANS"),
    (RECEIVED, "UB41ZX8M3P", "GRACE NJERI", None),
    ("UB4KQWMZPD Confirmed. Ksh1,250.00 paid to TUMAINI LOANS. on 4/2/26 at 6:40 PM.New M-PESA balance is Ksh90.00. To reverse, forward this message to 456.", "UB4KQWMZPD", None, "TUMAINI LOANS"),
    ("UB42RT6Y1A Confirmed. on 4/2/26 at 8:15 AM Ksh1,250.00 received from GRACE NJERI 254711000222. Account Number 7712 New Utility balance is Ksh88,100.00.", "UB42RT6Y1A", "GRACE NJERI", None),
    ("UB42RT6Y1B Confirmed.on 4/2/26 at 8:15 AMKsh1,250.00 received from 254711000222 GRACE NJERI. New Account balance is Ksh5,100.00. Transaction cost, Ksh6.25.", "UB42RT6Y1B", "GRACE NJERI", None),
    ("UB43HH7J2C Imethibitishwa. Ksh1,250.00 imelipwa kwa TUMAINI LOANS tarehe 4/2/26 saa 2:02 PM. Salio lako la M-PESA ni Ksh44.00.", "UB43HH7J2C", None, "TUMAINI LOANS"),
    ("TID:MP260204.0915.B12345. Received Ksh 1,250 from GRACE NJERI 733000222 on 04/02/26 09:15 AM. Bal:Ksh 1900.0", "MP260204.0915.B12345", "GRACE NJERI", None),
    ("K8PLM2QW77X. Ksh 1,250 paid to TUMAINI LOANS on 04/02/26 10:00 AM. Fee Ksh 0. Bal:Ksh 12.5", "K8PLM2QW77X", None, "TUMAINI LOANS"),
    ("26020412345 Confirmed. You have successfully paid Ksh 1250 to TUMAINI LOANS on 04/02/26 at 03:39 PM. Fee: Ksh 0. Bal: Ksh 90.", "26020412345", None, "TUMAINI LOANS"),
    ("Your payment of 1,250.00 KES to TUMAINI LOANS was successful. Ref. UB45TT0P4E on 04/02/2026 at 15:39. Charges 0 KES", "UB45TT0P4E", None, "TUMAINI LOANS"),
    ("Dear Customer, your payment of KES 1,250.00 to TUMAINI LOANS on 04-02-2026 at 11:20 was successful. M-PESA Ref UB45TT0P4E", "UB45TT0P4E", None, "TUMAINI LOANS"),
]  # fmt: skip
INDIAN = [
    (DEBIT, UTR, None, "tumainiloans@okaxis"),
    (f"Your a/c no. XXXXXXXX4410 is debited for Rs.1250.00 on 04-02-2026 and credited to a/c no. XXXXXXXX9001 (UPI Ref no {UTR})", UTR, None, None),
    (f"A/c *4410 Debited for Rs:1250.00 on 04-02-2026 10:21:07 by Mob Bk ref no {UTR} Avl Bal Rs:804.10.If not you, Call 1800220000 -Union Bank of India", UTR, None, "?"),
    (f"Rs.1250.00 Dr. from A/C XXXXXX4410 and Cr. to tumainiloans@ybl. Ref:{UTR}. AvlBal:Rs804.10(2026:02:04 10:21:07). Not you? Call 18005000-BOB", UTR, None, "tumainiloans@ybl"),
    (f"Money Transfer:Rs 1250.00 from HDFC Bank A/c **4410 on 04-02-26 to TUMAINI LOANS UPI: {UTR} Not you? Call 18002500000", UTR, None, "TUMAINI LOANS"),
    (f"Sent Rs.1250.00\nFrom HDFC Bank A/C x4410\nTo Tumaini Loans\nOn 04/02/26\nRef {UTR}\nNot You?\nCall 18002500000/SMS BLOCK UPI to 7300000000", UTR, None, "Tumaini Loans"),
    (f"Dear Customer, Acct XX410 is credited with Rs 1,250.00 on 04-Feb-26 from LATA MORE. UPI:{UTR}-ICICI Bank.", UTR, "LATA MORE", None),
    (f"INR 1,250.00 credited\nA/c no. XX4410\n04-02-26, 10:21:07 IST\nUPI/P2A/{UTR}/LATA MORE/State Ban - Axis Bank", UTR, "LATA MORE", None),
    (f"Your A/c XX4410 debited by Rs. 1,250.00 on 04/02/26; TUMAINI LOANS credited. RRN {UTR}. Available balance Rs. 9,000.00. Team IDFC FIRST Bank", UTR, None, "TUMAINI LOANS"),
    (f"A/C X4410 debited by 1250 on date 04Feb26 trf to TUMAINI LOANS Refno {UTR}. If not u? call 1800110000. -SBI", UTR, None, "TUMAINI LOANS"),
    ("Update! INR 1,250.00 deposited in HDFC Bank A/c XX4410 on 04-FEB-26 for NEFT Cr-UTR SBIN126035000111.Avl bal INR 9,000.00", "SBIN126035000111", None, None),
    (f"You have paid ₹1,250 to Tumaini Loans on Feb 4, 2026 from A/c XX4410. UPI Ref: {UTR}. Never share your OTP or PIN", UTR, None, "Tumaini Loans"),
    (f"Your A/C XXXXX004410 has credit for UPI/CR/{UTR}/LATA of Rs 1,250.00 on 04/02/26. Avl Bal Rs 1,02,000.00.-SBI", UTR, "?", None),
    (f"Rs 1250.00 debited from A/c XX4410 towards TUMAINI LOANS for UPI AutoPay on 2026-02-04. RRN {UTR} -Yes Bank", UTR, None, "TUMAINI LOANS"),
    (f"IMPS of Rs 1,250.00 from A/c XX4410 to TUMAINI LOANS on 04.02.2026 is successful. IMPS Ref no {UTR} -Indian Bank", UTR, None, "TUMAINI LOANS"),
    (f"Debit\nINR 1250.00\nA/c no. XX4410\n04-02-26 10:11:12\nUPI/P2A/{UTR}/TUMAINI LOANS\nBal INR 400.00", UTR, None, "TUMAINI LOANS"),
    (f"Acct XX410 debited for Rs 1250.00 on 04-Feb-26; TUMAINI LOANS credited. UPI:{UTR}. To Block UPI send SMS UPIBLOCK to 07700000423", UTR, None, "TUMAINI LOANS"),
    (f"UPI Credit:INR Rs.1250.00 in A/c X4410. Info:UPI/SBIN/{UTR}/LATA on 04-02-26 10:11:12.Final balance is Rs.9000.00 -Some Bank", UTR, "?", None),
    (f"Your a/c XX4410 debited for payee TUMAINI LOANS for Rs. 1250.00 on 2026-02-04, ref {UTR}", UTR, None, "TUMAINI LOANS"),
    (f"Rs.1250.00 credited to a/c *4410 on 04/02/2026 by a/c linked to VPA lata@okaxis (UPI Ref no {UTR})", UTR, "lata@okaxis", None),
    (f"आपके खाते XX4410 में 04-02-2026 को रु. 1,250.00 जमा किए गए। UPI Ref {UTR}", UTR, None, None),
]  # fmt: skip
PAYMENTS = [(KENYA, *case) for case in KENYAN] + [(INDIA, *case) for case in INDIAN]

NOT_PAYMENTS = [
    "Failed. Insufficient funds in your M-PESA account to send Ksh1,250.00. Your M-PESA balance is Ksh12.00.",
    "UB48AA1B2C Confirmed. Transaction UB47QW2K9D has been reversed. Your account balance is now Ksh1,560.40.",
    "UB48AA1B2D confirmed.You bought Ksh50.00 of airtime for 254711000222 on 4/2/26 at 7:00 AM.New balance is Ksh9.00.",
    "UB48AA1B2E Confirmed. Ksh99.00 sent to SAFARICOM DATA BUNDLES for account DATA on 4/2/26 at 7:00 AM.",
    "UB48AA1B2F Confirmed.Ksh500.00 transferred to M-Shwari account on 4/2/26 at 7:00 AM. M-PESA balance is Ksh9.00",
    "UB48AA1B2G Confirmed. On 4/2/26 at 7:00 AM Give Ksh2,000.00 cash to MWANGAZA SHOP New M-PESA balance is Ksh2,009.00.",
    "UB48AA1B2H Confirmed. Your account balance was: M-PESA Account : Ksh450.00 on 4/2/26 at 7:00 AM. Transaction cost, Ksh0.00.",
    "Rs.2000.00 withdrawn at ATM S1AB0001 from A/c XX4410 on 04Feb26. Avl Bal Rs.500.00 -SBI",
    "Dear Customer, Rs.1250.00 will be debited from A/c XX4410 on 06-02-26 towards TUMAINI LOANS. -Canara Bank",
    f"Your UPI payment of Rs.1250.00 to TUMAINI LOANS has failed. Any amount debited from A/c XX4410 is returned. Ref {UTR}",
    f"Rs.1250.00 debited from A/c XX4410 on 04-02-26. UPI Ref {UTR}. The transaction is pending",
    f"Dear Customer, refund of Rs.1250.00 credited to A/c XX4410 on 04-02-26. UPI Ref {UTR}",
    "OTP for the payment of Rs 1250.00 to TUMAINI LOANS from card XX4410 is 118822. Do not share it -Axis Bank",
    "Your UPI mandate for Rs.1250.00 to TUMAINI CREDIT has been created on A/c XX4410 -PNB",
    "Rs.17.70 debited from A/c XX4410 on 04-02-26 towards SMS alert charges. Avl Bal Rs.400.00",
    "You are eligible for a loan of Rs.50,000. Get it credited to A/c XX4410 today. T&C -HDFC Bank",
    "Payment of Rs 1250.00 has been received towards your Credit Card XX4410 on 04-FEB-26.",
    "K8PLM2QW77Y. Ksh 500 deposited by agent 90041 on 04/02/26 10:11 AM. Bal: Ksh 512.5",
    "Transaction failed, M-PESA cannot complete payment of Ksh1,250.00 to TUMAINI LOANS. Please try again shortly.",
    "Your transfer of Rs.1250.00 from A/c XX4410 has been initiated. You will be notified once credited. -Kotak Bank",
    "482910 is SECRET OTP for txn of INR 1250.00 at TUMAINI LOANS on card ending 4410. Do not share",
    "Transaction ID 1234567890 failed. You have insufficient Airtel Money balance to send Ksh 1,250.",
    "Available Bal in A/c XX4410 as on 04-FEB-26 is INR 9,000.00. -HDFC Bank",
]

TYPED = [
    "I sent 4500 by mpesa, ref UB47QW2K9D",
    "UB47QW2K9D confirmed 4500 from Grace",
    "Grace paid Ksh 1,250.00 on 4/2/26, balance is Ksh 300",
    f"Rs 1250 credited from Lata, UTR {UTR}",
    f"NEFT Rs 9,000 received from 7712 on 04-02-2026 UTR {UTR}",
    "your officer took Rs 500 from me, what is my bal: Rs 2000?",
    "Failed to collect Ksh 500 from Grace, will call 0711000222 at 10:30",
    "dear sir I have paid Rs 500 to your bank today",
]


@pytest.mark.parametrize(("country", "sms", "reference", "payer", "payee"), PAYMENTS)
def test_a_payment_gives_its_sum_and_never_the_balance_or_fee(country, sms, reference, payer, payee):
    (receipt,) = receipts.find_all(sms, country)
    assert receipt.is_payment
    assert (receipt.amount, receipt.currency) == (Decimal(1250), country.currency)
    assert (receipt.reference, receipt.date) == (reference, DAY)
    assert payer in ("?", receipt.payer)
    assert payee in ("?", receipt.payee)


@pytest.mark.parametrize(("country", "sms"), [case[:2] for case in PAYMENTS])
def test_the_senders_own_words_stay_outside(country, sms):
    text = f"7712 gave Rs 300 cash plus {sms} and 200 of it is advance"
    (receipt,) = receipts.find_all(text, country)
    assert receipt.amount == 1250
    assert (text[: receipt.start], text[receipt.end :]) == ("7712 gave Rs 300 cash plus ", " and 200 of it is advance")


@pytest.mark.parametrize("sms", NOT_PAYMENTS)
@pytest.mark.parametrize("before", ["", "I paid Rs 1250 see "])
def test_other_messages_from_a_provider_are_found_and_hold_no_sum(before, sms):
    found = receipts.find_all(before + sms, KENYA if "Ksh" in sms else INDIA)
    assert [(receipt.is_payment, receipt.amount) for receipt in found] == [(False, None)]


@pytest.mark.parametrize("note", TYPED)
def test_a_typed_note_is_not_a_receipt(note):
    assert receipts.find(note, KENYA) is None


@pytest.mark.parametrize("between", [" ", "\n", "\n\n"])
@pytest.mark.parametrize(("country", "cases"), [(KENYA, KENYAN), (INDIA, INDIAN)])
def test_several_receipts_are_read_apart(country, cases, between):
    found = receipts.find_all(between.join(case[0] for case in cases), country)
    assert [(receipt.amount, receipt.reference) for receipt in found] == [(1250, case[1]) for case in cases]


def test_a_balance_may_come_first():
    sms = f"Avl Bal Rs 9,000.00 in A/c XX4410 after Rs 1,250.00 was debited on 4 Feb 2026, UPI Ref {UTR}"
    assert [(receipt.amount, receipt.date) for receipt in receipts.find_all(sms, INDIA)] == [(1250, DAY)]


def test_an_advert_with_a_sum_is_not_a_second_receipt():
    (receipt,) = receipts.find_all(PAYBILL + " Get a loan of Ksh5,000 today, dial *334#", KENYA)
    assert receipt.amount == 1250


def test_the_paybill_account_points_to_the_borrower():
    assert receipts.find(PAYBILL, KENYA).account == "7712"


def test_the_currency_is_the_receipts_own():
    assert receipts.find(PAYBILL, INDIA).currency == "KES"
    assert receipts.find(PAYBILL.replace("Ksh", "Tsh"), KENYA).currency == "TZS"


def test_an_impossible_date_is_left_out():
    assert receipts.find(PAYBILL.replace("4/2/26", "31/2/26"), KENYA).date is None


@pytest.mark.parametrize(
    ("sms", "names", "expected"),
    [
        (PAYBILL, ["Tumaini Loans Ltd"], True),
        (PAYBILL.replace("LOANS", "LO"), ["Tumaini Loans"], True),
        (PAYBILL.replace("LOANS", "BUTCHERY"), ["Tumaini Loans"], False),
        (PAYBILL, [], True),
        (RECEIVED, ["Anyone"], True),
        (DEBIT, ["Tumaini Loans"], True),
        (DEBIT, ["Tumaini Loans", "tumainiloans@ybl"], False),
    ],
)
def test_made_out_to(sms, names, expected):
    assert receipts.find(sms, KENYA).made_out_to(names) is expected


WORDS = sorted({word for case in PAYMENTS for word in case[1].split(" ")})


@settings(max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=4), max_size=60).map(" ".join))
def test_any_jumble_gives_spans_in_order_and_sums_from_the_text(text):
    position = 0
    for receipt in receipts.find_all(text, INDIA):
        assert position <= receipt.start <= receipt.end <= len(text)
        position = receipt.end
        if receipt.is_payment:
            assert str(int(receipt.amount)) in text[receipt.start : receipt.end].replace(",", "")
