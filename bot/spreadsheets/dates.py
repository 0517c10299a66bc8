"""A date in a cell. Where the order of day and month is open, every reading is kept for the file to settle."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import cache

from babel.dates import get_day_names, get_month_names
from dateutil import parser

from bot.spreadsheets.conventions import BadCell, Readings
from config.countries import COUNTRIES
from config.languages import LANGUAGES

YEARS = range(1990, 2100)
SERIALS = range(32874, 73051)  # those years as a spreadsheet counts days
YEARS_PUT_FIRST = range(20, 32)  # 26/02/11 may be in 2026, but 11/02/26 is not in 2011

DAY_ZERO = date(1899, 12, 30)
_TIME = re.compile(
    r"(?:t|,? (?:at )?)(\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?) ?(?:(z|utc|gmt|[+-]\d\d(?::?\d\d)?)|eat|ist)?$"
)
_SERIAL = re.compile(r"(\d{5})(?:[.,]\d+)?")
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:\d{6})?")
_PARTS = re.compile(r"\d+|[^\d\s/.,'’\-‐–]+")
_FILLERS = {"st", "nd", "rd", "th", "of"}
_MPESA_CODE = re.compile(r"(?<![A-Z0-9])[A-Z][A-L][1-9A-V][A-Z0-9]{7}(?![A-Z0-9])")
_MPESA_YEAR_ZERO = 1996  # so that U, which is 30 in base 36, is 2026
_NOT_A_DATE = "is not a date. Write it like 2026-02-11"


def read(text: str) -> date | Readings:
    text = text.casefold()
    if (serial := _SERIAL.fullmatch(text)) and int(serial[1]) in SERIALS:
        return DAY_ZERO + timedelta(days=int(serial[1]))
    time = _TIME.search(text)
    days = _days(text[: time.start()] if time else text)
    if not days:
        raise BadCell(_NOT_A_DATE)
    if time and time[2]:
        days = {order: _local_day(day, f"{time[1]} {time[2]}") for order, day in days.items()}
    return days.get("") or Readings("dates", days)


def of_mpesa_codes(text: str) -> dict[str, date]:
    """Each word that could be an M-Pesa code, with the day that its first three characters stand for."""
    days = {}
    for code in _MPESA_CODE.findall(text.upper()):
        year, month, day = (int(character, 36) for character in code[:3])
        with suppress(ValueError):
            days[code] = date(_MPESA_YEAR_ZERO + year, month - 9, day)
    return days


def _days(text: str) -> dict[str, date]:
    """By order of writing, or under "" where there is only one way to read it."""
    compact = _COMPACT.fullmatch(text)
    parts = list(compact.groups()) if compact else _PARTS.findall(text)
    months = [_months()[part] for part in parts if part in _months()]
    figures = [part for part in parts if part.isdecimal() and len(part) <= 4]
    others = [part for part in parts if part not in (*figures, *_FILLERS) and part not in _months()]
    if not set(others) <= _weekdays() or len(months) > 1 or len(months) + len(figures) != 3:
        return {}
    if months:
        day, year = sorted(figures, key=lambda figure: len(figure) == 4)
        return _real({"": (year, str(months[0]), day)})
    first, second, third = figures
    if len(first) == 4:
        return _real({"": (first, second, third)})
    orders = {"dmy": (third, second, first), "mdy": (third, first, second)}
    if len(third) <= 2 and int(first) in YEARS_PUT_FIRST:
        orders["ymd"] = (first, second, third)
    return _real(orders)


def _real(orders: dict[str, tuple[str, str, str]]) -> dict[str, date]:
    days = {}
    for order, (year, month, day) in orders.items():
        full_year = int(year) + 2000 if len(year) == 2 else int(year)
        if full_year in YEARS:
            with suppress(ValueError):
                days[order] = date(full_year, int(month), int(day))
    return days


def _local_day(day: date, time: str) -> date:
    """Midnight in Nairobi is exported as 21:00 UTC of the day before."""
    try:
        moment: datetime = parser.parse(f"{day} {time.upper()}")
        local = [moment.astimezone(country.zone) for country in COUNTRIES.values()]
    except ValueError:
        raise BadCell(_NOT_A_DATE) from None
    if any(there.utcoffset() == moment.utcoffset() for there in local):
        return day
    if len({there.date() for there in local}) > 1:
        raise BadCell("falls on different days in different countries. Write the date alone")
    return local[0].date()


@cache
def _months() -> dict[str, int]:
    return {"sept": 9} | {
        name.casefold(): number
        for locale in LANGUAGES
        for names in (get_month_names("wide", locale=locale), get_month_names("abbreviated", locale=locale))
        for number, name in names.items()
    }


@cache
def _weekdays() -> set[str]:
    spellings = (get_day_names("wide", locale="en"), get_day_names("abbreviated", locale="en"))
    return {name.casefold() for names in spellings for name in names.values()}
