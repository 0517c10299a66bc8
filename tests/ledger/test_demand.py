"""On 12,000 at 12% flat: 1,120 is due on the 15th, from February."""

from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

from ledger.demand import demand_on
from ledger.journal import BRANCH
from ledger.loan import Adjustment, Loan, Repayment
from ledger.money import Money
from ledger.schedule import Terms

TERMS = Terms(Money.of(12000, "INR"), Decimal(12), "flat", 12, "monthly", date(2026, 1, 15))


def paid(rupees, month, purpose="instalments"):
    at = datetime(2026, month, 20, tzinfo=UTC)
    return Repayment(1, Money.of(rupees, "INR"), at.date(), BRANCH, "ravi", at, purpose=purpose)


@pytest.mark.parametrize(
    ("repayments", "adjustments", "rupees"),
    [
        ([], [], (1120, 1120, 1120)),
        ([paid(1500, 3)], [], (1120, 740, 0)),
        ([paid(5000, 2)], [], (1120, 0, 0)),
        ([paid(2240, 4)], [], (1120, 1120, 1120)),
        ([paid(13000, 2, "settlement")], [], (0, 0, 0)),
        ([], [Adjustment("write_off", date(2026, 3, 25))], (1120, 1120, 1120)),
        ([], [Adjustment("write_off", date(2026, 2, 25))], (0, 0, 0)),
        ([], [Adjustment("cancellation", date(2026, 3, 25))], (0, 0, 0)),
    ],
)
def test_the_demand_of_march(repayments, adjustments, rupees):
    loan = Loan(1, "C1", "kashi", TERMS, repayments=tuple(repayments), adjustments=tuple(adjustments))
    assert demand_on(loan, date(2026, 3, 1), date(2026, 3, 31)) == tuple(100 * one for one in rupees)
