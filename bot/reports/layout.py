"""A report in columns, for a terminal. Rich takes minutes over a journal, and cuts figures short to fit."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from bot.reports.tables import Report


def in_columns(report: Report) -> str:
    rows = list(report.rows)
    if not rows:
        return f"{report.title}\nThere is nothing to report."
    rows += _totals(report, rows)
    columns = [_padded(heading, cells) for heading, cells in zip(report.headings, zip(*rows, strict=True), strict=True)]
    return "\n".join([report.title, "", *("  ".join(line).rstrip() for line in zip(*columns, strict=True))])


def _totals(report: Report, rows: Sequence[Sequence[Any]]) -> list[list[Any]]:
    if not report.totalled:
        return []
    place = report.headings.index("currency")
    totals = []
    for currency in sorted({row[place] for row in rows}):
        same = [row for row in rows if row[place] == currency]
        total: list[Any] = [
            sum(row[column] for row in same if row[column] is not None) if heading in report.totalled else None
            for column, heading in enumerate(report.headings)
        ]
        total[0], total[place] = "total", currency
        totals.append(total)
    return totals


def _padded(heading: str, cells: Sequence[Any]) -> list[str]:
    texts = [heading, *("" if cell is None else str(cell) for cell in cells)]
    width = max(map(len, texts))
    is_figure = any(isinstance(cell, Decimal | int) for cell in cells)
    return [text.rjust(width) for text in texts] if is_figure else [text.ljust(width) for text in texts]
