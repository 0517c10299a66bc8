"""A file's rows under known columns, with every cell read or its fault named."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from typing import Any

from bot.spreadsheets import formats, limits, text_files, values
from bot.spreadsheets.conventions import BadCell, Conventions
from bot.spreadsheets.faults import Faults
from bot.spreadsheets.grid import Cell, Grid, Line
from bot.spreadsheets.headings import LONGEST_HEADING, Column, Headings
from config.errors import UserError

MOST_TITLE_ROWS = 50
MOST_REMARKS = 20
LONGEST_NOTE = 300  # characters that are looked at, to tell a note from a row

_TOTAL = re.compile(r"(?:[\w ]+ |sub-?)?(?:totals?|sum|jumla|कुल)(?: [\w ]*)?:?", re.IGNORECASE)
_RULE = re.compile(r"[-=_*`]+")
_FOOTER = re.compile(r"\W*(?:(?:statement|account|transactions?) summary|end of (?:the )?statement|legends?)\b", re.I)
_DATE_OR_CODE_AND_A_SUM = re.compile(r"(?:\d+[-/. ]\w+[-/. ]\d+|(?=[A-Z]*\d)[A-Z0-9]{10,}) .*\d[.,]\d\d\b")
_NO_CELLS: Mapping[int, Cell] = {}
_UNIT = re.compile(r"[^\W\d]\D*")


@dataclass(frozen=True, slots=True)
class Row:
    number: int
    _values: Sequence[Any]
    _places: Mapping[str, int]
    unread: Mapping[int, Cell]  # its other cells by their place, if `keep_unread` was set

    def __getitem__(self, column: str) -> Any:
        """None where the cell is blank, or the file has no such column."""
        place = self._places.get(column)
        return None if place is None else self._values[place]


@dataclass(frozen=True)
class Table:
    name: str
    titles: Sequence[Cell]  # the whole row of headings
    places: Mapping[str, int]  # of each column that the file has
    rows: list[Row]
    remarks: list[str]  # what was left out or assumed, for the user to see

    def heading(self, column: str) -> str:
        """As the file spells it."""
        return str(self.titles[self.places[column]]) if column in self.places else column


def read_table(
    path: Path,
    columns: Sequence[Column],
    conventions: Conventions,
    on_row: Callable[[], None] = lambda: None,
    *,
    keep_unread: bool = False,
) -> Table:
    fills = conventions.fills
    headings = Headings(
        [replace(one, required=False) if one.name in fills else one for one in columns], conventions.headings
    )
    grid, (top, titles) = _find_headings(formats.grids(path, conventions), headings, path.name)
    places = headings.places(titles, f"{path.name}, row {top},")
    present = [replace(one, required=False) if one.unless in places else one for one in columns if one.name in places]
    table = Table(path.name, titles, places, [], [grid.remark] if grid.remark else [])
    faults = Faults(path.name)
    body = _Body(table, present, headings.units(titles), faults)
    present += [one for one in columns if one.name in fills and one.name not in places]
    order = {column.name: place for place, column in enumerate(present)}
    sources = [(places.get(column.name), fills.get(column.name, "")) for column in present]
    read, unread = set(places.values()), {place for place, title in enumerate(titles) if title}
    lines: list[Line] = []
    for number, cells in body.rows(grid, top, keep_unread=keep_unread):
        others = {place: cell for place, cell in enumerate(cells) if cell != "" and place not in read}
        unread.update(others)
        lines.append(
            (number, [fill if place is None or cells[place] == "" else cells[place] for place, fill in sources])
        )
        table.rows.append(Row(number, lines[-1][1], order, others if keep_unread else _NO_CELLS))
        on_row()
    values.read_cells(lines, present, {name: table.heading(name) for name in order}, conventions, faults)
    faults.raise_any()
    if names := [title_at(titles, place) for place in sorted(unread - read - body.units.keys())]:
        table.remarks.append(f"Columns of {path.name} that were not read: {', '.join(names)}.")
    table.remarks.extend(abridged(body.passed_over))
    return table


def title_at(titles: Sequence[Cell], place: int) -> str:
    title = titles[place] if place < len(titles) else ""
    return str(title)[:LONGEST_HEADING] or f"#{place + 1} (no heading)"


def abridged(passed_over: list[str]) -> list[str]:
    more = len(passed_over) - MOST_REMARKS
    return passed_over[:MOST_REMARKS] + [f"And {more:,} more rows were passed over."] * (more > 0)


def _find_headings(grids: list[Grid], headings: Headings, name: str) -> tuple[Grid, Line]:
    """The row, in any sheet or under any separator, that names the most columns."""
    tops = [(grid, line) for grid in grids for line in _top(grid, name)]
    if not tops:
        raise UserError(f"{name} is empty, or does not start like a table.")
    complete = [(grid, line) for grid, line in tops if not headings.missing_from(line[1])]
    if len(sheets := dict.fromkeys(str(grid.sheet) for grid, _ in complete)) > 1:
        raise UserError(f"{name} has such a table on several sheets. Choose one with --sheet: {', '.join(sheets)}.")
    return max(complete or tops, key=lambda top: (len(headings.found_in(top[1][1])), len(top[1][1])))


def _top(grid: Grid, name: str) -> Iterator[Line]:
    with suppress(text_files.MisplacedQuote):  # as they seem under the wrong separator
        yield from limits.bounded(takewhile(lambda line: line[0] <= MOST_TITLE_ROWS + 1, grid.lines()), name)


class _Body:
    """The rows under the headings, without totals, notes and repeated headings."""

    def __init__(self, table: Table, columns: Sequence[Column], units: Mapping[int, int], faults: Faults) -> None:
        self.units = units
        self.passed_over: list[str] = []
        self._table, self._faults = table, faults
        self._required = [column for column in columns if column.required]
        self._fewest_cells = max(3, sum(column.required or column.unless is not None for column in columns))
        self._first_place = next(place for place, title in enumerate(table.titles) if title)
        self._is_in_footer = False

    def rows(self, grid: Grid, top: int, *, keep_unread: bool) -> Iterator[Line]:
        titles = list(self._table.titles)
        for number, cells in limits.bounded(grid.lines(), self._table.name):
            if number <= top or cells == titles:
                continue
            cells += [""] * (len(titles) - len(cells))
            self._join_units(cells)
            filled = [str(cell) for cell in cells if cell != ""]
            if self._is_total_or_note(cells, filled) or (not keep_unread and self._is_all_unread(cells, filled)):
                self.passed_over.append(f"Row {number} was passed over as a total or a note: {' '.join(filled)[:80]}")
            elif grid.sheet is None and any(cells[len(titles) :]):
                reason = "it has more cells than there are headings. Put quotes around a cell with a comma"
                self._faults.add(number, None, reason)
            else:
                yield number, cells

    def _join_units(self, cells: list[Cell]) -> None:
        for place, owner in self.units.items():
            if place < len(cells) and cells[owner] != "" and _UNIT.fullmatch(str(cells[place])):
                cells[owner], cells[place] = f"{cells[owner]} {cells[place]}", ""

    def _is_total_or_note(self, cells: list[Cell], filled: list[str]) -> bool:
        first, places = filled[0][:LONGEST_NOTE], self._table.places
        self._is_in_footer = self._is_in_footer or bool(_FOOTER.match(first))
        if len(filled) == 1 and _is_a_row_in_one_cell(first):
            return False
        if self._is_in_footer and not any(_reads(one, cells[places[one.name]]) for one in self._required):
            return True
        if _RULE.fullmatch(first) and all(map(_RULE.fullmatch, filled)):
            return True
        if len(filled) < self._fewest_cells and _TOTAL.fullmatch(first):
            return True
        return len(filled) == 1 and " " in first and any(cells[: self._first_place + 1])

    def _is_all_unread(self, cells: list[Cell], filled: list[str]) -> bool:
        """A template's own lists and serial numbers run on below the rows that were filled in."""
        is_blank = all(cells[place] == "" for place in self._table.places.values())
        return is_blank and not _is_a_row_in_one_cell(filled[0][:LONGEST_NOTE])


def _is_a_row_in_one_cell(text: str) -> bool:
    has_separators = any(text.count(separator) > 1 for separator in text_files.SEPARATORS)
    return bool(_DATE_OR_CODE_AND_A_SUM.match(text)) or (has_separators and not re.search(r"[a-z], [a-z]", text))


def _reads(column: Column, cell: Cell) -> bool:
    return not isinstance(values.attempt(column, cell), BadCell | None)
