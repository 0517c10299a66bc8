"""Who may call back, and what the lender's own systems are sent."""

import json
from dataclasses import replace

import httpx
import pytest

from ledger.store.messaging.queues import INBOX
from tests.servers.daraja import CALLBACK_SECRET, CONFIRMATION_URL, confirmation
from tests.servers.gateway import BUSY, Callback
from tests.servers.loopback import eventually
from tests.servers.mishaps import HANG_UP
from tests.servers.razorpay import signed
from tests.serving import served_here

PAYMENT = confirmation("UCB4X7K2M9", 1500, "8832")


def stored(connected):
    return INBOX.backlog(connected.lender.app.db)[0]


def test_the_callback_secret_alone_is_enough_for_the_live_bot(lender):
    lender.restart(daraja={"callback_secret": CALLBACK_SECRET}, payments={"gateway": None})
    with served_here(lender.app) as origin, httpx.Client(base_url=origin, verify=False) as client:
        assert PAYMENT.send(client).json() == {"ResultCode": "0", "ResultDesc": "Accepted"}
        assert eventually(lambda: lender.booked("8832")) == 1500
    assert CALLBACK_SECRET not in str(lender.audit())


def test_mpesa_needs_the_secret_address_and_an_allowed_caller(mpesa):
    for secret in ("wrong", CALLBACK_SECRET[:-1], "siri-ñ"):
        assert replace(PAYMENT, url=f"/hooks/daraja/{secret}/confirmation").send(mpesa.client).status_code == 404
    assert mpesa.client.post(CONFIRMATION_URL, content=b"[1").status_code == 400
    assert mpesa.client.post(CONFIRMATION_URL, content=b" " * 70_000).status_code == 413
    mpesa.restart(daraja={"callback_networks": ["192.0.2.0/24"]})
    assert (PAYMENT.send(mpesa.client).status_code, stored(mpesa)) == (404, 0)
    mpesa.restart(daraja={"callback_networks": ["127.0.0.1"]})
    assert (PAYMENT.send(mpesa.client).status_code, stored(mpesa)) == (200, 1)


def test_a_callback_that_makes_no_sense_is_kept_and_an_admin_is_told(mpesa):
    faults = [{"TransAmount": amount} for amount in ("-5", "0", "NaN", "1e30", "1.005", None, [])] + [{"TransID": ""}]
    mpesa.hear(*(replace(PAYMENT, body=PAYMENT.body | fault) for fault in faults))
    assert (mpesa.with_gateway(), stored(mpesa)) == (0, 0)
    assert mpesa.told("admin").count("a callback that I cannot read") == len(faults)


def test_razorpay_needs_a_signature_by_this_secret_or_the_last(upi):
    upi.say("ravi", "pay 500 to asha@examplebank")
    processed = upi.withhold()[-1]
    by_another = replace(processed, sign=lambda raw: signed(raw, "an older secret"))
    for forged in (by_another, replace(processed, sign=None), replace(processed, sign=lambda raw: signed(raw + b" "))):
        assert forged.send(upi.client).status_code == 401
    upi.restart(razorpay={"old_webhook_secret": "an older secret"})
    upi.hear(by_another)
    assert upi.states() == ["paid"]


def test_the_lenders_system_must_sign_now_and_make_sense(own):
    own.gateway.money_in("1500.50", "8832")
    (received,) = own.withhold()
    headers = received.sign(json.dumps(received.body).encode())
    altered = Callback(received.url, received.body | {"amount": "9"}, lambda raw: headers)
    assert altered.send(own.client).status_code == 401
    own.gateway.late_s = 360
    assert received.send(own.client).status_code == 401
    own.gateway.late_s = 0
    unreadable = own.gateway.callback(**received.body | {"amount": "lots"}).send(own.client)
    assert (unreadable.status_code, unreadable.json()["detail"][:7]) == (422, "amount:")
    own.hear(received)
    assert str(own.lender.booked("8832")) == "1500.50"


@pytest.mark.both_databases
def test_postings_reach_the_core_system_in_order_however_long_it_is_down(own):
    own.restart(webhook={"postings_url": f"{own.origin}/postings"})
    own.gateway.mishaps.plan("posting", BUSY, (400, {}), HANG_UP)
    own.say("amina", "8832 paid 1500")
    own.tap("amina", "Undo")
    own.tap("amina", "Confirm")
    own.say("amina", "8630 paid 700")
    for _ in range(3):
        own.wait(days=10)
    first, *postings = own.gateway.postings
    assert first == postings[0]
    told = [(one["kind"], one["borrower"], one["amount"]) for one in postings]
    assert told == [("repayment", "8832", "1500.00"), ("reversal", "8832", "1500.00"), ("repayment", "8630", "700.00")]
    assert postings[0]["sequence"] < postings[1]["sequence"] < postings[2]["sequence"]


def test_a_card_is_decided_from_outside_under_the_rules_of_a_tap(own):
    def decide(person, card):
        decision = own.gateway.callback(type="card.decided", person=person, button=card["buttons"][0]["data"])
        answers = [decision.send(own.client).json() for _ in range(2)]
        assert answers[0] == answers[1]
        own.work()
        return answers[0].get("outcome")

    own.restart(webhook={"cards_url": f"{own.origin}/cards"})
    own.say("amina", "send 60,000 to 0700 000 512")
    (card,) = own.gateway.cards
    assert (card["deciders"], card["actions"][0]["amount"]) == (["amina"], "60000.00")
    assert [decide(person, card) for person in ("nobody", "wekesa", "amina")] == [None, "refused", "approval"]
    assert own.lender.paused_at("amina") == ()
    approval = own.gateway.cards[-1]
    assert [decide(person, approval) for person in ("amina", "wekesa", "wekesa")] == ["refused", "done", "refused"]
    assert len(own.gateway.payouts) == 1

    own.say("amina", "send 20,000 to 0700 000 513")
    own.lender.wait(minutes=61)
    assert decide("amina", own.gateway.cards[-1]) == "refused"
