"""Whatever is typed, nothing crashes, and nothing is read that was not said."""

import json
import random
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphs.reading import answer, correct, preparse, read, verdict
from graphs.reading.tokens import words_of
from tests.graphs.reading.branch import INDIA, KAMAU, KENYA, RAMESH

NOTES = Path(__file__).parents[2] / "notes" / "dev" / "notes.jsonl"
WORDS = sorted({word for line in NOTES.read_text("utf-8").splitlines() for word in json.loads(line)["text"].split()})
ODD = ["\n", "-", "0", "9" * 40, "²", "½", "٣", "ं", "'", "’s", "@", "1.2.3", "99/99/9999", "0000-00-00", "+", "k"]
WORD = st.one_of(st.sampled_from(WORDS), st.sampled_from(["Lucy", "paid", "500", "8832", *ODD]), st.text(max_size=4))
MESSAGES = st.builds(str.join, st.sampled_from([" ", " ", ""]), st.lists(WORD, max_size=14))
SCENES = st.sampled_from([KENYA, INDIA, KAMAU, RAMESH])
FIELDS = st.sampled_from(["amount", "borrower", "target", "currency", "date", "intent", "total"])


def sums_within_reach(note):
    """Each stated sum, and what adding or taking away some of the others gives."""
    every_way = product((0, 1, -1), repeat=len(note.sums))
    return {sum(sign * said for sign, said in zip(signs, note.sums, strict=True)) for signs in every_way}


@settings(max_examples=400, derandomize=True, deadline=None)
@given(MESSAGES, SCENES)
def test_every_fact_traces_to_a_span(text, scene):
    note = preparse(text, scene)
    assert all(0 <= span.start < span.end <= len(text) for span in note.spans)
    found = read(note)
    assert found == read(note)
    for draft in found.drafts:
        assert draft.amount is None or (draft.amount > 0 and draft.amount in sums_within_reach(note))
        assert draft.borrower is None or any(draft.borrower in span.value for span in note.of("borrower"))
        assert draft.method != "mobile" or draft.target in [span.value for span in note.of("phone")]


def test_scraps_of_real_notes_with_stray_facts_are_read_without_an_invented_sum():
    chance, strays = random.Random(1), ["Lucy", "8015", "500", "UCB1AAAAA3", "0700000512", "is", ",", "sorry", "not"]
    notes = [json.loads(line)["text"].split() for line in NOTES.read_text("utf-8").splitlines()]
    for _ in range(3000):
        words = chance.choice(notes)
        words = words[chance.randrange(len(words)) :][: chance.randint(1, 6)]
        for stray in chance.sample(strays, chance.randint(0, 3)):
            words.insert(chance.randint(0, len(words)), stray)
        note = preparse(" ".join(words), chance.choice([KENYA, INDIA, KAMAU]))
        assert {draft.amount for draft in read(note).drafts} - {None} <= sums_within_reach(note), note.text


@settings(max_examples=200, derandomize=True, deadline=None)
@given(MESSAGES, MESSAGES, SCENES, FIELDS)
def test_a_reply_loses_no_draft(first, second, scene, field):
    drafts = (*read(preparse("Lucy paid 500", KENYA)).drafts, *read(preparse(first, scene)).drafts)
    reply = preparse(second, scene)
    assert drafts[0].amount == 500
    assert verdict(second) in ("yes", "no", None)
    answered, corrected = answer(reply, drafts, 0, field), correct(reply, drafts)
    assert answered is None or len(answered) >= len(drafts)
    assert corrected is None or len(corrected) == len(drafts)


@pytest.mark.parametrize("word", ["முருகன்", "সুমিত্রা", "లక్ష్మి", "सुनीता"])
def test_a_word_with_vowel_signs_stays_whole(word):
    assert len(words_of(word)) == 1
