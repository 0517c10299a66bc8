"""Comparing a statement with the book, by receipt code."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from functools import cached_property
from typing import Literal

from bot.features.payments import fees
from bot.features.payments.incoming import inflow, suspense
from bot.features.payments.incoming.statement import Movement, Statement
from bot.features.payments.incoming.statement_codes import POSTED_WITHIN, ids_in
from bot.gateways import GATEWAYS
from ledger.confirmations import SAME_MONEY_WITHIN, Confirmation
from ledger.money import Money
from ledger.payments import SPENT, Payment
from ledger.people import Person
from ledger.store.accounting import bank_entries
from ledger.store.database import Reader
from ledger.store.gateways import confirmations, payments
from ledger.store.identity import people
from ledger.store.lending import loans, references
from ledger.store.lending.imports import IMPORTER
from ledger.store.schema import book

Kind = Literal["statement_only", "book_only", "different"]

BANK = "bank"  # stands where a gateway's name would


@dataclass(frozen=True, slots=True)
class Mismatch:
    kind: Kind
    code: str | None
    day: date
    in_statement: Money | None = None  # below zero for money out
    in_book: Money | None = None
    row: int | None = None
    note: str = ""


@dataclass
class Comparison:
    mismatches: list[Mismatch] = field(default_factory=list)
    agreeing: int = 0
    missing: list[Confirmation] = field(default_factory=list)  # money in that can be booked
    unconfirmed: list[Confirmation] = field(default_factory=list)  # agreed, and still counted as somebody's cash
    charges: Decimal = Decimal(0)
    unposted_fees: list[fees.Fee] = field(default_factory=list)


@dataclass
class Reconciler:
    db: Reader
    gateway: str
    currency: str
    today: date
    found: Comparison = field(default_factory=Comparison)

    def compare(self, statement: Statement, on_row: Callable[[], None] = lambda: None) -> Comparison:
        self._note_charges([one for one in statement.movements if self._is_charge(one)])
        movements = [self._as_booked(one) for one in statement.movements if not self._is_charge(one)]
        seen: dict[tuple[str | None, bool], Movement] = {}
        # A charge shares its payment's code, so only the whole sum counts as a reversal.
        taken_back = {(code, -one.amount): one for one in movements if one.amount < 0 for code in one.undoes}
        for movement in movements:
            on_row()
            first = seen.setdefault((movement.code, movement.amount > 0), movement)
            if self._matches_an_entry(movement):
                self.found.agreeing += 1
            elif movement.code is None:
                self._list("statement_only", movement, "it has no code, so it cannot be matched or booked")
            elif first is not movement:
                self._list("different", movement, f"the statement has this code on row {first.row} too")
            elif payment := self._payment_returned_by(movement):
                self._came_back(movement, payment)
            elif reversal := taken_back.get((movement.code, movement.amount)):
                self._taken_back(movement, movement.code, reversal)
            elif movement.amount > 0:
                self._money_in(movement, movement.code)
            else:
                self._money_out(movement, movement.code)
        days = [movement.day for movement in statement.movements]
        codes = {movement.code for movement in movements}
        for entry in self._book_entries(min(days), max(days)):
            code = (entry.code or "").upper()
            if code not in codes and codes.isdisjoint(references.of_payment(self.db, code)):
                self.found.mismatches.append(entry)
        return self.found

    @cached_property
    def _payouts(self) -> dict[str, Payment]:
        return {str(one.receipt).upper(): one for one in payments.where(self.db, book.payments.c.receipt.is_not(None))}

    @cached_property
    def _codeless_payouts(self) -> list[Payment]:
        row = book.payments.c
        return payments.where(self.db, row.state.in_(SPENT), row.receipt.is_(None))

    @cached_property
    def _unmatched_entries(self) -> list[bank_entries.BankEntry]:
        return bank_entries.without_a_code(self.db, self.currency) if self.gateway == BANK else []

    def _is_charge(self, movement: Movement) -> bool:
        """A payout may be for a charge of some kind, and is in the journal already."""
        payment = self._payouts.get(movement.code or "")
        return movement.is_charge and not (payment and payment.amount.major == -movement.amount)

    def _note_charges(self, charges: list[Movement]) -> None:
        posted, seen = fees.posted_keys(self.db, self.gateway), Counter[str]()
        branches = suspense.branches_taking(self.db, self.currency)
        can_post = branches and not (self.gateway in GATEWAYS and GATEWAYS[self.gateway].reports_fees)
        for charge in charges:
            amount = Money.of(-charge.amount, self.currency)
            self.found.charges += amount.major
            seen[alike := f"{charge.day} {charge.code or '-'} {self.currency} {amount.major}"] += 1
            if can_post and charge.day <= self.today and (key := f"{alike} {seen[alike]}") not in posted:
                payment = self._payouts.get(charge.code or "")
                branch = payment.branch if payment else branches[0]
                self.found.unposted_fees.append(fees.Fee(self.gateway, key, amount, charge.day, branch))

    def _as_booked(self, movement: Movement) -> Movement:
        """Under the bank's own reference, if the book has this money under that and not under the payer's code."""
        for code in movement.codes if len(movement.codes) > 1 else ():
            payout, booked = self._payouts.get(code), self._money_under(code)
            is_paid_out = payout and payout.amount.major == -movement.amount
            is_near = booked and abs(booked[1] - movement.day) <= POSTED_WITHIN
            if is_paid_out or (booked and is_near and booked[0].major == movement.amount):
                return replace(movement, codes=(code,))
        return movement

    def _money_under(self, code: str) -> tuple[Money, date] | None:
        if known := confirmations.find(self.db, code):
            return known.amount, known.day
        noted = inflow.noted_under(self.db, code)
        return (inflow.total_of(noted), noted[0].on) if noted else None

    def _matches_an_entry(self, movement: Movement) -> bool:
        """What staff booked with no code is known by its sum and day, unless the row is plainly somebody else's."""
        alike = [
            entry
            for entry in self._unmatched_entries
            if entry.amount.major == movement.amount and abs(entry.on - movement.day) <= POSTED_WITHIN
        ]
        if not alike or (movement.code and (movement.code in self._payouts or self._money_under(movement.code))):
            return False
        if named := inflow.borrower_named(self.db, self._stated(movement, "")):
            alike = [entry for entry in alike if entry.borrower == named.id]
        elif movement.amount > 0 and movement.is_from_a_phone:
            return False
        if alike:
            self._unmatched_entries.remove(min(alike, key=lambda entry: abs(entry.on - movement.day)))
        return bool(alike)

    def _stated(self, movement: Movement, code: str) -> Confirmation:
        """UPI has no account, so a payer writes their id in the remark, which the bank puts in the narration."""
        amount, payer = Money.of(movement.amount, self.currency), movement.payer or movement.details
        stated = Confirmation(code, self.gateway, amount, movement.day, movement.account, payer)
        quoted = [] if stated.account else [replace(stated, account=id) for id in ids_in(movement.details)]
        naming = {named.id: one for one in quoted if (named := inflow.borrower_named(self.db, one))}
        return naming.popitem()[1] if len(naming) == 1 else stated

    def _money_in(self, movement: Movement, code: str) -> None:
        stated = self._stated(movement, code)
        known, noted = confirmations.find(self.db, code), inflow.noted_under(self.db, code)
        named = inflow.borrower_named(self.db, stated)
        if known:
            in_book, day = known.amount, known.day
        elif noted:
            in_book, day = inflow.total_of(noted), noted[0].on
        else:
            self._missing(movement, stated, named)
            return
        holders = [inflow.holder_of(self.db, one) for one in noted]
        if in_book != stated.amount:
            self._list("different", movement, "the sums differ", in_book)
        elif abs(day - movement.day) > SAME_MONEY_WITHIN:
            self._list("different", movement, f"the book dates it {day}", in_book)
        elif not known and named and named.id not in holders:
            self._list("different", movement, f"paid for {named.id}, and booked to {', '.join(holders)}", in_book)
        else:
            self.found.agreeing += 1
            self.found.unconfirmed += [] if known else [stated]

    def _taken_back(self, movement: Movement, code: str, reversal: Movement) -> None:
        if self._money_under(code):
            in_book = Money.of(movement.amount, self.currency)
            self._list("different", movement, f"row {reversal.row} takes it back, and the book still has it", in_book)
        else:
            self._list("statement_only", movement, f"row {reversal.row} takes it back, so it is not booked")

    def _payment_returned_by(self, movement: Movement) -> Payment | None:
        returned = (self._payouts[code] for code in sorted(movement.undoes) if code in self._payouts)
        return next(returned, None) if movement.amount > 0 else None

    def _came_back(self, movement: Movement, payment: Payment) -> None:
        """It is the lender's own money, and no repayment."""
        if payment.state == "reversed" and payment.amount.major == movement.amount:
            self.found.agreeing += 1
        else:
            self._list("different", movement, f"payment {payment.id} came back, and is {payment.state} in the book")

    def _missing(self, movement: Movement, stated: Confirmation, named: Person | None) -> None:
        if stated.day > self.today:
            note = "it is dated in the future, so it is not booked"
        elif named and self._is_before_the_book(named, stated.day):
            note = f"it is from before the book took over the loan of {named.id}, so it is not booked"
        else:
            note = f"from {named}" if named else f"it matches no loan: {stated.account or stated.payer}".rstrip(": ")
            self.found.missing.append(stated)
        self._list("statement_only", movement, note)

    def _is_before_the_book(self, borrower: Person, day: date) -> bool:
        """An imported sum paid so far holds earlier payments without their codes."""
        theirs = loans.current(self.db, borrower.id)
        imported = [paid for loan in theirs for paid in loan.repayments if paid.booked_by == IMPORTER and paid.stands]
        is_before_any_loan = bool(theirs) and day < min(loan.terms.disbursed_on for loan in theirs)
        return is_before_any_loan or any(day < paid.on for paid in imported)

    def _money_out(self, movement: Movement, code: str) -> None:
        payment, amount = self._payouts.get(code), Money.of(-movement.amount, self.currency)
        if payment is None:
            alike = [str(one.id) for one in self._codeless_payouts if one.amount == amount]
            hint = f", which may be payment {' or '.join(alike)}" if alike else f": {movement.details}"
            self._list("statement_only", movement, f"money out{hint}".rstrip(": "))
        elif payment.amount != amount or payment.state not in ("paid", "reversed"):
            self._list("different", movement, f"payment {payment.id} is {payment.state}", -payment.amount)
        else:
            self.found.agreeing += 1

    def _book_entries(self, first: date, last: date) -> Iterator[Mismatch]:
        for known in confirmations.between(self.db, self.gateway, first, last):
            if known.amount.currency == self.currency:
                yield Mismatch(
                    "book_only", known.code, known.day, in_book=known.amount, note="the gateway confirmed it"
                )
        for entry in self._unmatched_entries:
            if first <= entry.on <= last:
                cash = f"cash that {entry.branch} took to the bank"
                note = f"a {entry.kind} on the loan of {entry.borrower}" if entry.borrower else cash
                yield Mismatch("book_only", None, entry.on, in_book=entry.amount, note=note)
        for paid in confirmations.awaited(self.db, self.currency, first, last):
            if paid.booked_by != IMPORTER:
                note = f"receipt {paid.id}, booked by {paid.booked_by}"
                yield Mismatch("book_only", paid.reference, paid.on, in_book=paid.amount, note=note)
        since, row = datetime.combine(first - timedelta(days=1), time(), UTC), book.payments.c
        ours = row.gateway == self.gateway, row.currency == self.currency
        for payment in payments.where(self.db, *ours, row.state == "paid", row.ordered_at > since):
            if first <= (day := people.get(self.db, payment.sender).day_of(payment.ordered_at)) <= last:
                note = f"payment {payment.id} to {payment.payee}"
                yield Mismatch("book_only", payment.receipt, day, in_book=-payment.amount, note=note)

    def _list(self, kind: Kind, movement: Movement, note: str, in_book: Money | None = None) -> None:
        amount = Money.of(movement.amount, self.currency)
        self.found.mismatches.append(Mismatch(kind, movement.code, movement.day, amount, in_book, movement.row, note))
