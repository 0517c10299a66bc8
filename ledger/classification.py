"""A loan's class by how late it is, and the provision against it."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from typing import NamedTuple

from config.settings.accounting import Band, ClassificationSettings, Preset
from ledger.loan import Loan
from ledger.money import rounded
from ledger.position import Position


class Grade(NamedTuple):
    band: Band
    provision: int  # minor units


@dataclass(frozen=True)
class Rules:
    name: str
    bands: tuple[Band, ...]  # from day 0 up
    due_date_is_day_one: bool = False
    provides_on_instalments: bool = False  # each that is overdue, by its own age, and not on the principal
    least_percent: Decimal = Decimal(0)  # of the whole portfolio
    held_from_day: int | None = None  # a loan that gets this late keeps that class until all its arrears are paid

    def band_at(self, days: int) -> Band:
        return next(band for band in reversed(self.bands) if days >= band.from_day)

    def age(self, due_on: date | None, day: date) -> int:
        """In days, of an instalment that is unpaid at the end of `day`."""
        return max(0, (day - due_on).days + self.due_date_is_day_one) if due_on else 0

    def needs_the_loan(self, age: int) -> bool:
        """Whether `by_age` is not enough."""
        return bool(age) and (self.provides_on_instalments or self.held_from_day is not None)

    def by_age(self, age: int, principal: int) -> Grade:
        band = self.band_at(age)
        return Grade(band, 0 if self.provides_on_instalments else rounded(principal * band.percent / 100))

    def grade(self, loan: Loan, position: Position, principal: int) -> Grade:
        day, age = position.day, self._age_of(position)
        if self.held_from_day and 0 < age < self.held_from_day and self._was_as_late(loan, day, self.held_from_day):
            age = self.held_from_day
        if not self.provides_on_instalments:
            return self.by_age(age, principal)
        provision = Decimal(0)
        for row in position.owing:
            if days := self.age(row.due_on, day):
                provision += (row.principal + row.interest) * self.band_at(days).percent / 100
        return Grade(self.band_at(age), rounded(provision))

    def _age_of(self, position: Position) -> int:
        oldest = position.oldest_unpaid
        return self.age(oldest.due_on if oldest else None, position.day)

    def _was_as_late(self, loan: Loan, day: date, days: int) -> bool:
        """Since it last had no arrears. A loan is at its latest on the eve of a repayment."""
        since = loan.terms.disbursed_on + timedelta(days=days)
        paid_on = {paid.on for paid in loan.repayments if paid.stands and since <= paid.on <= day}
        for payday in sorted(paid_on, reverse=True):
            if not self._age_of(loan.position(payday)):
                return False
            if self._age_of(loan.position(payday - timedelta(days=1))) >= days:
                return True
        return False


def _bands(*rows: tuple[str, int, int]) -> tuple[Band, ...]:
    return tuple(Band(name=name, from_day=day, percent=Decimal(percent)) for name, day, percent in rows)


PRESETS: dict[Preset, Rules] = {
    "rbi": Rules(
        "rbi (provisions unverified)",
        _bands(
            ("standard", 0, 0), ("SMA-0", 1, 0), ("SMA-1", 31, 0), ("SMA-2", 61, 0), ("NPA", 91, 50), ("NPA", 180, 100)
        ),
        due_date_is_day_one=True,
        provides_on_instalments=True,
        least_percent=Decimal(1),
        held_from_day=91,
    ),
    "sasra": Rules(
        "sasra (unverified)",
        _bands(("normal", 0, 1), ("watch", 1, 5), ("substandard", 31, 25), ("doubtful", 181, 50), ("loss", 361, 100)),
    ),
    "cbk": Rules(
        "cbk (unverified)",
        _bands(("normal", 0, 1), ("watch", 1, 5), ("substandard", 31, 25), ("doubtful", 61, 75), ("loss", 91, 100)),
    ),
}  # fmt: skip
_USUAL: dict[str, Preset] = {"KES": "cbk", "INR": "rbi"}


def rules_for(settings: ClassificationSettings, currency: str) -> Rules:
    """The lender's own bands count days and provide as the preset that they name does, or else plainly."""
    if not settings.bands:
        return PRESETS[settings.preset or _USUAL[currency]]
    if settings.preset:
        return replace(PRESETS[settings.preset], name=f"{settings.preset} with own bands", bands=settings.bands)
    return Rules("own bands", settings.bands)
