"""Days, however they are named, and times of day, which must not be taken for sums."""

import re
from dataclasses import dataclass
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from graphs.reading.entities.names import Roster
from graphs.reading.entities.numerals import small
from graphs.reading.tokens import Found, Row, Token

FURTHEST_WITHOUT_YEAR = timedelta(days=183)  # "28/12", said in January, is last year's
_OPENERS = (
    "calendar", "figure", "numeral", "ordinal", "day", "weekday", "month", "month_end", "day_of_month", "within",
    "article", "last", "next", "days", "weeks",
)  # fmt: skip


@dataclass(frozen=True, slots=True)
class When:
    """A day as it is meant in the past tense and in the future. None where there is no such day, or no telling."""

    past: date | None
    future: date | None

    @classmethod
    def fixed(cls, day: date | None) -> "When":
        return cls(day, day)


class Calendar:
    def __init__(self, today: date, roster: Roster) -> None:
        self.today = today
        self.roster = roster

    def find(self, row: Row, at: int) -> Found | None:
        if not row[at].has(*_OPENERS) or (self.roster.has_name(row[at].key) and not row[at - 1].has("for")):
            return None  # a borrower may be called Mangal or Sunday
        finders = (self._in_figures, self._with_month, self._counted, self._weekday, self._named, self._day_of_month)
        for find in finders:
            if found := find(row, at):
                return row.join(at, found[1], "date " + self._side_of(found[0], row[at]), found[0])
        return None

    def _side_of(self, when: When, first: Token) -> str:
        if when.past is None or when.past < self.today:
            return "by_tense" if when.past != when.future else "gone"
        ahead = "ahead spoken" if first.has("day", "next", "within") else "ahead"
        return "today" if when.future == self.today else ahead

    def _in_figures(self, row: Row, at: int) -> tuple[When, int] | None:
        announced = row[at].has("day_of_month")
        at += announced
        if row[at].has("calendar"):
            parts = [int(part) for part in re.split("[-./]", row[at].key)]
            day, month, *year = parts[::-1] if parts[0] > 999 else parts
            return self._on(day, month, *year), at + 1
        announced = announced or row[at - 1].has("on")
        dashed = row[at + 1].key == "-" and row.touches(at + 1) and row.touches(at + 2)
        written = row[at].key + "." + row[at + 2].key if dashed else row[at].key
        if announced and (match := re.fullmatch(r"(\d\d?)\.(\d\d?)", written, re.ASCII)):
            return self._on(int(match[1]), int(match[2])), at + (3 if dashed else 1)
        return None

    def _with_month(self, row: Row, at: int) -> tuple[When, int] | None:
        at += row[at].has("day_of_month")
        if (
            row[at].has("month")
            and not row[at].has("shy")
            and (day := _day_number(row, row.skip(at + 1, "filler", most=1)))
        ):
            if row[day[1]].has("scale", "currency", "figure") and not _year(row, day[1]):
                return None
            month, stop = int(row[at].tags["month"]), day[1]
        elif day := _day_number(row, at):
            place = row.skip(day[1], "of", "dash", "slash", "day_of_month_before", most=1)
            if row[place].has("month"):
                month, stop = int(row[place].tags["month"]), place + 1
            elif (
                row[place].has("months")
                and row[place].has("label")
                and (numbered := _day_number(row, row.skip(place + 1, "of")))
            ):
                month, stop = numbered
            else:
                return None
        else:
            return None
        year_at = row.skip(stop, "comma", "dash", "slash", most=1)
        year = _year(row, year_at)
        if year_at > stop and row.touches(year_at) and row[year_at].key == str(self.today.year % 100):
            year = self.today.year  # "6-Mar-26"
        if year is not None and abs(year - self.today.year) <= 1:
            return self._on(day[0], month, year), year_at + 1
        return self._on(day[0], month), stop

    def _counted(self, row: Row, at: int) -> tuple[When, int] | None:
        """As in "3 days ago", "do din baad" and "baada ya siku tatu"."""
        within = row[at].has("within")
        first = at + within
        count: tuple[int, int] | None
        if row[first].has("label") and row[first].has("days", "weeks") and (count := small(row, first + 1)):
            unit, stop = row[first], count[1]
        elif count := (1, first + 1) if row[first].has("article") else small(row, first):
            unit, stop = row[count[1]], count[1] + 1
        else:
            return None
        if unit.has("extra") and row[stop].has("days"):  # "two more days"
            unit, stop, within = row[stop], stop + 1, True
        if not unit.has("days", "weeks"):
            return None
        span = timedelta(days=count[0] * (7 if unit.has("weeks") else 1))
        if row[stop].has("ago"):
            return When.fixed(self.today - span), stop + 1
        if row[stop].has("hence", "inside"):
            return When(self.today, self.today + span), stop + 1
        return (When(self.today, self.today + span), stop) if within else None

    def _weekday(self, row: Row, at: int) -> tuple[When, int] | None:
        before = _week(row, at)
        place = (
            row.skip(before[1], "for", "comma", most=1)
            if before
            else at + (row[at].has("last", "next") and not row[at].has("day"))
        )
        if not row[place].has("weekday"):
            return None
        weekday, stop = int(row[place].tags["weekday"]), place + 1
        if week := before or _week(row, row.skip(stop, "of", most=1)):
            monday = self.today - timedelta(days=self.today.weekday())
            return When.fixed(monday + timedelta(weeks=week[0], days=weekday)), max(stop, week[1])
        past = self.today - timedelta(days=(self.today.weekday() - weekday - 1) % 7 + 1)
        future = self.today + timedelta(days=(weekday - self.today.weekday() - 1) % 7 + 1)
        trailing = row[stop].has("last", "next") and row[stop].has("trails")
        which = row[stop] if trailing else row[at]
        if which.has("last"):
            return When.fixed(past), stop + trailing
        return When.fixed(future) if which.has("next") else When(past, future), stop + trailing

    def _named(self, row: Row, at: int) -> tuple[When, int] | None:
        if row[at].has("month_end"):
            last = self.today + relativedelta(day=31)
            return When(self.today.replace(day=1) - timedelta(days=1), last), at + 1
        offset = row[at].tags.get("day")
        of_the_week = row[at].has("last") and row[at - 1].has("weeks", "months") and not row[at + 1].has("some_time")
        if offset is None or of_the_week:  # "wiki jana" is last week, but "jana jioni" yesterday evening
            return None
        days = timedelta(days=int(offset.lstrip("±")))
        return When(self.today - days if offset[0] == "±" else self.today + days, self.today + days), at + 1

    def _day_of_month(self, row: Row, at: int) -> tuple[When, int] | None:
        announced = row[at].has("day_of_month")
        day = _day_number(row, at + announced)
        if day is None:
            return None
        number, stop = day
        if row[stop].has("day_of_month_before"):
            stop += 1
        elif not (announced or _is_bare_ordinal_day(row, at, stop) or self._is_hindi_day(row, at, stop)):
            return None
        months = (self.today + relativedelta(months=step) for step in range(-2, 3))
        days = [found for month in months if (found := valid_day(month.year, month.month, number))]
        past = max((found for found in days if found <= self.today), default=None)
        return When(past, min((found for found in days if found >= self.today), default=None)), stop

    def _is_hindi_day(self, row: Row, at: int, stop: int) -> bool:
        """As in "15 ko dega"."""
        is_a_day = row[at].has("figure") and row[at].key not in self.roster and not row[at - 1].has("number", "figure")
        return is_a_day and row[stop].has("on_after") and int(row[at].key) <= 31

    def _on(self, day: int, month: int, year: int | None = None) -> When:
        if year is not None:
            return When.fixed(valid_day(year + 2000 if year < 100 else year, month, day))
        days = (valid_day(self.today.year + step, month, day) for step in (-1, 0, 1))
        return When.fixed(next((d for d in days if d and abs(d - self.today) <= FURTHEST_WITHOUT_YEAR), None))


def valid_day(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None


def _year(row: Row, at: int) -> int | None:
    key = row[at].key
    return int(key) if re.fullmatch(r"20[2-9]\d", key, re.ASCII) and not row[at + 1].has("currency") else None


def _week(row: Row, at: int) -> tuple[int, int] | None:
    """-1 for "last week" and 1 for "wiki ijayo", with the place after it."""
    for unit, which in ((at, at + 1), (at + 1, at)):
        if row[unit].has("weeks") and row[which].has("last", "next"):
            return -1 if row[which].has("last") else 1, at + 2
    return None


def _day_number(row: Row, at: int) -> tuple[int, int] | None:
    if row[at].has("ordinal"):
        return int(row[at].tags["ordinal"]), at + 1
    if row[at].has("figure"):
        if not (row[at].key.isdigit() and len(row[at].key) <= 2):
            return None
        return int(row[at].key), at + 1 + _has_ordinal_ending(row, at)
    day = small(row, at)
    if day and day[0] in (20, 30) and row[day[1]].has("ordinal"):
        return day[0] + int(row[day[1]].tags["ordinal"]), day[1] + 1
    return day


def _has_ordinal_ending(row: Row, at: int) -> bool:
    return row[at + 1].has("ordinal_ending") and row.touches(at + 1)


def _is_bare_ordinal_day(row: Row, at: int, stop: int) -> bool:
    """As in "on the 5th", but not "her 5th instalment"."""
    if not (row[stop - 1].has("ordinal") or _has_ordinal_ending(row, at)):
        return False
    if row[stop].has("instalment", "payment", "label", "unit", "loan", "unknown", "numeral", "occasion"):
        return False
    lead = row[row.skip(at - 1, "determiner", step=-1, most=1)]
    return lead.has("before_a_day") or row[stop].has("recipient") or not row[stop - 1].has("ordinal")


def time_of_day(row: Row, at: int) -> Found | None:
    """A time, an ordinal or a ratio: digits that are never money."""
    token = row[at]
    if token.has("time", "calendar"):
        return row.join(at, at + 1 + row[at + 1].has("clock"), "count time" if token.has("time") else "count")
    if not token.has("figure"):
        return None
    clocklike = re.fullmatch(r"\d\d?(?:\.[0-5]\d)?", token.key) is not None
    if _has_ordinal_ending(row, at) or (row[at + 1].has("clock") and (clocklike or row.touches(at + 1))):
        return row.join(at, at + 2, "count" if _has_ordinal_ending(row, at) else "count time")
    announced = row[at - 1].has("at", "hour") or (row[at - 1].has("roughly") and "." in token.key)
    if clocklike and announced and not row[at + 1].has("scale", "currency"):
        return row.join(at, at + 1, "count time")
    return None
