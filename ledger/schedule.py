"""A loan's terms, and the instalments that follow from them. Sums here are in minor units."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from functools import lru_cache
from itertools import count, islice
from typing import Literal, NamedTuple

from dateutil.relativedelta import relativedelta

from ledger.money import Money, rounded

InterestMethod = Literal["flat", "declining"]
Frequency = Literal["daily", "weekly", "fortnightly", "four_weekly", "monthly"]
# How much of the interest that is not yet due an early settlement still pays.
SettlementRule = Literal["by_days", "period_end", "whole"]

MOST_INSTALMENTS = 520
PERIODS_A_YEAR: dict[Frequency, int] = {"daily": 365, "weekly": 52, "fortnightly": 26, "four_weekly": 13, "monthly": 12}
DAYS_A_PERIOD: dict[Frequency, int] = {"daily": 1, "weekly": 7, "fortnightly": 14, "four_weekly": 28}

Parts = tuple[int, int]  # an instalment's principal and interest


@dataclass(frozen=True, slots=True)
class LateFee:
    """Charged once on an instalment that is still unpaid when its grace ends."""

    fixed: int = 0
    percent: Decimal = Decimal(0)  # of that instalment's unpaid principal and interest, so it never compounds
    cap: int | None = None  # on all of a loan's late fees together

    def on(self, overdue: int, charged_so_far: int) -> int:
        fee = self.fixed + rounded(overdue * self.percent / 100)
        return fee if self.cap is None else min(fee, self.cap - charged_so_far)


class Charges(NamedTuple):
    """Upfront charges. They are part of the principal, and are kept back from the payout."""

    processing_fee: int = 0
    insurance: int = 0
    tax: int = 0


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
    first_period: Decimal | None = None  # the periods of interest that the first instalment bears; None is one
    drops_cents: bool = False  # an instalment's odd cents are taken off its interest, so the last is whole too
    charges: Charges = Charges()  # noqa: RUF009 (a tuple)
    early_settlement: SettlementRule = "by_days"
    in_duplum: bool = False  # interest and fees on a loan in arrears stop at the principal that it fell behind with

    @property
    def net_disbursed(self) -> Money:
        return Money(self.principal.minor - sum(self.charges), self.principal.currency)


class Instalment(NamedTuple):
    due_on: date
    principal: int
    interest: int

    @property
    def total(self) -> int:
        return self.principal + self.interest


@lru_cache(maxsize=1024)
def schedule(terms: Terms) -> tuple[Instalment, ...]:
    return tuple(Instalment(due_on, *parts) for due_on, parts in unfolding(terms))


def unfolding(terms: Terms) -> Iterator[tuple[date, Parts]]:
    """Each due date with its principal and interest, worked out only as far as the caller reads."""
    days = _first_due_dates(terms.disbursed_on, terms.first_due_on, terms.frequency, terms.instalments)
    return zip(days, amortised(terms, terms.principal.minor, terms.instalments, terms.first_period), strict=True)


def is_too_small(terms: Terms) -> bool:
    """Whether some instalment would repay no principal. After a long first period, the first need not."""
    has_long_start = (terms.first_period or 1) > 1 and terms.instalments > 1
    return not all(row.principal for row in schedule(terms)[has_long_start:])


def instalments_in(length: int, unit: Frequency, frequency: Frequency) -> int:
    """How many instalments so many months, weeks or days hold, to the nearest one."""
    if unit in DAYS_A_PERIOD and frequency in DAYS_A_PERIOD:
        periods = Decimal(length) * DAYS_A_PERIOD[unit] / DAYS_A_PERIOD[frequency]
    else:
        periods = Decimal(length) * PERIODS_A_YEAR[frequency] / PERIODS_A_YEAR[unit]
    return max(min(1, length), rounded(periods))


def periods_after(day: date, periods: int, frequency: Frequency) -> date:
    if frequency == "monthly":
        return day + relativedelta(months=periods)
    return day + timedelta(days=periods * DAYS_A_PERIOD[frequency])


def due_dates(disbursed_on: date, first_due_on: date | None, frequency: Frequency) -> Iterator[date]:
    """Without end. Counted from one anchor, so that 30 January gives 28 February and then 30 March."""
    anchor, first = (first_due_on, 0) if first_due_on else (disbursed_on, 1)
    return (periods_after(anchor, periods, frequency) for periods in count(first))


@lru_cache(maxsize=4096)  # a large book has many loans, and few calendars
def _first_due_dates(disbursed_on: date, first_due_on: date | None, frequency: Frequency, rows: int) -> list[date]:
    return list(islice(due_dates(disbursed_on, first_due_on, frequency), rows))


def amortised(
    terms: Terms, balance: int, rows: int, first_period: Decimal | None = None, level: int | None = None
) -> Iterator[Parts]:
    """`balance` repaid in `rows` instalments. A declining loan's instalment is `level`, if that is given."""
    first = first_period or Decimal(1)
    if terms.interest_method == "flat":
        parts = _flat(terms, balance, rows, first)
    else:
        parts = _declining(terms, balance, rows, first, level or _level(terms, balance, rows))
    return map(_without_cents, parts) if terms.drops_cents else parts


def _interest(terms: Terms, balance: int, periods: Decimal | int) -> int:
    # Dividing last keeps an exact half cent exact, for half-to-even to see.
    return rounded(balance * periods * terms.annual_rate_percent / (100 * PERIODS_A_YEAR[terms.frequency]))


def _flat(terms: Terms, principal_left: int, rows: int, first_period: Decimal) -> Iterator[Parts]:
    """Flat interest is on the sum that was lent, whatever is left of it."""
    interest_left = _interest(terms, terms.principal.minor, rows - 1 + first_period)
    interest_each = rounded(Decimal(interest_left) / rows)
    principal_each = rounded(Decimal(principal_left) / rows)
    total_each = _to_multiple(principal_each, terms) + _to_multiple(interest_each, terms)
    for _ in range(rows - 1):
        interest = min(interest_each, interest_left)
        principal = max(0, min(total_each - interest_each, principal_left))
        principal_left, interest_left = principal_left - principal, interest_left - interest
        yield principal, interest
    yield principal_left, interest_left


def _level(terms: Terms, balance: int, rows: int) -> int:
    rate = terms.annual_rate_percent / (100 * PERIODS_A_YEAR[terms.frequency])
    exact = balance * rate / (1 - (1 + rate) ** -rows) if rate else Decimal(balance) / rows
    return _to_multiple(rounded(exact), terms)


def _declining(terms: Terms, balance: int, rows: int, periods: Decimal | int, level: int) -> Iterator[Parts]:
    """A short or long first period leaves the instalment as it is, and the last one takes the difference."""
    for _ in range(rows - 1):
        interest = _interest(terms, balance, periods)
        principal = max(0, min(level - interest, balance))
        balance, periods = balance - principal, 1
        yield principal, interest
    yield balance, _interest(terms, balance, periods)


def _to_multiple(minor: int, terms: Terms) -> int:
    return rounded(Decimal(minor) / terms.round_to) * terms.round_to if terms.round_to else minor


def _without_cents(parts: Parts) -> Parts:
    principal, interest = parts
    return principal, max(0, interest - (principal + interest) % 100)
