"""The real ChatOpenAI, against a scripted server."""

import json
import random
from types import SimpleNamespace

import pytest

from graphs.model.client import Attempt
from graphs.reading.note import Reading
from graphs.reading.router import Guess
from tests.servers.loopback import on_loopback
from tests.servers.model import HANG, ScriptedModel, extraction

NOTE = "8832 paid 700 yesterday"


@pytest.fixture(scope="module")
def server():
    model = ScriptedModel()
    with on_loopback(model.site) as origin:
        model.url = f"{origin}/v1"
        yield model
        model.released.set()


@pytest.fixture
def model(server, lender):
    lender.restart(model={"name": "scripted", "base_url": server.url, "when": "always"})
    return server


def without_rules(lender):
    lender.app.rules = lambda note: Reading(sure=False)


def test_a_misreading_is_shown_to_the_model_and_corrected(lender, model):
    model.will_say(extraction(borrower="8832", amount="7000"), extraction(borrower="8832", amount="700"))
    answer = lender.say("amina", NOTE)
    assert (answer.outcome, answer.model_calls, answer.corrections) == ("done", 2, 1)
    assert lender.booked("8832") == 700
    assert '"7000" is not the amount in the message' in model.requests[1]["messages"][-1]["content"]
    assert [row["detail"]["tokens"] for row in lender.audit("model_call")] == [100, 100]


def test_a_model_that_stays_wrong_leaves_the_likely_reading_on_a_card(lender, model):
    model.will_say(*(extraction(borrower="8832", amount=invented) for invented in ("1", "2", "3", "700")))
    answer = lender.say("amina", NOTE)
    assert (answer.outcome, answer.actions[0]["amount"], answer.model_calls) == ("confirm", "700.00", 3)


def test_with_no_likely_reading_it_leads_to_one_question(lender, model):
    model.will_say(*(extraction(borrower="8832", amount=wrong, date="yesterday") for wrong in ("1", "2", "3")))
    without_rules(lender)
    answer = lender.say("amina", NOTE)
    assert (answer.outcome, answer.missing, answer.model_calls) == ("ask", ("amount",), 3)
    card = lender.say("amina", "700")
    assert (card.outcome, card.actions[0]["date"], card.model_calls) == ("confirm", "2026-03-10", 0)


def test_it_is_offered_the_likeliest_actions_and_can_ask_for_the_rest(lender, model):
    model.will_say(extraction("other"), extraction("freeze", person="amina"))
    answer = lender.say("wekesa", "the matter of amina, as discussed on the veranda")
    first, second = (str(request["response_format"]).count("'intent': {") for request in model.requests)
    assert first <= 8 < 30 < second
    assert (answer.outcome, answer.actions[0]) == ("confirm", {"type": "freeze", "person": "amina"})


def test_it_sees_the_last_messages_and_the_open_question(lender, model):
    model.will_say(extraction("none"))
    lender.say("amina", "Grace paid")
    lender.say("amina", NOTE)
    shown = model.requests[-1]["messages"][-1]["content"]
    assert '["Grace paid"]' in shown
    assert "asking for its amount" in shown


def test_a_model_that_repeats_itself_is_not_asked_a_third_time(lender, model):
    model.will_say(extraction(borrower="8832", amount="7000"))
    assert lender.say("amina", NOTE).model_calls == 2


@pytest.mark.parametrize("failure", [500, 429, 401, "I am a teapot", "{}", "", HANG])
def test_when_the_model_fails_the_rules_read(lender, model, failure):
    lender.restart(model={"timeout_s": 0.3})
    model.will_say(failure)
    answer = lender.say("amina", NOTE)
    model.released.set()
    assert (answer.outcome, answer.model_calls, lender.booked("8832")) == ("done", 1, 700)


def test_the_model_is_not_asked_when_the_rules_are_sure(lender, model):
    lender.restart(model={"when": "unsure"})
    model.will_say(500)
    assert (lender.say("amina", NOTE).outcome, model.requests) == ("done", [])


def test_a_reading_that_only_the_model_gave_needs_a_tap_unless_that_is_lifted(lender, model):
    model.will_say(extraction(borrower="8832", amount="700", date="yesterday"))
    without_rules(lender)
    assert lender.say("amina", NOTE).outcome == "confirm"
    lender.tap("amina", "Cancel")
    lender.restart(cards={"model_readings": False})
    without_rules(lender)
    assert lender.say("amina", NOTE).outcome == "done"


@pytest.mark.parametrize(
    ("text", "said", "asked"),
    [
        ("Send money to 0700 000 512", {"amount": "0700 000 512", "target": "0700 000 512"}, None),
        ("Pay -500 to 0700 000 512", {"amount": "500", "target": "0700 000 512"}, None),
        ("Pay 500 to my brother Ravi", {"amount": "500", "target": "0700000999"}, "target"),
        ("Pay 500 to 070000051", {"amount": "500", "target": "0700000510"}, "target"),
    ],
)
def test_an_invented_value_reaches_no_card(lender, model, text, said, asked):
    model.will_say(extraction("send_payment", **said))
    without_rules(lender)
    answer = lender.say("amina", text)
    assert answer.outcome in ("ask", "none")
    assert asked is None or asked in answer.missing


def test_a_models_null_does_not_drop_the_code_or_the_day(lender, model):
    model.will_say(extraction(borrower="8015", amount="600"))
    answer = lender.say("amina", "8015 paid 600 ref QAB1CD2EF3 yesterday, 3 zzref blorp flarp")
    assert (answer.outcome, answer.actions[0]["reference"], answer.actions[0]["date"]) == (
        "confirm",
        "QAB1CD2EF3",
        "2026-03-10",
    )
    assert lender.say("amina", "8015 paid 600 on 30 February, 3 zzref blorp flarp").missing == ("date",)


def test_a_models_no_action_leaves_the_rules_likely_reading_on_a_card(lender, model):
    model.will_say(extraction("none"))
    answer = lender.say("amina", "8832 paid 411 and 3 zznone blorp")
    assert (answer.outcome, answer.actions[0]["amount"]) == ("confirm", "411.00")


def test_the_model_cannot_overrule_a_plain_no(lender, model):
    model.will_say(extraction("send_payment", amount="500", target="0700 000 512"))
    assert lender.say("amina", "Do not pay 500 to 0700 000 512").outcome == "none"


def test_a_model_that_disagrees_with_the_rules_brings_a_card_of_the_rules_reading(lender, model):
    model.will_say(extraction("reverse_repayment", borrower="8832", amount="700"))
    answer = lender.say("amina", NOTE)
    assert (answer.outcome, answer.actions[0]["type"]) == ("confirm", "record_repayment")


def test_nothing_of_the_book_goes_to_the_model(lender, model):
    model.will_say(extraction("none"))
    lender.say("amina", "Mary paid 500")
    sent = json.dumps(model.requests)
    assert "Mary paid 500" in sent
    assert not any(private in sent for private in ("Wanjiku", "Atieno", "4539", "Kamau", "+2547", "amina"))


def test_whatever_the_model_says_only_the_rules_sure_reading_moves_without_a_tap(lender):
    notes = [
        "8832 paid 700", "8015 will pay 300 tomorrow", "Mary paid 500", "do not send 900 to 0700 000 512",
        "Grace sold 3 goats for 9000 and maybe something about 200", "did 8630 pay 400?", "send 250 to 0700 000 513",
        "8630 owes 1650 not 1560 blah 12", "9305 paid 100 or 200", "hello",
    ]  # fmt: skip
    chance = random.Random(11)
    lender.restart(model={"when": "always"}, worker={"messages_a_minute": 1000})

    def lie(prompt, tools):
        spans = json.loads(next(m.content for m in reversed(prompt) if "Spans: " in m.content).split("Spans: ")[1])
        words = [None, None, "8832", "999", "0700000999", *(word for found in spans.values() for word in found)]
        own = {"borrower": "borrower", "amount": "sum", "target": "payee"}
        fields = {
            name: chance.choice(spans.get(kind, words) if chance.random() < 0.8 else words)
            for name, kind in own.items()
        }
        intent = chance.choice(
            ["record_repayment", "record_repayment", "send_payment", "reverse_repayment", "schedule_follow_up", "none"]
        )
        return Attempt([{"intent": intent, "advance": chance.choice([None] * 9 + words), **fields}])

    lender.app.extractor = lie
    moved, outcomes = set(), set()
    for text in notes * 15:
        lender.wait(days=4)
        answer = lender.say("amina", text)
        outcomes.add(answer.outcome)
        if answer.outcome == "done":
            money = [action for action in answer.actions if lender.app.actions[action["type"]].moves_money]
            moved |= {
                (text, one["type"], one["amount"], one.get("advance"), one.get("borrower") or one["target"])
                for one in money
            }
    assert outcomes >= {"done", "confirm", "ask", "none"}
    assert moved <= {
        ("8832 paid 700", "record_repayment", "700.00", None, "8832"),
        ("send 250 to 0700 000 513", "send_payment", "250.00", None, "+254700000513"),
    }


def believing(lender, label):
    lender.app.router = lambda: SimpleNamespace(rank=lambda *_: [Guess(label, 0.6), Guess("help", 0.4)])


@pytest.mark.parametrize(("router_says", "outcome"), [("none", "ask"), ("record_repayment", "confirm")])
def test_a_models_no_action_turns_a_doubtful_card_into_a_question_only_with_the_router(
    lender, model, router_says, outcome
):
    believing(lender, router_says)
    model.will_say(extraction("none"))
    assert lender.say("amina", "Peter zorbled 700").outcome == outcome


@pytest.mark.parametrize(("between", "outcome"), [("ah clumsy thumbs, he paid", "confirm"), ("zorble or", "ask")])
def test_it_chooses_between_two_sums_unless_the_sender_left_that_open(lender, model, between, outcome):
    model.will_say(extraction(borrower="Peter", amount="660"))
    assert lender.say("amina", f"Peter paid 690, {between} 660").outcome == outcome


def test_a_model_that_points_at_one_sum_twice_makes_no_advance(lender, model):
    model.will_say(extraction(borrower="Peter", amount="700", advance="700"))
    (action,) = lender.say("amina", "Peter zorbled 700").actions
    assert (action["amount"], action.get("advance")) == ("700.00", None)


def test_a_model_alone_does_not_make_a_promise_of_a_payment(lender, model):
    believing(lender, "record_repayment")
    model.will_say(extraction("schedule_follow_up", borrower="Peter", amount="700"))
    assert [action["type"] for action in lender.say("amina", "Peter zorbled 700").actions] == ["record_repayment"]
