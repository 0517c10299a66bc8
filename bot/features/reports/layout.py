"""A report in columns, for a terminal. Rich takes minutes over a journal, and cuts figures short to fit."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import islice
from typing import Any

from bot.features.reports.report import Report

PAGE = 2000  # rows in memory at once; a column widens from the page that needs it

Row = Sequence[Any]


def in_columns(report: Report) -> Iterator[str]:
    """Some lines at a time."""
    yield f"{report.title}\n"
    pages = _pages(report)
    first = next(pages)
    if not first:
        yield "There is nothing to report."
        return
    sides = [
        ">" if any(isinstance(cell, Decimal | int) for cell in cells) else "<" for cells in zip(*first, strict=True)
    ]
    widths = [0] * len(sides)
    page: list[Row] | None = [report.headings, *first]
    while page:
        columns = [["" if cell is None else str(cell) for cell in cells] for cells in zip(*page, strict=True)]
        widths = [max(width, *map(len, texts)) for width, texts in zip(widths, columns, strict=True)]
        line = "  ".join(f"{{:{side}{width}}}" for side, width in zip(sides, widths, strict=True))
        yield "\n".join(map(str.rstrip, map(line.format, *columns)))
        page = next(pages, None)


def _pages(report: Report) -> Iterator[list[Row]]:
    """The last ends with a total for each currency."""
    currency = report.headings.index("currency")
    added = [report.headings.index(heading) for heading in report.totalled]
    totals: dict[str, list[Any]] = {}
    rows = iter(report.rows)
    while True:
        page = list(islice(rows, PAGE))
        for row in page if added else ():
            total = totals.setdefault(row[currency], ["total", *[None] * (len(row) - 1)])
            total[currency] = row[currency]
            for place in added:
                if row[place] is not None:
                    total[place] = row[place] + (total[place] or 0)
        if len(page) < PAGE:
            yield [*page, *(total for _, total in sorted(totals.items()))]
            return
        yield page
