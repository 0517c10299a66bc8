"""Weeks and months, as a request names them: "this week", "mwezi uliopita", "in February"."""

from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

import regex
from dateutil.relativedelta import relativedelta

from config.commands.words import wordings, words
from config.replies import Phrase, say
from graphs.reading.note import Note

_STEPS = {"last": -1, "this": 0, "next": 1}
_YEAR = regex.compile(r"[ ,-]{1,2}(20[1-4]\d)(?![\w/]|[.,]\d)")


class Period(NamedTuple):
    first: date
    last: date

    @classmethod
    def parse(cls, stored: str) -> "Period":
        return cls(*map(date.fromisoformat, stored.split("/")))

    def __str__(self) -> str:
        return f"{self.first}/{self.last}"

    @property
    def phrase(self) -> Phrase:
        return say("common.day" if self.first == self.last else "common.period", day=self.first, last=self.last)


def periods_in(note: Note, *, ahead: bool) -> Iterator[tuple[int, int, Period]]:
    """With where each stands. A month with no year is the nearest one, ahead or behind."""
    today = note.scene.today
    for which, step in _STEPS.items():
        monday = today + timedelta(weeks=step, days=-today.weekday())
        periods = {"week": Period(monday, monday + timedelta(days=6)), "month": _month(today, step)}
        periods["year"] = Period(date(today.year + step, 1, 1), date(today.year + step, 12, 31))
        for unit, period in periods.items():
            yield from ((*found.span(), period) for found in words(f"period.{which}_{unit}").finditer(note.text))
    for which in ("last", "next"):
        for found in regex.finditer(
            rf"(?i){wordings(f'period.{which}')} (\d{{1,3}}) {wordings('period.days')}", note.text
        ):
            other = today + timedelta(days=_STEPS[which] * int(found[1]))
            yield *found.span(), Period(min(today, other), max(today, other))
    for token in (token for clause in note.clauses for token in clause.all("month")):
        step = int(token.tags["month"]) - today.month
        if year := _YEAR.match(note.text, token.end):
            yield token.start, year.end(), _month(today, step + 12 * (int(year[1]) - today.year))
        elif token.text != "may" and token.start > 0:  # "may I see"
            yield token.start, token.end, _month(today, step % 12 if ahead else -(-step % 12))


def _month(today: date, step: int) -> Period:
    return Period(today + relativedelta(months=step, day=1), today + relativedelta(months=step, day=31))
