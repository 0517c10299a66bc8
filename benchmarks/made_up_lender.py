"""A made-up lender for the benchmarks, and its officers on a stand-in Telegram."""

import json
import os
import statistics
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

from bot.core.context import real_clock
from config.settings import Settings
from ledger.store.maintenance.opening import create_book
from tests.crashes import book
from tests.crashes.intentions import SETTINGS
from tests.servers.telegram import BotApi

OFFICERS = 100


@contextmanager
def made_up_lender(loans=1000, officers=OFFICERS, repayments_each=10, **sections):
    """Gives its settings."""
    with tempfile.TemporaryDirectory() as folder:
        own = SETTINGS | {"operations": {"backup_every_hours": 0}} | sections
        settings = Settings(home=Path(folder) / "home", **own)
        with closing(create_book(settings)) as db:
            book.fill(db, real_clock(), loans_count=loans, officers=officers, repayments_each=repayments_each)
        (settings.home / "hesabu.toml").write_text(_as_toml(own))
        yield settings


@contextmanager
def on_telegram(settings, officers=OFFICERS):
    """Gives the server, and each officer's phone."""
    with BotApi().running() as api, closing(create_book(settings)) as db:
        phones = {book.officer(number): api.user() for number in range(officers)}
        book.link(db, real_clock(), "telegram", {officer: phone.id for officer, phone in phones.items()})
        for phone in phones.values():
            phone.has_started = True
        yield api, phones


def note(number, loans=1000):
    """No two have the same loan and sum, so each is booked at once."""
    return f"{book.borrower(number * 7919 % loans)} paid {100 + number // loans}"


def percentile(values, rank):
    return statistics.quantiles(values, n=100, method="inclusive")[rank - 1]


class Stopwatch:
    """Wall time, and the processor time of this process and of the children that have ended."""

    def __init__(self):
        self._start = self._now()

    def each_ms(self, count):
        return tuple(1000 * (now - start) / count for now, start in zip(self._now(), self._start, strict=True))

    @staticmethod
    def _now():
        return time.perf_counter(), sum(os.times()[:4])


def timed_ms(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return 1000 * (time.perf_counter() - start)


def _as_toml(sections):
    given = ((name, key, value) for name, section in sections.items() for key, value in section.items())
    return "\n".join(f"{name}.{key} = {json.dumps(value)}" for name, key, value in given if value is not None)
