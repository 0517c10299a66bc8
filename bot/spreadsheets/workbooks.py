"""xlsx and xls. A cell is read as it is shown where that carries meaning: 18% is not 0.18, and 0042 is not 42."""

import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, datetime
from decimal import Decimal
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple

import openpyxl
import xlrd

from bot.spreadsheets import limits
from bot.spreadsheets.grid import Cell, Grid, Line, tidy
from config.errors import UserError

SPREADSHEET_DIGITS = 15  # all that a spreadsheet keeps; beyond them is binary noise
NOT_WORKED_OUT = "#FORMULA!"  # a formula that was saved without its result

# openpyxl holds one row, all the shared texts and all the styles in memory, as an object for each XML tag.
MOST_TAGS_AT_ONCE = 500_000
MOST_SHARED_TEXTS = 2_000_000
_PARTS_PARSED = re.compile(r"(?i)sheet|styles|strings|workbook|content_types")
_END_OF_ROW_OR_TEXT = re.compile(rb"</(?:\w+:)?(?:row|si)>")
_SCAN_BYTES = 100_000

_LITERALS = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]')


class Sheet(NamedTuple):
    title: str
    is_visible: bool
    lines: Callable[[], Iterator[Line]]


def grids(raw: bytes, name: str, wanted: str | None) -> list[Grid]:
    with _as_user_error(name):
        sheets = _xlsx_sheets(raw, name) if raw.startswith(b"PK") else _xls_sheets(raw, name)
    if len(sheets) > limits.MOST_SHEETS:
        raise limits.too_large(name, limits.MOST_SHEETS, "sheets")
    if wanted is None:
        chosen = [sheet for sheet in sheets if sheet.is_visible]
    else:
        chosen = [sheet for sheet in sheets if sheet.title.strip().casefold() == wanted.strip().casefold()]
    if not chosen:
        raise UserError(f"{name} has no such sheet. Give --sheet one of: {', '.join(one.title for one in sheets)}.")
    return [Grid(sheet.title, sheet.lines) for sheet in chosen]


@contextmanager
def _as_user_error(name: str) -> Iterator[None]:
    """Neither library has an error of its own for a damaged file: each raises whatever it meets."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except UserError:
        raise
    except Exception as error:
        raise UserError(
            f"{name} is damaged, has a password, or is not an Excel workbook. Save it again as plain xlsx or CSV."
        ) from error


def _xlsx_sheets(raw: bytes, name: str) -> list[Sheet]:
    _check_size(zipfile.ZipFile(io.BytesIO(raw)), name)

    @cache
    def book(*, results: bool) -> Any:
        return openpyxl.load_workbook(io.BytesIO(raw), read_only=True, data_only=results, keep_links=False)

    return [
        Sheet(one.title, one.sheet_state == "visible", partial(_xlsx_lines, one, partial(book, results=True), name))
        for one in book(results=False).worksheets
    ]


def _check_size(archive: zipfile.ZipFile, name: str) -> None:
    if sum(part.file_size for part in archive.infolist()) > limits.MOST_UNPACKED_BYTES:
        raise UserError(f"{name} unpacks to more than {limits.MOST_UNPACKED_BYTES // 1_000_000} MB. Split it.")
    for part in filter(_PARTS_PARSED.search, archive.namelist()):
        tags = texts = 0
        with archive.open(part) as file:
            while chunk := file.read(_SCAN_BYTES):
                tags = 0 if _END_OF_ROW_OR_TEXT.search(chunk) else tags + chunk.count(b"<")
                texts += chunk.count(b"si>") // 2
                if tags > MOST_TAGS_AT_ONCE:
                    raise limits.too_large(name, MOST_TAGS_AT_ONCE, "items in one row or list of styles")
                if texts > MOST_SHARED_TEXTS:
                    raise limits.too_large(name, MOST_SHARED_TEXTS, "different texts")


def _xlsx_rows(sheet: Any) -> Iterator[tuple[int, Any]]:
    sheet.reset_dimensions()  # some programs state them wrongly, which would cut rows off
    return enumerate(sheet.iter_rows(), start=1)


def _xlsx_lines(sheet: Any, book_of_results: Callable[[], Any], name: str) -> Iterator[Line]:
    """Results are read beside the formulas, since alone a missing result looks like a blank cell."""
    results = None
    with _as_user_error(name):
        for number, row in _xlsx_rows(sheet):
            if any(cell.data_type == "f" for cell in row):
                results = results or _xlsx_rows(book_of_results()[sheet.title])
                worked_out = next(cells for place, cells in results if place == number)
                yield number, [_result(cell, result) for cell, result in zip(row, worked_out, strict=True)]
            else:
                yield number, [_shown(cell.value, cell.number_format) for cell in row]


def _result(cell: Any, result: Any) -> Cell:
    is_missing = cell.data_type == "f" and result.value is None and result.data_type != "str"
    return NOT_WORKED_OUT if is_missing else _shown(result.value, result.number_format)


def _xls_sheets(raw: bytes, name: str) -> list[Sheet]:
    book = xlrd.open_workbook(file_contents=raw, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    return [Sheet(one.name, not one.visibility, partial(_xls_lines, one, name)) for one in book.sheets()]


def _xls_lines(sheet: Any, name: str) -> Iterator[Line]:
    with _as_user_error(name):
        for number, row in enumerate(sheet.get_rows(), start=1):
            yield number, [_xls_cell(sheet.book, cell) for cell in row]


def _xls_cell(book: Any, cell: Any) -> Cell:
    match cell.ctype:
        case xlrd.XL_CELL_ERROR:
            return str(xlrd.error_text_from_code[cell.value])
        case xlrd.XL_CELL_DATE:
            return _shown(xlrd.xldate_as_datetime(cell.value, book.datemode))
        case xlrd.XL_CELL_BOOLEAN:
            return _shown(bool(cell.value))
        case xlrd.XL_CELL_NUMBER:
            return _shown(cell.value, book.format_map[book.xf_list[cell.xf_index].format_key].format_str)
    return _shown(cell.value)


def _shown(value: object, pattern: str | None = None) -> Cell:
    if value is None:
        return ""
    if isinstance(value, date):
        return value.date() if isinstance(value, datetime) else value
    if isinstance(value, bool) or not isinstance(value, int | float):
        return tidy(str(value))
    number = Decimal(value if isinstance(value, int) else f"{value:.{SPREADSHEET_DIGITS}g}")
    if pattern and _is_percentage(pattern):
        return f"{number.scaleb(2):f}%"
    if pattern and len(pattern) > 1 and not pattern.strip("0") and number == int(number):
        return str(int(number)).zfill(len(pattern))
    return number


@lru_cache(maxsize=256)
def _is_percentage(pattern: str) -> bool:
    return "%" in _LITERALS.sub("", pattern)
