"""Counted banknotes as one sum: "4 x 500", "500 ke 6 note", "noti tatu za elfu moja na moja ya mia tano"."""

from decimal import Decimal

from graphs.reading.entities.numerals import Amount, Parsed
from graphs.reading.tokens import Found, Row

DENOMINATIONS = (10, 20, 50, 100, 200, 500, 1000, 2000)
MOST_OF_A_KIND = 99  # notes


def banknotes(row: Row, at: int) -> Found | None:
    total, stop, place = Decimal(0), at, at
    while kind := _of_one_kind(row, place):
        total, stop = total + kind[0], kind[1]
        place = row.skip(stop, "and", "comma", most=2)
    if not any(row[place].has("banknote", "times") for place in range(at, stop)):
        return None
    return row.join(at, stop, "quantity monetary priced counted_notes", Amount(total))


def _of_one_kind(row: Row, at: int) -> Parsed | None:
    """A count and a denomination, in either order."""
    first = row.skip(at, "banknote", most=1)
    second = row.skip(first + 1, "times", "of", "owner", "banknote", most=2)
    if not (row[first].has("quantity", "article") and row[second].has("quantity")):
        return None
    values = Decimal(1) if row[first].has("article") else row[first].value.value, row[second].value.value
    if None in values or max(values) not in DENOMINATIONS or min(values) not in range(1, MOST_OF_A_KIND + 1):
        return None
    return values[0] * values[1], row.skip(second + 1, "banknote", most=1)
