"""How long the rules take to read a note, in a small branch and a huge one, and how that grows with its length.

Run it as `python benchmarks/reading.py`. It fails if a bar is missed.
"""

import csv
import json
import random
import statistics
import sys
import time
import tracemalloc
from datetime import date
from pathlib import Path

from config.countries import COUNTRIES
from graphs.reading import ParseContext, Roster, preparse, read
from graphs.reading.router import SHIPPED, Router
from graphs.reading.router.features import features_of, masks_of

NOTES = Path(__file__).parents[1] / "tests" / "notes" / "dev"
TODAY = date(2026, 3, 11)
MEDIAN_BAR_MS = 2
ROUTER_BAR_MS, ROUTER_BAR_MB = 1, 30
CROWD = 100_000
SHORT, LONG = 1024, 4096  # characters
GROWTH_BAR = 2  # times the cost of a character in the short message
SYLLABLES = [consonant + vowel for consonant in "bdgjklmnprstvwy" for vowel in "aeiou"]
REPEATED = (
    "Lucy paid 500, ", "8832 3000\n", "Lucy and ", "Lucy 500 each and Peter ", "paid ", "5 ", "0", "a", "a1", "a@",
    "1,", "elfu mbili ", "two hundred and ", "sorry 500 ", "Lucy paid 500 cash ", "zero ", "upi://pay?pa=a@b ", "? ",
    "रमेश ने ", "Confirmed. Ksh500.00 sent to ", "qwrtz plmnb ", "500 or ", "balance, ",
)  # fmt: skip


def crowd(size: int) -> list[tuple[str, str]]:
    """Made-up borrowers with the ids 1 to `size`, so that nearly every sum is also an id."""
    chance = random.Random(1)
    names = ["".join(chance.choices(SYLLABLES, k=chance.randint(3, 4))).title() for _ in range(size // 4)]
    return [(str(id_), " ".join(chance.sample(names, 2))) for id_ in range(1, size + 1)]


def scenes(others: list[tuple[str, str]]) -> dict[str, ParseContext]:
    rows = list(csv.DictReader((NOTES / "portfolio.csv").read_text("utf-8").splitlines()))
    found = {}
    for officer, country in {row["officer"]: COUNTRIES[row["country"]] for row in rows}.items():
        own = [(row["borrower_id"], row["name"]) for row in rows if row["officer"] == officer]
        roster = Roster([*others, *own])
        found[officer] = ParseContext(TODAY, country, roster)
        found |= {id_: ParseContext(TODAY, country, roster, id_) for id_, _ in own}
    return found


def reading_ms(text: str, scene: ParseContext) -> float:
    started = time.process_time()
    read(preparse(text, scene))
    return (time.process_time() - started) * 1000


def time_notes(label: str, senders: dict[str, ParseContext]) -> bool:
    cases = [json.loads(line) for line in (NOTES / "notes.jsonl").read_text("utf-8").splitlines()]
    times = sorted(reading_ms(case["text"], senders[case["as"]]) for case in cases)
    median = statistics.median(times)
    print(f"{label}: median {median:.2f} ms (bar {MEDIAN_BAR_MS}), 99th centile {times[len(times) * 99 // 100]:.2f} ms")
    return median < MEDIAN_BAR_MS


def time_growth(scene: ParseContext) -> bool:
    def cost(unit: str, length: int) -> float:
        return min(reading_ms((unit * length)[:length], scene) for _ in range(3))

    costs = {unit: (cost(unit, SHORT), cost(unit, LONG)) for unit in REPEATED}
    growth = {unit: (long / LONG) / (short / SHORT) for unit, (short, long) in costs.items()}
    steepest, slowest = max(growth, key=growth.__getitem__), max(costs, key=lambda unit: costs[unit][1])
    print(f"a character's cost, {LONG} over {SHORT}: {growth[steepest]:.2f} (bar {GROWTH_BAR}), for {steepest!r}")
    print(f"slowest {LONG} characters: {costs[slowest][1]:.0f} ms, for {slowest!r}")
    return growth[steepest] < GROWTH_BAR


def size_roster(people: list[tuple[str, str]]) -> None:
    started = time.process_time()
    Roster(people)
    seconds = time.process_time() - started
    tracemalloc.start()
    roster = Roster(people)
    megabytes = tracemalloc.get_traced_memory()[0] / 1e6
    tracemalloc.stop()
    print(f"a roster of {len(roster):,}: {seconds:.1f} s to build, {megabytes:.0f} MB")


def time_router(senders: dict[str, ParseContext]) -> bool:
    tracemalloc.start()
    router = Router.load(SHIPPED)
    megabytes = tracemalloc.get_traced_memory()[0] / 1e6
    tracemalloc.stop()
    cases = [json.loads(line) for line in (NOTES / "notes.jsonl").read_text("utf-8").splitlines()]
    notes, started = [preparse(case["text"], senders[case["as"]]) for case in cases], time.process_time()
    for note in notes:
        router.rank(features_of(note, masks_of(note)), "staff")
    each_ms = (time.process_time() - started) * 1000 / len(notes)
    print(f"router: {each_ms:.2f} ms a message (bar {ROUTER_BAR_MS}), {megabytes:.0f} MB (bar {ROUTER_BAR_MB})")
    return each_ms < ROUTER_BAR_MS and megabytes < ROUTER_BAR_MB


def main() -> int:
    small, people = scenes([]), crowd(CROWD)
    print(f"first note, which loads the word lists: {reading_ms('hello', small['amina']):.0f} ms")
    met = [time_notes("small branch", small), time_notes(f"{CROWD:,} borrowers", scenes(people))]
    met += [time_growth(small["amina"]), time_router(small)]
    size_roster(people)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
