import base64
import io
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from decimal import Decimal
from itertools import permutations

import pytest
from PIL import Image

from bot.features.savings import service as savings
from bot.gateways.daraja import Daraja
from bot.media.codes import scan
from config.replies import say
from ledger.deposits import Deposit, savings_of
from ledger.drafts import Draft
from ledger.journal import cash_of
from ledger.money import Money
from ledger.proposals import Option
from ledger.store import proposals
from ledger.store.database import Conflict
from ledger.store.lending import loan_events, loans
from tests.lender import NOW
from tests.servers.daraja import confirmation
from tests.servers.gateway import CRASH, Callback

CODE = "UCB4X7K2M9"


def open_requests(connected, who):
    app = connected.lender.app
    return [request.topic for request in proposals.waiting_for(app.db, app.person(who), app.clock())]


def test_a_confirmation_is_booked_once_and_both_are_told(mpesa):
    mpesa.hear(confirmation(CODE, 1500, " #88 32 "), confirmation(CODE.lower(), 1500, "8832"))
    assert (mpesa.lender.booked("8832"), mpesa.with_gateway()) == (1500, 1500)
    assert mpesa.told("8832").count(f"we received KES 1,500 on 11 Mar 2026, by M-Pesa (code {CODE})") == 1
    assert "Booked KES 1,500 from Joseph Kamau" in mpesa.told("amina")


def test_one_code_is_one_repayment_in_any_order(mpesa):
    for number, order in enumerate(permutations(("prompt", "paybill", "claim", "note"))):
        if number % 3:
            continue
        amount, before = 100 + number, mpesa.lender.booked("8832")
        mpesa.say("8832", f"I want to pay {amount} on my loan")
        mpesa.gateway.answer_prompts()
        callbacks, code = dict(zip(("paybill", "prompt"), mpesa.withhold(), strict=True)), mpesa.gateway.record[-1].code
        notes = {
            "claim": ("8832", f"I paid {amount} code {code}"),
            "note": ("amina", f"8832 paid {amount} code {code}"),
        }
        for source in order:
            if source in callbacks:
                mpesa.hear(callbacks[source])
            else:
                mpesa.say(*notes[source])
        assert mpesa.lender.booked("8832") == before + amount, order
    assert (mpesa.with_gateway(), mpesa.balance(cash_of("amina"))) == (mpesa.gateway.balance, 0)
    assert open_requests(mpesa, "amina") == []


@pytest.mark.both_databases
def test_a_note_and_a_confirmation_at_the_same_moment(mpesa):
    def work():
        try:
            mpesa.work()
        except Conflict:  # the worker would try the row again
            mpesa.wait(minutes=1)

    with ThreadPoolExecutor() as threads:
        for number in range(6):
            code = f"UCB4X7K2M{number}"
            confirmation(code, 100 + number, "8832" if number % 2 else "rent").send(mpesa.client)
            note = threads.submit(mpesa.lender.say, "amina", f"8832 paid {100 + number} code {code}")
            threads.submit(work).result()
            note.result()
    assert (mpesa.lender.booked("8832"), mpesa.with_gateway(), mpesa.in_suspense()) == (615, 615, 0)


@pytest.mark.parametrize(("account", "note_first"), [("8832", True), ("8832", False), ("rent", False)])
def test_the_gateways_sum_stands_and_a_supervisor_is_told(mpesa, account, note_first):
    if not note_first:
        mpesa.hear(confirmation(CODE, 1200, account))
    if mpesa.say("amina", f"8832 paid 1500 code {CODE}").outcome == "confirm":
        mpesa.tap("amina", "Confirm")
    mpesa.hear(confirmation(CODE, 1200, account))
    assert (mpesa.lender.booked("8832"), mpesa.with_gateway(), mpesa.balance(cash_of("amina"))) == (1200, 1200, 0)
    assert "amina gave KES 1,500 for Joseph Kamau (8832), but KES 1,200 was confirmed" in mpesa.told("wekesa")


@pytest.mark.parametrize(("answer", "booked", "cash"), [("Same money", 1500, 0), ("Other money", 3000, 1500)])
def test_a_note_with_no_code_and_then_a_confirmation(mpesa, answer, booked, cash):
    mpesa.say("amina", "8832 paid 1500 yesterday")
    mpesa.hear(confirmation(CODE, 1500, "8832"))
    assert (mpesa.lender.booked("8832"), mpesa.in_suspense()) == (1500, 1500)
    if mpesa.tap("amina", answer).outcome == "approval":
        assert (answer, mpesa.balance(cash_of("amina"))) == ("Same money", 1500)
        assert "takes KES 1,500 off the cash that amina holds" in mpesa.told("wekesa")
        mpesa.tap("wekesa", "Approve")
    assert ("asks for your approval" in mpesa.told("wekesa")) == (answer == "Same money")
    assert (mpesa.lender.booked("8832"), mpesa.balance(cash_of("amina"))) == (booked, cash)
    assert (mpesa.with_gateway(), mpesa.in_suspense()) == (1500, 0)


def test_one_note_is_the_same_money_as_only_one_confirmation(mpesa):
    mpesa.say("amina", "8832 paid 1500")
    mpesa.hear(confirmation(CODE, 1500, "8832"), confirmation("UCB4X7K2N1", 1500, "8832"))
    mpesa.tap("amina", "Same money", 0)
    mpesa.tap("wekesa", "Approve")
    assert mpesa.tap("amina", "Same money").outcome == "refused"
    mpesa.tap("amina", "Other money")
    assert (mpesa.lender.booked("8832"), mpesa.in_suspense()) == (3000, 0)


def test_money_assigned_from_suspense_may_be_the_same_money_too(mpesa):
    mpesa.hear(confirmation(CODE, 1500, "loan 8832"))
    mpesa.say("amina", "8832 paid 1500")
    mpesa.tap("wekesa", "To Joseph Kamau")
    mpesa.tap("wekesa", "Same money")
    assert (mpesa.lender.booked("8832"), mpesa.in_suspense(), mpesa.balance(cash_of("amina"))) == (1500, 0, 0)


@pytest.mark.both_databases
def test_the_same_money_is_looked_for_on_all_of_a_borrowers_loans(mpesa):
    app = mpesa.lender.app
    terms = replace(
        loans.of_borrower(app.db, "8832")[0].terms, principal=Money.of(9000, "KES"), disbursed_on=NOW.date()
    )
    with app.db.transaction() as conn:
        loan_events.disburse(conn, [loan_events.NewLoan(app.person("8832"), terms)], NOW)
    mpesa.say("amina", "8832 paid 700")
    mpesa.tap("amina", "KES 9,000")
    mpesa.hear(confirmation(CODE, 700, "8832"), confirmation("UCB4X7K2N1", 800, "8832"))
    mpesa.tap("amina", "Same money")
    mpesa.tap("wekesa", "Approve")
    mpesa.say("amina", "8832 paid 800")
    assert "Is this the same money?" in mpesa.tap("amina", "KES 9,000").replies[0]["text"]
    assert (mpesa.lender.booked("8832"), mpesa.with_gateway()) == (1500, 1500)


def test_a_confirmation_and_then_a_note_with_no_code(mpesa):
    mpesa.hear(confirmation(CODE, 1500, "8832"))
    answer = mpesa.say("amina", "8832 paid 1500")
    assert (answer.outcome, mpesa.lender.booked("8832")) == ("confirm", 1500)
    assert "Is this the same money?" in answer.replies[0]["text"]


@pytest.mark.parametrize("account", ["", "883", "amina", "3236", "88\x0033\ud800"])
def test_money_for_no_loan_of_that_currency_is_held(mpesa, account):
    mpesa.hear(confirmation(CODE, 900, account))
    assert (mpesa.in_suspense(), mpesa.with_gateway(), open_requests(mpesa, "wekesa")) == (900, 900, ["suspense"])


@pytest.mark.parametrize("account", ["LN08832", "kamau  JOSEPH"])
def test_a_near_miss_is_a_button_and_no_booking(mpesa, account):
    mpesa.hear(confirmation(CODE, 100, account))
    assert mpesa.lender.booked("8832") == 0
    mpesa.tap("wekesa", "To Joseph Kamau")
    assert mpesa.lender.booked("8832") == 100


def test_a_supervisor_assigns_suspense_by_button_question_or_command(mpesa):
    mpesa.hear(confirmation(CODE, 100, "0700000010"))
    mpesa.tap("wekesa", "To Joseph Kamau")
    mpesa.hear(confirmation("UCB4X7K2N1", 200, "shop"))
    assert mpesa.tap("wekesa", "Choose a borrower").missing == ("borrower",)
    mpesa.say("wekesa", "Grace Njeri")
    mpesa.tap("wekesa", "Confirm")
    mpesa.hear(confirmation("UCB4X7K2N2", 400, "shop"))
    assert "KES 400, code UCB4X7K2N2" in mpesa.say("wekesa", "suspense").replies[0]["text"]
    for who, borrower in (("amina", "8832"), ("deepa", "3236"), ("admin", "3236")):
        assert mpesa.say(who, f"assign UCB4X7K2N2 to {borrower}").outcome == "refused"
    mpesa.say("wekesa", "assign ucb4x7k2n2 to Peter Otieno")
    mpesa.tap("wekesa", "Confirm")
    assert [mpesa.lender.booked(borrower) for borrower in ("8832", "8630", "8015")] == [100, 200, 400]
    assert (mpesa.in_suspense(), mpesa.with_gateway(), open_requests(mpesa, "wekesa")) == (0, 700, [])


@pytest.mark.parametrize("words", [f"{CODE} is for 8015", f"book {CODE} to Peter Otieno", f"{CODE} ni ya 8015"])
def test_suspense_is_assigned_in_plain_words_too(mpesa, words):
    mpesa.hear(confirmation(CODE, 400, ""))
    assert f"code {CODE}, 11 Mar 2026, from JOSEPH" in mpesa.told("wekesa")
    mpesa.say("wekesa", words)
    mpesa.tap("wekesa", "Confirm")
    assert (mpesa.lender.booked("8015"), mpesa.in_suspense()) == (400, 0)


def test_undoing_confirmed_money_moves_it_to_suspense(mpesa):
    mpesa.say("amina", f"8832 paid 1500 code {CODE}")
    mpesa.hear(confirmation(CODE, 1500, "8832"))
    assert "held in suspense" in mpesa.tap("amina", "Undo").replies[0]["text"]
    mpesa.tap("amina", "Confirm")
    mpesa.hear(confirmation(CODE, 1500, "8832", time="20260311093001"))
    assert (mpesa.lender.booked("8832"), mpesa.with_gateway(), mpesa.in_suspense()) == (0, 1500, 1500)
    mpesa.say("amina", f"8630 paid 1500 code {CODE}")
    assert (mpesa.lender.booked("8630"), mpesa.with_gateway(), mpesa.in_suspense()) == (1500, 1500, 0)
    assert "amina booked KES 1,500" in mpesa.told("wekesa")


@pytest.mark.parametrize(("confirmed", "on_loans"), [(1000, 1000), (1300, 1000), (900, 0)])
def test_the_shares_of_one_payment_are_confirmed_together(mpesa, confirmed, on_loans):
    shares = tuple(
        Draft(type="record_repayment", borrower=borrower, amount=amount, reference=CODE, details={"share": str(part)})
        for part, (borrower, amount) in enumerate((("4539", 600), ("8630", 400)))
    )
    with mpesa.lender.app.unit_of_work("amina") as uow:
        ((_, button),) = uow.offer(mpesa.lender.app.person("amina"), Option(label=say("common.yes"), drafts=shares))
    mpesa.lender.say("amina", button=button)
    mpesa.tap("amina", "Confirm")
    mpesa.hear(confirmation(CODE, confirmed, "4539"))
    assert mpesa.lender.booked("4539") + mpesa.lender.booked("8630") == on_loans
    assert (mpesa.with_gateway(), mpesa.in_suspense()) == (confirmed, confirmed - on_loans)
    assert mpesa.balance(cash_of("amina")) == 0


@pytest.mark.parametrize(("confirmed", "on_loan", "held"), [(1200, 1000, 0), (1100, 0, 900)])
def test_savings_under_the_same_code_stay_savings(mpesa, confirmed, on_loan, held):
    mpesa.say("amina", f"8832 paid 1,000 code {CODE}")
    with mpesa.lender.app.unit_of_work("amina") as uow:
        noted = {"held_in": cash_of("amina"), "booked_by": "amina", "booked_at": uow.now, "reference": CODE}
        deposit = Deposit(borrower="8832", kind="savings", amount=Money.of(200, "KES"), on=uow.now.date(), **noted)
        savings.book(uow, mpesa.lender.app.person("8832"), deposit)
    mpesa.hear(confirmation(CODE, confirmed, "8832"))
    assert (mpesa.lender.booked("8832"), mpesa.balance(savings_of("8832")), mpesa.in_suspense()) == (
        on_loan,
        -200,
        held,
    )
    assert (mpesa.with_gateway(), mpesa.balance(cash_of("amina"))) == (confirmed, 0)


def test_a_prompt_is_rounded_up_sent_once_and_followed_by_the_paybill_if_it_fails(mpesa):
    for _ in range(2):
        mpesa.say("8832", "I want to pay 499.20 on my loan")
    (push,) = mpesa.gateway.prompts.values()
    assert (push["Amount"], push["PhoneNumber"], push["AccountReference"]) == (500, 254700000010, "8832")
    mpesa.gateway.answer_prompts(pays=False)
    mpesa.hear()
    mpesa.wait(minutes=15)
    assert mpesa.told("8832").count("Pay Bill 600000, with account 8832") == 1


def test_a_status_query_books_nothing(mpesa):
    mpesa.say("8832", "pay my loan")
    mpesa.gateway.answer_prompts()
    late = mpesa.withhold()
    mpesa.wait(minutes=11)
    assert mpesa.lender.booked("8832") == 0
    assert "sent no receipt" in mpesa.told("wekesa")
    mpesa.hear(*late)
    assert mpesa.lender.booked("8832") == mpesa.gateway.balance


def test_a_tills_confirmation_waits_for_the_prompt_even_if_our_call_got_no_answer(mpesa):
    mpesa.restart(daraja={"till": "512345"})
    mpesa.gateway.mishaps.plan("collect", CRASH)
    mpesa.say("8832", "I want to pay 500 on my loan")
    mpesa.gateway.answer_prompts()
    mpesa.hear()
    assert (mpesa.lender.booked("8832"), mpesa.in_suspense(), len(mpesa.gateway.prompts)) == (500, 0, 1)


def test_a_payment_link_is_booked_under_its_utr(upi):
    upi.say("7490", "I want to pay 750.25 on my loan")
    assert "https://rzp.example/plink_1" in upi.told("7490")
    upi.gateway.answer_prompts()
    upi.hear()
    assert upi.say("ravi", f"7490 paid 750.25 UTR {upi.gateway.record[0].code}").outcome == "refused"
    assert upi.lender.booked("7490") == Decimal("750.25")


def test_with_no_collecting_gateway_the_borrower_gets_a_link_and_its_picture(lender):
    (reply,) = lender.say("7490", "I want to pay 750 on my loan").replies
    (link,) = scan(Image.open(io.BytesIO(base64.urlsafe_b64decode(reply["file"]["content"]))))
    assert link == "upi://pay?pa=democredit@examplebank&pn=Demo%20Credit&am=750.00&cu=INR&tn=7490"
    assert link in reply["text"]


def test_registering_the_paybill(mpesa):
    Daraja(mpesa.lender.app).register_paybill()
    validation = mpesa.client.post(mpesa.gateway.registered["ValidationURL"], json=confirmation(CODE, 900, "8832").body)
    assert (validation.json()["ResultCode"], mpesa.lender.booked("8832")) == ("0", 0)
    mpesa.hear(Callback(mpesa.gateway.registered["ConfirmationURL"], confirmation(CODE, 900, "8832").body))
    assert mpesa.lender.booked("8832") == 900


def test_a_prompt_that_mpesa_refuses_is_followed_by_the_paybill_and_no_doubt(mpesa):
    mpesa.restart(daraja={"passkey": "wrong"})
    mpesa.say("8832", "I want to pay 500 on my loan")
    assert "no money was taken" in mpesa.told("8832")
    assert "Pay Bill 600000" in mpesa.told("8832")
