"""A rate of interest in a sheet. Its period may be in the cell, in a column of its own, or in the heading."""

import re
from decimal import Decimal
from typing import Literal, NamedTuple

from bot.features.importing.rows import BadRow
from bot.spreadsheets import Row, cells
from bot.spreadsheets.conventions import BadCell
from bot.spreadsheets.grid import Cell

Rates = Literal["percent", "fraction"]

HIGHEST_RATE_PERCENT = 500
TIMES_A_YEAR = {"year": 1, "quarter": 4, "month": 12, "fortnight": 26, "week": 52, "day": 365}

_RATE = "|nominal |interest rate|roi|interest-%|rate-interest |%"
HEADINGS = (
    f"|annual|yearly {_RATE} |p.a.|per-annum|per-year|annual, annual interest, ब्याज दर; "
    f"monthly|weekly|daily {_RATE}, monthly|weekly interest %, "
    f"{_RATE} p.m.|p.w.|per-month|per-week|per-day|monthly|weekly"
)

_WORDS = {
    "year": r"p[./ ]*a|y(?:ea)?r(?:s|ly)?|annu(?:m|al|ally)|mwaka|वार्षिक|सालाना",
    "quarter": r"quarter(?:s|ly)?",
    "month": r"p[./ ]*m|mo|mth|mnth|mthly|month(?:s|ly)?|mensem|mwezi|मासिक|माह|महीना",
    "fortnight": r"fortnight(?:s|ly)?|bi-?weekly",
    "week": r"p[./ ]*w|wk|week(?:s|ly)?|wiki|साप्ताहिक",
    "day": r"p[./ ]*d|days?|daily|siku|दैनिक",
}
_ANY = "|".join(f"(?P<{name}>{words})" for name, words in _WORDS.items())
_PERIOD = re.compile(rf"(?:/ ?|(?<![a-z])(?:(?:per|a|kwa) ?)?)(?:{_ANY})(?![a-z])\.?")


class Rate(NamedTuple):
    figure: Decimal
    has_percent_sign: bool
    period: str | None


def read(cell: Cell) -> Rate:
    written = cells.text(cell).casefold()
    try:
        figure = cells.number(without_period(written)[0].strip("%％() "))
    except BadCell:
        raise BadCell("is not a rate for a year, a month or a week, such as 18, 18.5% or 2% per month") from None
    return Rate(figure, "%" in written or "％" in written, period_named(written))


def without_period(written: str) -> tuple[str, str | None]:
    """From "24 months" come "24" and "month"."""
    return _PERIOD.sub("", written.casefold(), count=1).strip(), period_named(written)


def period_named(text: str) -> str | None:
    named = _PERIOD.search(re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", text).casefold())
    return named.lastgroup if named else None


def period_in(cell: Cell) -> str:
    if period := period_named(cells.text(cell)):
        return period
    raise BadCell(f"is not one of: {', '.join(TIMES_A_YEAR)}")


def period_of(row: Row, heading: str) -> str:
    return row["annual_rate_percent"].period or period_named(heading) or row["rate_period"] or "year"


def yearly_percent(rate: Rate, period: str, written_as: Rates | None) -> Decimal:
    """Nominal, so 2% a month is 24."""
    percent = rate.figure
    if not rate.has_percent_sign and written_as == "fraction":
        percent *= 100
    elif not rate.has_percent_sign and written_as is None and 0 < percent < 1:
        raise BadRow(
            "annual_rate_percent",
            f'"{percent}" is ambiguous. Add the option that settles it: '
            f"{percent.scaleb(2):f}% a {period} (--rates fraction) or {percent}% (--rates percent)",
        )
    percent *= TIMES_A_YEAR[period]
    if not 0 <= percent <= HIGHEST_RATE_PERCENT:
        raise BadRow("annual_rate_percent", f"{percent:f}% a year is not from 0 to {HIGHEST_RATE_PERCENT}")
    return Decimal(f"{percent.normalize():f}")
