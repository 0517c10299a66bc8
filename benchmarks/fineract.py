"""The real commands against the stand-in Fineract. Each exits non-zero if it misses its bar.

python -m benchmarks.fineract postings [POSTINGS] [KILLS] [SEED]   with a tenth of the calls failing, and SIGKILL
python -m benchmarks.fineract sync [LOANS]                         a first sync, killed half-way and resumed
"""

import logging
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing, contextmanager
from datetime import timedelta
from decimal import Decimal
from pathlib import Path

from bot.app import App
from bot.cli.terminal.lines import Line, send
from bot.core.context import real_clock
from bot.core.logs import set_up_logs
from bot.features.fineract.pull import pull
from bot.gateways.fineract import client
from config.settings import Settings
from ledger.store.fineract import receipts
from ledger.store.lending import loans
from ledger.store.maintenance.opening import create_book
from tests.lender import HESABU, hesabu
from tests.servers.fineract import LOST, SLOW, STORED_ERROR, Fineract
from tests.servers.loopback import eventually, on_loopback
from tests.servers.mishaps import HANG_UP
from tests.serving import Serve

OFFICER = "Rose Chebet"
FAILING = 0.1
MISHAPS = (LOST, HANG_UP, SLOW, STORED_ERROR, 409, 425, 502, 503)
UNDONE = 0.1  # of the repayments
POSTINGS_A_LOAN = 5
MOST_MB = 500
BASELINE_LOANS = 500


@contextmanager
def lender_with(loans_count):
    """Loans of 12 monthly instalments, of which up to 9 are paid. Gives the stand-in, settings and variables."""
    fineract, today = Fineract(real_clock), real_clock().date()
    for number in range(loans_count):
        borrower, months = fineract.add_client(f"Borrower {number}", str(10_000 + number)), number % 10
        loan = fineract.lend(borrower, 60_000, today - timedelta(days=31 * months + 2))
        for row in loan.rows[:months]:
            fineract.enter(loan, 5610, row["dueDate"])
    with tempfile.TemporaryDirectory() as folder, on_loopback(fineract.site) as origin:
        own = fineract.settings(origin)
        settings = Settings(home=Path(folder) / "home", fineract=own, worker={"messages_a_minute": 10**6})
        create_book(settings).close()
        yield fineract, settings, {f"HESABU_FINERACT__{name.upper()}": value for name, value in own.items()}


def postings(count=1000, kills=20, seed=1):
    set_up_logs(Settings(), logging.ERROR)
    logging.getLogger("uvicorn.error").disabled = True  # or the stand-in logs each connection that it drops
    chance = random.Random(seed)
    with lender_with(count // POSTINGS_A_LOAN) as (fineract, settings, variables), closing(create_book(settings)) as db:
        app, wanted, cut_short = App(settings, db), Counter(), 0
        pull(app, every_loan=True)
        before = _transactions(fineract)
        fineract.mishaps.next = _failing(random.Random(seed), failed := Counter())
        serve = Serve(settings.home, **variables, HESABU_FINERACT__TIMEOUT_S="3")
        for _ in range(kills):
            wanted += _collect(app, chance, len(fineract.loans), count // kills)
            target = fineract.calls["repay"] + chance.randrange(1, count // kills // 2)
            serve.start()
            eventually(lambda target=target: fineract.calls["repay"] >= target, timeout_s=120)
            serve.kill()
            cut_short += bool(receipts.waiting(db))
        with serve:
            eventually(lambda: time.sleep(1) or not receipts.waiting(db), timeout_s=900)
        calls, got = fineract.calls.total(), _transactions(fineract) - before
        fineract.mishaps.next = lambda call: None
        theirs = {f"{loan.id:09}": loan.outstanding for loan in fineract.loans.values()}
        faults = {
            "lost": (wanted - got).total(),
            "doubled": (got - wanted).total(),
            "refused": len(receipts.refused(db)),
            "cents_apart": sum(abs(one.latest().outstanding.minor - theirs[one.loan_id]) for one in loans.where(db)),
            "unreconciled": "do not: 0." not in hesabu(settings.home, "fineract", "reconcile", **variables).stdout,
            "unsound": hesabu(settings.home, "audit", "verify").returncode,
        }
    reversals = sum(times for (*_, is_reversed), times in wanted.items() if is_reversed)
    sizes = {"repayments": wanted.total(), "reversals": reversals, "kills": kills, "kills_with_work_left": cut_short}
    return sizes | {"calls": calls, "failed_calls": failed.total()}, faults


def sync(count=10_000):
    with lender_with(count) as (fineract, settings, variables):
        sample, started = min(count, BASELINE_LOANS), time.perf_counter()
        for id in range(1, sample + 1):
            client.Fineract(settings.fineract).loan(id)
        baseline_s = (time.perf_counter() - started) * count / sample
        fineract.calls.clear()

        started = time.perf_counter()
        runs = [_sync(settings, variables, killed_at) for killed_at in (count // 2, None)]
        took_s, reads = time.perf_counter() - started, fineract.calls["loan"]
        with closing(create_book(settings)) as db:
            ours = {one.loan_id: one.latest().outstanding.minor for one in loans.where(db)}
            started = time.perf_counter()
            pull(App(settings, db), every_loan=False)
            again_s = time.perf_counter() - started
        peak_mb = max(peak for _, peak in runs)
        faults = {
            "wrong_loans": sum(ours.get(f"{one.id:09}") != one.outstanding for one in fineract.loans.values()),
            "over_memory": peak_mb > MOST_MB,
            "not_resumed": runs[1][0][0] < count // 2,
            "unsound": hesabu(settings.home, "audit", "verify").returncode,
        }
    times = {"seconds": round(took_s), "only_reading_s": round(baseline_s), "scheduled_pull_s": round(again_s)}
    sizes = {"loans": count, "repayments": _transactions(fineract).total(), "read_twice": reads - count}
    return sizes | times | {"peak_mb": peak_mb, "progress_lines": sum(len(steps) for steps, _ in runs)}, faults


def _collect(app, chance, loans_count, count):
    """Notes through the whole pipeline. Gives what Fineract must come to hold."""
    wanted = Counter()
    for _ in range(count):
        number, cents, is_undone = (
            chance.randrange(loans_count),
            chance.randrange(10_000, 200_000),
            chance.random() < UNDONE,
        )
        answer = _agreed(app, text=f"{10_000 + number} paid KES {Decimal(cents).scaleb(-2)}")
        if is_undone:
            _agreed(app, button=_first_button(answer))
        wanted[number + 1, cents, is_undone] += 1
    return wanted


def _agreed(app, **line):
    answer = send(app, Line(who=OFFICER, **line))
    if answer.outcome == "confirm":
        answer = send(app, Line(who=OFFICER, button=_first_button(answer)))
    assert answer.outcome == "done", answer
    return answer


def _first_button(answer):
    return next(button["data"] for reply in answer.replies if reply["to"] == OFFICER for button in reply["buttons"])


def _failing(chance, failed):
    def next_mishap(call):
        if call != "any" or chance.random() >= FAILING:
            return None
        failed[mishap := chance.choice(MISHAPS)] += 1
        return mishap

    return next_mishap


def _transactions(fineract):
    return Counter(
        (loan.id, one.cents, one.is_reversed) for loan in fineract.loans.values() for one in loan.transactions
    )


def _sync(settings, variables, killed_at):
    """Gives each count that it showed, and its peak memory in MB."""
    env, steps, peak_mb = os.environ | variables | {"HESABU_HOME": str(settings.home)}, [], 0
    with subprocess.Popen([HESABU, "fineract", "sync"], env=env, stderr=subprocess.PIPE, text=True) as process:
        for line in process.stderr:
            steps.append(int(line.split()[0].replace(",", "")))
            if peak := re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
                peak_mb = int(peak[1]) // 1024
            if killed_at and steps[-1] >= killed_at:
                time.sleep(0.3)  # so that it dies inside a batch
                process.kill()
                break
    assert killed_at or process.returncode == 0
    return steps, peak_mb


if __name__ == "__main__":
    figures, faults = {"postings": postings, "sync": sync}[sys.argv[1]](*map(int, sys.argv[2:]))
    print(figures | faults)
    sys.exit(any(faults.values()))
