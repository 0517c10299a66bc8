"""Where a loan stands on a day. `Loan.position` builds one by playing the loan's events into it."""

from collections.abc import Iterable, Sequence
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
    interest_paid: int = 0
    earned: int = 0  # of its interest, the part for days before its own period, which no settlement drops

    @property
    def total(self) -> int:
        return self.principal + self.interest + self.penalty

    def clear(self) -> None:
        self.principal = self.interest = self.penalty = 0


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
        self.instalments = list(instalments)  # the schedule as it stands, row for row with `owing`
        self.owing = [Owing(*instalment) for instalment in self.instalments]
        self.split = Split()
        self.penalties_charged = 0
        self.principal_written_off = 0
        self.is_written_off = False
        self.is_cancelled = False
        self.bears_interest = True
        self._penalties_from = penalties_from
        self._past_grace = 0  # how many instalments have been looked at for a late fee
        self._cleared = 0  # how many of the first instalments are known to be paid
        self._cap: int | None = None  # in duplum: on all the interest and fees ever paid, while the arrears last

    def advance_to(self, day: date) -> None:
        """Charge what the days up to `day` bring."""
        if self._cap is not None and not self.arrears:
            self._cap = None
        self.day = day
        self._charge_late_fees()
        if self.terms.in_duplum and self.arrears:
            self._cap_interest_and_fees()

    def _charge_late_fees(self) -> None:
        fee = self.terms.late_fee
        if fee is None or self._penalties_from is None:
            return
        grace = timedelta(days=self.terms.grace_days)
        for row in self.owing[self._past_grace :]:
            if row.due_on + grace >= self.day:
                break
            self._past_grace += 1
            if row.total and row.due_on + grace >= self._penalties_from:
                charge = fee.on(row.principal + row.interest, self.penalties_charged)
                row.penalty += charge
                self.penalties_charged += charge

    def _cap_interest_and_fees(self) -> None:
        paid = self.split.interest + self.split.penalty
        if self._cap is None:
            self._cap = paid + self.principal_outstanding.minor
        room = max(0, self._cap - paid)
        for row in self.owing:
            if row.due_on <= self.day:
                row.interest = min(row.interest, room)
                dropped = max(0, row.penalty - (room - row.interest))
                row.penalty, self.penalties_charged = row.penalty - dropped, self.penalties_charged - dropped
                room -= row.interest + row.penalty

    def stop_late_fees(self) -> None:
        self._penalties_from = None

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
            row.interest_paid += interest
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
        self.is_written_off, self.bears_interest = True, False
        for row in self.owing:
            row.clear()

    def cancel(self) -> None:
        """The loan was never owed, so whatever was paid on it is to be refunded."""
        self.split = Split(overpaid=self.paid.minor)
        self.penalties_charged = self.principal_written_off = 0
        self.is_cancelled, self.is_written_off, self.bears_interest = True, False, False
        for row in self.owing:
            row.clear()

    def refund(self, amount: int) -> None:
        """What is no longer overpaid, because a repayment was reversed since, is owed with the last instalment."""
        owed = max(0, amount - self.split.overpaid)
        self.split.overpaid -= amount - owed
        if self.is_written_off:
            self.split.recovered -= owed
        elif owed:
            self.split.principal -= owed
            self.owing[-1].principal += owed
            self.instalments[-1] = self.instalments[-1]._replace(principal=self.instalments[-1].principal + owed)
            self._cleared = 0

    def paid_from(self, start: int) -> int:
        """The principal and interest that were paid on the instalments from this index on."""
        rows = zip(self.instalments[start:], self.owing[start:], strict=True)
        return sum(agreed.principal - row.principal + row.interest_paid for agreed, row in rows)

    def replace_from(self, start: int, instalments: Sequence[Instalment]) -> int:
        """Waivers carry over to the new instalments. Gives what was paid on the old, for the caller to allocate."""
        paid, interest_paid = self.paid_from(start), sum(row.interest_paid for row in self.owing[start:])
        interest_left = sum(row.interest for row in self.owing[start:])
        waived = sum(agreed.interest for agreed in self.instalments[start:]) - interest_paid - interest_left
        self.split.interest -= interest_paid
        self.split.principal -= paid - interest_paid
        self.instalments[start:] = instalments
        self.owing[start:] = [Owing(*instalment) for instalment in instalments]
        self._cleared = 0
        self.waive_interest(waived)
        return paid

    @property
    def room_under_cap(self) -> int | None:
        """How much more interest the in duplum cap allows, beyond what is due. None while no cap holds."""
        if self._cap is None or not self.arrears:
            return None
        due = sum(row.interest + row.penalty for row in self.owing if row.due_on <= self.day)
        return max(0, self._cap - self.split.interest - self.split.penalty - due)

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
        """All that is left of the schedule. Closing the loan early takes less: see `ledger.settlement`."""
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
