"""Reading Fineract's record of a loan, and moving its balance by what Fineract has not counted."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from bot.features.fineract.balances import balance_of, terms_of
from bot.gateways.fineract.records import WholeLoan
from ledger.core_system import CorePosition
from tests.lender import NOW


def record(**changes):
    """Two weekly instalments of 500 and 50. The first bore a penalty of 20, and 300 was paid."""
    due = {"principalDue": "500.000000", "interestDue": 50}
    periods = [
        {"dueDate": [2026, 1, 5]},
        due | {"period": 1, "dueDate": "2026-01-12", "penaltyChargesDue": 20, "totalOutstandingForPeriod": 270},
        due | {"period": 2, "dueDate": [2026, 1, 19], "totalOutstandingForPeriod": 550},
    ]
    paid = {"type": {"code": "loanTransactionType.repayment"}, "date": [2026, 1, 14], "amount": 300}
    transactions = [
        paid | {"id": 1, "reversedOnDate": "2026-01-15"},
        paid | {"id": 2},
        paid | {"id": 3, "type": {"id": 10, "accrual": True}},
    ]
    fields = {"id": 7, "status": {"id": 300}, "repaymentSchedule": {"periods": periods}, "transactions": transactions}
    return WholeLoan.model_validate(fields | changes)


def position(loan, repaid=30_000):
    return CorePosition(terms_of(loan, "KES"), balance_of(loan, NOW), repaid, date(2026, 1, 15))


def test_a_record_with_nothing_optional_is_read():
    terms, stands = terms_of(record(), "KES"), position(record())
    assert (terms.principal.major, terms.disbursed_on, terms.frequency) == (1000, date(2026, 1, 5), "weekly")
    assert (stands.outstanding.major, stands.arrears.major, stands.paid.major, stands.uncounted) == (820, 270, 300, 0)
    assert (stands.split.penalty, stands.split.interest, stands.split.principal) == (2000, 5000, 23_000)


@pytest.mark.parametrize("outstanding", [0, 400, 820, 935])
def test_the_summarys_balance_wins_over_the_schedules(outstanding):
    assert position(record(summary={"totalOutstanding": outstanding})).outstanding.major == outstanding


@given(st.integers(0, 150_000))
def test_each_cent_that_fineract_has_not_counted_moves_the_balance_by_a_cent(repaid):
    stands = position(record(), repaid)
    assert (stands.paid.minor, stands.outstanding.minor - stands.split.overpaid) == (repaid, 112_000 - repaid)
    assert stands.principal_outstanding.minor + stands.split.principal == 100_000


@pytest.mark.parametrize("principal", ["NaN", "1e30", "much", [1]])
def test_what_is_no_sum_is_refused(principal):
    with pytest.raises(ValidationError, match="not a sum"):
        record(principal=principal)
