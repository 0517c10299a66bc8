"""Reading an M-Pesa or bank statement into its movements of money."""

import re
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from pathlib import Path

from bot.sheets import Column, Habits, Row, cells, read_table
from bot.sheets.faults import Faults
from config.errors import UserError
from ledger.money import LARGEST_SUM, in_whole_cents

_DIRECTIONS = {1: ("cr", "c", "credit", "in", "deposit"), -1: ("dr", "d", "debit", "out", "withdrawal")}
_STATUSES = {
    "completed": ("complete", "success", "successful", "processed", "captured", "posted", "cleared", "paid"),
    "failed": ("cancelled", "canceled", "declined", "expired", "rejected", "reversed", "refunded"),
    "pending": ("initiated", "processing", "queued", "created", "authorized"),
}
_OPTIONAL = (
    (
        "code",
        cells.code,
        "receipt, receipt no, receipt code, transaction id, trans id, transaction code, mpesa code, utr, utr no, rrn, "
        "reference, reference no, ref, ref no, chq/ref no, cheque/ref no, ref no/cheque no, transaction reference",
    ),
    ("paid_in", cells.money, "credit, credits, credit amount, deposit, deposits, deposit amount, money in, cr"),
    (
        "withdrawn",
        cells.money,
        "debit, debits, debit amount, withdrawal, withdrawals, withdrawal amount, money out, dr",
    ),
    ("amount", cells.money, "transaction amount, trans amount"),
    ("direction", cells.one_of(_DIRECTIONS), "dr/cr, cr/dr, debit/credit, credit/debit"),
    ("status", cells.one_of(_STATUSES), "transaction status"),
    ("account", cells.code, "a/c no, account no, bill ref no, bill ref, account reference, borrower, borrower id"),
    ("details", cells.text, "narration, description, particulars, remarks, transaction remarks, transaction details"),
    ("payer", cells.text, "other party info, other party, name"),
)
_DATES = ("completion time", "transaction date", "txn date", "tran date", "posting date", "trans time", "date time")
COLUMNS = (
    Column("date", cells.day, _DATES, may_be_blank=True),
    *(Column(name, read, tuple(spellings.split(", ")), required=False) for name, read, spellings in _OPTIONAL),
)

_SUMS = ("paid_in", "withdrawn", "amount")
_MPESA_CODE = re.compile(r"[A-Z][A-Z0-9]{9}")
_UTR = re.compile(r"\b(?:UPI|IMPS)\b.*?(?<!\d)(\d{12})(?![\d@])", re.IGNORECASE)
_PADDED_UTR = re.compile(r"0+(\d{12})")
_ACCOUNT_IN_DETAILS = re.compile(r"\bAcc(?:ount)?\b[.:]? ?(?:no\.? ?)?(\S.*)$", re.IGNORECASE)
_CHARGE = re.compile(r"\b(?:charges?|(?:transaction|bank|ledger|service) fees?)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Movement:
    row: int
    code: str | None
    day: date
    amount: Decimal  # below zero for money out
    account: str
    details: str
    payer: str


@dataclass
class Statement:
    movements: list[Movement] = field(default_factory=list)
    charges: Decimal = Decimal(0)
    currencies: set[str] = field(default_factory=set)  # those that its cells name
    remarks: list[str] = field(default_factory=list)

    @property
    def is_mpesa(self) -> bool:
        return all(movement.code and _MPESA_CODE.fullmatch(movement.code) for movement in self.movements)


def read_statement(path: Path, habits: Habits) -> Statement:
    table = read_table(path, COLUMNS, habits)
    if not table.headings.keys() & set(_SUMS):
        raise UserError(f'{table.name} has no column of sums. If it has, name it: --column paid_in="HEADING"')
    statement, faults = Statement(remarks=table.remarks), Faults(table.name)
    for row in table.rows:
        amount = _amount(row)
        statement.currencies |= {row[name].currency for name in _SUMS if row[name] and row[name].currency}
        has_code = any(letter.isdigit() for letter in row["code"] or "")
        if row["status"] not in (None, "completed"):
            statement.remarks.append(f"Row {row.number} was passed over: it is not completed.")
        elif has_code and all(row[name] is None for name in _SUMS):
            faults.add(row.number, None, "it has a code, and no sum")
        elif not amount or not (row["date"] or has_code):
            statement.remarks.append(f"Row {row.number} was passed over: it has no sum, or is a total.")
        elif row["date"] is None:
            faults.add(row.number, table.headings["date"], "it is blank")
        elif abs(amount) > LARGEST_SUM or not in_whole_cents(amount):
            faults.add(row.number, None, f"{amount:f} is not a sum of money")
        elif amount < 0 and _CHARGE.search(row["details"] or "") and not _UTR.search(row["details"]):
            statement.charges -= amount
        else:
            statement.movements.append(_movement(row, amount))
    faults.raise_any()
    if not statement.movements:
        raise UserError(f"{table.name} holds no completed payment in or out.")
    return statement


def _amount(row: Row) -> Decimal:
    """Some statements write withdrawals with a minus, and some without."""
    paid_in, withdrawn, signed = (row[name].value if row[name] else Decimal(0) for name in _SUMS)
    if paid_in or withdrawn:
        return paid_in - abs(withdrawn)
    return abs(signed) * int(row["direction"]) if row["direction"] else signed


def _movement(row: Row, amount: Decimal) -> Movement:
    details = " ".join((row["details"] or "").split())
    named = _ACCOUNT_IN_DETAILS.search(details)
    account = row["account"] or (named[1] if named else "")
    return Movement(
        row.number, _code(row["code"] or "", details), row["date"], amount, account, details, row["payer"] or ""
    )


def _code(given: str, details: str) -> str | None:
    """A bank's own reference means nothing to the payer, whose app shows the UTR."""
    if utr := _UTR.search(details) or _PADDED_UTR.fullmatch(given):
        return utr[1] if utr[1].strip("0") else None
    return given.upper() if given.strip("0") else None
