"""What the gateways do besides paying: refuse the whole account, throttle, charge fees and lose webhooks."""

import pytest

from bot.gateways.daraja import Daraja
from bot.gateways.razorpay import Razorpay
from tests.lender import NOW
from tests.servers.daraja import QUOTA, SPIKE
from tests.servers.gateway import DRIP
from tests.servers.razorpay import IP_REFUSED

TO_A_PHONE = "send 500 to 0700 000 512"


@pytest.mark.parametrize("code", [1, 21, 2001, 2028, 8006])
def test_mpesas_account_faults_are_told_from_a_payouts_own(code):
    def result(code):
        return Daraja.read({"kind": "result", "key": "k", "body": {"Result": {"ResultCode": code}}}, NOW).word

    assert (result(code).is_account_fault, result(2040).is_account_fault) == (True, False)


@pytest.mark.both_databases
def test_payouts_are_held_through_an_mpesa_account_fault_and_each_is_paid_once(mpesa):
    mpesa.gateway.account_fault = 2001
    mpesa.say("amina", TO_A_PHONE)
    mpesa.say("amina", "send 600 to 0700 000 513")
    refusals = mpesa.withhold()
    mpesa.hear(*refusals)
    mpesa.wait(hours=3)
    mpesa.hear()
    assert (mpesa.states(), mpesa.told("amina").count("Do not send it again")) == (["sending"] * 2, 2)
    assert mpesa.told("admin").count("daraja.security_credential") == 1

    mpesa.gateway.account_fault = None
    mpesa.wait(minutes=1)
    refusals[0].body["Result"]["ConversationID"] = "a repeat in other words"
    mpesa.hear(refusals[0])
    mpesa.wait(minutes=1)
    mpesa.hear()
    assert (mpesa.states(), mpesa.gateway.balance, mpesa.with_gateway()) == (["paid"] * 2, -1100, -1100)


def test_admins_hear_that_mpesa_lacks_the_money_and_the_payout_goes_once_it_is_there(mpesa):
    mpesa.gateway.account_fault = 1
    mpesa.say("amina", TO_A_PHONE)
    mpesa.hear()
    assert "has too little money" in mpesa.told("admin")
    mpesa.gateway.account_fault = None
    mpesa.wait(minutes=1)
    mpesa.hear()
    assert (mpesa.states(), mpesa.gateway.balance) == (["paid"], -500)


def test_a_refusal_that_overtakes_the_answer_to_the_call_is_held_too(mpesa, monkeypatch):
    pay = Daraja.pay

    def refused_meanwhile(self, payment):
        pay(self, payment)
        mpesa.gateway.account_fault = None
        mpesa.hear()
        raise TimeoutError

    mpesa.gateway.account_fault = 8006
    with monkeypatch.context() as patch:
        patch.setattr(Daraja, "pay", refused_meanwhile)
        mpesa.say("amina", TO_A_PHONE)
    mpesa.wait(minutes=1)
    mpesa.hear()
    assert (mpesa.states(), mpesa.gateway.balance) == (["paid"], -500)


@pytest.mark.parametrize(("mended_after_hours", "state"), [(23, "paid"), (25, "failed")])
def test_a_payout_from_a_refused_ip_address_is_held_for_a_day(upi, mended_after_hours, state):
    upi.gateway.account_fault = IP_REFUSED
    upi.say("ravi", "pay 500 to asha@examplebank")
    assert "from this IP are not allowed" in upi.told("admin")
    upi.gateway.account_fault = None
    upi.wait(hours=mended_after_hours)
    upi.hear()
    assert (upi.states(), len(upi.gateway.payouts)) == ([state], state == "paid")


def test_a_throttled_payout_and_prompt_go_a_moment_later(mpesa):
    mpesa.gateway.mishaps.plan("pay", SPIKE)
    mpesa.gateway.mishaps.plan("collect", QUOTA)
    mpesa.say("amina", TO_A_PHONE)
    mpesa.say("8832", "I want to pay 500 on my loan")
    mpesa.wait(seconds=2)
    mpesa.hear()
    assert (mpesa.states(), len(mpesa.gateway.prompts)) == (["paid"], 1)
    assert "did not go through" not in mpesa.told("8832")


def test_an_answer_that_never_ends_leaves_a_payout_unknown(upi):
    upi.restart(razorpay={"timeout_s": 0.5})
    upi.gateway.mishaps.plan("pay", DRIP)
    upi.say("ravi", "pay 500 to asha@examplebank")
    assert upi.states() == ["unknown"]


def test_a_payout_is_still_asked_about_after_the_clock_ran_ahead(upi):
    upi.gateway.is_slow = True
    upi.say("ravi", "pay 500 to asha@examplebank")
    upi.wait(days=365)
    upi.gateway.is_slow = False
    upi.wait(days=-365)
    assert upi.states() == ["paid"]


@pytest.mark.parametrize("is_callback_lost", [False, True])
def test_a_wrong_pin_is_the_borrowers_to_mend_and_no_account_fault(mpesa, is_callback_lost):
    mpesa.say("8832", "I want to pay 500 on my loan")
    mpesa.gateway.answer_prompts(pays=False, ending=2001)
    mpesa.wait(minutes=3) if is_callback_lost else mpesa.hear()
    assert ("PIN was wrong" in mpesa.told("8832"), mpesa.told("admin")) == (True, "")


@pytest.mark.parametrize("customer_bears_fee", [False, True])
def test_a_link_whose_webhook_is_lost_is_booked_once_and_without_the_fee(upi, customer_bears_fee):
    upi.gateway.fee_paise, upi.gateway.customer_bears_fee = 3540, customer_bears_fee
    upi.say("7490", "I want to pay 1500 on my loan")
    assert upi.gateway.links[0]["notes"]["borrower"] == "7490"
    upi.wait(hours=20)
    upi.gateway.answer_prompts()
    upi.wait(hours=1)
    assert upi.lender.booked("7490") == 1500
    upi.hear()
    assert (upi.lender.booked("7490"), upi.told("deepa")) == (1500, "")
    assert str(upi.with_gateway("INR")) == ("1500.00" if customer_bears_fee else "1464.60")


def test_a_payouts_fee_is_posted_once(upi):
    upi.gateway.payout_fee_paise = 600
    upi.say("ravi", "pay 500 to asha@examplebank")
    upi.hear()
    upi.gateway.give_utr(upi.gateway.payouts[0])
    upi.hear()
    assert upi.with_gateway("INR") == upi.gateway.balance == -506


def test_a_link_that_expires_is_no_longer_asked_about(upi):
    upi.say("7490", "I want to pay 1500 on my loan")
    told = upi.told("7490")
    upi.gateway.answer_prompts(pays=False)
    for _ in range(2):
        upi.wait(days=1)
    assert (upi.gateway.calls, upi.told("7490")) == (["collect", "ask_prompt"], told)


@pytest.mark.parametrize(
    ("payment", "link", "rupees"),
    [
        ({"amount": 102_360, "fee": 2360}, {"amount": 100_000, "amount_paid": 100_000}, 1000),
        ({"amount": 100_000, "fee": 2360}, {"amount": 100_000, "amount_paid": 100_000}, 1000),
        ({"amount": 40_944, "fee": 944}, {"amount": 100_000, "amount_paid": 40_000}, 400),
        ({"amount": 61_416, "fee": 1416, "fee_bearer": "customer"}, {"amount": 100_000, "amount_paid": 100_000}, 600),
        ({"amount": 60_000, "fee": 1416}, {"amount": 100_000, "amount_paid": 100_000, "notes": []}, 600),
    ],
)
def test_a_fee_that_the_customer_bears_is_not_the_lenders(payment, link, rupees):
    payload = {"payment": {"entity": payment | {"id": "pay_1"}}, "payment_link": {"entity": link}}
    news = Razorpay.read({"body": {"event": "payment_link.paid", "payload": payload}}, NOW)
    assert news.confirmation.amount.major == rupees


def test_the_plain_upi_address_comes_with_the_link(lender):
    (reply,) = lender.say("7490", "I want to pay 750 on my loan").replies
    assert "UPI ID democredit@examplebank, with 7490" in reply["text"]
