"""xlsx. A cell is read as it is shown where that carries meaning: 18% is not 0.18, and 0042 is not 42."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache, partial
from typing import Any

import openpyxl

from bot.spreadsheets.grid import Cell, Grid, Line, tidy
from config.errors import UserError

MOST_UNPACKED_BYTES = 400_000_000
SPREADSHEET_DIGITS = 15  # all that a spreadsheet keeps; beyond them is binary noise
NOT_WORKED_OUT = "#FORMULA!"  # a formula that was saved without its result

_LITERALS = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]')


def grids(raw: bytes, name: str, wanted: str | None) -> list[Grid]:
    with _as_user_error(name):
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(raw)).infolist()) > MOST_UNPACKED_BYTES:
            raise UserError(f"{name} unpacks to more than {MOST_UNPACKED_BYTES // 1_000_000} MB. Split it.")
        sheets = _open(raw, results=False).worksheets
    if wanted is None:
        chosen = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
    else:
        chosen = [sheet for sheet in sheets if sheet.title.strip().casefold() == wanted.strip().casefold()]
    if not chosen:
        raise UserError(f"{name} has no such sheet. Give --sheet one of: {', '.join(one.title for one in sheets)}.")
    return [Grid(sheet.title, partial(_lines, sheet, raw, name)) for sheet in chosen]


@contextmanager
def _as_user_error(name: str) -> Iterator[None]:
    """openpyxl has no error of its own for a damaged file: it raises whatever it meets."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except UserError:
        raise
    except Exception as error:
        raise UserError(f"{name} is damaged, or is not an xlsx workbook. Save it again as xlsx or CSV.") from error


def _open(raw: bytes, *, results: bool) -> Any:
    return openpyxl.load_workbook(io.BytesIO(raw), read_only=True, data_only=results, keep_links=False)


def _rows(sheet: Any) -> Iterator[tuple[int, Any]]:
    sheet.reset_dimensions()  # some programs state them wrongly, which would cut rows off
    return enumerate(sheet.iter_rows(), start=1)


def _lines(sheet: Any, raw: bytes, name: str) -> Iterator[Line]:
    """Results are read beside the formulas, since alone a missing result looks like a blank cell."""
    results = None
    with _as_user_error(name):
        for number, row in _rows(sheet):
            if any(cell.data_type == "f" for cell in row):
                results = results or _rows(_open(raw, results=True)[sheet.title])
                worked_out = next(cells for place, cells in results if place == number)
                yield number, [_result(cell, result) for cell, result in zip(row, worked_out, strict=True)]
            else:
                yield number, [_shown(cell) for cell in row]


def _result(cell: Any, result: Any) -> Cell:
    is_missing = cell.data_type == "f" and result.value is None and result.data_type != "str"
    return NOT_WORKED_OUT if is_missing else _shown(result)


def _shown(cell: Any) -> Cell:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, date):
        return value.date() if isinstance(value, datetime) else value
    if isinstance(value, bool) or not isinstance(value, int | float):
        return tidy(str(value))
    number = Decimal(value if isinstance(value, int) else f"{value:.{SPREADSHEET_DIGITS}g}")
    pattern = cell.number_format or ""
    if _is_percentage(pattern):
        return f"{number.scaleb(2):f}%"
    if len(pattern) > 1 and not pattern.strip("0") and number == int(number):
        return str(int(number)).zfill(len(pattern))
    return number


@lru_cache(maxsize=256)
def _is_percentage(pattern: str) -> bool:
    return "%" in _LITERALS.sub("", pattern)
