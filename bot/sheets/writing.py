"""Writing a table for a spreadsheet to open. Text stays text, whatever it starts with."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import TextIO

from config.errors import UserError

Rows = Iterable[Sequence[object]]

MOST_XLSX_ROWS = 1_048_575  # a sheet's own limit, less the headings
COLUMN_WIDTH = 16

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def save(path: Path, headings: Sequence[str], rows: Rows, kind: str | None = None) -> None:
    kind = kind or path.suffix.lower().removeprefix(".")
    if kind not in ("csv", "xlsx"):
        raise UserError(f"{path.name} must end in .csv or .xlsx.")
    with replacing(path) as draft:
        if kind == "xlsx":
            _write_xlsx(draft, headings, rows)
            return
        # Excel takes a file for UTF-8 only if it has the byte-order mark.
        with draft.open("w", encoding="utf-8-sig", newline="") as file:
            write_csv(file, headings, rows)


def write_csv(file: TextIO, headings: Sequence[str], rows: Rows) -> None:
    writer = csv.writer(file)
    writer.writerow(headings)
    writer.writerows(
        [f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell for cell in row]
        for row in rows
    )


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write, which takes the place of `path` only once it is whole."""
    if not path.parent.is_dir() or (path.exists() and not path.is_file()):
        raise UserError(f"{path} cannot be written. Name a file in a folder that exists.")
    draft = path.with_name(f".{path.name}.part")
    try:
        draft.touch(mode=0o600)
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _write_xlsx(path: Path, headings: Sequence[str], rows: Rows) -> None:
    import xlsxwriter

    with xlsxwriter.Workbook(path, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        as_sum, as_day = book.add_format({"num_format": "#,##0.00"}), book.add_format({"num_format": "yyyy-mm-dd"})
        sheet.set_column(0, len(headings) - 1, COLUMN_WIDTH)
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, headings, book.add_format({"bold": True}))
        for number, row in enumerate(rows, start=1):
            if number > MOST_XLSX_ROWS:
                raise UserError(f"A sheet holds {MOST_XLSX_ROWS:,} rows. Choose a shorter period, or CSV.")
            for place, cell in enumerate(row):
                if isinstance(cell, Decimal | int):
                    sheet.write_number(number, place, cell, as_sum if isinstance(cell, Decimal) else None)
                elif isinstance(cell, date):
                    sheet.write_datetime(number, place, cell, as_day)
                elif cell:
                    sheet.write_string(number, place, str(cell))
