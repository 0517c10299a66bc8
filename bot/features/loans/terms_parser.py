"""Reading a loan's terms from words: "at 20% flat, 12 weeks, less 3% processing fee, cash"."""

from collections.abc import Callable, Iterator
from decimal import Decimal

import regex

from config.commands.words import blanked, mentions, wordings
from graphs.reading.note import Note
from ledger.schedule import DAYS_A_PERIOD

LONGEST_NAME = 64
UNSAID = "-1"  # in place of a term that was spoken of but must be asked about

# Each value of a term, with the word lists that say it.
CHOICES: dict[str, dict[str, tuple[str, ...]]] = {
    "interest": {"flat": ("lending.flat",), "declining": ("lending.declining",)},
    "frequency": {
        "daily": ("terms.daily",),
        "weekly": ("lending.weekly", "terms.short_weeks"),
        "fortnightly": ("lending.fortnightly",),
        "four_weekly": ("terms.four_weekly",),
        "monthly": ("lending.monthly", "terms.short_months"),
    },
    "payout": {"cash": ("lending.cash",), "mobile": ("lending.mobile",), "bank": ("terms.bank",)},
}
TERM_WORDS = (
    *(words for values in CHOICES.values() for lists in values.values() for words in lists),
    *("lending.instalments", "lending.around", "lending.first_due", "terms.around"),
)
_UNITS = {**CHOICES["frequency"], "years": ("terms.years",), "instalments": ("lending.instalments",)}
_RATE_PERIODS = {"terms.per_daily": 365, "lending.per_weekly": 52, "lending.per_monthly": 12, "lending.per_yearly": 1}
_CHARGES = ("processing_fee", "insurance", "fee_tax")


def any_of(*word_lists: str) -> str:
    return f"(?:{'|'.join(map(wordings, word_lists))})"


# These are compiled on first use, since compiling them takes a quarter of a second.
_UNIT = any_of(*(words for lists in _UNITS.values() for words in lists))
_FIGURE = r"\d{1,3}(?:[.,]\d{1,2}|\.\d{3,4})?"
_PERCENT = (
    rf"(?:(?<![\d.])(?<!\d,)(?P<percent>{_FIGURE})\s*(?:%|{any_of('lending.percent')})"
    rf"|{any_of('lending.percent_first')}\s*(?P<percent>{_FIGURE})(?!\d))"
)
_OF_THE_RATE = any_of("lending.flat", "lending.declining", "lending.interest")
_RATE = (
    rf"(?i){_PERCENT}(?P<between>(?:\s*{_OF_THE_RATE})*)"
    rf"\s*(?:(?P<per>{any_of(*_RATE_PERIODS)})|(?=(?P<either>{any_of('lending.rate_or_frequency', 'terms.daily')})))?"
)
_SUM = rf"(?<![\d.,])(?P<sum>\d{{1,3}}(?:,\d{{3}})+|\d{{1,6}})(?P<cents>\.\d\d?)?(?![\d%]|[.,]\d|\s*(?:%|{_UNIT}))"
_CHARGE_NAME = rf"(?<!{any_of('terms.late')}\s)(?P<name>{any_of(*(f'terms.{name}' for name in _CHARGES))})"
_BEFORE_ANOTHER_FIGURE = any_of("terms.at", "lending.counted_first")
_CHARGE = (
    rf"(?i){_CHARGE_NAME}[\s:]*(?:of\s+|ya\s+)?(?:{_PERCENT}(?!\s*{any_of(*_RATE_PERIODS)}|\s*{_OF_THE_RATE})|{_SUM})"
    rf"|(?<!{_BEFORE_ANOTHER_FIGURE}\s*)(?:{_PERCENT}|{_SUM}(?!\s*{_CHARGE_NAME}[\s:]*\d))[ ]?{_CHARGE_NAME}"
)
_LENGTH = (
    rf"(?:(?<![\d.,])(?P<count>\d{{1,3}})[\s-]*(?:{any_of('terms.more')}\s+)?(?P<unit>{_UNIT})"
    rf"|(?P<unit>{any_of('lending.counted_first', 'terms.unit_first')})\s*(?P<count>\d{{1,3}})\b(?![,.]\d|\s*%))"
)
LENGTH = f"(?i){_LENGTH}"
_INTERVAL = (
    rf"(?i){any_of('terms.every')}\s*{_LENGTH}|(?P<named>{any_of('lending.every_two_weeks', 'terms.four_weekly')})"
)
_FIRST_DUE = rf"(?i){any_of('lending.first_due')}[^,;\n]*"
_NUMBERS_LABEL = rf"(?i){any_of('terms.number_label')}(?=[^,;\d]{{0,9}}\d)"
_GROUP = rf"(?i){any_of('lending.group')}[\s:]+([^,;\n]{{1,{LONGEST_NAME}}})"
_ENDS_A_NAME = any_of(*TERM_WORDS, "terms.at", "command.filler")
_PRODUCT = rf"(?i){any_of('lending.product')}[\s:]+([\w-]{{1,{LONGEST_NAME}}}(?: (?!\d|{_ENDS_A_NAME})[\w-]+){{0,3}})"

Details = dict[str, str]


def in_figures(note: Note) -> str:
    """The note's text, with "three months" as "3 months"."""
    text = note.text
    for token in reversed(note.tokens):
        if token.has("count") and not token.text.isdigit() and (number := getattr(token.value, "value", None)):
            text = f"{text[: token.start]}{number:f}{text[token.end :]}"
    return text


def length_of(found: regex.Match[str]) -> str:
    """Such as "6 monthly" for six months, or a bare "6" for six instalments."""
    count = int(found["count"])
    unit = next(name for name, lists in _UNITS.items() if regex.fullmatch(any_of(*lists), found["unit"], regex.I))
    return {"years": f"{count * 12} monthly", "instalments": str(count)}.get(unit, f"{count} {unit}")


def terms_in(text: str) -> tuple[Details, str]:
    """The terms that the text gives, and the text without their figures."""
    details: Details = {}
    for reader in _READERS:
        text = blanked(text, list(reader(text, details)))
    unread = regex.sub(_FIRST_DUE, lambda found: regex.sub(_UNIT, "", found[0], flags=regex.I), text)
    if any(mentions(words, unread) for words in ("lending.cash", "terms.bank")):
        unread = regex.sub(_NUMBERS_LABEL, "", unread)
    for term, values in CHOICES.items():
        said = [value for value, lists in values.items() if any(mentions(words, unread) for words in lists)]
        if said and term not in details:
            details[term] = said[0] if len(said) == 1 else UNSAID
    return details, text


def _product(text: str, details: Details) -> Iterator[tuple[int, int]]:
    if found := regex.search(_PRODUCT, text):
        details["product"] = found[1]
        yield found.span()


def _charges(text: str, details: Details) -> Iterator[tuple[int, int]]:
    """A charge that is stated takes the place of the product's, both its fixed part and its percentage."""
    for found in regex.finditer(_CHARGE, text):
        name = next(name for name in reversed(_CHARGES) if mentions(f"terms.{name}", found["name"]))
        percent = (found["percent"] or "0").replace(",", ".")
        if name != "fee_tax":
            details[f"{name}_fixed"] = (found["sum"] or "0").replace(",", "") + (found["cents"] or "")
        elif found["sum"]:
            continue
        details[f"{name}_percent"] = percent
        yield found.span()


def _rate(text: str, details: Details) -> Iterator[tuple[int, int]]:
    if rate := regex.search(_RATE, text):
        periods = next((count for words, count in _RATE_PERIODS.items() if mentions(words, rate["per"] or "")), 1)
        # "10% monthly" may be the rate's period or the instalments', twelve times apart, so it is asked about.
        details["rate"] = UNSAID if rate["either"] else str(Decimal(rate["percent"].replace(",", ".")) * periods)
        yield from ((rate.start(), rate.start("between")), (rate.end("between"), rate.end()))


def _interval(text: str, details: Details) -> Iterator[tuple[int, int]]:
    """As in "every 4 weeks". A frequency that no loan can have is asked about."""
    if not (found := regex.search(_INTERVAL, text)):
        return
    if found["named"]:
        details["frequency"] = "four_weekly" if mentions("terms.four_weekly", found["named"]) else "fortnightly"
    elif found["unit"] and found.start("unit") < found.start("count") and int(found["count"]) > 4:
        return  # "kila wiki 12" may as well be weekly, 12 times
    else:
        count, _, unit = length_of(found).partition(" ")
        days = {str(name): length for name, length in DAYS_A_PERIOD.items()}
        fitting = (name for name, length in days.items() if length == int(count) * days.get(unit, 0))
        details["frequency"] = unit if count == "1" and unit else next(fitting, UNSAID)
    yield found.span()


def _length(text: str, details: Details) -> Iterator[tuple[int, int]]:
    first_due = regex.search(_FIRST_DUE, text)
    in_first_due = range(*first_due.span()) if first_due else ()
    found = sorted(regex.finditer(LENGTH, text), key=lambda one: one.start() in in_first_due)
    for one in found[:1]:
        length = length_of(one)
        details["length" if " " in length else "instalments"] = length
        yield one.span()


def _group(text: str, details: Details) -> Iterator[tuple[int, int]]:
    """In "Saraswati group me" and "Saraswati group cash", what follows the word is no name."""
    found = regex.search(_GROUP, text)
    if found and regex.sub(any_of(*TERM_WORDS), "", found[1], flags=regex.I).strip(" ."):
        details["group"] = found[1].strip(" .")
        yield found.span()


_READERS: tuple[Callable[[str, Details], Iterator[tuple[int, int]]], ...] = (
    _product,
    _charges,
    _rate,
    _interval,
    _length,
    _group,
)
