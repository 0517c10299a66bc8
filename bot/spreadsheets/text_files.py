"""CSV, with any of the usual separators and encodings."""

import codecs
import csv
import io
from collections.abc import Iterator
from functools import partial

from bot.spreadsheets.grid import Grid, Line, tidy
from config.errors import UserError

SEPARATORS = ",;\t|"

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# Excel's "CSV", "CSV (Macintosh)" and "CSV (MS-DOS)". A general detector, given a few accents, guesses wildly.
_OLD_ENCODINGS = ("cp1252", "mac_roman", "cp850")
_EXPECTED = frozenset("àáâãäåçèéêëìíîïñòóôõöøùúûüßÉ’‘“”–—£€\xa0")


def grids(raw: bytes, name: str, encoding: str | None) -> list[Grid]:
    try:
        text, remark = _decode(raw, encoding)
    except LookupError:
        raise UserError(f"--encoding {encoding} is not an encoding. Try utf-8 or cp1252.") from None
    except UnicodeError:
        raise UserError(f"{name} is not in the encoding that it should have. Name it with --encoding.") from None
    text = text.rstrip("\x00\x1a")
    if "\x00" in text:
        raise UserError(f"{name} is neither CSV nor xlsx. Save it as one of those.")
    return [Grid(None, partial(_lines, text, separator, name), remark) for separator in SEPARATORS]


def _decode(raw: bytes, stated: str | None) -> tuple[str, str | None]:
    if encoding := stated or _wide_encoding(raw):
        return raw.decode(encoding), None
    raw = raw.removeprefix(codecs.BOM_UTF8)
    try:
        return raw.decode("utf-8"), None
    except UnicodeDecodeError:
        return _decode_old(raw)


def _wide_encoding(raw: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if raw.startswith(mark):
            return encoding
    start = raw[:200]
    if start.count(0) < len(start) // 3 or not start:
        return None
    return "utf-16-le" if start[1::2].count(0) > start[::2].count(0) else "utf-16-be"


def _decode_old(raw: bytes) -> tuple[str, str]:
    """A line at a time, since a file that was joined from two can be partly UTF-8."""
    lines = raw.splitlines(keepends=True)
    old = {line for line in lines if "\ufffd" in line.decode("utf-8", "replace")}
    sample = b"".join(sorted(old))
    encoding = max(_OLD_ENCODINGS, key=lambda encoding: _plausibility(sample.decode(encoding, "replace")))
    text = "".join(line.decode(encoding if line in old else "utf-8") for line in lines)
    words = sample.decode(encoding).translate(dict.fromkeys(map(ord, SEPARATORS), " ")).split()
    example = next((f', which gives "{word}"' for word in words if not word.isascii()), "")
    return text, f"Read as {encoding}{example}. If that is wrong, name the encoding with --encoding."


def _plausibility(text: str) -> int:
    return -1 if "\ufffd" in text else sum(text.count(letter) for letter in _EXPECTED)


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
