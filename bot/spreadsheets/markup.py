"""The HTML table or Excel 2003 XML that many banks hand out under the name xls."""

from collections.abc import Iterator
from functools import partial
from html.parser import HTMLParser

from bot.spreadsheets import limits
from bot.spreadsheets.grid import Grid, Line, tidy

_ROWS, _CELLS = ("tr", "row"), ("td", "th", "cell")


def grid(text: str, name: str, remark: str | None) -> Grid:
    return Grid(name, partial(_lines, text, name), remark)


class _Rows(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.rows: list[list[str]] = []  # the last may be unfinished
        self._place: int | None = None  # of the open cell

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _ROWS:
            self.rows.append([])
            self._place = None
        elif tag in _CELLS and self.rows:
            row = self.rows[-1]
            counts = {
                key: min(int(value[:9]), limits.MOST_COLUMNS) for key, value in attrs if value and value.isdecimal()
            }
            self._place = max(len(row), counts.get("ss:index", 0) - 1)
            span = max(counts.get("colspan", 1), counts.get("ss:mergeacross", 0) + 1)
            row += [""] * (self._place + span - len(row))
        elif tag == "br":
            self.handle_data(" ")

    def handle_endtag(self, tag: str) -> None:
        if tag in (*_ROWS, *_CELLS):
            self._place = None

    def handle_data(self, data: str) -> None:
        if self._place is not None:
            self.rows[-1][self._place] += data


def _lines(text: str, name: str) -> Iterator[Line]:
    for number, row in enumerate(_rows(text, name), start=1):
        yield number, [tidy(cell) for cell in row]


def _rows(text: str, name: str) -> Iterator[list[str]]:
    parser, step = _Rows(), limits.MOST_ROW_CHARACTERS
    for start in range(0, len(text), step):
        parser.feed(text[start : start + step])
        finished, parser.rows = parser.rows[:-1], parser.rows[-1:]
        yield from finished
        if len(parser.rawdata) + sum(len(cell) + 1 for row in parser.rows for cell in row) > step:
            raise limits.too_large(name, step, "characters in one row")
    yield from parser.rows
