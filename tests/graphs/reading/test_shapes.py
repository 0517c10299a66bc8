"""Money moves with no tap only if the whole message fits declared shapes."""

import copy
from functools import cache

import pytest

from config.languages import LANGUAGES
from graphs.reading import lexicon, preparse, shapes
from graphs.reading.replies.reply import Reply
from tests.graphs.reading.branch import INDIA, KAMAU, KENYA, RAMESH, drafts_of, not_understood, table

MONEY = {"record_repayment", "claim_repayment", "pay_loan", "send_payment", "reverse_repayment"}
SHAPES = [
    pytest.param(code, section, shape, example, id=f"{code}: {example[:50]}")
    for code in LANGUAGES
    for section, examples in lexicon.language_files("shapes", code)[-1]["shapes"].items()
    for shape, example in examples.items()
]


def fits(code, section, example):
    officer, borrower = (INDIA, RAMESH) if code == "hi" else (KENYA, KAMAU)
    scene = borrower if section in ("claim", "pay_loan") else officer
    if section == "answer":
        return not Reply(preparse(example, scene)).misfits
    drafts = drafts_of(example, scene)
    assert any(draft.type in (*MONEY, "unclear") for draft in drafts)
    return not any(draft.flags for draft in drafts)


@pytest.mark.parametrize(("code", "section", "shape", "example"), SHAPES)
def test_an_example_fits_and_does_not_without_its_shape(code, section, shape, example, monkeypatch):
    assert fits(code, section, example)

    def without_it(name, language):
        sources = copy.deepcopy(lexicon.language_files(name, language))
        del sources[code != "en"]["shapes"][section][shape]
        return sources

    monkeypatch.setattr(shapes, "language_files", without_it)
    monkeypatch.setattr(shapes, "_shapes", cache(shapes._shapes.__wrapped__))
    monkeypatch.setattr(shapes, "_outline", shapes._outline.__wrapped__)
    assert not fits(code, section, example)


@pytest.mark.parametrize(
    "said",
    [
        "Borrower 8832 dropped off 5000 shillings today, but wait, he said 500 of that is for the next cycle.",
        "8832 paid 5,000",
        "Grace amelipa elfu mbili jana",
        "8832 paid 4,500 code TCA9GF4S1L",
        "Lucy paid 3000 at her stall, business is slow",
        "Lucy paid 5000, 500 of it for next week",
        "Lucy paid 2,500/= last Friday",
        "he just paid 600",
        "Repayment of KES 500 received from Lucy Wambui.",
        "Nimepokea malipo ya 500 kutoka kwa Lucy",
        "send 500 to 0700 000 512",
    ],
)
def test_a_plain_note_needs_no_tap(said):
    (draft,) = drafts_of(said)
    assert draft.amount
    assert not (draft.flags or draft.doubts)


@pytest.mark.parametrize(
    ("said", "quoted"),
    table("""
    Lucy paid Equity 700 => Equity
    Lucy left 300 at home => at home
    Lucy paid 3000 yeah right => yeah right
    Lucy paid 3000 🙄 => 🙄
    Lucy alituma 1300 kwa till ya mtu mwingine => ya mtu mwingine
    Lusy paid 500 => Lusy
    Lucy paid 5 => 5
    Lucy paid 3000, she sold her goat for 9000 => she sold her goat for 9000
    Lucy 500, Peter 300, and 400 went on fare => 400 went on fare
    Lucy paid \u202e1500 => U+202E
    Lucy paid 1500\u0336 => U+0336
    Lucy\u200f paid 1500 => U+200F
    """),
)
def test_the_card_quotes_what_was_not_understood(said, quoted):
    assert not_understood(said) == quoted


def test_a_claim_is_held_to_the_shapes_too():
    assert not_understood("I paid 500 in my dreams", KAMAU) == "in my dreams"


def test_a_long_remark_is_cut_short_but_keeps_its_sums():
    quoted = not_understood("Lucy paid 500. " + "the road was very long and " * 20 + "she spent 740 on it")
    assert len(quoted) < 200
    assert quoted.endswith("… 740")


@pytest.mark.parametrize(
    "said",
    [
        "Kamau says he paid 3000",
        "Kamau has been paid 500",
        "she paid Kamau 500",
        "Kamau loan 5000",
        "Kamau 5000 given",
        "Kamau 500 Friday",
        "Kamau paid too thousand",
        "Kamau paid thousands",
        "Kamau paid 2 instalments of 500",
        "Kamau paid 500 at Tala office",
        "Kamau paid 5000, 500 advance, sorry 600",
        "Kamau paid five thousand and five hundred advance",
        "Peter came and gave me 1500, it is Lucy's instalment",
        "hope Kamau paid 3000",
        "Kamau paid 3000 but the note was fake",
        "Kamau paid 3000, will confirm",
        "Kamau paid 3000, his SMS shows 3500",
        "Kamau paid half of 3000",
        "Kamau paid the usual plus 500",
        "Kamau paid 3000 for a tyre",
        "Kamau paid 3000 the other day",
        "Kamau paid 5",
        "Kamau's instalment is 500",
        "Kamau's neighbour Lucy paid 3000",
        "Met Kamau. Another client paid 3000",
        "the dairy paid Kamau 3000",
        "Kamau paid 3000, need to verify",
        "Kamau paid 3000 from memory",
        "Kamau paid 3000, it is for the burial fund",
        "Kamau paid 3000 zorblat",
        "Kamau paid 3000, zorblat",
        "zorblat, Kamau paid 3000",
        "Kamau paid 3000 at the last meeting",
        "Kamau paid 3000 yesterday and today",
        "Kamau paid 3000, cheque to clear",
        "Kamau paid a few thousand",
        "Kamau paid 1500 each for two weeks",
        "Kamau gave 3000 to give Lucy",
        "Kamau left with 3000",
        "Kamau paid 8465, 1750 cash",
        "Kamau paid 3000 yesterday, zorblat blorp flarp glim",
        "Back in February, Kamau paid 3000",
        "Kamau's son sent him 3000",
        "Kamau keeps 3000 under the mattress",
        "no 3000 from Kamau",
        "Kamau amelipa 3000, si hizo 3500",
        "Kamau paid 3000, will count it tomorrow",
        "Kamau has paid 3000 in total",
        "Kamau paid 3000. Not not 3500 paid",
        "Kamau paid 9000 for one wig",
        "Kamau naya tyre dalaya 2600 ka",
        "Kamau paid the driver 3000",
        "Kamau sent 3000 home",
        "Kamau sent 3000 to 0700000512",
        "Kamau brought 3000 but I refused it",
        "Kamau paid 3000 before",
        "Kamau paid 3000, so his wife says",
        "send 500 to 0700000512 in the evening",
        "Kamau amelipa 3000, nitahakikisha",
        "send 500 to 0700000512 at 5pm",
        "send 500 to 0700000512 plus withdrawal charges",
        "send a receipt of 500 to 0700000512",
        "Lusy paid 500",
        "send 500 to 0700000512 after I confirm",
        "UCB1AAAAA3 is for 8015",
        "pay 500 to 0700 000 512 on delivery",
        "pay 500 to 0700 000 512 3 times",
        "pay 500 to 0700 000 512 for each of 3 bags",
        "Lucy paid 50 in dollars",
        "Joe Kamau 8832 paid 500",
        "Lucy paid 500. do we insure goats?",
    ],
)
def test_what_fits_no_shape_needs_a_tap_or_an_answer(said):
    for draft in drafts_of(said):
        complete = draft.amount and (draft.borrower or draft.target)
        assert draft.type not in MONEY or draft.flags or draft.doubts or not complete
