"""An exact sum in one currency."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import ROUND_HALF_EVEN, Decimal
from functools import total_ordering

from babel.numbers import parse_pattern

LARGEST_SUM = Decimal(1_000_000_000)
_LAKHS = parse_pattern("#,##,##0")


@total_ordering
@dataclass(frozen=True, slots=True)
class Money:
    minor: int  # cents or paise
    currency: str

    @classmethod
    def of(cls, major: Decimal | int | str, currency: str) -> Money:
        """A sum in shillings or rupees. A fraction of a cent is an error, never rounded away."""
        if not in_whole_cents(Decimal(major)):
            raise ValueError(f"{major} has more than two decimals")
        return cls(int(Decimal(major) * 100), currency)

    @classmethod
    def total(cls, sums: Iterable[Money], currency: str) -> Money:
        return sum(sums, cls(0, currency))

    @property
    def major(self) -> Decimal:
        return Decimal(self.minor).scaleb(-2)

    def __add__(self, other: Money) -> Money:
        return Money(self.minor + self._minor_of(other), self.currency)

    def __sub__(self, other: Money) -> Money:
        return Money(self.minor - self._minor_of(other), self.currency)

    def __neg__(self) -> Money:
        return Money(-self.minor, self.currency)

    def __lt__(self, other: Money) -> bool:
        return self.minor < self._minor_of(other)

    def __bool__(self) -> bool:
        return self.minor != 0

    def __str__(self) -> str:
        """As a person reads it: KES 12,000 or INR 1,00,000.50."""
        whole, cents = divmod(abs(self.minor), 100)
        figure = _grouped(whole, self.currency) + (f".{cents:02}" if cents else "")
        return f"{self.currency} {'-' if self.minor < 0 else ''}{figure}"

    def _minor_of(self, other: Money) -> int:
        if other.currency != self.currency:
            raise ValueError(f"cannot mix {self.currency} and {other.currency}")
        return other.minor


def _grouped(whole: int, currency: str) -> str:
    return _LAKHS.apply(whole, "en") if currency == "INR" else f"{whole:,}"


def in_whole_cents(major: Decimal) -> bool:
    return major * 100 == (major * 100).to_integral_value()


def rounded(minor: Decimal) -> int:
    """To a whole cent, half to even."""
    return int(minor.to_integral_value(ROUND_HALF_EVEN))
