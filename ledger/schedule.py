"""A loan's terms, and the instalments that follow from them. Sums here are in minor units."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Literal, NamedTuple

from dateutil.relativedelta import relativedelta

from ledger.money import Money, rounded

InterestMethod = Literal["flat", "declining"]
Frequency = Literal["weekly", "fortnightly", "monthly"]

MOST_INSTALMENTS = 520
PERIODS_A_YEAR: dict[Frequency, int] = {"weekly": 52, "fortnightly": 26, "monthly": 12}


@dataclass(frozen=True, slots=True)
class LateFee:
    """Charged once on an instalment that is still unpaid when its grace ends."""

    fixed: int = 0
    percent: Decimal = Decimal(0)  # of that instalment's unpaid principal and interest, so it never compounds
    cap: int | None = None  # on all of a loan's late fees together

    def on(self, overdue: int, charged_so_far: int) -> int:
        fee = self.fixed + rounded(overdue * self.percent / 100)
        return fee if self.cap is None else min(fee, self.cap - charged_so_far)


@dataclass(frozen=True, slots=True)
class Terms:
    principal: Money
    annual_rate_percent: Decimal
    interest_method: InterestMethod
    instalments: int
    frequency: Frequency
    disbursed_on: date
    first_due_on: date | None = None
    round_to: int = 0  # instalments come in multiples of this, all but the last
    grace_days: int = 0
    late_fee: LateFee | None = None


class Instalment(NamedTuple):
    due_on: date
    principal: int
    interest: int


@lru_cache(maxsize=1024)
def schedule(terms: Terms) -> tuple[Instalment, ...]:
    return tuple(Instalment(due_on, *parts) for due_on, parts in unfolding(terms))


def unfolding(terms: Terms) -> Iterator[tuple[date, tuple[int, int]]]:
    """Each due date with its principal and interest, worked out only as far as the caller reads."""
    rows = _flat(terms) if terms.interest_method == "flat" else _declining(terms)
    due_dates = _due_dates(terms.disbursed_on, terms.first_due_on, terms.frequency, terms.instalments)
    return zip(due_dates, rows, strict=True)


@lru_cache(maxsize=4096)  # a large book has many loans, and few calendars
def _due_dates(disbursed_on: date, first_due_on: date | None, frequency: Frequency, count: int) -> tuple[date, ...]:
    """Counted from one anchor, so that 30 January gives 28 February and then 30 March."""
    anchor, periods = (first_due_on, range(count)) if first_due_on else (disbursed_on, range(1, count + 1))
    if frequency == "monthly":
        return tuple(anchor + relativedelta(months=months) for months in periods)
    return tuple(anchor + timedelta(weeks=period * (2 if frequency == "fortnightly" else 1)) for period in periods)


def _interest(terms: Terms, balance: int, periods: int = 1) -> int:
    # Dividing last keeps an exact half cent exact, for half-to-even to see.
    return rounded(balance * periods * terms.annual_rate_percent / (100 * PERIODS_A_YEAR[terms.frequency]))


def _flat(terms: Terms) -> Iterator[tuple[int, int]]:
    principal_left = terms.principal.minor
    interest_left = _interest(terms, principal_left, terms.instalments)
    interest_each = rounded(Decimal(interest_left) / terms.instalments)
    principal_each = rounded(Decimal(principal_left) / terms.instalments)
    total_each = _to_multiple(principal_each, terms) + _to_multiple(interest_each, terms)
    for _ in range(terms.instalments - 1):
        interest = min(interest_each, interest_left)
        principal = max(0, min(total_each - interest_each, principal_left))
        principal_left, interest_left = principal_left - principal, interest_left - interest
        yield principal, interest
    yield principal_left, interest_left


def _declining(terms: Terms) -> Iterator[tuple[int, int]]:
    balance = terms.principal.minor
    rate = terms.annual_rate_percent / (100 * PERIODS_A_YEAR[terms.frequency])
    level = balance * rate / (1 - (1 + rate) ** -terms.instalments) if rate else Decimal(balance) / terms.instalments
    total_each = _to_multiple(rounded(level), terms)
    for _ in range(terms.instalments - 1):
        interest = _interest(terms, balance)
        principal = max(0, min(total_each - interest, balance))
        balance -= principal
        yield principal, interest
    yield balance, _interest(terms, balance)


def _to_multiple(minor: int, terms: Terms) -> int:
    return rounded(Decimal(minor) / terms.round_to) * terms.round_to if terms.round_to else minor
