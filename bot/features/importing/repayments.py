"""Past repayments. They are in the branch's account, not in an officer's cash, and nobody gets a receipt."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Literal

from bot.features.importing.register import Register
from bot.features.importing.rows import BadRow, positive_sum_in
from bot.spreadsheets import Row
from ledger.journal import BRANCH
from ledger.loan import Loan, Repayment
from ledger.money import Money
from ledger.people import Person
from ledger.store.lending.imports import BROUGHT_FORWARD, IMPORTER, KnownLoan

PaidSoFar = Literal["includes", "excludes"]


def brought_forward(loan: Loan, amount: Money, day: date, now: datetime) -> Repayment:
    """All that was paid before the book began, as one repayment."""
    on = max(day, loan.terms.disbursed_on)
    return Repayment(loan.id, amount, on, BRANCH, IMPORTER, now, reference=f"{BROUGHT_FORWARD}{loan.id}")


def is_brought_forward(paid: Repayment) -> bool:
    return paid.reference == f"{BROUGHT_FORWARD}{paid.loan}"


@dataclass(slots=True)
class LoanHistory:
    """A loan, and what the sheet adds to it."""

    loan: Loan
    unmatched: list[Repayment]  # in the book, reversed or not, and not yet met in the sheet
    lump: Repayment | None  # what was paid so far, in the book or about to be
    added: list[Repayment] = field(default_factory=list)
    last_row: int = 0

    @classmethod
    def of(cls, loan: Loan, lump: Repayment | None) -> "LoanHistory":
        listed = [paid for paid in loan.repayments if not is_brought_forward(paid)]
        booked = next((paid for paid in loan.repayments if is_brought_forward(paid) and paid.stands), None)
        return cls(loan, listed, booked or lump)

    @property
    def is_cleared(self) -> bool:
        listed = [paid for paid in (*self.loan.repayments, *self.added) if paid.stands and not is_brought_forward(paid)]
        owed = sum(row.principal + row.interest for row in self.loan.instalments)
        return sum(paid.amount.minor for paid in listed) >= owed

    def lump_left(self, paid_so_far: PaidSoFar | None) -> Money | None:
        """What remains of the amount paid so far, once the repayments that it was made of are booked singly."""
        if self.lump is None:
            return None
        whole = self.lump.amount
        within = Money.total((paid.amount for paid in self.added if paid.on <= self.lump.on), whole.currency)
        if not within or paid_so_far == "excludes":
            return whole
        both = f"this loan had {whole} paid so far, and its repayments up to {self.lump.on} come to {within}"
        if whole < within:
            raise BadRow("amount", f"{both}, which is more. If they are on top of it, add --paid-so-far excludes")
        if paid_so_far is None and within != whole:
            raise BadRow("amount", f"{both}. Say whether they are part of it: --paid-so-far includes or excludes")
        return whole - within


class Payers:
    """Whose repayment a row is: by the borrower's id, or else by the lender's number for the loan."""

    def __init__(self, register: Register, loans: Iterable[KnownLoan]) -> None:
        self._register = register
        self._by_loan_id: defaultdict[str, set[str]] = defaultdict(set)
        for loan in loans:
            if loan.loan_id:
                self._by_loan_id[loan.loan_id.upper()].add(loan.borrower)

    def named_in(self, rows: Iterable[Row]) -> set[str]:
        named = set()
        for row in rows:
            with suppress(BadRow):
                named.add(self.of(row).id)
        return named

    def of(self, row: Row) -> Person:
        id = row["borrower_id"] or self._holder(row["loan_id"])
        if borrower := self._register.find(id):
            return borrower
        if twin := self._register.but_for_zeros(id):
            raise BadRow("borrower_id", f"{id} looks like {twin}, but for the zeros in front. Write it alike")
        raise BadRow("borrower_id", f"{id} has no loan in the book. Import the loans first")

    def _holder(self, loan_id: str | None) -> str:
        if loan_id is None:
            raise BadRow("loan_id", "it is blank, and the row names no borrower")
        holders = self._by_loan_id.get(loan_id.upper(), ())
        if len(holders) > 1:
            raise BadRow(
                "loan_id", f"{len(holders)} borrowers have a loan {loan_id}. Say which, in a column borrower_id"
            )
        for holder in holders:
            return holder
        raise BadRow("loan_id", f"no loan in the book has the number {loan_id}. Import the loans first, with a loan_id")


class RepaymentSheet:
    def __init__(self, payers: Payers, histories: list[LoanHistory], references: set[str], now: datetime) -> None:
        self._payers = payers
        self._booked_references = references
        self._now = now
        self._shares: defaultdict[str, list[tuple[int, Repayment]]] = defaultdict(list)
        self._histories: defaultdict[str, list[LoanHistory]] = defaultdict(list)
        for history in histories:
            self._histories[history.loan.borrower].append(history)

    def take(self, row: Row) -> bool:
        """False for a repayment that the book already has. Rows must come oldest first."""
        borrower = self._payers.of(row)
        if borrower.id not in self._histories:
            raise BadRow("borrower_id", f"{borrower.id} has no loan in the book. Import the loans first")
        amount = positive_sum_in(row, "amount", borrower.country.currency)
        if row["date"] > borrower.day_of(self._now):
            raise BadRow("date", f"{row['date']} has not come yet")
        candidates = self._candidates(row, borrower)
        if _match_to_booked(candidates, amount, row["date"], row["reference"]):
            return False
        history = _only(candidates, borrower)
        if history.loan.core:
            raise BadRow("amount", f"Fineract keeps this loan of {borrower}. Enter its past repayments there")
        part = self._part(row, history.loan)
        paid = Repayment(
            history.loan.id, amount, row["date"], BRANCH, IMPORTER, self._now, reference=row["reference"], part=part
        )
        if paid.reference:
            self._shares[paid.reference].append((row.number, paid))
        history.added.append(paid)
        history.last_row = row.number
        return True

    def _candidates(self, row: Row, borrower: Person) -> list[LoanHistory]:
        theirs = self._histories[borrower.id]
        if row["loan_id"] and any(history.loan.loan_id for history in theirs):
            theirs = [history for history in theirs if (history.loan.loan_id or "").upper() == row["loan_id"].upper()]
            if not theirs:
                raise BadRow("loan_id", f"{borrower} has no loan {row['loan_id']}")
        if row["disbursed_on"]:
            theirs = [history for history in theirs if history.loan.terms.disbursed_on == row["disbursed_on"]]
            if not theirs:
                raise BadRow("disbursed_on", f"{borrower} has no loan from {row['disbursed_on']}")
        if running := [history for history in theirs if history.loan.terms.disbursed_on <= row["date"]]:
            return running
        raise BadRow("date", f"{row['date']} is before the loan of {borrower}, on {theirs[0].loan.terms.disbursed_on}")

    def _part(self, row: Row, loan: Loan) -> int:
        """One receipt may be shared by several loans on one day, as when a group's treasurer pays."""
        reference = row["reference"]
        if reference is None:
            return 0
        if reference in self._booked_references or reference.startswith(BROUGHT_FORWARD):
            raise BadRow("reference", f"{reference} is already in the book, for another loan, day or sum")
        shares = self._shares[reference]
        for number, share in shares:
            if share.loan == loan.id or share.on != row["date"]:
                raise BadRow("reference", f"{reference} is also in row {number}")
        return len(shares)


def _match_to_booked(candidates: list[LoanHistory], amount: Money, day: date, reference: str | None) -> bool:
    """Each booked repayment matches one row, so that two equal payments on a day stay two."""
    alike = [
        (history, paid)
        for history in candidates
        for paid in history.unmatched
        if (paid.amount, paid.on) == (amount, day)
        and (paid.reference == reference or None in (paid.reference, reference))
    ]
    if not alike:
        return False
    history, paid = max(alike, key=lambda pair: pair[1].reference == reference)
    history.unmatched.remove(paid)
    return True


def _only(candidates: list[LoanHistory], borrower: Person) -> LoanHistory:
    if len(candidates) > 1:
        candidates = [history for history in candidates if not history.is_cleared] or candidates
    if len(candidates) > 1:
        raise BadRow(
            "borrower_id",
            f"{borrower} had {len(candidates)} loans then. Say which, in a column loan_id or disbursed_on",
        )
    return candidates[0]
