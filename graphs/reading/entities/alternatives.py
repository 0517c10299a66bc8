"""Two candidates for one fact, which are asked about."""

from decimal import Decimal

from graphs.reading.entities.borrowers import Who
from graphs.reading.entities.dates import When
from graphs.reading.entities.numerals import Amount
from graphs.reading.tokens import Found, Row, Token


def alternatives(row: Row, at: int) -> Found | None:
    """Two candidates for one fact, as one token: "3100 or 3700", "2-3k", "Lucy or Rose"."""
    first = row[at]
    if not first.has("quantity", "borrower", "date", "target"):
        return None
    place = row.skip(at + 1, "comma", "doer", most=1)
    joint = row[place]
    dashed = joint.key in ("-", "/") and row.touches(place) and row.touches(place + 1)
    ranged = dashed or (joint.has("to") and not joint.has("from")) or (joint.has("and") and row[at - 1].has("between"))
    stop = row.skip(place + 1, "hedge", "filler", "that", "auxiliary", "and", "for") + 1
    second = row[stop - 1]
    if first.has("quantity") and row[at + 1].has("sum") and first.has("count") and _is_next_to(first, row[at + 1]):
        second, stop, ranged = row[at + 1], at + 2, True  # "do teen hazaar"
    if first.has("sum") and second.has("count") and second.has("quantity") and joint.has("or"):
        return row.join(at, stop, "quantity sum either", Amount(None, first.value.currency))  # "elfu mbili au tatu"
    if first.has("quantity") and second.has("sum") and (joint.has("or") or ranged):
        return _either_sum(row, at, stop)
    if not joint.has("or"):
        return None
    if first.has("borrower") and second.has("borrower"):
        return row.join(at, stop, "borrower", Who(first.value.ids + second.value.ids))
    if first.has("date") and second.has("date"):
        token, stop = row.join(at, stop, "date either", When(None, second.value.future))
        token.choices = tuple(str(day.value.past) for day in (first, second) if day.value.past)
        return token, stop
    return row.join(at, stop, "target", None) if first.has("target") and second.has("target") else None


def _is_next_to(count: Token, sum_: Token) -> bool:
    low, high = count.value.value, sum_.value.value
    return bool(
        low
        and high
        and not count.text[0].isdigit()
        and any(low * scale <= high <= (low + 1) * scale for scale in (100, 1000))
    )


def _either_sum(row: Row, at: int, stop: int) -> Found:
    low, high = row[at].value.value, row[stop - 1].value.value
    if low and high and row[at].has("count"):
        low *= Decimal(10) ** max(
            0, high.adjusted() - low.adjusted() - (low * 10 ** (high.adjusted() - low.adjusted()) > high)
        )
    if low == high:
        return row.join(at, stop, "quantity sum monetary each", row[stop - 1].value)  # "3-3 hazaar"
    token, stop = row.join(at, stop, "quantity sum either", Amount(None, row[stop - 1].value.currency))
    token.choices = tuple(f"{value:f}" for value in (low, high) if value)
    return token, stop
