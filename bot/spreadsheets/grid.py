"""A file's cells, before anything is known of what they mean."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import NamedTuple

# A workbook's own numbers and dates are kept, since nothing about them is ambiguous. A blank cell is "".
Cell = str | Decimal | date
Line = tuple[int, list[Cell]]  # with the row's number as a spreadsheet shows it

_UNSEEN = re.compile(
    "\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f-\x9f\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]"
)
_KEPT_AS_TEXT = re.compile(r"""="([^"]*)"|'([-+=@\d].*)""")


class Grid(NamedTuple):
    """A workbook's sheet, or a text file cut at one of the separators that it may have."""

    sheet: str | None  # None for a text file
    lines: Callable[[], Iterator[Line]]
    remark: str | None = None


def tidy(text: str) -> str:
    """Without what cannot be seen, and without the wrapping that makes a spreadsheet keep a zero."""
    if not (text.isascii() and text.isprintable()):
        with suppress(UnicodeError):
            text = text.encode("cp1252").decode("utf-8")  # UTF-8 that was once opened as Windows text
        text = unicodedata.normalize("NFC", _UNSEEN.sub("", text))
    text = " ".join(text.split())
    if text.startswith(("=", "'")) and (wrapped := _KEPT_AS_TEXT.fullmatch(text)):
        return wrapped[1] or wrapped[2] or ""
    return text
