"""A loan that the lender's core banking system keeps. Its schedule, fees and balance are read, never worked out.

It stands where the core system last said, moved by whatever this book has that the core system had not counted.
"""

from dataclasses import dataclass, field
from datetime import date, datetime
from typing import NamedTuple

from ledger.position import Position, Split
from ledger.schedule import Instalment, Terms


class Portions(NamedTuple):
    """Minor units."""

    principal: int = 0
    interest: int = 0  # with any fee that is not a penalty
    penalty: int = 0


class CoreInstalment(NamedTuple):
    scheduled: Instalment
    paid: Portions
    left: Portions


@dataclass(frozen=True, slots=True)
class CoreBalance:
    rows: tuple[CoreInstalment, ...]
    counted: int  # the sum of the repayments that stood in the core system
    as_of: datetime = field(compare=False)
    paid: Portions = Portions()  # noqa: RUF009 (a tuple)
    overpaid: int = 0
    recovered: int = 0
    principal_written_off: int = 0
    is_written_off: bool = False
    is_cancelled: bool = False

    @property
    def instalments(self) -> tuple[Instalment, ...]:
        return tuple(row.scheduled for row in self.rows)


class CorePosition(Position):
    def __init__(self, terms: Terms, core: CoreBalance, repaid: int, day: date) -> None:
        """`repaid` is the sum of the repayments that stand in this book by `day`."""
        super().__init__(terms, core.instalments, penalties_from=None)
        self.day, self.as_of, self.uncounted = day, core.as_of, repaid - core.counted
        for owing, row in zip(self.owing, core.rows, strict=True):
            owing.principal, owing.interest, owing.penalty = row.left
        self.split = Split(**core.paid._asdict(), overpaid=core.overpaid, recovered=core.recovered)
        self.penalties_charged = sum(row.paid.penalty + row.left.penalty for row in core.rows)
        self.principal_written_off = core.principal_written_off
        self.is_written_off, self.is_cancelled = core.is_written_off, core.is_cancelled
        if self.uncounted > 0:
            self.allocate(self.uncounted)
        elif self.uncounted < 0:
            self._take_back(-self.uncounted, core.rows)

    def _take_back(self, left: int, rows: tuple[CoreInstalment, ...]) -> None:
        """In the opposite order to `allocate`."""
        split = self.split
        overpaid = min(left, split.overpaid)
        recovered = min(left - overpaid, split.recovered)
        split.overpaid, split.recovered = split.overpaid - overpaid, split.recovered - recovered
        left -= overpaid + recovered
        for owing, row in zip(reversed(self.owing), reversed(rows), strict=True):
            principal = min(left, row.paid.principal, split.principal)
            interest = min(left - principal, row.paid.interest, split.interest)
            penalty = min(left - principal - interest, row.paid.penalty, split.penalty)
            owing.principal, split.principal = owing.principal + principal, split.principal - principal
            owing.interest, split.interest = owing.interest + interest, split.interest - interest
            owing.penalty, split.penalty = owing.penalty + penalty, split.penalty - penalty
            left -= principal + interest + penalty
        self.owing[-1].principal += left
        split.principal -= left
