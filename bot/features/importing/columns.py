"""The columns of a sheet of loans and of a sheet of past repayments, with the other names that lenders give them."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from babel import Locale

from bot.features.importing import rates
from bot.spreadsheets import Column, cells
from bot.spreadsheets.conventions import BadCell
from bot.spreadsheets.grid import Cell
from bot.spreadsheets.headings import spellings
from config.countries import COUNTRIES
from config.languages import LANGUAGES
from config.settings.products import MOST_GRACE_DAYS
from ledger.schedule import MOST_INSTALMENTS

LONGEST_ID = 64
LONGEST_NAME = 120

_FINERACT_STATUS = re.compile(r"(?<=\d) ?- ?(?:Active|Closed\b.*|Overpaid)$")  # its template adds one to each number
_NOT_REFERENCES = {"CASH", "MPESA", "M-PESA", "UPI", "BANK", "CHEQUE"}
_CLOSED = re.compile(r"closed\b.*|cleared|completed?|settled|repaid|(?:fully )?paid(?:[ -](?:off|up|in full))?", re.I)
_NOT_LENT = re.compile(
    r"writ(?:ten|e)[ _-]?off|reject|declined|cancel|withdrawn|pending|not disbursed|undisbursed", re.I
)
_NOT_RECEIVED = re.compile(
    r"revers|fail|cancel|bounce|reject|void|pending|unpaid|not paid|disburs|withdraw|refund|waive|saving", re.I
)


class Length(NamedTuple):
    number: int
    period: str | None  # None for a number of instalments, unless the heading names a period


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


def _count(cell: Cell, least: int, most: int) -> int:
    count = cells.number(cell)
    if count != int(count) or not least <= count <= most:
        raise BadCell(f"is not a whole number from {least} to {most}")
    return int(count)


def _instalments(cell: Cell) -> Length:
    figure, period = rates.without_period(cells.text(cell))
    return Length(_count(figure if period else cell, 1, MOST_INSTALMENTS), period)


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


def _loan_id(cell: Cell) -> str:
    return _FINERACT_STATUS.sub("", _identifier(cell))


def _is_equal_principal(cell: Cell) -> bool:
    return "principal" in cells.text(cell).casefold()


def _no_grace(cell: Cell) -> None:
    if cells.number(cell):
        raise BadCell("would change the schedule, and an import cannot do that. Give first_due_on, and clear this cell")


def _optional(name: str, read: Callable[[Cell], Any], headings: str = "") -> Column:
    return Column(name, read, headings, required=False)


def _term(name: str, read: Callable[[Cell], Any], headings: str, *, has_unit: bool = False) -> Column:
    """A member who only saves has none."""
    return Column(name, read, headings, unless="savings", has_unit=has_unit)


_country = cells.one_of({code: (Locale("en").territories[code],) for code in COUNTRIES})
_language = cells.one_of(
    {code: (str(Locale(code).english_name), str(Locale(code).language_name)) for code in LANGUAGES}
)
_method = cells.one_of(
    {
        "flat": spellings("flat rate|interest, straight line"),
        "declining": spellings("declining|reducing|diminishing |balance|rate"),
    }
)
_frequency = cells.one_of(
    {
        "daily": spellings("|every|per day, |every 1 day|days, kila siku"),
        "four_weekly": spellings("4|four weekly, |every 4|four weeks, |every 28 days"),
        "weekly": spellings("|every|per week, |every 1 week|weeks, |every 7 days, kila wiki"),
        "fortnightly": spellings("|every fortnight, biweekly, |every 2|two weeks, |every 14 days"),
        "monthly": spellings("|every|per month, |every 1 month|months, kila mwezi"),
    }
)


_WHO = "borrower|client|member|customer"
_BORROWER_ID = Column("borrower_id", _identifier, f"id, {_WHO} id|no|code, सदस्य संख्या|आईडी; {_WHO} external|ext id")
_LOAN_ID = _optional("loan_id", _loan_id, "loan no|ref|account, loan account|a/c no; |loan external id")
_DISBURSED_ON = (
    "|loan disbursement|disbursal|disbursed|issue|start date, loan date, "
    "date disbursed|issued|disbursement, disbursed |on, issued on, वितरण तिथि|दिनांक"
)
_INSTALMENTS = (
    "no|total instalments|repayments|payments|emis, no emi, instalment count, किस्तें, कुल किस्तें, किस्तों की संख्या; "
    "|loan tenure|tenor|term|period|duration |in months|weeks"
)

TERMS = (
    _term(
        "principal",
        cells.money,
        "|loan|principal|disbursed amount, amount disbursed|borrowed, loan principal, ऋण|लोन राशि",
    ),
    _term("annual_rate_percent", rates.read, rates.HEADINGS, has_unit=True),
    _term("interest_method", _method, "method, interest|rate type|basis"),
    _term("instalments", _instalments, _INSTALMENTS),
    _term("frequency", _frequency, "|repayment|payment|instalment frequency|freq, repaid|repay every", has_unit=True),
    _term("disbursed_on", cells.day, _DISBURSED_ON),
)

LOANS = (
    _BORROWER_ID,
    # Fineract's template has a list of all clients beside the loans, under "Client Name".
    Column("name", _name, f"client/group name; {_WHO}, |{_WHO} |full name|names, name {_WHO}, jina, |सदस्य-का|सदस्य नाम"),
    _optional("phone", cells.code, "phone|mobile|tel|telephone|cell|contact |phone |no, msisdn, simu, मोबाइल |नंबर"),
    _optional(
        "national_id",
        _national_id,
        "national|nat id |card |no, id|identity |card no, id/passport |no, aadhaar|aadhar |card |no; voter id, pan",
    ),
    Column("branch", _label, "branch name, |branch office, tawi, शाखा; office name"),
    _optional("country", _country, "country code, nchi"),
    Column("officer", _label, "|loan|field|credit officer |name, fo|lo name, afisa, अधिकारी; staff name"),
    *TERMS,
    _optional("rate_period", rates.period_in, "|interest rate period|frequency|unit|per"),
    _optional("amortization", _is_equal_principal, "amortization|amortisation |type"),
    _optional("principal_grace", _no_grace, "grace |on principal |payment"),
    _optional("interest_grace", _no_grace, "grace |on interest |payment"),
    _optional("interest_free_periods", _no_grace, "interest free period"),
    _optional("grace_days", _grace, "grace |period |days, days grace"),
    _optional("group", _name, "group|shg|jlg |name, chama, kikundi, समूह"),
    _optional("centre", _name, "center, centre name, center name, kendra, केंद्र"),
    _optional("language", _language, "|preferred language|lang, lugha"),
    _optional("first_due_on", cells.day, "first|1st due |date|on, first|1st repayment|instalment|payment|emi date|on"),
    _optional(
        "round_to",
        cells.money,
        "|instalment rounding, rounding instalments, round instalments to, instalment multiple, in multiples",
    ),
    _optional("instalment_amount", cells.money, "emi |amount, monthly|weekly instalment|emi"),
    _optional(
        "paid", cells.money, "|amount|total paid|repaid |so-far|to-date, paid amount; total|amount collected|recovered"
    ),
    _optional("outstanding", cells.money, "|outstanding|loan|current balance, |total|amount outstanding |amount"),
    _optional("principal_outstanding", cells.money, "outstanding principal, principal balance|o/s, pos"),
    _optional("product", _label, "|loan product |name"),
    _optional("currency", cells.currency),
    _optional("status", _is_closed, "loan status"),
    _LOAN_ID,
    _optional("savings", cells.money, "|total|member savings |balance, akiba"),
)

REPAYMENTS = (
    replace(_BORROWER_ID, unless="loan_id"),
    Column("amount", cells.money, "amount paid|repaid|received, paid, repayment|payment |amount, kiasi"),
    Column("date", cells.day, "paid|repaid on, date paid, payment|repayment|transaction date, tarehe"),
    _optional("reference", _reference, "receipt|reference|transaction|mpesa |no|code|id, utr; doc|document|voucher no"),
    _optional("status", _must_stand, "payment|transaction status"),
    _optional("type", _must_stand, "transaction|entry type"),
    _LOAN_ID,
    _optional("disbursed_on", cells.day, _DISBURSED_ON),
)
