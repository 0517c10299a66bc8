"""The figures in a text, in digits or English words, each with what it counts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

_ONES = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "third fourth fifth sixth seventh eighth ninth tenth"
_NUMERALS: dict[str, int | Decimal] = {
    **{word: value for value, word in enumerate(f"{_ONES} seventeen eighteen nineteen".split())},
    **{word: 20 + 10 * place for place, word in enumerate(_TENS.split())},
    **{word: 3 + place for place, word in enumerate(_ORDINALS.split())},
    "twice": 2,
    "double": 2,
    "half": Decimal("0.5"),
    "dozen": 12,
}
_SCALES = {"hundred": 100, "thousand": 1000, "k": 1000, "lakh": 10**5, "million": 10**6, "crore": 10**7}
_UNITS = {
    **{word: word for word in ("hour", "day", "week", "fortnight", "month", "year")},
    **dict.fromkeys(("%", "percent", "per cent"), "%"),
    **dict.fromkeys(("kes", "ksh", "shilling", "bob"), "KES"),
    **dict.fromkeys(("inr", "rs", "₹", "rupee"), "INR"),
    **dict.fromkeys(("usd", "$", "dollar"), "USD"),
}

_NUMERAL = rf"\b(?:{'|'.join(_NUMERALS)})\b"
_SCALE = rf"(?:{'|'.join(_SCALES)})s?\b"
_UNIT = "|".join(re.escape(unit) + (r"s?\b" if unit[-1].isalpha() else "") for unit in _UNITS)
_FIGURE = re.compile(
    rf"(?:(?P<before>\b(?:kes|kshs?|inr|rs|usd)|[₹$])\.? ?)?"
    rf"(?P<number>(?:\d+(?:,\d{{2,3}}\b)*(?:\.\d+)?|{_NUMERAL}|\ba(?= {_SCALE}))"
    rf"(?: ?{_SCALE}(?:(?: and)? {_NUMERAL})?|(?<=ty)[ -]{_NUMERAL})*)"
    rf"(?:\)?[ -]?(?:(?:working|business|calendar|clear|full|more|extra|grace) )?(?P<after>{_UNIT}))?"
)
_CLOCK = re.compile(r"(?<=\d):(?=\d\d\b)")  # 8:30 is 8.30
_LIST_NUMBER = re.compile(r"^\s*\d[.)] ", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Figure:
    value: Decimal
    unit: str  # empty where the text gives none
    said: str

    def agrees_with(self, source: "Figure") -> bool:
        """A fee of 5% is no ground for "5 days"."""
        return self.value == source.value and (self.unit == source.unit or "" in (self.unit, source.unit))


def figures(text: str) -> Iterator[Figure]:
    for match in _FIGURE.finditer(_CLOCK.sub(".", _LIST_NUMBER.sub("", text)).lower()):
        unit = match["before"] or match["after"] or ""
        unit = _UNITS.get(unit) or _UNITS.get(unit.removesuffix("s"), "")
        if unit or match["number"] != "one":  # "the next one", "no one"
            yield Figure(_value(match["number"]), unit, match[0])


def _value(number: str) -> Decimal:
    total = group = Decimal(0)
    for word in re.findall(r"[\d,.]+|[a-z]+", number):
        if scale := _SCALES.get(word.removesuffix("s")):
            group = (group or 1) * Decimal(scale)
            if scale > 100:
                total, group = total + group, Decimal(0)
        elif word not in ("a", "and"):
            group += _NUMERALS[word] if word in _NUMERALS else Decimal(word.replace(",", ""))
    return total + group
