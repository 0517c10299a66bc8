"""Choosing a first due date, and moving due dates for holidays and meeting days."""

from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal
from itertools import count

from ledger.schedule import Frequency, periods_after


def periods_between(start: date, end: date, frequency: Frequency) -> Decimal:
    """Whole periods, and the days that are left over as a share of the period that they fall in."""
    whole = next(periods for periods in count() if periods_after(start, periods + 1, frequency) > end)
    opens, closes = periods_after(start, whole, frequency), periods_after(start, whole + 1, frequency)
    return whole + Decimal((end - opens).days) / (closes - opens).days


def first_due_on_weekday(disbursed_on: date, frequency: Frequency, weekday: int) -> date:
    """The `weekday` (Monday is 0) that is nearest to one period after the payout, and never on or before it."""
    usual = periods_after(disbursed_on, 1, frequency)
    return _next_weekday(max(usual - timedelta(days=3), disbursed_on + timedelta(days=1)), weekday)


def moved(days: Iterator[date], first: date, to: date) -> Iterator[date]:
    """What is due from `first` up to `to` is due on `to`. Later dates stay."""
    return (to if first <= day < to else day for day in days)


def pushed_back(days: Iterator[date], first: date, to: date) -> Iterator[date]:
    """Nothing is due from `first` up to `to`, so each later instalment takes a later date."""
    return (day for day in days if not first <= day < to)


def on_meeting_days(days: Iterator[date], first: date, meeting: date) -> Iterator[date]:
    """From `first` on, each date waits for the weekday of `meeting`."""
    return (day if day < first else _next_weekday(day, meeting.weekday()) for day in days)


def _next_weekday(day: date, weekday: int) -> date:
    return day + timedelta(days=(weekday - day.weekday()) % 7)
