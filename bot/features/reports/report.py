"""What a report is asked for, and what it gives. Sums are decimals beside a currency, so a spreadsheet can add them."""

from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from config.settings import Settings
from ledger.store.accounting.standings import Scope


class Request(NamedTuple):
    settings: Settings
    scope: Scope
    day: date
    since: date | None = None

    @property
    def period(self) -> str:
        return f"from {self.since} to {self.day}" if self.since else f"up to {self.day}"


class Report(NamedTuple):
    title: str
    headings: Sequence[str]
    rows: Iterable[Sequence[Any]]  # may be read from the book as they are taken, and so only once
    totalled: Sequence[str] = ()  # the columns that the screen adds up, by currency


def major(minor: int) -> Decimal:
    return Decimal(minor).scaleb(-2)


def debit_and_credit(minor: int) -> tuple[Decimal | None, Decimal | None]:
    return (major(minor), None) if minor > 0 else (None, major(-minor))


def percent_of(part: Decimal, whole: Decimal) -> Decimal | None:
    return (100 * part / whole).quantize(Decimal("0.01")) if whole else None
