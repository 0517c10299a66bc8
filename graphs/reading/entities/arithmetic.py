"""Sums that must be worked out: counted banknotes, and one sum less another. Each gets a card."""

from decimal import Decimal

from graphs.reading.entities.numerals import Amount, Parsed
from graphs.reading.tokens import Found, Row

DENOMINATIONS = (10, 20, 50, 100, 200, 500, 1000, 2000)
MOST_OF_A_KIND = 99  # notes
SMALLEST_PART = 50  # less is rather minutes or members


def difference(row: Row, at: int) -> Found | None:
    """As in "elfu tatu kasoro mia", or with the smaller first, "sau kam teen hazaar"."""
    first, word, second = row[at], row[at + 1], row[at + 2]
    if not (first.has("quantity") and word.has("minus", "short_of") and second.has("quantity")):
        return None
    whole, part = (one.value.value or Decimal(0) for one in ((first, second) if word.has("minus") else (second, first)))
    if not SMALLEST_PART <= part < whole:
        return None
    amount = Amount(whole - part, first.value.currency or second.value.currency)
    return row.join(at, at + 3, "quantity monetary doubtful", amount)


def banknotes(row: Row, at: int) -> Found | None:
    """As in "4 x 500", "500 ke 6 note" or "noti tatu za elfu moja na moja ya mia tano"."""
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
