"""Model-written notes that have been studied, read without a book so that all of them take seconds."""

import csv
from collections import Counter
from pathlib import Path

import pytest

from bot.cli.evaluation.cases import read_cases
from bot.cli.evaluation.scoring import CARD_FROM, Result
from bot.messages import Answer
from config.countries import COUNTRIES
from graphs.reading import ParseContext, Roster, answer, preparse, read
from tests.graphs.reading.branch import TODAY

NOTES = Path(__file__).parents[2] / "notes"
NEEDS = {
    "record_repayment": ("borrower", "amount"),
    "claim_repayment": ("amount",),
    "pay_loan": (),
    "send_payment": ("target", "amount"),
    "reverse_repayment": ("borrower", "amount"),
}


def scenes(folder):
    rows = list(csv.DictReader((folder / "portfolio.csv").read_text("utf-8").splitlines()))
    found = {}
    for row in rows:
        roster = Roster((other["borrower_id"], other["name"]) for other in rows if other["country"] == row["country"])
        found[row["officer"]] = ParseContext(TODAY, COUNTRIES[row["country"]], roster)
        found[row["borrower_id"]] = ParseContext(TODAY, COUNTRIES[row["country"]], roster, row["borrower_id"])
    return found


def first_question(drafts, scene):
    """The line and the field that the checks would ask about."""
    for index, draft in enumerate(drafts):
        fields = [doubt.field for doubt in draft.doubts]
        fields += [name for name in NEEDS.get(draft.type, ()) if getattr(draft, name) is None]
        if draft.type in NEEDS:
            fields += ["date"] * ((draft.date or TODAY) > TODAY)
            fields += ["currency"] * (draft.currency not in (None, scene.country.currency))
            fields += ["amount"] * ((draft.advance or 0) > (draft.amount or 0))
        if fields:
            return index, fields[0]
    return None


def answered(drafts, scene):
    money = [draft for draft in drafts if draft.type in NEEDS]
    large = any((draft.amount or 0) >= CARD_FROM for draft in money)
    card = large or len(money) > 1 or any(draft.flags or draft.type == "reverse_repayment" for draft in money)
    defaults = {"borrower": scene.borrower, "currency": scene.country.currency, "date": str(TODAY)}
    outcome = "ask" if first_question(drafts, scene) else "confirm" if card else "done"
    return Answer(outcome=outcome, actions=tuple(defaults | draft.public() for draft in drafts))


def verdict(case, scene):
    drafts = read(preparse(case.text, scene)).drafts
    answers = [answered(drafts, scene)]
    if case.expect.answer and (question := first_question(drafts, scene)):
        answers.append(answered(answer(preparse(case.expect.answer, scene), drafts, *question) or (), scene))
    return Result(case, answers).verdict


@pytest.mark.parametrize("folder", sorted(NOTES.glob("set*")), ids=lambda folder: folder.name)
def test_no_wrong_booking_and_no_fall_in_the_success_rate(folder):
    senders, cases = scenes(folder), read_cases(folder / "notes.jsonl")
    verdicts = {case.id: verdict(case, senders[case.who]) for case in cases}
    assert [id_ for id_, found in verdicts.items() if found in ("wrong_booking", "wrong_card")] == []
    counts = Counter(verdicts.values())
    assert counts["right"] + counts["needless_tap"] >= 0.97 * len(cases)
    assert counts["needless_tap"] <= 0.04 * len(cases)
