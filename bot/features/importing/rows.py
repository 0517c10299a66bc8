"""What the two kinds of sheet share: checking each row, and the sums in it."""

from collections.abc import Callable
from typing import TypeVar

from bot.spreadsheets import Row, Table
from bot.spreadsheets.cells import Figure
from bot.spreadsheets.faults import Faults
from ledger.money import LARGEST_SUM, Money, in_whole_cents

T = TypeVar("T")


class BadRow(Exception):
    def __init__(self, column: str, reason: str) -> None:
        super().__init__(reason)
        self.column = column


def check_each(table: Table, check: Callable[[Row], T], on_row: Callable[[], None]) -> list[T]:
    """Every row is tried, so that one run names all that is wrong."""
    faults, checked = Faults(table.name), []
    for row in table.rows:
        try:
            checked.append(check(row))
        except BadRow as fault:
            faults.add(row.number, table.heading(fault.column), str(fault))
        on_row()
    faults.raise_any()
    return checked


def sum_in(row: Row, column: str, currency: str, *, may_be_negative: bool = False) -> Money | None:
    figure: Figure | None = row[column]
    if figure is None:
        return None
    if figure.currency not in (None, currency):
        raise BadRow(column, f"it is in {figure.currency}, but the branch lends in {currency}")
    if figure.value < 0 and not may_be_negative:
        raise BadRow(column, f"{figure} is below zero")
    if abs(figure.value) > LARGEST_SUM:
        raise BadRow(column, f"{figure} is more than {LARGEST_SUM:,}")
    if not in_whole_cents(figure.value):
        raise BadRow(column, f"{figure} has more than two decimals. Round it in the sheet")
    return Money.of(figure.value, currency)


def positive_sum_in(row: Row, column: str, currency: str) -> Money:
    if money := sum_in(row, column, currency):
        return money
    raise BadRow(column, "it must be more than zero")
