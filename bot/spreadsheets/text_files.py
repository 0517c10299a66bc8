"""CSV, with any of the usual separators and encodings."""

import csv
import io
from collections.abc import Iterator
from functools import partial

from bot.spreadsheets.grid import Grid, Line, tidy
from config.decoding import decode
from config.errors import UserError

SEPARATORS = ",;\t|"


def grids(raw: bytes, name: str, encoding: str | None) -> list[Grid]:
    try:
        text, found = (raw.decode(encoding), None) if encoding else decode(raw)
    except LookupError:
        raise UserError(f"--encoding {encoding} is not an encoding. Try utf-8 or cp1252.") from None
    except UnicodeError:
        raise UserError(f"{name} is not in the encoding that it should have. Name it with --encoding.") from None
    text = text.rstrip("\x00\x1a")
    if "\x00" in text:
        raise UserError(f"{name} is neither CSV nor xlsx. Save it as one of those.")
    remark = _remark(text, found) if found and not found.startswith("utf") else None
    return [Grid(None, partial(_lines, text, separator, name), remark) for separator in SEPARATORS]


def _remark(text: str, encoding: str) -> str:
    """The old encodings can only be guessed, so the user is shown a word to judge by."""
    words = text.translate(dict.fromkeys(map(ord, SEPARATORS), " ")).split()
    example = next((f', which gives "{word}"' for word in words if not word.isascii()), "")
    return f"Read as {encoding}{example}. If that is wrong, name the encoding with --encoding."


def _lines(text: str, separator: str, name: str) -> Iterator[Line]:
    # Strict, because an unclosed quote would otherwise swallow the rows after it.
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    number = 0
    try:
        for number, row in enumerate(rows, start=1):
            yield number, [tidy(cell) for cell in row]
    except csv.Error as error:
        raise UserError(
            f"{name}, row {number + 1}: a quotation mark is out of place or not closed ({error})."
        ) from None
