"""A file's rows under known columns, with every cell read or its fault named."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from itertools import islice
from pathlib import Path
from typing import Any, get_args

from bot.spreadsheets import text_files
from bot.spreadsheets.conventions import BadCell, Conventions, Habit, Readings, ways_that_fit
from bot.spreadsheets.faults import Faults
from bot.spreadsheets.grid import Cell, Grid, Line
from bot.spreadsheets.headings import Column, Headings
from config.errors import UserError

MOST_BYTES = 50_000_000
MOST_ROWS = 300_000
MOST_TITLE_ROWS = 50
MOST_REMARKS = 20

_NOTHING = frozenset({"", "-", "--", "–", "—", "n/a", "na", "nil", "none", "null", "nan", "\\n"})
_SPREADSHEET_ERROR = re.compile(r"#(?:[A-Z/0]+[!?]|N/A|#+)")
_TOTAL = re.compile(r"(?:[\w ]+ |sub-?)?(?:totals?|sum|jumla|कुल)(?: [\w ]*)?:?", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Row:
    number: int
    _values: Sequence[Any]
    _places: Mapping[str, int]

    def __getitem__(self, column: str) -> Any:
        """None where the cell is blank, or the file has no such column."""
        place = self._places.get(column)
        return None if place is None else self._values[place]


@dataclass(frozen=True)
class Table:
    name: str
    headings: Mapping[str, str]  # as the file spells each column that it has
    rows: list[Row]
    remarks: list[str]  # what was left out or assumed, for the user to see


def read_table(
    path: Path, columns: Sequence[Column], conventions: Conventions, on_row: Callable[[], None] = lambda: None
) -> Table:
    headings = Headings(columns, conventions.headings)
    grid, (top, titles) = _find_headings(_grids(path, conventions), headings, path.name)
    places = headings.places(titles, f"{path.name}, row {top},")
    present = [column for column in columns if column.name in places]
    remarks = [grid.remark] if grid.remark else []
    if unread := [str(title) for place, title in enumerate(titles) if title and place not in places.values()]:
        remarks.append(f"Columns that were not read: {', '.join(unread)}.")

    faults = Faults(path.name)
    lines: list[Line] = []
    for number, cells in _body(grid, top, titles, sum(column.required for column in columns), remarks, faults):
        lines.append((number, [cells[places[column.name]] for column in present]))
        if len(lines) > MOST_ROWS:
            raise UserError(f"{path.name} has more than {MOST_ROWS:,} rows. Split it.")
        on_row()
    spelt = {column.name: str(titles[places[column.name]]) for column in present}
    _read_cells(lines, present, spelt, conventions, faults)
    faults.raise_any()
    order = {column.name: place for place, column in enumerate(present)}
    if len(remarks) > MOST_REMARKS:
        remarks[MOST_REMARKS:] = [f"And {len(remarks) - MOST_REMARKS:,} more rows were passed over."]
    return Table(path.name, spelt, [Row(number, values, order) for number, values in lines], remarks)


def _grids(path: Path, conventions: Conventions) -> list[Grid]:
    """By what the file holds, whatever it is called."""
    if not path.exists() or path.is_dir():
        raise UserError(f"There is no file {path}.")
    with path.open("rb") as file:
        raw = file.read(MOST_BYTES + 1)
    if len(raw) > MOST_BYTES:
        raise UserError(f"{path.name} is larger than {MOST_BYTES // 1_000_000} MB. Split it.")
    if raw.startswith(b"\xd0\xcf\x11\xe0"):
        raise UserError(f"{path.name} is an old xls workbook, or has a password. Save it as plain xlsx or CSV.")
    if not raw.startswith(b"PK\x03\x04"):
        return text_files.grids(raw, path.name, conventions.encoding)
    from bot.spreadsheets import workbooks  # openpyxl is slow to load

    return workbooks.grids(raw, path.name, conventions.sheet)


def _find_headings(grids: list[Grid], headings: Headings, name: str) -> tuple[Grid, Line]:
    """The row, in any sheet or under any separator, that names the most columns."""
    tops = [(grid, line) for grid in grids for line in _top(grid) if any(line[1])]
    if not tops:
        raise UserError(f"{name} is empty, or does not start like a table.")
    complete = [(grid, line) for grid, line in tops if not headings.missing_from(line[1])]
    if len(sheets := dict.fromkeys(str(grid.sheet) for grid, _ in complete)) > 1:
        raise UserError(f"{name} has such a table on several sheets. Choose one with --sheet: {', '.join(sheets)}.")
    return max(complete or tops, key=lambda top: (len(headings.found_in(top[1][1])), len(top[1][1])))


def _top(grid: Grid) -> Iterator[Line]:
    # Under the wrong separator, quotation marks seem out of place.
    with suppress(*([UserError] if grid.sheet is None else [])):
        yield from islice(grid.lines(), MOST_TITLE_ROWS + 1)


def _body(grid: Grid, top: int, titles: list[Cell], needed: int, remarks: list[str], faults: Faults) -> Iterator[Line]:
    width = max(place for place, title in enumerate(titles, start=1) if title)
    start = next(place for place, title in enumerate(titles) if title)
    for number, cells in islice(grid.lines(), top, None):
        filled = [cell for cell in cells if cell != ""]
        if not filled or cells[:width] == titles[:width]:
            continue
        if len(filled) < max(needed, 3) and _is_aside(filled, any(cells[: start + 1])):
            remarks.append(f"Row {number} was passed over as a total or a note: {' '.join(map(str, filled))[:80]}")
        elif grid.sheet is None and any(cells[width:]):
            faults.add(number, None, "it has more cells than there are headings. Put quotes around a cell with a comma")
        else:
            yield number, cells + [""] * (width - len(cells))


def _is_aside(filled: list[Cell], starts_at_the_edge: bool) -> bool:
    first = str(filled[0])
    if _TOTAL.fullmatch(first) or all(re.fullmatch(r"[-=_*`]+", str(cell)) for cell in filled):
        return True
    is_a_row_in_one_cell = any(first.count(separator) > 1 for separator in text_files.SEPARATORS)
    return len(filled) == 1 and starts_at_the_edge and " " in first and not is_a_row_in_one_cell


def _read_cells(
    lines: list[Line], columns: list[Column], spelt: Mapping[str, str], conventions: Conventions, faults: Faults
) -> None:
    """Puts each cell's value in its place. Each distinct cell of a column is read once."""
    distinct = [
        {cell: _attempt(column, cell) for cell in {cells[place] for _, cells in lines}}
        for place, column in enumerate(columns)
    ]
    in_file = {habit: _shown_by_file(distinct, habit) for habit in get_args(Habit)}
    for place, (column, values) in enumerate(zip(columns, distinct, strict=True)):
        if conventions.dates is None:
            _doubt_half_converted_dates(values)
        _settle(values, conventions, in_file)
        for number, cells in lines:
            cell, value = cells[place], values[cells[place]]
            if isinstance(value, BadCell):
                faults.add(number, spelt[column.name], f'"{str(cell)[:60]}" {value}' if cell != "" else "it is blank")
            cells[place] = value


def _attempt(column: Column, cell: Cell) -> Any:
    if isinstance(cell, str) and _SPREADSHEET_ERROR.fullmatch(cell):
        return BadCell("is a formula with no result. Mend it in the spreadsheet and save again")
    if isinstance(cell, str) and cell.casefold() in _NOTHING:
        return None if column.may_be_blank or not column.required else BadCell("says nothing")
    try:
        return column.read(cell)
    except BadCell as fault:
        return fault.with_traceback(None)


def _shown_by_file(distinct: list[dict[Cell, Any]], habit: Habit) -> set[str] | None:
    ways = ways_that_fit((value for values in distinct for value in values.values()), habit)
    if habit == "dates" or ways is None or len(ways) < 2:
        return ways
    # A rate of 18,5 says how the sums beside it are written.
    small = (
        re.fullmatch(r"\d+([.,])\d\d? ?%?", cell) for values in distinct for cell in values if isinstance(cell, str)
    )
    return {"comma" if figure[1] == "," else "point" for figure in small if figure} or ways


def _settle(values: dict[Cell, Any], conventions: Conventions, in_file: Mapping[Habit, set[str] | None]) -> None:
    """A column's own cells speak first, and the rest of the file where they leave it open."""
    for habit, everywhere in in_file.items():
        shown = ways_that_fit(values.values(), habit)
        if shown and len(shown) > 1:
            shown = everywhere
        for cell, value in values.items():
            if isinstance(value, Readings) and value.habit == habit:
                try:
                    values[cell] = value.settle(getattr(conventions, habit), shown)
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
