"""Opening a file by what it holds, whatever it is called."""

import re
from pathlib import Path

from bot.spreadsheets import limits, markup, text_files
from bot.spreadsheets.conventions import Conventions
from bot.spreadsheets.grid import Grid
from config.errors import UserError

_MARKUP = re.compile(r"\s*<(?:[?!]|html|head|meta|body|style|div|table)", re.IGNORECASE)


def grids(path: Path, conventions: Conventions) -> list[Grid]:
    if not path.exists() or path.is_dir():
        raise UserError(f"There is no file {path}.")
    with path.open("rb") as file:
        raw = file.read(limits.MOST_BYTES + 1)
    if len(raw) > limits.MOST_BYTES:
        raise UserError(f"{path.name} is larger than {limits.MOST_BYTES // 1_000_000} MB. Split it.")
    if raw.startswith(b"%PDF"):
        raise UserError(f"{path.name} is a PDF. Download it as CSV or Excel instead.")
    if raw.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from bot.spreadsheets import workbooks  # its libraries are slow to load

        return workbooks.grids(raw, path.name, conventions.sheet)
    text, remark = text_files.decoded(raw, path.name, conventions.encoding)
    if _MARKUP.match(text):
        return [markup.grid(text, path.name, remark)]
    return text_files.grids(text, path.name, remark)
