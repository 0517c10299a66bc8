"""Reading an M-Pesa or bank statement into its movements of money."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from itertools import pairwise
from pathlib import Path

from bot.spreadsheets import Column, Conventions, Row, cells, read_table
from bot.spreadsheets.conventions import BadCell, Readings
from bot.spreadsheets.faults import Faults
from bot.spreadsheets.grid import Cell
from bot.spreadsheets.headings import folded
from config.errors import UserError
from ledger.money import LARGEST_SUM, in_whole_cents

_DIRECTIONS = {"credit": ("cr", "c", "in", "deposit"), "debit": ("dr", "d", "out", "withdrawal")}
_DIRECTION_OF = {word: direction for direction, words in _DIRECTIONS.items() for word in (direction, *words)}
_STATUSES = {
    "completed": ("complete", "success", "successful", "processed", "captured", "posted", "cleared", "paid"),
    "failed": ("cancelled", "canceled", "declined", "expired", "rejected", "reversed", "refunded"),
    "pending": ("initiated", "processing", "queued", "created", "authorized"),
}
_SUMMARY = re.compile(r"(?:[a-z]+ )?(?:totals?|balance)[a-z /:.]*", re.IGNORECASE)
_MARKED_SUM = re.compile(r"([^-+(]*\d) ?\(?([cd])r\.?\)?", re.IGNORECASE)


def _day(cell: Cell) -> date | Readings | None:
    return None if _SUMMARY.fullmatch(str(cell)) else cells.day(cell)


def _signed_sum(cell: Cell) -> cells.Figure | Readings:
    """Banks write 500.00 Dr for -500.00."""
    if marked := _MARKED_SUM.fullmatch(str(cell)):
        return cells.money(("-" if marked[2] in "dD" else "") + marked[1])
    return cells.money(cell)


def _balance(cell: Cell) -> set[Decimal]:
    """All that it could mean. It only checks the sums, so one that cannot be read stops nothing."""
    try:
        read = _signed_sum(cell)
    except BadCell:
        return set()
    return {figure.value for figure in (read.values.values() if isinstance(read, Readings) else [read])}


_OPTIONAL = (
    (
        "code",
        cells.code,
        "receipt, receipt no, receipt code, transaction id, trans id, transaction code, mpesa code, utr, utr no, rrn, "
        "reference, reference no, ref, ref no, chq/ref no, cheque/ref no, ref no/cheque no, transaction reference",
    ),
    ("paid_in", _signed_sum, "credit, credits, credit amount, deposit, deposits, deposit amount, money in, cr"),
    (
        "withdrawn",
        _signed_sum,
        "debit, debits, debit amount, withdrawal, withdrawals, withdrawal amount, money out, paid out, dr",
    ),
    ("amount", _signed_sum, "transaction amount, trans amount"),
    ("direction", cells.one_of(_DIRECTIONS), "dr/cr, cr/dr, debit/credit, credit/debit"),
    ("type", cells.text, "transaction type, txn type, tran type"),  # a direction at some banks, and at others not
    ("balance", _balance, "closing balance, running balance"),
    ("currency", cells.currency, "ccy"),
    ("status", cells.one_of(_STATUSES), "transaction status, txn status, payment status, result"),
    ("linked", cells.code, "linked transaction id, original transaction id"),
    ("account", cells.code, "a/c no, account no, bill ref no, bill ref, account reference, borrower, borrower id"),
    ("details", cells.text, "narration, narrative, description, particulars, transaction details"),
    ("remarks", cells.text, "transaction remarks"),
    ("payer", cells.text, "other party info, other party, name"),
)
_DATES = ("completion time", "transaction date", "txn date", "tran date", "posting date", "trans time", "date time")
COLUMNS = (
    Column("date", _day, _DATES, may_be_blank=True),
    *(Column(name, read, tuple(spellings.split(", ")), required=False) for name, read, spellings in _OPTIONAL),
)

_SUMS = ("paid_in", "withdrawn", "amount")
_MPESA_CODE = re.compile(r"[A-Z][A-Z0-9]{9}")
_NAMES_MPESA = re.compile(r"\b(?:M-?PESA|MPS)", re.IGNORECASE)
# Its first three characters are the year, the month and the day.
_MPESA_CODE_IN_DETAILS = re.compile(r"(?<![A-Z0-9])(?=[A-Z]*\d)[Q-Z][A-L][1-9A-V][A-Z0-9]{7}(?![A-Z0-9])")
_NAMES_UPI = re.compile(r"\b(?:UPI|IMPS)\b", re.IGNORECASE)
_UTR_IN_DETAILS = re.compile(r"(?<!\d)(?!91[6-9]|0{12})\d{12}(?![\d@])")  # 91 starts a mobile number
_PADDED_UTR = re.compile(r"0*(\d{12})")
_ACCOUNT_IN_DETAILS = re.compile(r"\bAcc(?:ount)?\b[.:]? ?(?:no\.? ?)?(\S.*)$", re.IGNORECASE)
_CHARGE = re.compile(r"\b(?:charges?|(?:transaction|bank|ledger|service) fees?)\b", re.IGNORECASE)
_REVERSAL = re.compile(r"\b(?:revers(?:al|ed)|rev|rvsl|refund(?:ed)?|returned)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Movement:
    row: int
    code: str | None
    day: date
    amount: Decimal  # below zero for money out
    account: str
    details: str
    payer: str
    undoes: frozenset[str]  # codes, of which one may be that of the movement that this one reverses


@dataclass
class Statement:
    movements: list[Movement] = field(default_factory=list)
    charges: Decimal = Decimal(0)
    currencies: set[str] = field(default_factory=set)  # those that its cells name
    remarks: list[str] = field(default_factory=list)
    is_mpesa: bool = True  # a bank's statement may quote M-Pesa codes too, but not as its own


def read_statement(path: Path, conventions: Conventions) -> Statement:
    table = read_table(path, COLUMNS, conventions)
    if not table.headings.keys() & set(_SUMS):
        raise UserError(f'{table.name} has no column of sums. If it has, name it: --column paid_in="HEADING"')
    statement, faults = Statement(remarks=table.remarks), Faults(table.name)
    for row in table.rows:
        amount, details = _amount(row), _details(row)
        named = (row["currency"], *(row[name].currency for name in _SUMS if row[name]))
        statement.currencies |= set(filter(None, named))
        has_code = any(letter.isdigit() for letter in row["code"] or "")
        if row["status"] not in (None, "completed"):
            statement.remarks.append(f"Row {row.number} was passed over: it is not completed.")
        elif has_code and all(row[name] is None for name in _SUMS):
            faults.add(row.number, None, "it has a code, and no sum")
        elif not amount or not (row["date"] or has_code):
            statement.remarks.append(f"Row {row.number} was passed over: it has no sum, or is a total.")
        elif row["date"] is None:
            faults.add(row.number, table.headings["date"], "it is blank")
        elif blank := next((name for name in ("status", "direction") if _lacks(row, name, table.headings)), None):
            faults.add(row.number, table.headings[blank], "it is blank")
        elif abs(amount) > LARGEST_SUM or not in_whole_cents(amount):
            faults.add(row.number, None, f"{amount:f} is not a sum of money")
        elif amount < 0 and _CHARGE.search(details) and not _utrs(details):
            statement.charges -= amount
        else:
            statement.movements.append(_movement(row, amount, details))
            statement.is_mpesa &= bool(_MPESA_CODE.fullmatch((row["code"] or "").upper()))
    for row in _against_the_balance(table.rows):
        advice = 'Name the column that tells money in from money out: --column direction="HEADING"'
        faults.add(row.number, None, f"it reads as money in, but the balance falls by its sum. {advice}")
    faults.raise_any()
    if not statement.movements:
        raise UserError(f"{table.name} holds no completed payment in or out.")
    return statement


def _amount(row: Row) -> Decimal:
    """Some statements write withdrawals with a minus, and some without."""
    paid_in, withdrawn, signed = (row[name].value if row[name] else Decimal(0) for name in _SUMS)
    if paid_in or withdrawn:
        return paid_in - abs(withdrawn)
    direction = row["direction"] or _DIRECTION_OF.get(folded(row["type"]))
    return -abs(signed) if direction == "debit" else signed


def _lacks(row: Row, name: str, headings: Mapping[str, str]) -> bool:
    """A blank there could hide money that went out, or never came."""
    return name in headings and row[name] is None and (name == "status" or not (row["paid_in"] or row["withdrawn"]))


def _against_the_balance(rows: Sequence[Row]) -> list[Row]:
    """Sums with no sign that went out, going by the balance. The rows may run from the oldest or from the newest."""

    def steps(ordered: Sequence[Row]) -> tuple[int, list[Row]]:
        fitting, fallen = 0, []
        for before, row in pairwise(ordered):
            changes = {new - old for old in before["balance"] for new in row["balance"]}
            amount = _amount(row)
            fitting += bool(amount and changes & {amount, -amount})
            if row["amount"] and amount > 0 and -amount in changes and amount not in changes:
                fallen.append(row)
        return fitting, fallen

    checked = [row for row in rows if row["balance"]]
    return max(steps(checked), steps(checked[::-1]), key=lambda way: (way[0], -len(way[1])))[1]


def _details(row: Row) -> str:
    return " ".join((row["details"] or row["remarks"] or "").split())


def _movement(row: Row, amount: Decimal, details: str) -> Movement:
    named = _ACCOUNT_IN_DETAILS.search(details)
    account = row["account"] or (named[1] if named else "")
    code = _code((row["code"] or "").upper(), details)
    quoted = re.findall(r"[A-Z0-9]{10,}", details.upper()) if _REVERSAL.search(details) else []
    undoes = frozenset(filter(None, (code, (row["linked"] or "").upper(), *quoted)))
    return Movement(row.number, code, row["date"], amount, account, details, row["payer"] or "", undoes)


def _code(given: str, details: str) -> str | None:
    """A bank's own reference means nothing to the payer, whose phone shows the UTR or the M-Pesa code."""
    if _MPESA_CODE_IN_DETAILS.fullmatch(given):
        return given
    padded = _PADDED_UTR.fullmatch(given)
    given = padded[1] if padded else given
    quoted = _utrs(details) or (_MPESA_CODE_IN_DETAILS.findall(details) if _NAMES_MPESA.search(details) else [])
    if quoted and given not in quoted:
        return str(quoted[0])
    return given if given.strip("0") else None


def _utrs(details: str) -> list[str]:
    return _UTR_IN_DETAILS.findall(details) if _NAMES_UPI.search(details) else []
