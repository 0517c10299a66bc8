"""How a file was written: what the options say, or else what its own cells show."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

DateOrder = Literal["dmy", "mdy", "ymd"]
DecimalMark = Literal["point", "comma"]
Convention = Literal["dates", "decimal"]  # each is also the name of the option that settles it

_MIXED = {
    "dates": "dates with the day first and dates with the month first. Write them all like 2026-02-11",
    "decimal": "sums with a decimal point and sums with a decimal comma. Write them all like 1200.50",
}


@dataclass(frozen=True)
class Conventions:
    dates: DateOrder | None = None
    decimal: DecimalMark | None = None
    encoding: str | None = None
    sheet: str | None = None
    headings: Mapping[str, str] = field(default_factory=dict)  # a column's name, and what this file calls it
    fills: Mapping[str, str] = field(default_factory=dict)  # a column's name, and its value where the file has none


class BadCell(Exception):
    """Its message finishes a sentence that starts with the cell's text."""


@dataclass(frozen=True, slots=True)
class Readings:
    """A cell whose value depends on a convention: what it is under each way of writing that fits it."""

    convention: Convention
    values: Mapping[str, Any]
    usual: str | None = None  # taken when nothing in the file speaks against it
    unlikely: str | None = None  # taken only when an option names it

    def settle(self, stated: str | None, shown: set[str] | None) -> Any:
        """`shown` holds the ways that fit the cells around this one, and is empty if they disagree."""
        if stated:
            if stated not in self.values:
                raise BadCell(f"does not fit --{self.convention} {stated}")
            return self.values[stated]
        ways = self.values.keys() & shown if shown is not None else set(self.values)
        if self.usual in ways:
            return self.values[self.usual]
        left = {self.values[way] for way in ways}
        if len(left) == 1 and ways != {self.unlikely}:
            return left.pop()
        is_open = len(set(self.values.values())) > 1
        if is_open and shown != set():
            choices = " or ".join(f"{value} (--{self.convention} {way})" for way, value in self.values.items())
            raise BadCell(f"is ambiguous. Add the option that settles it: {choices}")
        if len(self.values) > 1 and not is_open:
            return next(iter(self.values.values()))
        raise BadCell(f"is among {_MIXED[self.convention]}")


def ways_that_fit(cells: Iterable[Any], convention: Convention) -> set[str] | None:
    """None if no cell depends on the convention."""
    fitting = {frozenset(cell.values) for cell in cells if isinstance(cell, Readings) and cell.convention == convention}
    return set(frozenset.intersection(*fitting)) if fitting else None
