"""CSV, with any of the usual separators and encodings."""

import csv
import re
from collections.abc import Iterator
from functools import partial

from bot.spreadsheets import limits
from bot.spreadsheets.grid import Grid, Line, tidy
from config.decoding import decode
from config.errors import UserError

SEPARATORS = ",;\t|"

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_ACCENTED_WORD = re.compile(r"[A-Za-z]{0,20}[^\x00-\x7f]\w{0,20}")


class MisplacedQuote(UserError):
    pass


def decoded(raw: bytes, name: str, encoding: str | None) -> tuple[str, str | None]:
    """The text, and a remark if its encoding was a guess."""
    try:
        text, found = (raw.decode(encoding), None) if encoding else decode(raw)
    except LookupError:
        raise UserError(f"--encoding {encoding} is not an encoding. Try utf-8 or cp1252.") from None
    except UnicodeError:
        if encoding:
            raise UserError(f"{name} is not in {encoding}. Leave out --encoding, or name another.") from None
        raise _not_a_table(name) from None
    text = text.removeprefix("\ufeff").rstrip("\x00\x1a")
    if "\x00" in text:
        raise _not_a_table(name)
    return text, _remark(text, found) if found and not found.startswith("utf") else None


def grids(text: str, name: str, remark: str | None) -> list[Grid]:
    return [Grid(None, partial(_lines, text, separator, name), remark) for separator in SEPARATORS]


def _not_a_table(name: str) -> UserError:
    return UserError(f"{name} is neither CSV nor an Excel workbook. Save it as one of those.")


def _remark(text: str, encoding: str) -> str:
    """The old encodings can only be guessed, so the user is shown a word to judge by."""
    word = _ACCENTED_WORD.search(text)
    example = f', which gives "{word[0]}"' if word else ""
    return f"Read as {encoding}{example}. If that is wrong, name the encoding with --encoding."


def _lines(text: str, separator: str, name: str) -> Iterator[Line]:
    number = length = 0

    def source() -> Iterator[str]:
        """The reader builds a whole row at once, so its length is checked on the way in."""
        nonlocal length
        for line in _LINE.finditer(text):
            is_continued, length = length > 0, length + line.end() - line.start()
            if length > limits.MOST_ROW_CHARACTERS:
                if is_continued:
                    raise csv.Error("the row never ends")
                raise limits.too_large(name, limits.MOST_ROW_CHARACTERS, f"characters in row {number + 1}")
            yield line[0]

    # Strict, because an unclosed quote would otherwise swallow the rows after it.
    rows = csv.reader(source(), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for number, row in enumerate(rows, start=1):
            length = 0
            yield number, [cell and tidy(cell) for cell in row]
    except csv.Error as error:
        raise MisplacedQuote(
            f"{name}, row {number + 1}: a quotation mark is out of place or not closed ({error})."
        ) from None
