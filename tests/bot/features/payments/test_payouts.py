from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import pytest

from bot.features.payments.outgoing import payouts
from bot.gateways.daraja import Daraja
from bot.gateways.daraja.session import Session
from config.errors import UserError
from ledger import journal as accounts
from ledger.money import Money
from ledger.payments import DISBURSING, Payment
from ledger.store.gateways import payments
from ledger.store.identity import people
from ledger.store.lending import loans
from ledger.store.messaging.queues import OUTBOX
from tests.lender import NOW, Lender
from tests.servers.daraja import CALLBACK_SECRET, CREDENTIAL, error
from tests.servers.gateway import BUSY, CRASH
from tests.servers.loopback import free_port
from tests.servers.mishaps import HANG_UP

TO_A_PHONE = "send 500 to 0700 000 512"
TO_AN_ADDRESS = "pay 500.50 to asha@examplebank"


def leave_unknown(connected, sender="amina"):
    connected.gateway.mishaps.plan("pay", HANG_UP)
    connected.gateway.mishaps.lasting["ask"] = BUSY
    connected.say(sender, TO_A_PHONE)
    connected.wait(minutes=16)


def test_paid_is_said_and_posted_only_on_the_gateways_word(mpesa):
    mpesa.say("amina", f"{TO_A_PHONE} for airtime")
    assert (mpesa.states(), mpesa.with_gateway()) == (["sending"], 0)
    assert "Paid" not in mpesa.told("amina")
    (result,) = mpesa.withhold()
    mpesa.hear(result, result)
    assert mpesa.told("amina").count(f"Paid KES 500 to +254700000512.\nCode: {mpesa.gateway.payouts[0].code}") == 1
    assert (mpesa.with_gateway(), mpesa.balance(accounts.payouts("airtime"))) == (-500, 500)


def test_a_till_and_a_paybill_are_paid_by_b2b(mpesa):
    mpesa.say("amina", "send 500 to till 512345")
    assert mpesa.say("amina", "send 700 to paybill 888880").missing == ("account",)
    assert "paybill 888880, account 5410-22" in mpesa.say("amina", "account 5410-22").replies[0]["text"]
    mpesa.tap("amina", "Confirm")
    mpesa.withhold()
    mpesa.wait(minutes=3)
    mpesa.hear()
    orders = [payout.order for payout in mpesa.gateway.payouts]
    assert [(one["CommandID"], one["PartyB"]) for one in orders] == [
        ("BusinessBuyGoods", "512345"),
        ("BusinessPayBill", "888880"),
    ]
    assert (orders[1]["AccountReference"], mpesa.states()) == ("5410-22", ["paid", "paid"])


def test_what_a_gateway_cannot_pay_is_asked_about_or_refused(mpesa):
    assert mpesa.say("amina", "send 5 to 0700 000 512").outcome == "refused"
    assert "M-Pesa cannot pay INR 500" in mpesa.say("ravi", "pay 500 to asha@examplebank").replies[0]["text"]
    assert mpesa.say("amina", "send 500.50 to 0700 000 512").missing == ("amount",)
    mpesa.tap("amina", "KES 501")
    assert [payout.amount for payout in mpesa.gateway.payouts] == [-501]


def test_a_refusal_is_a_failure_and_its_reason_holds_no_secret(mpesa):
    mpesa.gateway.mishaps.plan("pay", error(400, "400.002.02", f"Invalid URL /{CALLBACK_SECRET}/ {CREDENTIAL}"))
    mpesa.say("amina", TO_A_PHONE)
    assert mpesa.states() == ["failed"]
    assert "Invalid URL /[secret]/ [secret]" in mpesa.told("amina")
    assert CALLBACK_SECRET not in str(mpesa.lender.audit())


@pytest.mark.parametrize(("mishap", "state"), [(CRASH, "paid"), (BUSY, "unknown")])
def test_mpesa_is_asked_and_never_sent_to_again(mpesa, mishap, state):
    mpesa.gateway.mishaps.plan("pay", mishap)
    mpesa.say("amina", TO_A_PHONE)
    assert mpesa.states() == ["unknown"]
    mpesa.withhold()
    mpesa.wait(seconds=15)
    mpesa.hear()
    assert (mpesa.states(), mpesa.gateway.calls.count("pay")) == ([state], 1)


def test_razorpay_is_sent_the_same_key_once_it_has_said_that_it_has_none(upi):
    upi.gateway.mishaps.plan("pay", BUSY, HANG_UP)
    upi.say("ravi", TO_AN_ADDRESS)
    upi.wait(seconds=15)
    upi.wait(minutes=3)
    assert upi.gateway.calls == ["pay", "ask", "pay", "ask"]
    assert [payout.key for payout in upi.gateway.payouts] == [upi.lender.payments()[0].key]
    assert (upi.states(), str(upi.with_gateway("INR"))) == (["paid"], "-500.50")


def test_a_process_that_dies_after_the_call_does_not_call_again(mpesa, monkeypatch):
    app, pay = mpesa.lender.app, Daraja.pay

    def pay_and_die(self, payment):
        pay(self, payment)
        raise SystemExit

    mpesa.lender.say("amina", TO_A_PHONE)
    with app.db.transaction() as conn:
        (job,) = OUTBOX.claim(conn, 10, app.clock())
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(Daraja, "pay", pay_and_die)
        payouts.pay_out(app, job)
    mpesa.withhold()
    mpesa.wait(minutes=1)
    mpesa.hear()
    assert (mpesa.states(), len(mpesa.gateway.payouts)) == (["paid"], 1)


@pytest.mark.both_databases
def test_what_stays_unknown_counts_against_the_limit_until_a_supervisor_settles_it(mpesa):
    mpesa.restart(payments={"most_a_day": 800})
    leave_unknown(mpesa)
    assert mpesa.say("amina", "send 400 to 0700 000 513").outcome == "refused"
    assert mpesa.say("amina", "settle payment 1 as failed").outcome == "refused"
    mpesa.tap("wekesa", "It failed")
    assert mpesa.states() == ["failed"]
    mpesa.hear()
    assert (mpesa.states(), mpesa.with_gateway()) == (["paid"], -500)
    assert "The book follows the gateway" in mpesa.told("wekesa")


def test_a_supervisor_does_not_settle_their_own_payment(mpesa):
    leave_unknown(mpesa, "wekesa")
    assert mpesa.say("wekesa", "settle payment 1 as failed").outcome == "refused"
    assert mpesa.say("deepa", "settle payment 1 as failed").outcome == "refused"
    assert mpesa.say("admin", "settle payment 1 as paid ucb1234567").outcome == "confirm"
    mpesa.tap("admin", "Confirm")
    assert (mpesa.lender.payments()[0].receipt, mpesa.with_gateway()) == ("UCB1234567", -500)
    assert mpesa.tap("admin", "It failed").outcome == "refused"


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0)])
def test_a_reversal_wins_in_any_order(upi, order):
    upi.say("ravi", "pay 500 to 9000000512")
    upi.gateway.reverse(upi.gateway.payouts[0])
    events = upi.withhold()
    upi.hear(*(events[place] for place in order))
    assert (upi.states(), upi.with_gateway("INR")) == (["reversed"], 0)
    assert "came back" in upi.told("deepa")


def test_a_payout_in_the_banks_hands_is_not_unknown_for_some_days(upi):
    upi.gateway.is_slow = True
    upi.say("ravi", TO_AN_ADDRESS)
    upi.wait(days=3)
    assert (upi.states(), upi.told("deepa")) == (["sending"], "")
    upi.wait(days=3)
    assert "cannot find out whether payment 1" in upi.told("deepa")


def test_a_gateway_that_contradicts_itself_or_reports_a_strange_payout_is_not_believed_in_silence(own):
    own.say("amina", TO_A_PHONE)
    own.hear()
    key = own.lender.payments()[0].key
    own.hear(own.gateway.callback(type="payment.result", key=key, state="failed"))
    own.hear(own.gateway.callback(type="payment.result", key="another", state="paid", receipt="UCC7654321"))
    assert (own.states(), own.with_gateway()) == (["paid"], -500)
    assert "changed its word on payment 1" in own.told("wekesa")
    assert "not in the book (code UCC7654321)" in own.told("admin")


@pytest.mark.both_databases
@pytest.mark.parametrize("declines", [False, True])
def test_a_disbursement_opens_its_loan_only_when_paid_and_is_outside_the_senders_limit(mpesa, declines):
    terms = {"borrower": "8832", "rate": "20", "interest": "flat", "instalments": "4", "frequency": "weekly"}
    app, phone, mpesa.gateway.declines = mpesa.lender.app, "+254700000010", declines
    with app.unit_of_work("amina") as uow:
        sent = Money.of(8000, "KES")
        payouts.order(uow, Payment("amina", "nairobi", "daraja", "mobile", phone, phone, sent, uow.now, "", terms))
    mpesa.work()
    assert not payments.spent_since(app.db, "amina", NOW - timedelta(days=1), "KES")
    mpesa.hear()
    assert len(loans.of_borrower(app.db, "8832")) == (1 if declines else 2)
    assert (mpesa.with_gateway(), mpesa.balance(DISBURSING)) == (0 if declines else -8000, 0)
    assert ("did not reach borrower 8832" in mpesa.told("wekesa")) == declines


def test_a_gateway_that_is_down_is_tried_for_an_hour(own):
    own.restart(webhook={"payments_url": f"http://127.0.0.1:{free_port()}/payments"})
    own.say("amina", TO_A_PHONE)
    own.wait(minutes=30)
    assert own.states() == ["sending"]
    own.wait(minutes=31)
    assert own.states() == ["failed"]
    assert "could not be reached" in own.told("amina")


def test_a_frozen_senders_payout_and_one_held_after_a_restore_are_never_sent(own):
    own.lender.say("amina", TO_A_PHONE)
    own.lender.say("wekesa", "send 600 to 0700 000 513")
    with own.lender.app.db.transaction() as conn:
        people.change(conn, people.get(conn, "amina"), standing="frozen")
        payments.move(conn, payments.get(conn, 2), "unknown", only_from=["sending"])
    own.work()
    own.wait(minutes=3)
    own.wait(minutes=15)
    assert (own.states(), set(own.gateway.calls)) == (["failed", "unknown"], {"ask"})
    assert "payment 2" in own.told("admin")


@pytest.mark.both_databases
def test_processes_share_one_token_and_renew_it_once(mpesa):
    with closing(Lender(mpesa.lender.home, **mpesa.lender.sections)) as other, ThreadPoolExecutor() as threads:
        sessions = [Session(app) for app in (mpesa.lender.app, other.app) for _ in range(2)]
        (first,) = set(threads.map(Session.token, sessions))
        (second,) = set(threads.map(lambda session: session.token(refused=first), sessions))
    assert (second, mpesa.gateway.calls) == (mpesa.gateway.live_token, ["token", "token"])


@pytest.mark.parametrize(
    ("gateway", "wrong", "cause"),
    [
        ("mpesa", {"consumer_secret": "wrong"}, "consumer_key"),
        ("upi", {"key_secret": "wrong"}, "Authentication failed"),
        ("own", {"secret": "wrong"}, "HTTP 401"),
    ],
)
def test_the_doctors_check_moves_no_money_and_names_the_cause(gateway, wrong, cause, request):
    connected = request.getfixturevalue(gateway)
    name = connected.gateway.name
    assert connected.lender.app.gateways[name].check()
    connected.restart(**{name: wrong})
    with pytest.raises(UserError, match=cause):
        connected.lender.app.gateways[name].check()
    assert connected.gateway.record == []


def test_a_refused_repeat_of_an_id_is_not_a_failure_and_a_refused_question_is_a_trouble(mpesa):
    mpesa.gateway.mishaps.plan("pay", error(409, "500.002.1001", "Duplicate OriginatorConversationID"))
    mpesa.gateway.mishaps.lasting["ask"] = error(400, "400.002.02", "Bad Request - Invalid Initiator")
    mpesa.say("amina", TO_A_PHONE)
    for _ in range(5):
        mpesa.wait(hours=1)
    assert mpesa.states() == ["unknown"]
    assert "Invalid Initiator" in dict(mpesa.lender.app.failures.news())["daraja"]


def test_a_payment_settled_by_hand_gets_its_code_from_a_late_result(mpesa):
    leave_unknown(mpesa)
    mpesa.tap("wekesa", "It was paid")
    mpesa.hear()
    assert (mpesa.lender.payments()[0].receipt, mpesa.with_gateway()) == (mpesa.gateway.payouts[0].code, -500)


def test_a_utr_may_come_after_the_payout_is_processed(upi):
    upi.gateway.withholds_utr = True
    upi.say("ravi", TO_AN_ADDRESS)
    upi.hear()
    assert (upi.states(), upi.lender.payments()[0].receipt) == (["paid"], None)
    upi.gateway.give_utr(upi.gateway.payouts[0])
    upi.hear()
    assert (upi.lender.payments()[0].receipt, upi.told("ravi").count("Paid")) == (upi.gateway.payouts[0].code, 1)


def test_another_payout_in_razorpays_list_says_nothing_of_ours(upi):
    another = {"id": "pout_9", "status": "processed", "amount": 50050, "reference_id": "another"}
    upi.gateway.mishaps.plan("pay", BUSY)
    upi.gateway.mishaps.plan("ask", (200, {"items": [another]}))
    upi.say("ravi", TO_AN_ADDRESS)
    upi.wait(seconds=15)
    assert (upi.states(), upi.gateway.calls) == (["unknown"], ["pay", "ask"])


def test_the_live_mpesa_is_not_given_a_plain_http_address(mpesa):
    mpesa.restart(daraja={"api_url": mpesa.origin.replace("http:", "https:")})
    with pytest.raises(UserError, match="only over HTTPS"):
        Daraja(mpesa.lender.app).register_paybill()


def test_a_processed_payout_that_razorpay_later_calls_failed_came_back(upi):
    upi.say("ravi", TO_AN_ADDRESS)
    upi.hear()
    upi.gateway.reverse(upi.gateway.payouts[0])
    late = upi.withhold()
    upi.gateway.payouts[0].state = "failed"
    upi.wait(days=4)
    assert (upi.states(), upi.with_gateway("INR")) == (["reversed"], 0)
    upi.hear(*late)
    assert (upi.with_gateway("INR"), upi.told("ravi").count("came back")) == (0, 1)
