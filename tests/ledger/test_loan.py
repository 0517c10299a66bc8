"""The figures here are worked by hand, on three instalments of 1,000 principal and 300 interest."""

from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

from hypothesis import given
from hypothesis import strategies as st

from ledger.journal import balances, difference
from ledger.loan import Adjustment, Loan
from ledger.position import Split
from ledger.schedule import LateFee
from tests.ledger.loans import LENT_ON, any_terms, day, loan, paid
from tests.lender import NOW

TEN_PERCENT = LateFee(percent=Decimal(10))


def test_one_instalment_is_finished_before_the_next_is_touched():
    position = loan(paid(1400, "03-05")).position(day("03-05"))
    assert position.split == Split(interest=400_00, principal=1000_00)
    assert (position.arrears.major, position.days_late, position.outstanding.major) == (1200, 4, 2500)


def test_an_advance_runs_on_into_later_instalments():
    position = loan(paid(2000, "01-20")).position(day("02-10"))
    assert (position.arrears.major, position.next_instalment.due_on, position.next_instalment.total) == (
        0,
        day("03-01"),
        600_00,
    )


def test_only_what_exceeds_the_whole_loan_is_an_overpayment():
    assert loan(paid(3900, "01-20")).latest().status == "closed"
    position = loan(paid(4000, "01-20")).latest()
    assert (position.status, position.split.overpaid, position.outstanding.major) == ("overpaid", 100_00, 0)


def test_an_instalment_is_overdue_from_the_day_after():
    assert [loan().position(day(on)).arrears.major for on in ("02-01", "02-02")] == [0, 1300]


def test_the_late_fee_falls_when_grace_ends():
    late = loan(late_fee=TEN_PERCENT, grace_days=3)
    assert [late.position(day(on)).penalties.major for on in ("02-04", "02-05", "03-04", "03-05")] == [0, 130, 130, 260]


def test_the_late_fee_is_on_the_overdue_sum_only_and_is_paid_first():
    position = loan(paid(1000, "02-04"), paid(50, "02-10"), late_fee=TEN_PERCENT, grace_days=3).position(day("02-10"))
    assert position.split == Split(penalty=30_00, interest=300_00, principal=720_00)
    assert position.arrears.major == 280


def test_fixed_fees_stop_at_the_cap():
    assert loan(late_fee=LateFee(fixed=100_00, cap=250_00)).position(day("12-31")).penalties.major == 250


def test_no_fee_falls_before_the_book_is_live():
    assert not loan(late_fee=TEN_PERCENT, live=None).position(day("12-31")).penalties
    assert loan(late_fee=TEN_PERCENT, live=day("02-20")).position(day("03-10")).penalties.major == 130


def test_a_repayment_dated_on_time_takes_the_fee_away():
    assert not loan(paid(1300, "02-01"), late_fee=TEN_PERCENT).position(day("02-20")).penalties


def test_a_waiver_spares_the_money_paid_that_day():
    waived = loan(paid(1300, "02-10"), Adjustment("penalty_waiver", day("02-10"), 130_00), late_fee=TEN_PERCENT)
    assert (waived.latest().arrears.major, waived.latest().split.penalty) == (0, 0)


def test_only_interest_that_is_not_yet_due_can_be_waived():
    assert loan(Adjustment("interest_waiver", day("02-10"), 900_00)).latest().outstanding.major == 3300


def test_a_holiday_moves_the_due_date_and_the_fee():
    moved = loan(Adjustment("holiday", day("02-01"), moved_to=day("02-08")), late_fee=TEN_PERCENT)
    assert [moved.position(day(on)).arrears.major for on in ("02-08", "02-09")] == [0, 1430]


def test_a_write_off_takes_the_principal_and_later_money_is_a_recovery():
    position = loan(paid(1300, "02-01"), Adjustment("write_off", day("06-01")), paid(500, "07-01")).latest()
    assert (position.status, position.principal_written_off, position.split.recovered) == (
        "written_off",
        2000_00,
        500_00,
    )


histories = st.lists(
    st.builds(
        paid, st.decimals("0.01", 90_000, places=2), st.integers(0, 400).map(lambda days: LENT_ON + timedelta(days))
    ),
    min_size=1,
    max_size=8,
)


def state(some_terms, repayments):
    position = Loan(1, "8832", "nairobi", some_terms, LENT_ON, tuple(repayments)).position(date(2027, 6, 1))
    return position.owing, position.split


@given(any_terms, histories, st.randoms())
def test_the_order_of_entry_does_not_change_the_loan(some_terms, history, chance):
    assert state(some_terms, chance.sample(history, len(history))) == state(some_terms, history)


@given(any_terms, histories)
def test_a_reversal_restores_the_loan(some_terms, history):
    assert state(some_terms, [replace(history[0], reversed_at=NOW), *history[1:]]) == state(some_terms, history[1:])


@given(any_terms, histories)
def test_each_repayment_posts_exactly_its_own_sum(some_terms, history):
    positions = [
        Loan(1, "8832", "nairobi", some_terms, LENT_ON, tuple(history[:count])).latest()
        for count in range(len(history) + 1)
    ]
    for repayment, before, after in zip(history, positions, positions[1:], strict=False):
        assert sum(difference(before, after).values()) == -repayment.amount.minor
    assert sum(balances(positions[-1]).values()) == some_terms.net_disbursed.minor - sum(
        one.amount.minor for one in history
    )
