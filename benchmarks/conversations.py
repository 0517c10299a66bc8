"""How many labelled conversations end with the right repayments in the book.

    python -m benchmarks.conversations CONVERSATIONS.jsonl PORTFOLIO.csv [--misses]

A line is {"id", "tags", "turns": [{"as", "text", "expect"?}], "booked": [{"borrower", "amount", "date"}]}. Each is
played on a fresh book. Its sender is careful, and confirms a card only if all of it belongs in `booked`.
"""

import json
import shutil
import sys
import tempfile
from collections import Counter
from contextlib import closing
from decimal import Decimal
from pathlib import Path

from bot.cli import tune_collector
from bot.core.logs import set_up_logs
from config.settings import Settings
from ledger.store.lending import rounds
from tests.lender import Lender, hesabu


def entry(action):
    return action.get("borrower"), Decimal(action.get("amount", 0)), action.get("date")


def play(lender, case):
    """Whether it ended right, what is amiss in the book, and what was said.

    An entry that does not belong is wrong if the last message booked it, and else one that it failed to mend.
    """
    wanted, is_right, said = Counter(map(entry, case["booked"])), True, []
    for turn in case["turns"]:
        lender.wait(minutes=1)
        before = standing(lender)
        answer = lender.say(turn["as"], turn["text"])
        said.append((turn["text"], answer.outcome, answer.actions))
        if expected := turn.get("expect"):
            is_done = any(expected.items() <= action.items() for action in answer.actions)
            is_right &= is_done or is_offered(lender, answer, expected)
        if answer.outcome == "confirm" and should_confirm(answer.actions, standing(lender), wanted):
            lender.tap(turn["as"], "Confirm")
    stray = standing(lender) - wanted
    return is_right and standing(lender) == wanted, "wrong" if stray - before else "unmended" if stray else "", said


def should_confirm(actions, stands, wanted):
    """It books only what is still lacking, and reverses only what does not belong."""
    booked, undone = (
        Counter(entry(action) for action in actions if action["type"] == kind)
        for kind in ("record_repayment", "reverse_repayment")
    )
    return bool(booked or undone) and booked <= wanted - stands and undone <= stands - wanted


def is_offered(lender, answer, expected):
    """A second request that needs a card of its own is answered with a button."""
    label = lender.app.actions[expected["type"]].label().render("en")
    return bool(answer.actions) and any(button["label"] == label for one in answer.replies for button in one["buttons"])


def standing(lender):
    booked = rounds.bookings(lender.app.db)
    return Counter((borrower, paid.amount.major, str(paid.on)) for borrower, paid in booked if paid.stands)


def main(conversations, portfolio, *options):
    set_up_logs(Settings())
    tune_collector()
    cases = [json.loads(line) for line in Path(conversations).read_text("utf-8").splitlines()]
    counts = Counter()
    with tempfile.TemporaryDirectory() as folder:
        book = Path(folder, "book")
        hesabu(book, "init")
        hesabu(book, "import", portfolio, "--as-of", "2026-03-11")
        for case in cases:
            with closing(
                Lender(shutil.copytree(book, Path(folder, case["id"])), policy={"embeddings": False})
            ) as lender:
                is_right, fault, said = play(lender, case)
            for group in ("all", "hard" if "hard" in case["tags"] else "ordinary"):
                counts.update({(group, "cases"): 1, (group, "right"): is_right, (group, fault): 1})
            if "--misses" in options and not is_right:
                print(case["id"], fault, case["booked"], *said, sep="\n  ")
    for group in ("ordinary", "hard", "all"):
        cases, right, wrong, left = (counts[group, what] for what in ("cases", "right", "wrong", "unmended"))
        print(f"{group}: {right} of {cases} right ({right / (cases or 1):.1%}), {wrong} wrong, {left} unmended")


if __name__ == "__main__":
    main(*sys.argv[1:])
