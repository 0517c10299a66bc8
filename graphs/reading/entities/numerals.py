"""Numbers in figures and in words.

English and Hindi put the multiplier before its scale ("two thousand", "sawa do hazaar"). Swahili and Sheng put it
after ("elfu mbili", "soo tano"). Each is one small grammar.
"""

import re
from dataclasses import dataclass
from decimal import Decimal

from graphs.reading.tokens import Found, Row, Token
from ledger.money import LARGEST_SUM, in_whole_cents

Parsed = tuple[Decimal, int]  # a value, and the place after its last token

SHORTEST_DICTATED_NUMBER = 3  # digits said one by one
LONGEST_FIGURE = 18  # characters
_FIGURE = re.compile(r"(?:\d+|\d{1,3}(?:,\d{3})+|\d{1,2}(?:,\d\d)+,\d{3})(?:\.\d+)?")
_HALF = Decimal("0.5")


@dataclass(frozen=True, slots=True)
class Amount:
    value: Decimal | None  # None for a figure that cannot be a sum of money
    currency: str | None = None


def dictated_digits(row: Row, at: int) -> Found | None:
    """An id or a phone number said digit by digit, as the figure that it spells."""
    digits, stop = "", at
    while True:
        times = int(row[stop].tags.get("repeat", 0))
        digit = _digit(row[stop + bool(times)], inside=bool(digits))
        after = stop + bool(times) + 1
        if digit is None or row[after].has("scale"):
            break
        digits, stop = digits + digit * (times or 1), after
    if len(digits) < SHORTEST_DICTATED_NUMBER or row[at - 1].has("point", "leading_scale"):
        return None
    token, stop = row.join(at, stop, "figure dictated")
    token.key = digits
    return token, stop


def _digit(token: Token, inside: bool) -> str | None:
    if token.has("nought") and inside:
        return "0"
    digit = token.tags.get("numeral", "")
    return digit if len(digit) == 1 and not token.has("number", "scale") else None


def number(row: Row, at: int) -> Found | None:
    """A number with its currency. It is tagged "monetary" if its form shows that it is money, not an id or a count."""
    if not row[at].has("figure", "numeral", "scale", "leading_scale", "fraction", "currency", "article", "half"):
        return None
    before = row[at].tags.get("currency")
    first = row.skip(at + 1, "dash", most=1) if before else at
    parsed = _leading_scales(row, first) or _trailing_scales(row, first)
    if parsed is None:
        return row.join(at, first + 1, "quantity monetary", Amount(None)) if row[first].has("figure") else None
    value, stop = parsed
    bare = stop == first + 1 and row[first].key.isdigit()
    currency, stop = _currency_after(row, stop, before)
    if cents := _cents(row, stop, after_currency=row[stop - 1].has("currency")):
        value, stop = value + cents[0] / 100, cents[1]
    spoken = not any(row[i].has("figure", "scale", "leading_scale") for i in range(first, stop))
    follows_a_sign = _is_negative(row, at)
    negative = follows_a_sign or _is_negative(row, first)
    garbled = row.touches(stop) and row[stop].has("unknown") and set(row[stop].key) <= set("oil")  # "25oo"
    valid = 0 < value <= LARGEST_SUM and in_whole_cents(value) and not negative and not garbled
    shape = "monetary" if currency or negative or garbled or not (bare or spoken) else "bare"
    amount = Amount(_tidy(value) if valid else None, None if currency == "local" else currency)
    start = at - 1 if follows_a_sign else at  # so that a question quotes the sign too
    token, stop = row.join(start, stop, f"quantity {shape}" + (" priced" if currency else ""), amount)
    if any(row[place].has("misheard", "of") for place in range(first, stop)):
        token.tag("doubtful")
    token.key = row[first].key if bare else str(amount.value)
    return token, stop


def _tidy(value: Decimal) -> Decimal:
    return Decimal(int(value)) if value == int(value) else value.quantize(Decimal("0.01"))


def _is_negative(row: Row, at: int) -> bool:
    if row[at - 1].has("minus"):
        return not row[at - 2].has("figure", "numeral", "scale", "leading_scale")
    signed = row[at - 1].key in ("-", "−", "–") and row.touches(at)
    return signed and (row[at - 2].has("currency") or not row.touches(at - 1)) and _takes_a_sum(row[at - 2])


def _takes_a_sum(token: Token) -> bool:
    return token.has("pay", "send", "get", "book", "currency", "me", "doer", "recipient", "of", "edge")


def _currency_after(row: Row, at: int, before: str | None) -> tuple[str | None, int]:
    currency = before
    # In "8832 ksh 500" the currency belongs to the figure that follows it.
    while row[at].has("currency") and not (_starts_a_sum(row, at) and not row.touches(at)):
        named = row[at].tags["currency"]
        if currency in (None, "local") or named not in ("local", "KES", "INR"):
            currency = named
        at += 1
    return currency, at


def _starts_a_sum(row: Row, at: int) -> bool:
    follows_its_sum = row[at].tags["currency"] == "local" or row[at].has("after_its_number")
    return not follows_its_sum and row[at + 1].has("figure", "leading_scale")


def _cents(row: Row, at: int, after_currency: bool) -> Parsed | None:
    first = row.skip(at, "link", most=1)
    if row[first].has("cents") and row[first].has("before_its_number"):
        return _below_hundred(row, first + 1)
    cents = _below_hundred(row, first)
    if cents is None or not 0 < cents[0] < 100:
        return None
    if row[cents[1]].has("cents"):
        return cents[0], cents[1] + 1
    return cents if after_currency and first == at and row[cents[1]].has("edge") and cents[0] >= 10 else None


def _figure(row: Row, at: int) -> Parsed | None:
    key = row[at].key
    if (
        not row[at].has("figure")
        or len(key) > LONGEST_FIGURE
        or not _FIGURE.fullmatch(key)
        or (len(key.partition(".")[2]) > 2 and not row[at + 1].has("scale"))
    ):
        return None
    following = row[at + 1]
    spaced = len(key) <= 2 and key.isdigit() and following.has("figure") and len(following.key) == 3
    if spaced and following.key.isdigit() and not row[at - 1].has("label", "number", "id", "day_of_month", "month"):
        return Decimal(key + following.key), at + 2  # "40 000"
    return Decimal(key.replace(",", "")), at + 1


def _word(row: Row, at: int) -> Decimal | None:
    """A numeral. A shy one, such as "do", is also a common word, and counts only where a numeral must stand."""
    token = row[at]
    if not token.has("numeral"):
        return None
    guessing = row[at + 1].has("numeral") and row[at + 2].has("scale") and not row[at - 1].has("last_in_clause")
    is_placed = guessing or row[at + 1].has("scale", "currency", "unit", "day_of_month_before", "cents", "banknote")
    if token.has("shy") and not is_placed:
        return None
    return Decimal(token.tags["numeral"])


def _below_hundred(row: Row, at: int) -> Parsed | None:
    value = _word(row, at)
    if value is None:
        return _figure(row, at)
    if value >= 10 and value % 10 == 0:
        linked = at + 2 if row[at + 1].has("links_units") else at + 1
        units = _word(row, linked)
        if units is not None and 0 < units < 10 and (value > 10 or linked > at + 1):
            return value + units, linked + 1
    return value, at + 1


def small(row: Row, at: int) -> tuple[int, int] | None:
    """A whole number under 100, as in a date."""
    parsed = _below_hundred(row, at)
    return (int(parsed[0]), parsed[1]) if parsed and parsed[0] < 100 and parsed[0] == int(parsed[0]) else None


def _multiplier(row: Row, at: int) -> Parsed | None:
    token = row[at]
    if token.has("fraction"):
        inner = _below_hundred(row, at + 1) or (Decimal(1), at + 1)
        return (inner[0] + Decimal(token.tags["fraction"]), inner[1]) if row[inner[1]].has("scale") else None
    if token.has("article", "half") and row[after := row.skip(at + 1, "article", most=1)].has("scale"):
        return _HALF if token.has("half") else Decimal(1), after
    if token.has("half") and row[at + 1].has("of") and (whole := _figure(row, at + 2)):
        return whole[0] / 2, whole[1]
    parsed = _below_hundred(row, at)
    if parsed and row[parsed[1]].has("link") and row[parsed[1] + 1].has("half"):
        return parsed[0] + _HALF, parsed[1] + 2
    return _with_decimals(row, parsed) if parsed else None


def _with_decimals(row: Row, whole: Parsed) -> Parsed:
    value, at = whole
    digits = ""
    if row[at].has("point"):
        at += 1
        while len(digits) < 3 and (part := _below_hundred(row, at)) and part[0] == int(part[0]):
            digits, at = digits + str(part[0]), part[1]
    return (value + Decimal(f"0.{digits}"), at) if digits else whole


def _scale(row: Row, at: int, after_number: bool) -> Decimal | None:
    token = row[at]
    if token.has("leading_scale") and after_number and not token.has("shy") and not _below_hundred(row, at + 1):
        return Decimal(token.tags["leading_scale"])  # "2 thao"
    if not token.has("scale") or (not after_number and (token.has("shy") or len(token.key) == 1)):
        return None
    before = row[at - 1]
    is_no_multiplier = (
        len(before.key) > 2 if before.has("figure") else before.has("numeral") and not before.has("local")
    )
    if token.has("shy") and len(token.key) > 1 and is_no_multiplier:
        return None  # "paid 500 so", "paid fifty so"
    return Decimal(token.tags["scale"])


def _trailing_scales(row: Row, at: int, below: Decimal = LARGEST_SUM * 10) -> Parsed | None:
    """[multiplier] scale [and] [the same again, smaller]."""
    first = _multiplier(row, at)
    value, stop = first or (Decimal(1), at)
    scale = _scale(row, stop, after_number=first is not None)
    if scale is None or scale >= below or (first and value >= 1000):
        return _hundreds_unsaid(row, at, first) if first and below > LARGEST_SUM else first
    while scale is not None and scale < below:
        value, stop = value * scale, stop + 1
        if rest := _remainder(row, stop, scale):
            value, stop = value + rest[0], rest[1]
        larger = _scale(row, stop, after_number=True)
        scale = larger if larger and larger > scale else None  # "two hundred and fifty thousand"
    return _with_decimals(row, (value, stop))


def _remainder(row: Row, at: int, scale: Decimal) -> Parsed | None:
    if len(row[at - 1].key) == 1:
        glued = row.touches(at) and row[at].has("figure") and row[at].key.isdigit() and len(row[at].key) <= 3
        return (Decimal(row[at].key.ljust(3, "0")), at + 1) if glued else None  # "2k5"
    first = row.skip(at, "link", most=1)
    if first > at and row[first].has("half"):
        return scale / 2, first + 1
    rest = _trailing_scales(row, first, below=scale) if not row[first].has("scale") else None
    if rest and scale == 1000 and rest[0] < 10 and (hundreds := _hundreds_unsaid(row, first, rest))[0] < scale:
        rest = hundreds  # "two thousand four fifty"
    return rest if rest and rest[0] < scale and _ends_a_sum(row, first, rest, linked=first > at) else None


def _ends_a_sum(row: Row, first: int, rest: Parsed, linked: bool) -> bool:
    """Not so in "two thousand, two days ago", or in "two thousand and 500 for next week"."""
    what_follows = row[row.skip(rest[1] + 1, "copula", "auxiliary")]
    if row[rest[1]].has("part") and not what_follows.has("figure", "numeral", "leading_scale", "currency"):
        return False  # "five thousand and five hundred of that is advance"
    if linked and row[first].has("figure") and rest[0] >= 100 and rest[1] == first + 1:
        return False
    return rest[0] >= 100 or not row[rest[1]].has("unit", "month", "clock", "day_of_month_before", "ordinal")


def _hundreds_unsaid(row: Row, at: int, first: Parsed) -> Parsed:
    """As in "four fifty" for 450, or "eighty eight thirty two" for 8832."""
    spoken = row[at].has("numeral") and row[at].key.isascii() and row[first[1]].has("numeral") and first[0] < 100
    second = _below_hundred(row, first[1]) if spoken else None
    if second is None or not 10 <= second[0] < 100 or _scale(row, second[1], after_number=True):
        return first
    return first[0] * 100 + second[0], second[1]


def _leading_scales(row: Row, at: int, below: Decimal = LARGEST_SUM) -> Parsed | None:
    """scale [multiplier] [na] [the same again, smaller]."""
    if not row[at].has("leading_scale") or (scale := Decimal(row[at].tags["leading_scale"])) >= below:
        return None
    times = _leading_scales(row, at + 1, below=min(scale, Decimal(1000))) or _multiplier(row, at + 1)
    if times and times[0] >= (10 if scale == 100 else 1000):
        times = None
    if times is None and row[at].has("shy"):
        return None
    value, stop = (times[0] * scale, times[1]) if times else (scale, at + 1)
    first = row.skip(stop, "link", most=1)
    if row[first].has("half"):
        return value + scale / 2, first + 1
    rest = _leading_scales(row, first, below=scale) or _below_hundred(row, first)
    if rest and times and first == stop and rest[0] == times[0] + 1 and rest[0] < 10 and scale == 1000:
        return Decimal(0), rest[1]  # "elfu mbili tatu" is two or three thousand, and so no sum
    if rest and rest[0] < scale and _ends_a_sum(row, first, rest, linked=first > stop):
        return value + rest[0], rest[1]
    return value, stop
