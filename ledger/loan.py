"""A loan is its terms and its dated events. Where it stands is a pure fold over them."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Literal

from ledger.money import Money
from ledger.position import Position
from ledger.schedule import Instalment, Terms, schedule

AdjustmentKind = Literal["holiday", "penalty_waiver", "interest_waiver", "write_off"]

FRESH_FOR = timedelta(days=6)  # of a receipt; after that, the same sum may be the next weekly instalment

# On one day a waiver comes before the money that it spares, and a write-off takes what is left.
_ORDER_IN_A_DAY = {"holiday": 0, "penalty_waiver": 1, "interest_waiver": 1, "repayment": 2, "write_off": 3}


@dataclass(frozen=True, slots=True)
class Account:
    """A place in the journal. `holder` says whose cash it is, which gateway, or what a payout was for."""

    name: str
    holder: str = ""


@dataclass(frozen=True, slots=True)
class Repayment:
    loan: int
    amount: Money
    on: date
    held_in: Account
    booked_by: str
    booked_at: datetime
    advance: int = 0  # minor units of `amount` that the borrower meant for later instalments
    reference: str | None = None
    part: int = 0  # above zero for the later shares of one payment that was split across loans
    reversed_by: str | None = None
    reversed_at: datetime | None = None
    id: int = 0  # the receipt number, once it is booked

    @property
    def kind(self) -> str:
        return "repayment"

    @property
    def stands(self) -> bool:
        return self.reversed_at is None


@dataclass(frozen=True, slots=True)
class Adjustment:
    """A supervisor's change to a loan. A holiday moves the instalment due `on` that day to `moved_to`."""

    kind: AdjustmentKind
    on: date
    amount: int = 0  # minor units waived
    moved_to: date | None = None


@dataclass(frozen=True, slots=True)
class Loan:
    id: int
    borrower: str
    branch: str
    terms: Terms
    penalties_from: date | None = None  # late fees fall only on later days; none before the book goes live
    repayments: tuple[Repayment, ...] = ()
    adjustments: tuple[Adjustment, ...] = ()
    loan_id: str | None = None  # the lender's own number for it, as they write it

    @property
    def currency(self) -> str:
        return self.terms.principal.currency

    @property
    def instalments(self) -> tuple[Instalment, ...]:
        rows = schedule(self.terms)
        for holiday in self.adjustments:
            if moved_to := holiday.moved_to:
                rows = tuple(
                    row._replace(due_on=moved_to) if holiday.on <= row.due_on < moved_to else row for row in rows
                )
        return rows

    def position(self, day: date) -> Position:
        """Where the loan stands at the end of `day`."""
        position = Position(self.terms, self.instalments, self.penalties_from)
        events: list[Repayment | Adjustment] = [*(paid for paid in self.repayments if paid.stands), *self.adjustments]
        for event in sorted(events, key=lambda event: (event.on, _ORDER_IN_A_DAY[event.kind])):
            if event.on > day:
                break
            position.advance_to(event.on)
            if isinstance(event, Repayment):
                position.allocate(event.amount.minor)
            elif event.kind == "penalty_waiver":
                position.waive_penalties(event.amount)
            elif event.kind == "interest_waiver":
                position.waive_interest(event.amount)
            elif event.kind == "write_off":
                position.write_off()
        position.advance_to(day)
        return position

    def latest(self, day: date = date.min) -> Position:
        """Where it stands with every event counted, on `day` or on the last event's day if that is later."""
        days = [paid.on for paid in self.repayments if paid.stands]
        days += [change.on for change in self.adjustments if change.kind != "holiday"]
        return self.position(max(day, self.terms.disbursed_on, *days))
