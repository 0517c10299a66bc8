"""The rows of a sheet of loans, each found in the book or ready to be added to it."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal

from bot.core.unit_of_work import UnitOfWork
from bot.features.importing import rates
from bot.features.importing.columns import TERMS, Length
from bot.features.importing.register import Register, folded_name
from bot.features.importing.rows import BadRow, check_each, positive_sum_in, sum_in
from bot.features.importing.savings import SavingsRow
from bot.spreadsheets import Row, Table
from config.errors import UserError
from config.settings.products import DEFAULT_PRODUCT, Product
from ledger.money import Money
from ledger.people import Person
from ledger.products import Lateness, lateness
from ledger.schedule import MOST_INSTALMENTS, Frequency, Terms, instalments_in, unfolding
from ledger.store.accounting import milestones
from ledger.store.lending import imports
from ledger.store.lending.imports import KnownLoan

MOST_DAYS_TO_FIRST_DUE = 731
USUAL_ROUNDINGS = (0, 100, 500, 1000, 5000, 10000)  # in minor units
PERIODS: dict[str, tuple[int, Frequency]] = {
    "year": (12, "monthly"),
    "quarter": (3, "monthly"),
    "month": (1, "monthly"),
    "fortnight": (1, "fortnightly"),
    "week": (1, "weekly"),
    "day": (1, "daily"),
}

_TERMS = [column.name for column in TERMS]


@dataclass(slots=True)
class LoanRow:
    row: Row
    borrower: Person
    terms: Terms
    instalment: Money | None
    paid: Money | None
    outstanding: Money | None
    principal_outstanding: Money | None
    loan: int = 0  # its number in the book, once it is there

    @property
    def has_figures_to_compare(self) -> bool:
        figures = (self.instalment, self.paid, self.outstanding, self.principal_outstanding)
        return any(figure is not None for figure in figures)

    @property
    def number(self) -> str | None:
        """The lender's own, in capitals for comparing."""
        return str(self.row["loan_id"]).upper() if self.row["loan_id"] else None


class LoanSheet:
    def __init__(self, uow: UnitOfWork, register: Register, table: Table, written_as: rates.Rates | None) -> None:
        self._uow = uow
        self._register = register
        self._table = table
        self._rates = written_as
        self._rate_heading = table.heading("annual_rate_percent")
        self._period_of_lengths = rates.period_named(table.heading("instalments"))
        self._is_live = milestones.day_of(uow.conn, "went_live") is not None
        self._products: dict[str | None, Lateness] = {}
        self._first_rows: dict[object, int] = {}
        self._unmatched: defaultdict[str, list[KnownLoan]] = defaultdict(list)
        for known in imports.known_loans(uow.conn):
            self._unmatched[known.borrower].append(known)
        self.remarks: list[str] = []
        self.savings: dict[str, SavingsRow] = {}
        self.numbered: dict[int, str] = {}  # loans in the book that had no loan_id until now

    def check(self, on_row: Callable[[], None]) -> list[LoanRow]:
        """A new loan is judged last, when it is known which of the book's loans the sheet leaves unexplained."""
        found = {one.row.number: one for one in check_each(self._table, self._read, on_row) if one}
        with_loans = replace(self._table, rows=[one.row for one in found.values()])
        check_each(with_loans, lambda row: self._check_if_new(found[row.number]), lambda: None)
        return list(found.values())

    def _read(self, row: Row) -> LoanRow | None:
        """None for a member who only saves."""
        borrower = self._register.borrower_of(row)
        currency = borrower.country.currency
        if row["currency"] not in (None, currency):
            raise BadRow("currency", f"the branch {borrower.branch} lends in {currency}")
        self._read_savings(row, borrower)
        if blank := [name for name in _TERMS if row[name] is None]:
            is_lent = sum_in(row, "principal", currency) or row["disbursed_on"] or sum_in(row, "outstanding", currency)
            if is_lent:
                raise BadRow(
                    blank[0], "it is blank" if blank[0] in self._table.places else "the file has no such column"
                )
            _check_is_the_same_person(row, borrower)
            return None
        terms, instalment = self._terms(row, borrower, self._uow.now), sum_in(row, "instalment_amount", currency)
        one = LoanRow(
            row,
            borrower,
            _rounded_to_give(instalment, terms) if instalment and row["round_to"] is None else terms,
            instalment=instalment or None,
            paid=sum_in(row, "paid", currency),
            outstanding=sum_in(row, "outstanding", currency, may_be_negative=True),
            principal_outstanding=sum_in(row, "principal_outstanding", currency, may_be_negative=True),
        )
        if row["status"] and one.outstanding is None:
            one.outstanding = Money(0, currency)  # so that it is listed if the book does not have it paid
        key = (borrower.id, one.number or (one.terms.disbursed_on, one.terms.principal))
        if (first := self._first_rows.setdefault(key, row.number)) != row.number:
            raise BadRow(
                "loan_id" if one.number else "borrower_id",
                f"it repeats the loan in row {first}. Remove one, or give each its own loan_id",
            )
        self._match(one)
        return one

    def _read_savings(self, row: Row, borrower: Person) -> None:
        """A member with two loans has their one balance on both rows, or on one."""
        if balance := sum_in(row, "savings", borrower.country.currency):
            first = self.savings.setdefault(borrower.id, SavingsRow(row.number, borrower, balance))
            if first.balance != balance:
                raise BadRow(
                    "savings", f"{borrower} has {first.balance} in row {first.row}. Give the whole balance once"
                )

    def _terms(self, row: Row, borrower: Person, now: datetime) -> Terms:
        currency, disbursed_on, first_due_on = borrower.country.currency, row["disbursed_on"], row["first_due_on"]
        if disbursed_on > borrower.day_of(now):
            raise BadRow("disbursed_on", f"{disbursed_on} has not come yet")
        if first_due_on and not 0 < (first_due_on - disbursed_on).days <= MOST_DAYS_TO_FIRST_DUE:
            raise BadRow("first_due_on", f"{first_due_on} is not in the two years after the loan, on {disbursed_on}")
        principal, round_to = positive_sum_in(row, "principal", currency), sum_in(row, "round_to", currency)
        instalments = self._instalments(row)
        if round_to and round_to.minor * instalments > principal.minor:
            raise BadRow("round_to", f"{round_to} is more than an instalment's principal")
        if row["amortization"] and row["interest_method"] == "declining":
            raise BadRow("amortization", "a declining loan has equal instalments here, so its schedule would differ")
        product = self._product(row["product"])
        rules = self._uow.settings.products.get((row["product"] or DEFAULT_PRODUCT).casefold()) or Product()
        return Terms(
            principal=principal,
            annual_rate_percent=self._percent(row),
            interest_method=row["interest_method"],
            instalments=instalments,
            frequency=row["frequency"],
            disbursed_on=disbursed_on,
            first_due_on=first_due_on,
            round_to=round_to.minor if round_to else 0,
            grace_days=product.grace_days if row["grace_days"] is None else row["grace_days"],
            late_fee=product.late_fee,
            early_settlement=rules.early_settlement,
            in_duplum=rules.in_duplum,
        )

    def _instalments(self, row: Row) -> int:
        length: Length = row["instalments"]
        if not (period := length.period or self._period_of_lengths):
            return length.number
        times, unit = PERIODS[period]
        instalments = instalments_in(length.number * times, unit, row["frequency"])
        reading = f"{length.number} {period}{'s' * (length.number > 1)} as {instalments} {row['frequency']} instalments"
        if instalments > MOST_INSTALMENTS:
            raise BadRow("instalments", f"a loan has at most {MOST_INSTALMENTS}, and this reads {reading}")
        if instalments != length.number:
            self._remark(f"Read {reading}.")
        return instalments

    def _remark(self, remark: str) -> None:
        if remark not in self.remarks:
            self.remarks.append(remark)

    def _percent(self, row: Row) -> Decimal:
        period = rates.period_of(row, self._rate_heading)
        if period != "year":
            self._remark(
                f"Rates for a {period} were multiplied by {rates.TIMES_A_YEAR[period]} to give the yearly rate."
            )
        return rates.yearly_percent(row["annual_rate_percent"], period, self._rates)

    def _product(self, name: str | None) -> Lateness:
        """Until the book is live, a product may still be set up: `go-live` gives each loan its fee."""
        if name not in self._products:
            try:
                self._products[name] = lateness(self._uow.settings.products, name)
            except UserError as unknown:
                if self._is_live:
                    raise BadRow("product", str(unknown).removesuffix(".")) from None
                self.remarks.append(f"{unknown} It is needed by `hesabu go-live`.")
                self._products[name] = Lateness(0, None)
        return self._products[name]

    def _match(self, one: LoanRow) -> None:
        """By the lender's number where both have one, and else by the day and the sum."""
        theirs = self._unmatched.get(one.borrower.id, [])
        for known in theirs:
            if known.loan_id and one.number:
                is_same = known.loan_id.upper() == one.number
            else:
                is_same = not {"disbursed_on", "principal"} & set(_differing(known.terms, one.terms, _TERMS))
            if is_same:
                theirs.remove(known)
                one.loan = known.id
                _refuse_change(one, known)
                if one.number and not known.loan_id:
                    self.numbered[known.id] = one.row["loan_id"]
                return

    def _check_if_new(self, one: LoanRow) -> None:
        if one.loan:
            return
        _check_is_the_same_person(one.row, one.borrower)
        if folded_name(one.row["branch"]) != folded_name(one.borrower.branch):
            raise BadRow("branch", f"{one.borrower} is in {one.borrower.branch}, and so are their loans")
        for known in self._unmatched.get(one.borrower.id, ()):
            if known.loan_id and one.number:
                continue
            was, now = known.terms.disbursed_on, one.terms.disbursed_on
            is_swapped = (was.year, was.month, was.day) == (now.year, now.day, now.month)
            if was == now or (is_swapped and known.terms.principal == one.terms.principal):
                _refuse_change(one, known, ". If this is a second loan, list both in the sheet")
            elif _differing(known.terms, one.terms, _TERMS) == ["disbursed_on"]:
                self.remarks.append(
                    f"Row {one.row.number}: {one.borrower} has a loan on the same terms from {was}. "
                    f"This one, from {now}, is taken as another."
                )


def first_instalment(terms: Terms) -> Money:
    _, parts = next(unfolding(terms))
    return Money(sum(parts), terms.principal.currency)


def _rounded_to_give(instalment: Money, terms: Terms) -> Terms:
    """A borrower who was told 1,891 and pays it would be late for ever on a schedule of 1,891.19."""
    candidates = (replace(terms, round_to=unit) for unit in USUAL_ROUNDINGS)
    return next((one for one in candidates if first_instalment(one) == instalment), terms)


def _check_is_the_same_person(row: Row, borrower: Person) -> None:
    if row["name"].casefold() != borrower.name.casefold():
        raise BadRow("name", f"that id belongs to {borrower}. Give a new borrower an id of their own")


def _differing(one: Terms, other: Terms, names: Iterable[str]) -> list[str]:
    return [name for name in names if getattr(one, name) != getattr(other, name)]


def _refuse_change(one: LoanRow, known: KnownLoan, advice: str = "") -> None:
    stated = [name for name in (*_TERMS, "first_due_on", "round_to", "grace_days") if one.row[name] is not None]
    for name in _differing(known.terms, one.terms, stated):
        kept = getattr(known.terms, name)
        shown = Money(kept, one.terms.principal.currency) if name == "round_to" else kept
        raise BadRow(
            name,
            f"the loan of {one.borrower} is in the book with {'none' if shown is None else shown}, "
            f"and an import never changes a loan{advice}",
        )
