"""Every size that a file may have, so that none can exhaust the memory or the processor."""

from collections.abc import Iterable, Iterator

from bot.spreadsheets.grid import Line
from config.errors import UserError

MOST_BYTES = 50_000_000
MOST_UNPACKED_BYTES = 400_000_000
MOST_SHEETS = 100
MOST_ROWS = 300_000  # that hold something
MOST_LINES = 1_048_576  # blank rows too; as many as Excel has
MOST_COLUMNS = 500  # up to the last that holds something
MOST_CELLS = 20_000_000  # blank ones too
MOST_ROW_CHARACTERS = 100_000


def too_large(name: str, most: int, what: str) -> UserError:
    return UserError(f"{name} has more than {most:,} {what}. Split it, or delete what is not part of the table.")


def bounded(lines: Iterable[Line], name: str) -> Iterator[Line]:
    """The rows that hold something, each without the blank cells at its end."""
    seen = filled = 0
    for number, cells in lines:
        seen += len(cells)
        while cells and cells[-1] == "":
            cells.pop()
        filled += bool(cells)
        if number > MOST_LINES:
            raise too_large(name, MOST_LINES, "rows, counting blank ones")
        if filled > MOST_ROWS:
            raise too_large(name, MOST_ROWS, "rows")
        if seen > MOST_CELLS:
            raise too_large(name, MOST_CELLS, "cells, counting blank ones")
        if len(cells) > MOST_COLUMNS:
            raise too_large(name, MOST_COLUMNS, f"columns in row {number}")
        if cells:
            yield number, cells
