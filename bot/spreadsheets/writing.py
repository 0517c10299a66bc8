"""Writing a table for a spreadsheet to open. Text stays text, whatever it starts with."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from bot.spreadsheets import xlsx
from config.errors import UserError

Rows = Iterable[Sequence[object]]

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def save(path: Path, headings: Sequence[str], rows: Rows, kind: str | None = None) -> None:
    kind = kind or path.suffix.lower().removeprefix(".")
    if kind not in ("csv", "xlsx"):
        raise UserError(f"{path.name} must end in .csv or .xlsx.")
    with replacing(path) as draft:
        if kind == "xlsx":
            xlsx.write(draft, headings, rows)
            return
        # Excel takes a file for UTF-8 only if it has the byte-order mark.
        with draft.open("w", encoding="utf-8-sig", newline="") as file:
            write_csv(file, headings, rows)


def as_bytes(headings: Sequence[str], rows: Rows, kind: str) -> bytes:
    if kind == "xlsx":
        xlsx.write(workbook := io.BytesIO(), headings, rows)
        return workbook.getvalue()
    write_csv(text := io.StringIO(), headings, rows)
    return text.getvalue().encode("utf-8-sig")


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
