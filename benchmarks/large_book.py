"""How long a large book takes to load, report on and close, and how much memory that needs.

    python benchmarks/large_book.py [LOANS]

Every loan has terms of its own, so that no cached schedule helps. One in five is behind with its repayments.
The baseline is reading the same CSV into SQLite with no checks.
"""

import csv
import os
import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from bot.spreadsheets.writing import save

HESABU = Path(sys.executable).with_name("hesabu")
TODAY = datetime.now(UTC).date()
LAST_WEEK = TODAY - timedelta(days=7)
HEADINGS = (
    *("borrower_id", "name", "phone", "branch", "country", "officer", "principal", "annual_rate_percent"),
    *("interest_method", "instalments", "frequency", "disbursed_on", "grace_days"),
)
PLANS = (("monthly", 12, 30), ("fortnightly", 26, 14), ("weekly", 26, 7), ("weekly", 52, 7))


def made_up_loans(count: int) -> Iterator[tuple[list[object], int]]:
    """Each with what has been paid on it."""
    chance = random.Random(1)
    for number in range(count):
        frequency, instalments, days_apart = chance.choice(PLANS)
        principal, age = chance.randrange(5_000, 200_000), chance.randrange(10, 170)
        due = principal * 1.3 / instalments * (age // days_apart)
        borrower = [100_000 + number, f"Borrower {number}", f"07{10_000_000 + number}"]
        whose = [f"branch {number % 20}", "KE", f"officer {number % 400}"]
        terms = [principal, chance.randrange(12, 30), chance.choice(("flat", "declining")), instalments, frequency]
        row = [*borrower, *whose, *terms, TODAY - timedelta(days=age), 3]
        yield row, int(due if number % 5 else due * chance.random() / 2)


def run(home: Path, label: str, bar: str, *arguments: object) -> None:
    env = {name: value for name, value in os.environ.items() if not name.startswith("HESABU_")}
    start = time.perf_counter()
    child = subprocess.Popen(
        [HESABU, *map(str, arguments)], env=env | {"HESABU_HOME": str(home)}, stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{label} failed")
    wall_s, cpu_s = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    if label:
        print(f"{label:44} {wall_s:6.1f} s {cpu_s:6.1f} CPU s {usage.ru_maxrss / 1024:5.0f} MB  {bar}", flush=True)


def baseline(sheet: Path) -> None:
    start = time.perf_counter()
    with sheet.open(encoding="utf-8-sig", newline="") as file, sqlite3.connect(sheet.with_suffix(".db")) as db:
        db.execute(f"CREATE TABLE loans ({', '.join(HEADINGS)})")
        db.executemany(f"INSERT INTO loans VALUES ({', '.join('?' * len(HEADINGS))})", csv.reader(file))
    print(f"{'baseline: CSV into SQLite, unchecked':44} {time.perf_counter() - start:6.1f} s")


def measure(folder: Path, count: int) -> None:
    plain, with_paid = folder / "plain.csv", folder / "with_paid.xlsx"
    save(plain, HEADINGS, (row for row, _ in made_up_loans(count)))
    save(with_paid, [*HEADINGS, "paid"], ([*row, paid] for row, paid in made_up_loans(count)))
    baseline(plain)
    unpaid, home = folder / "unpaid", folder / "home"
    run(unpaid, "", "", "init")
    run(unpaid, "import CSV", "bar: 120 s, 1 GB", "import", plain)
    run(unpaid, "import the same again", "", "import", plain)
    run(unpaid, "arrears, with nothing ever paid", "bar: 10 s", "report", "arrears")
    run(home, "", "", "init")
    run(home, "import xlsx with amounts paid", "bar: 120 s, 1 GB", "import", with_paid, "--as-of", LAST_WEEK)
    for name in ("collections", "arrears", "late-loans", "par30", "roll-forward", "journal"):
        run(home, name, "bar: 10 s", "report", name)
    for kind in ("csv", "xlsx"):
        run(home, f"journal as {kind}", "bar: 10 s", "report", "journal", "-o", folder / f"journal.{kind}")
    earlier = LAST_WEEK - timedelta(days=1)
    run(home, "par30 of a day since which all loans moved", "bar: 10 s", "report", "par30", "--as-of", earlier)
    (home / "hesabu.toml").write_text("[products.default]\nlate_fee_percent = 5\n")
    run(home, "go-live", "", "go-live")
    run(home, "arrears with late fees", "bar: 10 s", "report", "arrears", "--as-of", TODAY + timedelta(days=1))
    run(home, "close", "", "close", earlier)
    run(home, "par30 of the closed day", "bar: 10 s", "report", "par30", "--as-of", earlier)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(scratch), int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
