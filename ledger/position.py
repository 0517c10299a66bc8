"""Where a loan stands on a day. `Loan.position` builds one by playing the loan's events into it."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

from ledger.money import Money
from ledger.schedule import Instalment, Terms

Status = Literal["open", "closed", "overpaid", "written_off"]


@dataclass(slots=True)
class Owing:
    """What is left of one instalment, in minor units."""

    due_on: date
    principal: int
    interest: int
    penalty: int = 0

    @property
    def total(self) -> int:
        return self.principal + self.interest + self.penalty


@dataclass(slots=True)
class Split:
    """Where the money that was repaid has gone, in minor units."""

    penalty: int = 0
    interest: int = 0
    principal: int = 0
    overpaid: int = 0
    recovered: int = 0  # repaid after a write-off


class Position:
    def __init__(self, terms: Terms, instalments: Iterable[Instalment], penalties_from: date | None) -> None:
        self.terms = terms
        self.day = terms.disbursed_on
        self.owing = [Owing(*instalment) for instalment in instalments]
        self.split = Split()
        self.penalties_charged = 0
        self.principal_written_off = 0
        self.is_written_off = False
        self._penalties_from = penalties_from
        self._past_grace = 0  # how many instalments have been looked at for a late fee
        self._cleared = 0  # how many of the first instalments are known to be paid

    def advance_to(self, day: date) -> None:
        """Charge the late fee on each instalment whose grace ran out before `day`."""
        self.day = day
        fee = self.terms.late_fee
        if fee is None or self._penalties_from is None:
            return
        grace = timedelta(days=self.terms.grace_days)
        for row in self.owing[self._past_grace :]:
            if row.due_on + grace >= day:
                break
            self._past_grace += 1
            if row.total and row.due_on + grace >= self._penalties_from:
                row.penalty = fee.on(row.total, self.penalties_charged)
                self.penalties_charged += row.penalty

    def allocate(self, left: int) -> None:
        """Oldest instalment first; within one, the penalty, then interest, then principal."""
        if self.is_written_off:
            self.split.recovered += left
            return
        split = self.split
        for row in self.owing[self._cleared :]:
            penalty = min(left, row.penalty)
            interest = min(left - penalty, row.interest)
            principal = min(left - penalty - interest, row.principal)
            row.penalty, split.penalty = row.penalty - penalty, split.penalty + penalty
            row.interest, split.interest = row.interest - interest, split.interest + interest
            row.principal, split.principal = row.principal - principal, split.principal + principal
            left -= penalty + interest + principal
            if not left:
                return
            self._cleared += 1
        split.overpaid += left

    def waive_penalties(self, left: int) -> None:
        for row in self.owing:
            waived = min(left, row.penalty)
            row.penalty, left = row.penalty - waived, left - waived

    def waive_interest(self, left: int) -> None:
        """Only interest that is not yet due, from the last instalment back."""
        for row in reversed(self.owing):
            waived = min(left, row.interest) if row.due_on > self.day else 0
            row.interest, left = row.interest - waived, left - waived

    def write_off(self) -> None:
        self.principal_written_off += self.principal_outstanding.minor
        self.is_written_off = True
        for row in self.owing:
            row.principal = row.interest = row.penalty = 0

    @property
    def status(self) -> Status:
        if self.is_written_off:
            return "written_off"
        if self.split.overpaid:
            return "overpaid"
        return "open" if self.oldest_unpaid else "closed"

    @property
    def paid(self) -> Money:
        split = self.split
        return self.money(split.penalty + split.interest + split.principal + split.overpaid + split.recovered)

    @property
    def outstanding(self) -> Money:
        """What it takes to clear the loan."""
        return self.money(sum(row.total for row in self.owing))

    @property
    def principal_outstanding(self) -> Money:
        return self.money(sum(row.principal for row in self.owing))

    @property
    def penalties(self) -> Money:
        return self.money(sum(row.penalty for row in self.owing))

    @property
    def arrears(self) -> Money:
        """An instalment is overdue from the day after its due date."""
        return self.money(sum(row.total for row in self.owing if row.due_on < self.day))

    @property
    def due_now(self) -> Money:
        """The arrears and today's instalment."""
        return self.money(sum(row.total for row in self.owing if row.due_on <= self.day))

    @property
    def oldest_unpaid(self) -> Owing | None:
        return next((row for row in self.owing if row.total), None)

    @property
    def next_instalment(self) -> Owing | None:
        return next((row for row in self.owing if row.total and row.due_on >= self.day), None)

    @property
    def days_late(self) -> int:
        oldest = self.oldest_unpaid
        return max(0, (self.day - oldest.due_on).days) if oldest else 0

    def money(self, minor: int) -> Money:
        return Money(minor, self.terms.principal.currency)
