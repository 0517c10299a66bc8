"""A report's main figures in words, since a workbook is hard to read on a phone."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

from bot.features.reports.report import Report, percent_of
from config.replies import Phrase, say
from ledger.money import Money

# For each report that has any: the column that gets a line for each of its values, if one does.
_LINE_FOR_EACH = {
    "collections": "officer",
    "demand": "officer",
    "arrears": "days_late",
    "classification": "class",
    "roll-forward": "branch",
}
_COUNTS = ("loans", "repayments")
MOST_LINES = 12  # beyond that, only the total is given


def headlines(name: str, report: Report, rows: Sequence[Sequence[Any]]) -> Iterator[Phrase]:
    if name not in _LINE_FOR_EACH:
        return
    key = f"report.{name.replace('-', '_')}_line"
    parts = defaultdict[str, defaultdict[str, list[dict[str, Any]]]](lambda: defaultdict(list))
    for row in (dict(zip(report.headings, cells, strict=True)) for cells in rows):
        if any(row[column] for column in report.totalled):
            parts[row["currency"]][row[_LINE_FOR_EACH[name]]].append(row)
    if not parts:
        yield say("report.is_empty")
    for currency, by_label in parts.items():
        for label, some in by_label.items() if len(by_label) <= MOST_LINES else ():
            yield say(
                key,
                label=say("report.days", days=label) if name == "arrears" else label,
                **_totals(report, some, currency),
            )
        if len(by_label) > 1:
            every = [row for some in by_label.values() for row in some]
            yield say(key, label=say("report.in_all"), **_totals(report, every, currency))


def _totals(report: Report, rows: list[dict[str, Any]], currency: str) -> dict[str, object]:
    sums = {column: sum((row[column] for row in rows), Decimal(0)) for column in report.totalled}
    totals = {column: int(total) if column in _COUNTS else Money.of(total, currency) for column, total in sums.items()}
    return {**totals, "percent": percent_of(sums["met"], sums["demand"]) or 0} if "demand" in sums else {**totals}
