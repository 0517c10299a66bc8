"""What a cell that is not blank holds. Each reader gives a value or its `Readings`, or raises `BadCell`."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from datetime import date
from decimal import Decimal
from typing import NamedTuple, TypeVar

from bot.spreadsheets import dates
from bot.spreadsheets.conventions import BadCell, Readings
from bot.spreadsheets.grid import Cell
from bot.spreadsheets.headings import folded

T = TypeVar("T")

LONGEST_TEXT = 500
LONGEST_FIGURE = 40

_CURRENCIES = {
    "kes": "KES", "ksh": "KES", "kshs": "KES", "sh": "KES", "shs": "KES", "shillings": "KES",
    "inr": "INR", "rs": "INR", "₹": "INR", "rupees": "INR", "रु": "INR",
}  # fmt: skip
_CURRENCY = re.compile(rf"({'|'.join(sorted(_CURRENCIES, key=len, reverse=True))})\.?")
_WITH_MARK = {
    "point": re.compile(r"(\d*|[1-9]\d{0,2}(?:[, '’]\d{3})+|[1-9]\d?(?:[, ]\d\d)+[, ]\d{3})(?:\.(\d*))?"),
    "comma": re.compile(r"(\d*|[1-9]\d{0,2}(?:[. '’]\d{3})+)(?:,(\d+))?"),
}
_SCIENTIFIC = re.compile(r"(\d)(?:[.,](\d+))?e\+?(\d\d?)", re.IGNORECASE)
_NUMBER = re.compile(r"[+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)")
_WHOLE_AS_A_SUM = re.compile(r"(\d+)[.,]00?|(\d{1,3}(?:,\d{3})+)(?:\.00?)?")


class Figure(NamedTuple):
    value: Decimal
    currency: str | None = None

    def __str__(self) -> str:
        return f"{self.value:f}"


def text(cell: Cell) -> str:
    written = f"{cell:f}" if isinstance(cell, Decimal) else str(cell)
    if len(written) > LONGEST_TEXT:
        raise BadCell(f"is longer than {LONGEST_TEXT} characters")
    return written


def code(cell: Cell) -> str:
    """An id or a phone, which a spreadsheet may have formatted as a number: 8832.0, 8,832 or 8.832E+3."""
    if isinstance(cell, date):
        raise BadCell("was turned into a date by the spreadsheet. Format the column as text and type it again")
    written = _in_full(_plain_digits(text(cell)))
    whole = _WHOLE_AS_A_SUM.fullmatch(written)
    return (whole[1] or whole[2].replace(",", "")) if whole else written


def day(cell: Cell) -> date | Readings:
    if not isinstance(cell, date):
        return dates.read(_plain_digits(text(cell)))
    if cell.year not in dates.YEARS:
        raise BadCell(f"is not between {dates.YEARS[0]} and {dates.YEARS[-1]}")
    return cell


def number(cell: Cell) -> Decimal:
    """A figure too small to have thousands, so that a comma and a point mean the same."""
    written = _figure_text(cell)
    if scientific := _SCIENTIFIC.fullmatch(written):
        return Decimal(f"{scientific[1]}.{scientific[2] or 0}e{scientific[3]}")
    if not _NUMBER.fullmatch(written):
        raise BadCell("is not a number")
    return Decimal(written.replace(",", "."))


def money(cell: Cell) -> Figure | Readings:
    if isinstance(cell, Decimal):
        return Figure(cell)
    written = re.sub(r"/[-=]$", "", _figure_text(cell))
    currencies = {_CURRENCIES[sign] for sign in _CURRENCY.findall(written)}
    sign, digits = _signed(_CURRENCY.sub(" ", written).strip())
    digits = _in_full(digits)
    named = currencies.pop() if currencies else None
    values = {
        mark: Figure(sign * Decimal(re.sub(r"\D", "", parts[1]) + "." + (parts[2] or "0")), named)
        for mark, pattern in _WITH_MARK.items()
        if (parts := pattern.fullmatch(digits)) and (parts[1] or parts[2])
    }
    if not values or currencies:
        raise BadCell("is not a sum in shillings or rupees")
    if len(values) == 1:
        return Readings("decimal", values)
    if values["point"] == values["comma"]:
        return values["point"]
    # Money has no third decimal, so 45,000 is in thousands unless the file has decimal commas.
    if "," in digits:
        return Readings("decimal", values, usual="point", unlikely="comma")
    return Readings("decimal", values, unlikely="point")


def currency(cell: Cell) -> str:
    sign = _CURRENCY.fullmatch(text(cell).casefold())
    if not sign:
        raise BadCell("is neither KES nor INR")
    return _CURRENCIES[sign[1]]


def one_of(choices: Mapping[T, tuple[str, ...]]) -> Callable[[Cell], T]:
    known = {folded(word): choice for choice, words in choices.items() for word in (choice, *words)}

    def read(cell: Cell) -> T:
        if folded(cell) not in known:
            raise BadCell(f"is not one of: {', '.join(map(str, choices))}")
        return known[folded(cell)]

    return read


def _figure_text(cell: Cell) -> str:
    written = _plain_digits(text(cell)).casefold().replace("−", "-")
    if len(written) > LONGEST_FIGURE:
        raise BadCell("is too long for a figure")
    return written


def _plain_digits(written: str) -> str:
    if written.isascii():
        return written
    return "".join(str(unicodedata.decimal(sign, sign)) for sign in unicodedata.normalize("NFKC", written))


def _signed(written: str) -> tuple[int, str]:
    if negative := re.fullmatch(r"-(.*)|\((.*)\)|(.*)-", written):
        return -1, "".join(filter(None, negative.groups())).strip()
    return 1, written.removeprefix("+").strip()


def _in_full(written: str) -> str:
    """2.547E+11 is what is left of a phone number, and the rest cannot be had back."""
    scientific = _SCIENTIFIC.fullmatch(written)
    if not scientific or (scientific[2] is None and "+" not in written):
        return written
    decimals, places = scientific[2] or "", int(scientific[3])
    if len(decimals) < places:
        raise BadCell("was shortened by the spreadsheet, and digits may be lost. Format the column to show them all")
    return f"{scientific[1]}{decimals[:places]}.{decimals[places:].rstrip('0')}".rstrip(".")
