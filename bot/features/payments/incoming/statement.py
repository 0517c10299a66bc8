"""Reading an M-Pesa or bank statement into its movements of money."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cached_property
from pathlib import Path

from bot.features.payments.incoming import running_balance
from bot.features.payments.incoming.statement_codes import account_in, codes_of, mpesa_codes_in, utrs_in
from bot.features.payments.incoming.statement_columns import COLUMNS, SUMMARY, SUMS, direction_in, figures_in
from bot.spreadsheets import Conventions, Row, Table, read_table
from bot.spreadsheets.faults import Faults
from bot.spreadsheets.headings import column_option, listed
from bot.spreadsheets.table import abridged, title_at
from config.errors import UserError
from ledger.money import LARGEST_SUM, in_whole_cents

_MPESA_CODE = re.compile(r"[A-Z][A-Z0-9]{9}")
_OPENING_OR_CLOSING = re.compile(
    r"\W*(?:(?:opening|closing) bal\w*|(?:bal\w*\.? )?(?:[bc]/f\w*|(?:brought|carried) forward))\b[\W\d]*", re.I
)
_CHARGE = re.compile(r"\b(?:charges?|chr?gs?|(?:transaction|bank|ledger|service) fees?|excise duty)\b", re.IGNORECASE)
_REVERSAL = re.compile(r"\b(?:revers(?:al|ed)|rev|rvsl|refund(?:ed)?|returned)\b", re.IGNORECASE)
_IF_OVERDRAWN = "If the balance is a debt that is written with no minus, leave it unread: --column balance="


@dataclass(frozen=True, slots=True)
class Movement:
    row: int
    codes: tuple[str, ...]  # every reference in the row, the payer's own first
    day: date
    amount: Decimal  # below zero for money out
    account: str
    details: str
    payer: str
    undoes: frozenset[str]  # codes, of which one may be that of the movement that this one reverses

    @property
    def code(self) -> str | None:
        return self.codes[0] if self.codes else None

    @property
    def is_charge(self) -> bool:
        """Going by its words. A UPI narration holds the payer's own, so it does not count."""
        return self.amount < 0 and bool(_CHARGE.search(self.details)) and not utrs_in(self.details)

    @property
    def is_from_a_phone(self) -> bool:
        return bool(utrs_in(self.details) or mpesa_codes_in(f"{self.details} {self.code}", self.day))


@dataclass
class Statement:
    movements: list[Movement] = field(default_factory=list)
    currencies: set[str] = field(default_factory=set)  # those that its cells name
    remarks: list[str] = field(default_factory=list)
    is_mpesa: bool = True  # a bank's statement may quote M-Pesa codes too, but not as its own


def read_statement(path: Path, conventions: Conventions, on_row: Callable[[], None] = lambda: None) -> Statement:
    table = read_table(path, COLUMNS, conventions, on_row, keep_unread=True)
    if not table.places.keys() & set(SUMS):
        raise UserError(
            f"{table.name} has no column of sums. Its headings are: {listed(table.titles)}.\n"
            'Name them: --column paid_in="HEADING" --column withdrawn="HEADING", or --column amount="HEADING"'
        )
    statement = _Reader(table).read()
    if not statement.movements:
        raise UserError(f"{table.name} holds no completed payment in or out.")
    return statement


class _Reader:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._faults = Faults(table.name)
        self._statement = Statement(remarks=table.remarks)
        self._steps: list[running_balance.Step] = []
        self._passed_over: list[str] = []
        self._without_a_sum: set[int] = set()
        self._totals = dict.fromkeys(SUMS, Decimal(0))

    def read(self) -> Statement:
        for row, details in _with_details(self._table.rows):
            named = (row["currency"], *(row[name].currency for name in SUMS if row[name]))
            self._statement.currencies |= set(filter(None, named))
            self._take(row, details)
        self._faults.raise_any()
        self._check_the_balance()
        self._statement.remarks += abridged(self._passed_over)
        return self._statement

    def _take(self, row: Row, details: str) -> None:
        day = row["date"] if isinstance(row["date"], date) else None
        if row["status"] not in (None, "completed"):
            self._pass_over(row, "it is not completed")
        elif self._is_summary(row, details):
            self._pass_over(row, "it is a total or a balance")
            if _OPENING_OR_CLOSING.fullmatch(details):
                self._steps.append(running_balance.Step(row.number, day, Decimal(0), row["balance"] or set()))
        elif fault := self._fault_in(row):
            self._faults.add(row.number, *fault)
        elif day is None or not (amount := _amount(row)):
            self._pass_over(row, "it has no sum")
            if day and row["balance"]:
                self._steps.append(running_balance.Step(row.number, day, Decimal(0), row["balance"]))
                self._without_a_sum.add(row.number)
        else:
            self._steps.append(running_balance.Step(row.number, day, amount, row["balance"] or set()))
            self._totals = {name: total + abs(_figure(row, name)) for name, total in self._totals.items()}
            self._statement.movements.append(_movement(row, day, amount, details))
            self._statement.is_mpesa &= bool(_MPESA_CODE.fullmatch(_own_code(row).upper()))

    def _pass_over(self, row: Row, reason: str) -> None:
        self._passed_over.append(f"Row {row.number} was passed over: {reason}.")

    def _is_summary(self, row: Row, details: str) -> bool:
        if _OPENING_OR_CLOSING.fullmatch(details):
            return True
        if isinstance(row["date"], date) or _has_code(row):
            return False
        labels = (row["date"], _own_code(row), details, *row.unread.values())
        if any(isinstance(label, str) and SUMMARY.fullmatch(label) for label in labels):
            return True
        adds_up = all(abs(_figure(row, name)) == total for name, total in self._totals.items())
        return adds_up and not details and bool(self._statement.movements)

    def _fault_in(self, row: Row) -> tuple[str | None, str] | None:
        """The heading at fault, if it is one, and the reason."""
        table, amount = self._table, _amount(row)
        if not amount:
            return self._lost_sum(row)
        is_sided = bool(row["paid_in"] or row["withdrawn"])
        # A blank status or direction could hide money that never came, or that went out.
        for name in ("date", "status") if is_sided else ("date", "status", "direction"):
            if name in table.places and row[name] is None:
                return table.heading(name), "it is blank"
        if not isinstance(row["date"], date):
            return table.heading("date"), f'"{row["date"]}" is not a date'
        if abs(amount) > LARGEST_SUM or not in_whole_cents(amount):
            return None, f"{amount:f} is not a sum of money"
        for place, cell in row.unread.items() if amount > 0 and not is_sided and not _direction(row) else ():
            if direction_in(cell) == "debit":
                option = column_option("direction", table.titles, place)
                return title_at(table.titles, place), f'"{cell}" says that it went out. Name this column: {option}'
        return None

    def _lost_sum(self, row: Row) -> tuple[str | None, str] | None:
        table = self._table
        if _figure(row, "paid_in"):
            return None, "it has the same sum both in and out. Give each a row"
        for place, cell in row.unread.items():
            if place not in self._always_figures and any(figures_in(cell)):
                names = [name for name in ("paid_in", "withdrawn") if name not in table.places]
                options = " or ".join(column_option(name, table.titles, place) for name in names)
                advice = f"If it is a sum, name the column: {options}" if names else "Move it, or take the row out"
                return title_at(table.titles, place), f"it holds {cell}, and the row has no other sum. {advice}"
        if _has_code(row) and all(row[name] is None for name in SUMS):
            return None, "it has a code, and no sum"
        return None

    @cached_property
    def _always_figures(self) -> set[int]:
        """Unread columns that have a figure beside every sum, such as a serial number."""
        places = [
            {place for place, cell in row.unread.items() if any(figures_in(cell))}
            for row in self._table.rows
            if _amount(row) and isinstance(row["date"], date)
        ]
        return set.intersection(*places) if places else set()

    def _check_the_balance(self) -> None:
        table, checked = self._table, running_balance.check(self._steps)
        if checked.opposite and not checked.agreeing and {"paid_in", "withdrawn"} <= table.places.keys():
            swapped = (("paid_in", "withdrawn"), ("withdrawn", "paid_in"))
            options = " ".join(column_option(name, table.titles, table.places[other]) for name, other in swapped)
            raise UserError(
                f'{table.name} was not loaded: its balance rises with "{table.heading("withdrawn")}" and falls with '
                f'"{table.heading("paid_in")}". If the two are swapped, add: {options}\n{_IF_OVERDRAWN}'
            )
        for step in checked.opposite:
            way, moves = ("in", "falls") if step.amount > 0 else ("out", "rises")
            advice = "Mend its sign" if checked.agreeing else f"Mend its sign. {_IF_OVERDRAWN} (with nothing after it)"
            self._faults.add(step.row, None, f"it reads as money {way}, but the balance {moves} by its sum. {advice}")
        rows = sorted(step.row for step in checked.unexplained)
        for row in self._without_a_sum.intersection(rows):
            self._faults.add(row, None, "it has no sum, and yet the balance changes. Fill in its sum")
        self._faults.raise_any()
        if rows:
            self._statement.remarks.append(
                f"Rows where the balance does not follow from the sums: {len(rows):,}, the first being row {rows[0]}. "
                "The statement may have rows left out."
            )


def _with_details(rows: list[Row]) -> Iterator[tuple[Row, str]]:
    """Each row with its narration, which some banks run on into rows that hold nothing else."""
    joined: list[tuple[Row, list[str]]] = []
    for row in rows:
        words = [row[name] for name in ("details", "remarks") if row[name]]
        is_bare = not row.unread and all(row[name] is None for name in ("date", "code", "reference", "balance", *SUMS))
        if joined and is_bare:
            joined[-1][1].extend(words[:1])
        else:
            joined.append((row, words[:1]))
    return ((row, " ".join(words)) for row, words in joined)


def _figure(row: Row, name: str) -> Decimal:
    return Decimal(row[name].value if row[name] else 0)


def _direction(row: Row) -> str | None:
    return direction_in(row["direction"] or row["type"])


def _amount(row: Row) -> Decimal:
    """Some statements write withdrawals with a minus, and some without."""
    paid_in, withdrawn, signed = (_figure(row, name) for name in SUMS)
    if paid_in or withdrawn:
        return paid_in - abs(withdrawn)
    return -abs(signed) if _direction(row) == "debit" else signed


def _own_code(row: Row) -> str:
    return str(row["code"] or row["reference"] or "")


def _has_code(row: Row) -> bool:
    return any(character.isdigit() for character in _own_code(row))


def _movement(row: Row, day: date, amount: Decimal, details: str) -> Movement:
    codes = codes_of((row["code"], row["reference"]), f"{details} {row['remarks'] or ''}", day)
    quoted = re.findall(r"[A-Z0-9]{10,}", details.upper()) if _REVERSAL.search(details) else []
    undoes = frozenset(filter(None, (*codes[:1], (row["linked"] or "").upper(), *quoted)))
    account = row["account"] or account_in(details)
    return Movement(row.number, tuple(codes), day, amount, account, details, row["payer"] or "", undoes)
