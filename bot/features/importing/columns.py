"""The columns of a sheet of loans and of a sheet of past repayments, with the other names that lenders give them."""

import re
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from itertools import product
from typing import Any, NamedTuple

from babel import Locale

from bot.spreadsheets import Column, cells
from bot.spreadsheets.conventions import BadCell
from bot.spreadsheets.grid import Cell
from config.countries import COUNTRIES
from config.languages import LANGUAGES
from config.settings.products import MOST_GRACE_DAYS
from ledger.schedule import MOST_INSTALMENTS

LONGEST_ID = 64
LONGEST_NAME = 120

_YEARLY = re.compile(r" ?(?:p\.? ?a\.?|per (?:annum|year)|/ ?y(?:ea)?r)$", re.IGNORECASE)
_NOT_REFERENCES = {"CASH", "MPESA", "M-PESA", "UPI", "BANK", "CHEQUE"}
_CLOSED = re.compile(r"closed\b.*|cleared|completed?|settled|repaid|(?:fully )?paid(?:[ -](?:off|up|in full))?", re.I)
_NOT_LENT = re.compile(
    r"writ(?:ten|e)[ _-]?off|reject|declined|cancel|withdrawn|pending|not disbursed|undisbursed", re.I
)
_NOT_RECEIVED = re.compile(
    r"revers|fail|cancel|bounce|reject|void|pending|unpaid|not paid|disburs|withdraw|refund|waive|saving", re.I
)


class Rate(NamedTuple):
    figure: Decimal
    has_percent_sign: bool


def _identifier(cell: Cell) -> str:
    return _as_key(cells.code(cell))


def _national_id(cell: Cell) -> str:
    return _identifier(cell).replace(" ", "").upper()


def _label(cell: Cell) -> str:
    return _as_key(_name(cell))


def _as_key(written: str) -> str:
    if len(written) > LONGEST_ID or ":" in written:
        raise BadCell(f"must have at most {LONGEST_ID} characters, and no colon")
    return written


def _name(cell: Cell) -> str:
    written = cells.text(cell)
    if "\ufffd" in written or "??" in written or re.search(r"\w\?\w", written):
        raise BadCell('lost letters when the file was saved. Save it as xlsx or as "CSV UTF-8"')
    if len(written) > LONGEST_NAME:
        raise BadCell(f"is longer than {LONGEST_NAME} characters")
    return written


def _rate(cell: Cell) -> Rate:
    written = _YEARLY.sub("", cells.text(cell))
    try:
        return Rate(cells.number(written.strip("%％ ")), "%" in written or "％" in written)
    except BadCell:
        raise BadCell("is not a yearly rate, such as 18 or 18.5%") from None


def _count(cell: Cell, least: int, most: int) -> int:
    count = cells.number(cell)
    if count != int(count) or not least <= count <= most:
        raise BadCell(f"is not a whole number from {least} to {most}")
    return int(count)


def _instalments(cell: Cell) -> int:
    return _count(cell, 1, MOST_INSTALMENTS)


def _grace(cell: Cell) -> int:
    return _count(re.sub(r"(?i) ?days?$", "", cells.text(cell)), 0, MOST_GRACE_DAYS)


def _reference(cell: Cell) -> str | None:
    written = _identifier(cell).upper()
    return None if written in _NOT_REFERENCES else written


def _is_closed(cell: Cell) -> bool:
    """A status is read only so that a loan which is not running is not loaded as one that is late."""
    if _NOT_LENT.search(status := cells.text(cell)):
        raise BadCell("would be loaded as a running loan. Take the row out, or clear its status")
    return _CLOSED.fullmatch(status) is not None


def _must_stand(cell: Cell) -> None:
    if _NOT_RECEIVED.search(cells.text(cell)):
        raise BadCell("would be booked as money that came in. Take the row out, or clear that cell")


def _spellings(patterns: str) -> tuple[str, ...]:
    """From "loan|field officer, afisa" come "loan officer", "field officer" and "afisa"."""
    choices = ([word.split("|") for word in pattern.split()] for pattern in patterns.split(","))
    return tuple(" ".join(words) for choice in choices for words in product(*choice) if any(words))


def _needed(name: str, read: Callable[[Cell], Any], patterns: str) -> Column:
    return Column(name, read, _spellings(patterns))


def _optional(name: str, read: Callable[[Cell], Any], patterns: str = "") -> Column:
    return Column(name, read, _spellings(patterns), required=False)


_country = cells.one_of({code: (Locale("en").territories[code],) for code in COUNTRIES})
_language = cells.one_of(
    {code: (str(Locale(code).english_name), str(Locale(code).language_name)) for code in LANGUAGES}
)
_method = cells.one_of(
    {
        "flat": _spellings("flat rate|interest, straight line"),
        "declining": _spellings("declining|reducing|diminishing |balance|rate"),
    }
)
_frequency = cells.one_of(
    {
        "daily": _spellings("|every|per day, kila siku"),
        "four_weekly": _spellings("4|four weekly, |every 4|four weeks"),
        "weekly": _spellings("|every|per week, kila wiki"),
        "fortnightly": _spellings("|every fortnight, biweekly, |every 2|two weeks"),
        "monthly": _spellings("|every|per month, kila mwezi"),
    }
)

_WHO = "borrower|client|member|customer"
_BORROWER_ID = _needed("borrower_id", _identifier, f"id, {_WHO} id|no|code")
_LOAN_ID = _optional("loan_id", _identifier, "loan no|ref|account, loan account no")
_DISBURSED_ON = _needed(
    "disbursed_on",
    cells.day,
    "disbursement|disbursal|disbursed|loan|issue|start date, date disbursed|issued|disbursement, disbursed, issued on",
)

LOANS = (
    _BORROWER_ID,
    _needed("name", _name, f"{_WHO}, |{_WHO} |full name|names, name {_WHO}, jina, नाम"),
    _optional("phone", cells.code, "phone|mobile|tel|telephone|cell|contact |phone |no, msisdn, simu"),
    _optional("national_id", _national_id, "national id |card |no, id card |no, nat id |no, aadhaar|aadhar |card |no"),
    _needed("branch", _label, "branch name, |branch office, tawi, शाखा"),
    _optional("country", _country, "country code, nchi"),
    _needed("officer", _label, "|loan|field|credit officer |name, afisa"),
    _needed("principal", cells.money, "|loan|principal|disbursed amount, amount disbursed|borrowed, loan principal"),
    _needed(
        "annual_rate_percent",
        _rate,
        "|annual|yearly |interest rate|roi |% |p.a.|per-annum|per-year|annual, annual interest |%, interest % |p.a.",
    ),
    _needed("interest_method", _method, "method, interest|rate type|basis"),
    _needed("instalments", _instalments, "no|total instalments|repayments|payments|emis, instalment count"),
    _needed("frequency", _frequency, "|repayment|payment|instalment frequency|freq"),
    _DISBURSED_ON,
    _optional("grace_days", _grace, "grace |period |days, days grace"),
    _optional("group", _name, "group name, chama, kikundi, shg, jlg"),
    _optional("language", _language, "|preferred language|lang, lugha"),
    _optional("first_due_on", cells.day, "first|1st due |date|on, first|1st repayment|instalment|payment date"),
    _optional(
        "round_to",
        cells.money,
        "|instalment rounding, rounding instalments, round instalments to, instalment multiple, in multiples",
    ),
    _optional("paid", cells.money, "|amount|total paid|repaid |so-far|to-date, paid amount"),
    _optional("outstanding", cells.money, "|outstanding|loan|current balance, |total|amount outstanding |amount"),
    _optional("principal_outstanding", cells.money, "outstanding principal, principal balance"),
    _optional("product", _label, "|loan product |name"),
    _optional("currency", cells.currency),
    _optional("status", _is_closed, "loan status"),
    _LOAN_ID,
)

REPAYMENTS = (
    _BORROWER_ID,
    _needed("amount", cells.money, "|amount paid, repayment|payment |amount, kiasi"),
    _needed("date", cells.day, "paid on, date paid, payment|repayment|transaction date, tarehe"),
    _optional("reference", _reference, "receipt|reference|ref|transaction|mpesa |no|code|id, utr"),
    _optional("status", _must_stand, "payment|transaction status"),
    _optional("type", _must_stand, "transaction|entry type"),
    _LOAN_ID,
    replace(_DISBURSED_ON, required=False),
)
