"""Loans to test with."""

from datetime import date
from decimal import Decimal

from hypothesis import strategies as st

from ledger.journal import BRANCH
from ledger.loan import Adjustment, Loan, Repayment
from ledger.money import Money
from ledger.schedule import PERIODS_A_YEAR, Charges, LateFee, Terms
from tests.lender import NOW

LENT_ON = date(2026, 1, 1)


def terms(principal=3000, rate=120, instalments=3, **changes):
    """As it stands: 1,000 of principal and 300 of interest on 1 February, 1 March and 1 April."""
    fixed = {"interest_method": "flat", "frequency": "monthly", "disbursed_on": LENT_ON}
    return Terms(Money.of(principal, "KES"), Decimal(rate), instalments=instalments, **fixed | changes)


def day(month_day):
    return date.fromisoformat(f"2026-{month_day}")


def paid(amount, on, purpose="instalments"):
    on = day(on) if isinstance(on, str) else on
    return Repayment(1, Money.of(amount, "KES"), on, BRANCH, "amina", NOW, purpose=purpose)


def loan(*events, live=LENT_ON, **changes):
    repayments = tuple(event for event in events if isinstance(event, Repayment))
    adjustments = tuple(event for event in events if isinstance(event, Adjustment))
    return Loan(1, "8832", "nairobi", terms(**changes), live, repayments, adjustments)


def figures(instalments):
    """Each instalment as principal+interest."""
    return " ".join(f"{Decimal(row.principal) / 100}+{Decimal(row.interest) / 100}" for row in instalments)


any_terms = st.builds(
    terms,
    principal=st.decimals("0.01", 500_000, places=2),
    rate=st.decimals(0, 200, places=2),
    instalments=st.integers(1, 60),
    interest_method=st.sampled_from(["flat", "declining"]),
    frequency=st.sampled_from(list(PERIODS_A_YEAR)),
    first_period=st.none() | st.decimals("0.1", 6, places=3),
    drops_cents=st.booleans(),
    charges=st.builds(Charges, st.integers(0, 500), st.integers(0, 500), st.integers(0, 500)),
    early_settlement=st.sampled_from(["by_days", "period_end", "whole"]),
    in_duplum=st.booleans(),
    round_to=st.sampled_from([0, 100, 5000]),
    grace_days=st.integers(0, 7),
    late_fee=st.none()
    | st.builds(LateFee, st.integers(0, 9000), st.decimals(0, 10, places=1), st.none() | st.integers(0, 50_000)),
)
