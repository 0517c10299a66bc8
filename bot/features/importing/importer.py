"""One import, in the caller's transaction, so that it is all or nothing."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import NamedTuple, TypeVar

from bot.core.progress import Progress
from bot.core.unit_of_work import UnitOfWork
from bot.features.importing import savings
from bot.features.importing.loans import LoanRow, LoanSheet, first_instalment
from bot.features.importing.rates import Rates
from bot.features.importing.register import Register
from bot.features.importing.repayments import LoanHistory, PaidSoFar, Payers, RepaymentSheet, brought_forward
from bot.features.importing.rows import BadRow, check_each
from bot.features.reports.periods import todays
from bot.spreadsheets import Table
from bot.spreadsheets.faults import Faults
from config.errors import UserError
from ledger.loan import Loan, Repayment
from ledger.money import Money
from ledger.position import Position
from ledger.schedule import is_too_small
from ledger.store import locks
from ledger.store.lending import imports, loan_events, loans
from ledger.store.schema import book

T = TypeVar("T")


class Choices(NamedTuple):
    country: str | None = None
    rates: Rates | None = None
    as_of: date | None = None  # the day of the sheet's amounts paid and balances
    paid_so_far: PaidSoFar | None = None


@dataclass
class Outcome:
    added: Counter[str] = field(default_factory=Counter)
    already_there: Counter[str] = field(default_factory=Counter)
    sums: Counter[tuple[str, str]] = field(default_factory=Counter)  # minor units, by what they are and currency
    remarks: list[str] = field(default_factory=list)
    differences: list[str] = field(default_factory=list)
    late_by_rounding: list[int] = field(default_factory=list)  # rows of the sheet of loans
    rounded_principals: list[Money] = field(default_factory=list)  # by how much each differs


class Importer:
    def __init__(self, uow: UnitOfWork, choices: Choices, progress: Progress) -> None:
        locks.hold_the_book(uow.conn)
        self._uow, self._conn = uow, uow.conn
        self._choices = choices
        self._progress = progress
        self._register = Register(uow.conn, choices.country)
        self._outcome = Outcome()

    def load(self, loan_table: Table | None, repayment_table: Table | None) -> Outcome:
        rows = self._check_loans(loan_table) if loan_table else []
        too_small = Faults(loan_table.name if loan_table else "")
        # A page is finished while its schedules are still cached, unless it must wait for the repayments.
        for page in self._pages("Opening loans", rows):
            for one in page:
                if not one.loan and is_too_small(one.terms):
                    reason = f"{one.terms.principal} is too small to schedule: some instalments would repay none of it"
                    too_small.add(one.row.number, None, reason)
            self._open([one for one in page if not one.loan])
            if not repayment_table:
                self._bring_forward([one for one in page if one.paid])
                self._compare(page)
        too_small.raise_any()
        if repayment_table:
            with_sum_paid = {one.loan: one for one in rows if one.paid}
            self._book_repayments(repayment_table, with_sum_paid)
            for page in self._pages("Comparing balances", rows):
                self._bring_forward([one for one in page if one.loan in with_sum_paid])
                self._compare(page)
        self._uow.trail.record(
            "import",
            files=[table.name for table in (loan_table, repayment_table) if table],
            added=dict(+self._outcome.added),
            sums={
                f"{what} {currency}": Money(minor, currency).major
                for (what, currency), minor in self._outcome.sums.items()
            },
        )
        return self._outcome

    def _check_loans(self, table: Table) -> list[LoanRow]:
        register, outcome = self._register, self._outcome
        sheet = LoanSheet(self._uow, register, table, self._choices.rates)
        rows = sheet.check(self._progress("Checking loans", len(table.rows)))
        register.store(self._conn)
        if (as_of := self._choices.as_of) and as_of > todays(self._conn, self._uow.now)[-1]:
            raise UserError(f"--as-of {as_of} has not come yet.")
        imports.give_loan_ids(self._conn, sheet.numbered)
        new = [one for one in rows if not one.loan]
        outcome.added.update(
            loan=len(new),
            borrower=len(register.new_borrowers),
            officer=len(register.new_officers),
            branch=len(register.new_branches),
        )
        outcome.already_there["loan"] = len(rows) - len(new)
        outcome.remarks += sheet.remarks
        if register.completed:
            count = len(register.completed)
            outcome.remarks.append(f"Borrowers given a phone, a group or a national id that they lacked: {count:,}.")
        if sheet.numbered:
            outcome.remarks.append(f"Loans given a loan_id that they lacked: {len(sheet.numbered):,}.")
        opened, differences = savings.bring_forward(
            self._conn, sheet.savings.values(), self._choices.as_of, self._uow.now
        )
        outcome.added["savings balance"] = len(opened)
        for balance in opened:
            outcome.sums["savings", balance.currency] += balance.minor
        outcome.differences += [*register.differences, *differences]
        return rows

    def _open(self, new: list[LoanRow]) -> None:
        wanted = [
            loan_events.NewLoan(one.borrower, one.terms, _product(one), loan_id=one.row["loan_id"]) for one in new
        ]
        for one, loan in zip(new, loan_events.disburse(self._conn, wanted, self._uow.now), strict=True):
            one.loan = loan.id
            self._outcome.sums["lent", loan.currency] += one.terms.principal.minor
        imports.mark_imported(self._conn, [(one.loan, one.row["grace_days"] is not None) for one in new])

    def _book_repayments(self, table: Table, with_sum_paid: dict[int, LoanRow]) -> None:
        """Takes the loans that it settles out of `with_sum_paid`."""
        payers = Payers(self._register, in_book := list(imports.known_loans(self._conn)))
        named = payers.named_in(table.rows)
        theirs = [known.id for known in in_book if known.borrower in named]
        histories = [
            LoanHistory.of(loan, self._lump(loan, with_sum_paid.pop(loan.id, None)))
            for page in self._pages("Finding loans", theirs)
            for loan in self._loans(page)
        ]
        sheet = RepaymentSheet(payers, histories, imports.standing_references(self._conn), self._uow.now)
        oldest_first = replace(table, rows=sorted(table.rows, key=lambda row: row["date"]))
        is_new = check_each(oldest_first, sheet.take, self._progress("Checking repayments", len(table.rows)))
        self._outcome.added["repayment"] = sum(is_new)
        self._outcome.already_there["repayment"] = len(is_new) - sum(is_new)

        faults = Faults(table.name)
        for page in self._pages("Booking repayments", histories):
            ready = []
            for history in page:
                try:
                    ready.append(self._with_lump_shrunk(history))
                except BadRow as fault:
                    faults.add(history.last_row, table.heading(fault.column), str(fault))
            self._repay(ready)
        faults.raise_any()

    def _with_lump_shrunk(self, history: LoanHistory) -> tuple[Loan, list[Repayment]]:
        """A sum paid so far that is already booked is reversed, and what is left of it booked anew."""
        loan, lump, left = history.loan, history.lump, history.lump_left(self._choices.paid_so_far)
        if lump is None or left is None or (lump.id and left == lump.amount):
            return loan, history.added
        if lump.id:
            loan = loan_events.reverse(self._conn, loan, lump, imports.IMPORTER, lump.on, self._uow.now).loan
            self._outcome.sums["repaid", loan.currency] -= lump.amount.minor
        rest = [brought_forward(loan, left, lump.on, self._uow.now)] if left else []
        return loan, [*history.added, *rest]

    def _bring_forward(self, rows: list[LoanRow]) -> None:
        by_loan = {one.loan: one for one in rows}
        lumps = [(loan, self._lump(loan, by_loan[loan.id])) for loan in self._loans(list(by_loan))]
        self._repay([(loan, [lump]) for loan, lump in lumps if lump])

    def _lump(self, loan: Loan, one: LoanRow | None) -> Repayment | None:
        """Only for a loan with no repayment yet. After that the book keeps the count, and the sheet is compared."""
        if one is None or not one.paid or loan.repayments or loan.core:
            return None
        return brought_forward(loan, one.paid, self._day(one), self._uow.now)

    def _repay(self, histories: list[tuple[Loan, list[Repayment]]]) -> None:
        imports.repay_many(self._conn, histories, self._uow.now)
        for loan, history in histories:
            self._outcome.sums["repaid", loan.currency] += sum(paid.amount.minor for paid in history)

    def _compare(self, rows: list[LoanRow]) -> None:
        stated = {one.loan: one for one in rows if one.has_figures_to_compare}
        for loan in self._loans(list(stated)):
            one = stated[loan.id]
            position = loan.position(day := self._day(one))
            # What whole sums in place of exact ones can add up to: less than a unit for each instalment so far.
            rounding = Money.of(sum(row.due_on <= day for row in loan.instalments), loan.currency)
            if (theirs := one.principal_outstanding) and theirs.major % 1 == 0:
                gap = position.money(abs(theirs.minor - position.principal_outstanding.minor))
                if gap and gap < rounding:
                    self._outcome.rounded_principals.append(gap)
                    one = replace(one, principal_outstanding=None)
            self._outcome.differences += _differences(one, loan, position)
            if not (one.instalment or loan.terms.round_to) and position.arrears and position.arrears < rounding:
                self._outcome.late_by_rounding.append(one.row.number)

    def _day(self, one: LoanRow) -> date:
        today = one.borrower.day_of(self._uow.now)
        return max(min(self._choices.as_of or today, today), one.terms.disbursed_on)

    def _loans(self, ids: Sequence[int]) -> Iterator[Loan]:
        return loans.where(self._conn, book.loans.c.id.in_(ids))

    def _pages(self, stage: str, items: list[T]) -> Iterator[list[T]]:
        if not items:
            return
        starts = range(0, len(items), loans.PAGE)
        step = self._progress(stage, len(starts))
        for start in starts:
            yield items[start : start + loans.PAGE]
            step()


def _product(one: LoanRow) -> str | None:
    return str(one.row["product"]).casefold() if one.row["product"] else None


def _differences(one: LoanRow, loan: Loan, position: Position) -> Iterator[str]:
    owed = position.outstanding - position.money(position.split.overpaid)
    compared = (
        ("as the instalment", one.instalment, first_instalment(loan.terms)),
        ("paid", one.paid, position.paid),
        ("outstanding", one.outstanding, owed),
        ("principal outstanding", one.principal_outstanding, position.principal_outstanding),
    )
    for what, theirs, ours in compared:
        if theirs is not None and theirs != ours:
            is_principal = what == "outstanding" and theirs == position.principal_outstanding
            yield (
                f"Row {one.row.number}: {one.borrower} has {theirs} {what} in the sheet and {ours} in the book, "
                f"a difference of {theirs - ours}." + (" The sheet's figure is the principal alone." * is_principal)
            )
