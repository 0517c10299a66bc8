"""The columns of an M-Pesa or bank statement, with the headings that providers give them."""

import re
from collections.abc import Callable
from datetime import date
from decimal import Decimal
from typing import Any

from bot.spreadsheets import Column, cells
from bot.spreadsheets.conventions import BadCell, Readings
from bot.spreadsheets.grid import Cell
from bot.spreadsheets.headings import folded

SUMS = ("paid_in", "withdrawn", "amount")
SUMMARY = re.compile(r"(?:[a-z]+[ -]?){0,2}(?:totals?|balance|b/f|c/f|forward)[a-z /:.()]*", re.IGNORECASE)

_DIRECTIONS = {"credit": ("cr", "c", "in", "deposit"), "debit": ("dr", "d", "db", "out", "withdrawal")}
_DIRECTION_OF = {word: direction for direction, words in _DIRECTIONS.items() for word in (direction, *words)}
_STATUSES = {
    "completed": ("complete", "success", "successful", "processed", "captured", "posted", "cleared", "paid"),
    "failed": ("cancelled", "canceled", "declined", "expired", "rejected", "reversed", "refunded"),
    "pending": ("initiated", "processing", "queued", "created", "authorized"),
}
_MARK = re.compile(r"^([cd])r\b\.? ?|(?<=[\d ])\(?([cd])(?:r|redit|ebit)?\.?\)?$", re.IGNORECASE)


def direction_in(cell: object) -> str | None:
    return _DIRECTION_OF.get(folded(cell))


def figures_in(cell: Cell) -> set[Decimal]:
    """All that it could mean as a sum, which is nothing if it cannot be read."""
    try:
        read = _signed_sum(cell)
    except BadCell:
        return set()
    return {figure.value for figure in (read.values.values() if isinstance(read, Readings) else [read])}


def _day_or_label(cell: Cell) -> date | Readings | str:
    return str(cell) if SUMMARY.fullmatch(cells.text(cell)) else cells.day(cell)


def _signed_sum(cell: Cell) -> cells.Figure | Readings:
    """Banks write 500.00 Dr for -500.00."""
    written = cells.text(cell)
    if not (mark := _MARK.search(written)):
        return cells.money(cell)
    figure = _MARK.sub("", written, count=1).strip()
    is_debit, is_negative = (mark[1] or mark[2]) in "dD", figure.startswith(("-", "("))
    if is_negative and not is_debit:
        raise BadCell("has both a minus and a mark of money in")
    return cells.money(f"-{figure}" if is_debit and not is_negative else figure)


def _optional(name: str, read: Callable[[Cell], Any], headings: str, *, has_unit: bool = False) -> Column:
    return Column(name, read, headings, required=False, has_unit=has_unit)


COLUMNS = (
    Column(
        "date",
        _day_or_label,
        "completion time, transaction date |time, transaction time, date |and time, date transaction; "
        "posting|post|posted|booking|entry date; value date",
        may_be_blank=True,
    ),
    _optional("code", cells.code, "receipt |no|code, mpesa code|ref|receipt, utr|rrn |no; transaction id|code|no"),
    _optional(
        "reference",
        cells.code,
        "|transaction|bank ref |no, cheque |no ref |no, ref |no cheque |no; cheque|instrument no|id",
    ),
    _optional(
        "paid_in",
        _signed_sum,
        "credit|credits|deposit|deposits |amount |cr, cr |amount, amount cr|credited|in, money in",
        has_unit=True,
    ),
    _optional(
        "withdrawn",
        _signed_sum,
        "debit|debits|withdrawal|withdrawals|withdraw |amount |dr, dr |amount, amount dr|debited|out, money|paid out",
        has_unit=True,
    ),
    _optional("amount", _signed_sum, "transaction amount", has_unit=True),
    _optional("direction", cells.one_of(_DIRECTIONS), "dr/cr|cr/dr|d/c|debit/credit|credit/debit |indicator|flag"),
    _optional("type", cells.text, "transaction type"),  # a direction at some banks, and at others not
    # It only checks the sums, so a cell that cannot be read stops nothing.
    _optional(
        "balance",
        figures_in,
        "closing|running balance, balance amount; ledger|book|account|total balance; available balance",
        has_unit=True,
    ),
    _optional("currency", cells.currency, "ccy"),
    _optional("status", cells.one_of(_STATUSES), "transaction|payment status, result"),
    _optional("linked", cells.code, "linked|original transaction id"),
    _optional("account", cells.code, "a/c|account no, bill ref |no, account ref, borrower |id"),
    _optional("details", cells.text, "|transaction narration|narrative|particulars|details; |transaction description"),
    _optional("remarks", cells.text, "transaction remarks"),
    _optional("payer", cells.text, "other party |info; name"),
)
