"""Whatever is typed, nothing crashes, and nothing is read that was not said."""

import json
import random
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from graphs.reading import answer, correct, preparse, read, verdict
from tests.graphs.reading.branch import INDIA, KAMAU, KENYA, RAMESH

NOTES = Path(__file__).parents[2] / "notes" / "dev" / "notes.jsonl"
WORDS = sorted({word for line in NOTES.read_text("utf-8").splitlines() for word in json.loads(line)["text"].split()})
ODD = ["\n", "-", "0", "9" * 40, "²", "½", "٣", "ं", "'", "’s", "@", "1.2.3", "99/99/9999", "0000-00-00", "+", "k"]
WORD = st.one_of(st.sampled_from(WORDS), st.sampled_from(["Lucy", "paid", "500", "8832", *ODD]), st.text(max_size=4))
MESSAGES = st.builds(str.join, st.sampled_from([" ", " ", ""]), st.lists(WORD, max_size=14))
SCENES = st.sampled_from([KENYA, INDIA, KAMAU, RAMESH])
FIELDS = st.sampled_from(["amount", "borrower", "target", "currency", "date", "intent", "total"])


@settings(max_examples=400, derandomize=True, deadline=None)
@given(MESSAGES, SCENES)
def test_every_fact_traces_to_a_span(text, scene):
    note = preparse(text, scene)
    assert all(0 <= span.start < span.end <= len(text) for span in note.spans)
    found = read(note)
    assert found == read(note)
    for draft in found.drafts:
        assert draft.amount is None or (note.sums and draft.amount > 0)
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
        assert all(draft.amount is None or note.sums or note.of("address") for draft in read(note).drafts), note.text


@settings(max_examples=200, derandomize=True, deadline=None)
@given(MESSAGES, MESSAGES, SCENES, FIELDS)
def test_a_reply_loses_no_draft(first, second, scene, field):
    drafts, reply = read(preparse(f"Lucy paid 500 {first}", scene)).drafts, preparse(second, scene)
    assert verdict(second) in ("yes", "no", None)
    if drafts:
        assert len(answer(reply, drafts, 0, field) or drafts) >= len(drafts)
        assert len(correct(reply, drafts) or drafts) == len(drafts)
