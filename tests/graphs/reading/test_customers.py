"""Messages that mention money and order nothing, such as a bank's help desk gets."""

import pytest

from tests.graphs.reading.branch import KAMAU, KENYA, drafts_of

MOVES_NO_MONEY = {"loan_status", "policy_question", "request_human", "schedule_follow_up"}
COMPLAINTS = """
why was I charged 20 for my transfer
I sent 500 to the wrong account
what's the limit for top-ups
I topped up 200 but it is not showing
I made a transfer of 1000 yesterday and it hasn't arrived
I wanted 200 but the machine gave me 100
I deposited cash 3000 yesterday but it isn't in my account
I need to transfer money into my account
Please cancel my transaction
My friend sent me 300 and I can't see it
Somebody took 500 from my account
I accidentally sent 900 to 0700000512
I sent 100 and the receiver got 95
I paid 120 and now it says reverted
I sent some money and was charged a fee
Transfer of 500 still pending
You took 200 from me without asking
Please help, I sent 300 and it failed
Please put the 200 back in my account
Tell me how to send 300
My boss sent 3000 but nothing came
I want to exchange 500 GBP to EUR
I paid with my card and it's still pending
""".strip().splitlines()


@pytest.mark.parametrize("scene", [KENYA, KAMAU], ids=["officer", "borrower"])
@pytest.mark.parametrize("said", COMPLAINTS)
def test_a_complaint_orders_nothing(said, scene):
    assert {draft.type for draft in drafts_of(said, scene)} <= MOVES_NO_MONEY


@pytest.mark.parametrize(
    "said", ["I paid 2000 yesterday but it is not showing", "I transferred 2000 by mpesa, why no SMS?"]
)
def test_a_borrower_who_complains_may_still_have_paid(said):
    assert "claim_repayment" in [draft.type for draft in drafts_of(said, KAMAU)]


@pytest.mark.parametrize("said", ["It is raining here", "The road is bad", "We are in a meeting"])
def test_small_talk_asks_nothing(said):
    assert drafts_of(said) == ()
