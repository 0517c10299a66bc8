"""Speed and memory, each beside its baseline.

python -m benchmarks.speed [throughput] [single] [start] [latency] [size] [age] [memory] [commands] [workers]
"""

import asyncio
import json
import os
import re
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from datetime import timedelta
from pathlib import Path

from sqlalchemy import func, select, text

from benchmarks import baseline
from benchmarks.made_up_lender import OFFICERS, Stopwatch, made_up_lender, note, on_telegram, percentile, timed_ms
from bot.app import App
from bot.cli import tune_collector
from bot.cli.serve import warm_up
from bot.core.context import AppContext, real_clock
from bot.core.reception import receive
from bot.messages import Incoming
from bot.turns.direct import converse
from bot.worker.worker import Worker
from ledger.store import proposals
from ledger.store.maintenance.opening import open_book
from ledger.store.messaging.queues import INBOX
from ledger.store.schema.book import repayments
from tests.crashes import book
from tests.lender import hesabu
from tests.postgres import new_database
from tests.servers.loopback import eventually, on_loopback
from tests.servers.model import ScriptedModel, extraction
from tests.serving import Serve

TURNS_EACH = 10
ROUNDS = 5


def throughput():
    """100 senders. Each message is stored in a commit of its own, and the clock stops when every reply is queued."""
    rounds = []
    tune_collector()
    for _ in range(ROUNDS):
        with made_up_lender() as settings, closing(open_book(settings)) as db:
            app = App(settings, db)
            warm_up()
            empty = asyncio.run(baseline.turn_ms(settings.home / "baseline.db", OFFICERS, TURNS_EACH))
            rounds.append((*asyncio.run(_turn_ms(app)), *empty))
            assert _booked(db) == OFFICERS * TURNS_EACH
    wall, processor, empty_wall, empty_processor = map(statistics.median, zip(*rounds, strict=True))
    print(f"throughput: {processor:.1f} ms of processor time a turn, and {wall:.1f} ms of wall time")
    print(f"  baseline: {empty_processor:.1f} ms and {empty_wall:.1f} ms")
    print(f"  its rate: {empty_processor / processor:.2f} times (bar 1.0), and {empty_wall / wall:.2f} in wall time")


async def _turn_ms(app):
    running, stopwatch = asyncio.create_task(Worker(app, {}).turns.run()), Stopwatch()
    await asyncio.to_thread(lambda: [receive(app, [_incoming(number)]) for number in range(OFFICERS * TURNS_EACH)])
    while INBOX.backlog(app.db)[0]:
        await asyncio.sleep(0.05)
    running.cancel()
    return stopwatch.each_ms(OFFICERS * TURNS_EACH)


def single():
    """One message at a time through Telegram, with the receipt to the borrower: from sending it to seeing the reply."""
    with (
        made_up_lender() as settings,
        on_telegram(settings) as (api, phones),
        Serve(settings.home, **api.variables) as serve,
    ):
        rounds = []
        for start in range(0, 100 * (ROUNDS + 1), 100):
            before = _processor_s(serve.process.pid)
            times = _reply_times_ms(list(phones.values()), range(start, start + 100), a_second=10)
            rounds.append((statistics.median(times), 10 * (_processor_s(serve.process.pid) - before)))
    wall, processor = map(statistics.median, zip(*rounds[1:], strict=True))
    print(f"single: {wall:.1f} ms to the reply (bar 22), and {processor:.1f} ms of the server's processor time in all")


def _processor_s(pid):
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def start():
    """EARLIER names a checkout of another version, which then runs by turns with this one."""
    folders = {"this": Path.cwd()} | ({"earlier": Path(os.environ["EARLIER"])} if "EARLIER" in os.environ else {})
    portfolio = Path("tests/notes/dev/portfolio.csv").resolve()
    line = json.dumps({"as": "amina", "text": "8832 paid 500"})
    for arguments in (["demo"], ["chat", "--jsonl"]):
        rounds = {name: [] for name in folders}
        for _ in range(ROUNDS + 1):
            for name, folder in folders.items():
                with tempfile.TemporaryDirectory() as home:
                    for setting_up in [["init"], ["import", portfolio]] * ("chat" in arguments):
                        hesabu(home, *setting_up, PYTHONPATH=str(folder))
                    stopwatch = Stopwatch()
                    assert not hesabu(home, *arguments, stdin=line, PYTHONPATH=str(folder)).returncode
                    rounds[name].append(stopwatch.each_ms(1))
        for name, times in rounds.items():
            wall, processor = map(statistics.median, zip(*times[1:], strict=True))
            print(f"hesabu {arguments[0]}, {name} version: {wall:.0f} ms, and {processor:.0f} ms of processor time")


def latency():
    """20 messages a second through Telegram for 20 s: alone, and in the spells when 50 others wait on a 5 s model."""
    model = ScriptedModel()
    model.will_say(extraction("none"), after_s=5)
    with (
        on_loopback(model.site) as origin,
        made_up_lender(officers=150, model={"name": "slow", "base_url": f"{origin}/v1"}) as settings,
        on_telegram(settings, 150) as (api, phones),
        Serve(settings.home, **api.variables),
    ):
        quick, slow = list(phones.values())[:100], list(phones.values())[100:]
        _reply_times_ms(quick, range(40))
        alone = _reply_times_ms(quick, range(100, 500))
        spells = [_beside_waiting(model, slow, quick, range(start, start + 50)) for start in range(500, 950, 50)]
        beside = [taken for spell in spells[1:] for taken in spell]  # the first call loads the model's client
    print(f"latency: median {percentile(alone, 50):.0f} ms, p99 {percentile(alone, 99):.0f} ms (bar 100)")
    ratio = percentile(beside, 99) / percentile(alone, 99)
    print(f"beside a slow model: median {percentile(beside, 50):.0f} ms, p99 {percentile(beside, 99):.0f} ms")
    print(f"                     {ratio:.2f} times (bar 2)")


def _beside_waiting(model, slow, quick, numbers):
    """From when the last of the slow senders has reached the model."""
    calls = len(model.requests)
    for place, phone in enumerate(slow):
        phone.shown.clear()
        phone.say(f"{book.borrower(place)} paid {numbers[0]} zxqv 77 blorp 31")
    eventually(lambda: len(model.requests) >= calls + len(slow), 60)
    times = _reply_times_ms(quick, numbers)
    eventually(lambda: all(phone.shown for phone in slow), 60)
    return times


def _reply_times_ms(phones, numbers, a_second=20, loans=1000):
    start, sent = time.perf_counter(), {phone: [] for phone in phones}
    for phone in phones:
        phone.shown.clear()
    for place, number in enumerate(numbers):
        time.sleep(max(0, start + place / a_second - time.perf_counter()))
        phone = phones[number % len(phones)]
        sent[phone].append(time.perf_counter())
        phone.say(note(number, loans))
    eventually(lambda: all(len(phone.got("Booked")) == len(times) for phone, times in sent.items()), 120)
    return [1000 * (shown.at - at) for phone in phones for shown, at in zip(phone.shown, sent[phone], strict=True)]


def size():
    """Turns on the two books alternate, so that both meet the same noise."""
    with made_up_lender(loans=1000) as small, made_up_lender(loans=100_000) as large:
        apps = {loans: App(settings, open_book(settings)) for loans, settings in ((1000, small), (100_000, large))}
        times = {loans: [] for loans in apps}
        for number in range(600):
            for loans, app in apps.items():
                times[loans].append(timed_ms(converse, app, _incoming(number, loans=loans)))
    few, many = (statistics.median(some) for some in times.values())
    print(f"size: a turn takes {many:.1f} ms with 100,000 loans and 1,000,000 repayments, {few:.1f} ms with 1,000")
    print(f"      {many / few:.2f} times (bar 1.1)")


def age():
    """A sender with 10,000 messages behind them takes turns with one who has 100. Each has a card open throughout."""
    with made_up_lender(loans=10_000, repayments_each=0) as settings, closing(open_book(settings)) as db:
        app, numbers = App(settings, db), iter(range(20_000))

        def send(officer, **fields):
            converse(app, _incoming(next(numbers), loans=10_000, officer=officer).model_copy(update=fields))

        for officer, history in ((0, 10_000), (1, 100)):
            send(officer, text=f"{book.borrower(officer)} paid 12,000")
            for seconds_ago in range(history + 60, 60, -1):  # or the flood check would count thousands in its minute
                send(officer, sent_at=real_clock() - timedelta(seconds=seconds_ago))
        pairs = [(timed_ms(send, 0), timed_ms(send, 1)) for _ in range(200)]
        old, young = map(statistics.median, zip(*pairs, strict=True))
        kept = db.execute(text("SELECT count(*) FROM checkpoints WHERE thread_id = 'officer0'")).scalar()
        cards = len(proposals.open_of(db, book.officer(0), real_clock()))
    print(f"age: message 10,000 takes {old:.1f} ms, message 100 {young:.1f} ms; {kept} checkpoint, {cards} open card")


def memory():
    """Through Telegram, as fast as it goes. MESSAGES gives a shorter run than the hour that this takes."""
    messages, unhindered = int(os.environ.get("MESSAGES", 100_000)), {"messages_a_second": 1000}
    with (
        made_up_lender(loans=10_000, repayments_each=0, telegram=unhindered) as settings,
        on_telegram(settings) as (api, phones),
        Serve(settings.home, **api.variables) as serve,
    ):
        for sent in range(500, messages + 1, 500):
            _reply_times_ms(list(phones.values()), range(sent - 500, sent), a_second=1000, loans=10_000)
            if sent == 500 or sent % (messages // 10) == 0:
                status = Path(f"/proc/{serve.process.pid}/status").read_text()
                now, peak = (int(re.search(rf"{name}:\s+(\d+)", status)[1]) / 1024 for name in ("VmRSS", "VmHWM"))
                print(f"memory: {now:.0f} MB after {sent:,} messages, {peak:.0f} at its peak (bar 250)", flush=True)


def commands():
    with made_up_lender() as settings:
        converse(App(settings, open_book(settings)), _incoming(0))
        for arguments, bar_s in ((["--help"], 0.5), (["audit", "tail"], 1)):
            taken_ms = statistics.median(timed_ms(hesabu, settings.home, *arguments) for _ in range(7))
            print(f"hesabu {' '.join(arguments)}: {taken_ms / 1000:.2f} s (bar {bar_s})")


def workers():
    """Needs TEST_POSTGRES_URL. It counts until every turn is committed, with the outbox running too."""
    for count in (1, 2, 4):
        with new_database() as url, made_up_lender(database={"url": url}) as settings, ExitStack() as running:
            db = running.enter_context(closing(open_book(settings)))
            for _ in range(count):
                running.enter_context(Serve(settings.home))
            start = time.perf_counter()
            receive(AppContext(settings, db), [_incoming(number) for number in range(OFFICERS * TURNS_EACH)])
            while INBOX.backlog(db)[0]:
                time.sleep(0.1)
            rate = OFFICERS * TURNS_EACH / (time.perf_counter() - start)
            assert _booked(db) == OFFICERS * TURNS_EACH
        print(f"PostgreSQL, {count} workers: {rate:.0f} turns a second")


def _incoming(number, loans=1000, officer=None):
    sender = book.officer(number % OFFICERS if officer is None else officer)
    route = {"channel": "benchmark", "key": str(number), "person": sender, "address": sender}
    return Incoming(**route, sent_at=real_clock(), text=note(number, loans))


def _booked(db):
    return db.execute(select(func.count()).where(repayments.c.booked_by != "past")).scalar()


MEASURES = (throughput, single, start, latency, size, age, memory, commands, workers)

if __name__ == "__main__":
    measures = {measure.__name__: measure for measure in MEASURES}
    for name in sys.argv[1:] or measures:
        measures[name]()
