"""Whatever is open, each sum of a message is booked, put on a card, asked about or named in the reply."""

import random

import pytest

PEOPLE = ["8832", "Grace", "Peter", "Mary", "Samuel", "Zed"]
LINES = [
    "{who} paid {sum}", "{who} {sum}", "{who} amelipa {sum}", "{who} came late, he paid {sum}", "got {sum} from {who}",
    "{who} saved {sum}", "{who} will pay {sum} on Friday", "{who} paid {sum} for the goat",
    "balance {who}", "who is late", "waive his late fee", "send {sum} to 0700 000 512",
]  # fmt: skip
OPENERS = ["hello", "Grace paid", "Mary paid 50", "balance", "8832 paid 12,000", "8015 paid 60"]


@pytest.mark.parametrize("opener", OPENERS)
def test_no_sum_goes_unmentioned(lender, opener):
    lender.restart(worker={"messages_a_minute": 1000})
    chance = random.Random(opener)
    for _ in range(15):
        lender.wait(days=4)
        lender.say("amina", opener)
        sums = chance.sample(range(101, 999, 7), 3)
        lines = [chance.choice(LINES).format(who=chance.choice(PEOPLE), sum=amount) for amount in sums]
        text = chance.choice([", ", ". ", "\n", " and "]).join(lines[: chance.randint(1, 3)])
        answer = lender.say("amina", text)
        if not answer.actions or answer.outcome == "refused":
            continue  # the reply says that nothing was booked, or asks what is meant
        accounted = str([*answer.actions, *(reply["text"] for reply in answer.replies if reply["to"] == "amina")])
        assert [amount for amount in sums if str(amount) in text and str(amount) not in accounted] == [], text
