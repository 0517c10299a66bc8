"""A loan is its terms and its dated events. Where it stands is a pure fold over them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from math import inf
from typing import Literal

from ledger import rescheduling, settlement
from ledger.core_system import CoreBalance, CorePosition
from ledger.due_dates import moved, on_meeting_days, pushed_back
from ledger.money import Money
from ledger.position import Position
from ledger.schedule import Instalment, Terms, due_dates, schedule

AdjustmentKind = Literal[
    "holiday",  # what is due from `on` up to `moved_to` is due on `moved_to`
    "pushback",  # nothing is due from `on` up to `moved_to`, and the whole schedule moves back
    "meeting_day",  # from `on`, instalments are due on the weekday of `moved_to`
    "penalty_waiver",
    "interest_waiver",
    "write_off",
    "settlement",  # closes a loan whose advances already cover the settlement quote
    "reschedule",
    "death_report",  # not confirmed yet: it stops reminders, and changes no sum
    "death",
    "cancellation",
    "refund",  # of an overpayment
]
Purpose = Literal["instalments", "settlement", "shorter_term", "lower_instalment", "insurance"]

FRESH_FOR = timedelta(days=6)  # of a receipt; after that, the same sum may be the next weekly instalment

_DATE_CHANGES = {"holiday": moved, "pushback": pushed_back, "meeting_day": on_meeting_days}
_SCHEDULE_CHANGES = ("settlement", "reschedule", "death", "refund")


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
    purpose: Purpose = "instalments"

    @property
    def kind(self) -> str:
        return "repayment"

    @property
    def stands(self) -> bool:
        return self.reversed_at is None


@dataclass(frozen=True, slots=True)
class Adjustment:
    """A change to a loan that brings no money."""

    kind: AdjustmentKind
    on: date
    amount: int = 0  # minor units waived or refunded
    moved_to: date | None = None
    extra_instalments: int = 0  # of a reschedule
    paused_periods: int = 0  # likewise
    # The rest is set when it is stored.
    after_receipt: int | None = field(default=None, compare=False)  # the loan's newest receipt then, or 0
    made_at: datetime | None = field(default=None, compare=False)
    reversed_at: datetime | None = None
    id: int = field(default=0, compare=False)

    @property
    def stands(self) -> bool:
        return self.reversed_at is None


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
    product: str | None = None
    replaces: int | None = None  # the loan that this one topped up or corrected
    core: CoreBalance | None = None  # for a loan that a core banking system keeps, what it last said

    @property
    def currency(self) -> str:
        return self.terms.principal.currency

    @property
    def instalments(self) -> tuple[Instalment, ...]:
        """The schedule as it stands after every event."""
        is_changed = any(paid.purpose != "instalments" for paid in self.repayments) or self.last(*_SCHEDULE_CHANGES)
        return tuple(self.latest().instalments) if is_changed else self.agreed_instalments

    @property
    def agreed_instalments(self) -> tuple[Instalment, ...]:
        """The schedule that the fold starts from: the terms' sums, on the due dates that holidays leave."""
        if self.core:
            return self.core.instalments
        rows = schedule(self.terms)
        if not self.last(*_DATE_CHANGES):
            return rows
        return tuple(row._replace(due_on=day) for row, day in zip(rows, self._calendar(), strict=False))

    @property
    def newest_receipt(self) -> int:
        return max((paid.id for paid in self.repayments), default=0)

    @property
    def is_rescheduled(self) -> bool:
        return self.last("reschedule") is not None

    @property
    def is_reported_dead(self) -> bool:
        """Of its borrower, whether or not a supervisor has confirmed it."""
        return self.last("death_report", "death") is not None

    def last(self, *kinds: str) -> Adjustment | None:
        """The newest adjustment of these kinds that stands."""
        return next((change for change in reversed(self.adjustments) if change.stands and change.kind in kinds), None)

    def position(self, day: date) -> Position:
        """Where the loan stands at the end of `day`."""
        if self.core:
            repaid = sum(paid.amount.minor for paid in self.repayments if paid.stands and paid.on <= day)
            return CorePosition(self.terms, self.core, repaid, day)
        position = Position(self.terms, self.agreed_instalments, self.penalties_from)
        for event in sorted(self._events(), key=_replay_order):
            if event.on > day:
                break
            position.advance_to(event.on)
            if isinstance(event, Repayment):
                _repay(position, event)
            else:
                self._adjust(position, event)
        position.advance_to(day)
        return position

    def latest(self, day: date = date.min) -> Position:
        """Where it stands with every event counted, on `day` or on the last event's day if that is later."""
        return self.position(max(day, self.terms.disbursed_on, *(event.on for event in self._events())))

    def _events(self) -> list[Repayment | Adjustment]:
        """A change of due dates is not among them: it holds for every day, so it can take a late fee away."""
        changes = (change for change in self.adjustments if change.stands and change.kind not in _DATE_CHANGES)
        return [*(paid for paid in self.repayments if paid.stands), *changes]

    def _calendar(self) -> Iterator[date]:
        """The due dates, running on past the term."""
        days = due_dates(self.terms.disbursed_on, self.terms.first_due_on, self.terms.frequency)
        for change in self.adjustments:
            if change.stands and change.moved_to:
                days = _DATE_CHANGES[change.kind](days, change.on, change.moved_to)
        return days

    def _adjust(self, position: Position, change: Adjustment) -> None:
        match change.kind:
            case "penalty_waiver":
                position.waive_penalties(change.amount)
            case "interest_waiver":
                position.waive_interest(change.amount)
            case "write_off" if not position.is_cancelled:
                position.write_off()
            case "settlement":
                settlement.settle(position, 0)
            case "reschedule":
                rescheduling.reschedule(position, change.extra_instalments, change.paused_periods, self._calendar())
            case "death" if position.status == "open":
                position.stop_late_fees()
                settlement.stop_interest(position, "by_days")
            case "cancellation":
                position.cancel()
            case "refund":
                position.refund(change.amount)


def _repay(position: Position, paid: Repayment) -> None:
    match paid.purpose:
        case "settlement":
            settlement.settle(position, paid.amount.minor)
        case "shorter_term" | "lower_instalment":
            rescheduling.prepay(position, paid.amount.minor, shortens_term=paid.purpose == "shorter_term")
        case _:
            position.allocate(paid.amount.minor)


def _replay_order(event: Repayment | Adjustment) -> tuple[date, float, int]:
    """By day, and within a day in the order of booking.

    Older books did not record that order for an adjustment. There, a waiver comes first and a write-off last.
    """
    if isinstance(event, Repayment):
        return event.on, event.id or inf, 0
    if event.after_receipt is None:
        return event.on, inf if event.kind == "write_off" else -1, 1
    return event.on, event.after_receipt, 1
