"""Loans to test with."""

from datetime import date
from decimal import Decimal

from hypothesis import strategies as st

from ledger.money import Money
from ledger.schedule import LateFee, Terms

LENT_ON = date(2026, 1, 1)


def terms(principal=3000, rate=120, instalments=3, **changes):
    """As it stands: 1,000 of principal and 300 of interest on 1 February, 1 March and 1 April."""
    fixed = {"interest_method": "flat", "frequency": "monthly", "disbursed_on": LENT_ON}
    return Terms(Money.of(principal, "KES"), Decimal(rate), instalments=instalments, **fixed | changes)


any_terms = st.builds(
    terms,
    principal=st.decimals("0.01", 500_000, places=2),
    rate=st.decimals(0, 200, places=2),
    instalments=st.integers(1, 60),
    interest_method=st.sampled_from(["flat", "declining"]),
    frequency=st.sampled_from(["weekly", "fortnightly", "monthly"]),
    round_to=st.sampled_from([0, 100, 5000]),
    grace_days=st.integers(0, 7),
    late_fee=st.none()
    | st.builds(LateFee, st.integers(0, 9000), st.decimals(0, 10, places=1), st.none() | st.integers(0, 50_000)),
)
