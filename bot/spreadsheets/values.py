"""Turning cells into values. What one cell leaves open is settled by its column, and then by the file."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Any, get_args

from bot.spreadsheets import dates
from bot.spreadsheets.conventions import BadCell, Convention, Conventions, Readings, ways_that_fit
from bot.spreadsheets.faults import Faults
from bot.spreadsheets.grid import Cell, Line
from bot.spreadsheets.headings import Column

_NOTHING = frozenset({"", "-", "--", "–", "—", "n/a", "na", "nil", "none", "null", "nan", "\\n"})
_SPREADSHEET_ERROR = re.compile(r"#(?:[A-Z/0]+[!?]|N/A|#+)")


def read_cells(
    lines: list[Line], columns: Sequence[Column], spelt: Mapping[str, str], conventions: Conventions, faults: Faults
) -> None:
    """Puts each cell's value in its place. Each distinct cell of a column is read once."""
    distinct = [
        {cell: attempt(column, cell) for cell in {cells[place] for _, cells in lines}}
        for place, column in enumerate(columns)
    ]
    in_file = {convention: _shown_by_file(distinct, convention) for convention in get_args(Convention)}
    if len(in_file["dates"] or ()) > 1:
        in_file["dates"] = _shown_by_codes(lines, distinct, in_file["dates"] or ())
    for place, (column, values) in enumerate(zip(columns, distinct, strict=True)):
        if conventions.dates is None:
            _doubt_half_converted_dates(values)
        _settle(values, conventions, in_file)
        for number, cells in lines:
            cell, value = cells[place], values[cells[place]]
            if isinstance(value, BadCell):
                faults.add(number, spelt[column.name], f'"{str(cell)[:60]}" {value}' if cell != "" else "it is blank")
            cells[place] = value


def attempt(column: Column, cell: Cell) -> Any:
    if isinstance(cell, str) and _SPREADSHEET_ERROR.fullmatch(cell):
        return BadCell("is a formula with no result. Mend it in the spreadsheet and save again")
    if isinstance(cell, str) and cell.casefold() in _NOTHING:
        return None if column.may_be_blank or not column.required else BadCell("says nothing")
    try:
        return column.read(cell)
    except BadCell as fault:
        return fault.with_traceback(None)


def _shown_by_file(distinct: list[dict[Cell, Any]], convention: Convention) -> set[str] | None:
    ways = ways_that_fit((value for values in distinct for value in values.values()), convention)
    if convention == "dates" or ways is None or len(ways) < 2:
        return ways
    # A rate of 18,5 says how the sums beside it are written.
    small = (
        re.fullmatch(r"\d+([.,])\d\d? ?%?", cell) for values in distinct for cell in values if isinstance(cell, str)
    )
    return {"comma" if figure[1] == "," else "point" for figure in small if figure} or ways


def _shown_by_codes(lines: list[Line], distinct: list[dict[Cell, Any]], orders: Iterable[str]) -> set[str]:
    """The orders under which a row's date is the day in its M-Pesa code, or all of them if no code tells."""
    fitting: set[str] = set()
    for _, cells in lines:
        coded = {day for cell in cells if isinstance(cell, str) for day in dates.of_mpesa_codes(cell).values()}
        for values, cell in zip(distinct, cells, strict=True) if coded else ():
            if isinstance(value := values[cell], Readings) and len(set(value.values.values())) > 1:
                fitting |= {order for order, day in value.values.items() if day in coded}
    return fitting.intersection(orders) or set(orders)


def _settle(values: dict[Cell, Any], conventions: Conventions, in_file: Mapping[Convention, set[str] | None]) -> None:
    """A column's own cells decide. Where they leave it open, the rest of the file does."""
    for convention, everywhere in in_file.items():
        shown = ways_that_fit(values.values(), convention)
        if shown and len(shown) > 1:
            shown = everywhere
        for cell, value in values.items():
            if isinstance(value, Readings) and value.convention == convention:
                try:
                    values[cell] = value.settle(getattr(conventions, convention), shown)
                except BadCell as fault:
                    values[cell] = fault.with_traceback(None)


def _doubt_half_converted_dates(values: dict[Cell, Any]) -> None:
    """A spreadsheet set to the other order turns 03/04 into the wrong day, and leaves 13/04 as text."""
    converted = [cell for cell in values if isinstance(cell, date)]
    left = [value for value in values.values() if isinstance(value, Readings)]
    if not left or any(day.day > 12 for day in converted) or any({"dmy", "mdy"} <= set(one.values) for one in left):
        return
    for day in converted:
        if day.day != day.month:
            values[day] = BadCell(
                "may have had its day and month swapped by the spreadsheet, which left other dates as text. "
                "Type it again, or if it is right add --dates dmy or --dates mdy for the others"
            )
