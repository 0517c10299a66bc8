"""Which heading is which column."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import regex

from bot.spreadsheets.grid import Cell
from config.errors import UserError

LONGEST_HEADING = 120
LONGEST_QUOTE = 600

# Units that change nothing. One that does, such as "('000)" or "per month", stays, and so the heading is not known.
_PLAIN_UNITS = re.compile(
    r"\b(?:in )?(?:kes|kshs?|inr|rs)\b|[(\[](?:%|days|optional|required)[)\]]|\b(?:[dmy]{1,4}[-/.]){2}[dmy]{1,4}\b"
)
_SAME_WORDS = {
    "number": "no", "num": "no", "nr": "no", "nos": "no", "installment": "instalment", "installments": "instalments",
    "amt": "amount", "pct": "percent", "percentage": "percent", "of": "", "the": "", "s": "", "bal": "balance",
    "txn": "transaction", "tran": "transaction", "trans": "transaction", "trxn": "transaction", "dt": "date",
    "reference": "ref", "chq": "cheque", "withdrawl": "withdrawal", "withdrawls": "withdrawals",
    "int": "interest", "disb": "disbursement", "mob": "mobile",
}  # fmt: skip
_BY_NUMBER = re.compile(r"#([1-9]\d{0,3})")


@dataclass(frozen=True)
class Column:
    name: str
    read: Callable[[Cell], Any]
    headings: str = ""  # in the notation of `spellings`; those after a semicolon give way to those before it
    required: bool = True  # whether the file must have the column
    may_be_blank: bool = False  # a column that is not required always may
    unless: str | None = None  # a file with that column need not have this one
    has_unit: bool = False  # a word in the next column, if it has no heading of its own, is part of the cell


class MissingColumns(UserError):
    def __init__(self, where: str, names: Sequence[str], titles: Sequence[Cell], stated: Mapping[str, str]) -> None:
        if absent := [f'"{stated[name]}"' for name in names if stated.get(name)]:
            lack, advice = f"no heading {' or '.join(absent)}", "Give --column one of those."
        else:
            lack = f"no column for {', '.join(names)}"
            advice = f'If one of them is meant, rename it, or say so: --column {names[0]}="HEADING"'
        super().__init__(f"{where} has {lack}. Its headings are: {listed(titles)}.\n{advice}")
        self.names, self.titles = names, titles


def listed(titles: Sequence[Cell]) -> str:
    return ", ".join(str(title) for title in titles if title)[:LONGEST_QUOTE]


def spellings(patterns: str) -> tuple[str, ...]:
    """From "loan|field officer, afisa" come "loan officer", "field officer" and "afisa"."""
    choices = ([word.split("|") for word in pattern.split()] for pattern in patterns.split(","))
    return tuple(" ".join(words) for choice in choices for words in product(*choice) if any(words))


def folded(heading: object) -> str:
    """One form for "No. of Installments", "no_of_instalments" and "NumberOfInstalments"."""
    text = unicodedata.normalize("NFKC", str(heading)[:LONGEST_HEADING])
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z](?:[a-z]|D\b))", " ", text)
    text = _PLAIN_UNITS.sub(" ", text.casefold().replace("_", " "))
    text = text.replace("%", " percent ").replace("#", " no ") if text.strip() != "#" else ""
    return "".join(_SAME_WORDS.get(word, word) for word in regex.findall(r"\w+", text))


def stated_headings(options: Iterable[str], columns: Iterable[Column]) -> dict[str, str]:
    """An empty heading means that the column is not to be read."""
    return by_column(options, columns, "--column takes NAME=HEADING")


def by_column(options: Iterable[str], columns: Iterable[Column], usage: str) -> dict[str, str]:
    names = dict.fromkeys(column.name for column in columns)
    pairs = [option.partition("=") for option in options]
    if not all(name.strip() in names and equals for name, equals, _ in pairs):
        raise UserError(f"{usage}, where NAME is one of: {', '.join(names)}.")
    return {name.strip(): value.strip() for name, _, value in pairs}


def column_option(name: str, titles: Sequence[Cell], place: int) -> str:
    """The option that reads the column at `place` as `name`: by its number, if its heading is not its alone."""
    title = folded(titles[place])
    is_unique = title and sum(folded(other) == title for other in titles) == 1
    return f'--column {name}="{titles[place] if is_unique else f"#{place + 1}"}"'


class Headings:
    def __init__(self, columns: Sequence[Column], stated: Mapping[str, str]) -> None:
        self._columns = columns
        self._stated = {column.name: stated[column.name] for column in columns if column.name in stated}
        self._known = {
            folded(spelling): (column.name, rank)
            for column in columns
            if column.name not in stated
            for rank, patterns in enumerate(f"{column.name}, {column.headings}".split(";"))
            for spelling in spellings(patterns)
        }
        self._numbered: dict[int, tuple[str, int]] = {}
        for name, heading in self._stated.items():
            if number := _BY_NUMBER.fullmatch(heading):
                self._numbered[int(number[1]) - 1] = name, 0
            elif heading:
                self._known[folded(heading)] = name, 0

    def found_in(self, titles: Sequence[Cell]) -> dict[str, list[int]]:
        """For each column, the places of its best headings."""
        ranked: dict[str, dict[int, list[int]]] = {}
        for place, title in enumerate(titles):
            if known := self._numbered.get(place) or (self._known.get(folded(title)) if title else None):
                ranked.setdefault(known[0], {}).setdefault(known[1], []).append(place)
        return {name: places[min(places)] for name, places in ranked.items()}

    def missing_from(self, titles: Sequence[Cell]) -> list[str]:
        found = self.found_in(titles)
        return [column.name for column in self._columns if column.name not in found and self._needs(column, found)]

    def units(self, titles: Sequence[Cell]) -> dict[int, int]:
        """The place of each column of units, and of the column that it belongs to.

        Such a column has no heading, or repeats an earlier one, as the second in "Amount, Dr/Cr, Balance, Dr/Cr".
        """
        found, plain = self.found_in(titles), [*map(folded, titles), ""]
        return {
            place + 1: place
            for column in self._columns
            for place in found.get(column.name, ())
            if column.has_unit and plain[place + 1] in ("", *plain[:place]) and place + 1 not in self._numbered
        }

    def places(self, titles: Sequence[Cell], where: str) -> dict[str, int]:
        """Where each column is. Of two equally good headings, only the column's own name wins unasked."""
        if missing := self.missing_from(titles):
            raise MissingColumns(where, missing, titles, self._stated)
        places, units = {}, self.units(titles)
        for name, found in self.found_in(titles).items():
            exact = self._stated.get(name, name).casefold()
            found = [place for place in found if place not in units]
            best = [place for place in found if str(titles[place]).casefold() == exact] or found
            if len(best) > 1:
                rivals = " and ".join(f'"{titles[place]}"' for place in best)
                choices = " or ".join(column_option(name, titles, place) for place in best)
                raise UserError(f"{where}: {rivals} could each be {name}. Rename one, or choose: {choices}")
            if best:
                places[name] = best[0]
        return places

    def _needs(self, column: Column, found: Collection[str]) -> bool:
        return bool(self._stated.get(column.name)) or (column.required and column.unless not in found)
