"""Settling, prepaying, rescheduling and death. Unless changed, a loan is three months of 1,000 principal and 300."""

from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from itertools import accumulate, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ledger.apr import apr_percent
from ledger.due_dates import first_due_on_weekday, periods_between
from ledger.journal import PORTFOLIO, balances, difference
from ledger.loan import Adjustment, Loan, Repayment
from ledger.schedule import LateFee, is_too_small, schedule
from ledger.settlement import to_settle
from tests.ledger.loans import LENT_ON, any_terms, day, figures, loan, paid, terms
from tests.lender import NOW

HUNDRED = LateFee(fixed=100_00)
DECLINING = {"principal": 12_000, "rate": 24, "instalments": 4, "interest_method": "declining"}


def due_dates(some_loan):
    return " ".join(f"{row.due_on:%m-%d}" for row in some_loan.instalments)


@pytest.mark.parametrize(
    ("events", "on", "quote"),
    [
        ((), "01-01", 3000),
        ((), "02-01", 3300),
        ((), "02-15", 3300 + 100 + 150),
        ((paid(1300, "02-01"),), "02-15", 2000 + 150),
        ((paid(2600, "02-01"),), "02-15", 1000 - 150),
        ((paid(3700, "01-01"),), "01-01", 0),
        ((paid(1300, "02-01"), Adjustment("interest_waiver", day("02-02"), 500_00)), "02-15", 2000 + 100),
    ],
)
def test_the_quote_is_principal_what_is_due_and_interest_by_days(events, on, quote):
    assert to_settle(loan(*events, late_fee=HUNDRED).position(day(on))).major == quote


def test_a_product_may_keep_the_whole_interest():
    assert to_settle(loan(early_settlement="whole").position(day("01-10"))).major == 3900


def test_paying_the_quote_closes_the_loan_and_its_reversal_opens_it():
    first, closing = paid(1300, "02-01"), paid(2150, "02-15", "settlement")
    position = loan(first, closing).latest(day("12-31"))
    assert (position.status, position.split.interest) == ("closed", 450_00)
    assert loan(first, replace(closing, reversed_at=NOW)).latest().outstanding.major == 2600


def test_a_settlement_that_a_reversal_leaves_short_is_an_advance():
    assert loan(paid(2150, "02-15", "settlement")).latest().outstanding.major == 3900 - 2150


def test_advances_that_cover_the_quote_close_the_loan_with_a_refund():
    position = loan(paid(3700, "01-01"), Adjustment("settlement", day("02-01"), after_receipt=1)).latest()
    assert (position.status, position.split.interest, position.split.overpaid) == ("overpaid", 300_00, 400_00)


def test_a_prepayment_shortens_the_term():
    prepaid = loan(paid(7000, "02-01", "shorter_term"), **DECLINING)
    assert figures(prepaid.instalments) == "6760+240 3046.69+104.8 2193.31+43.87"


def test_an_earlier_advance_joins_the_prepayment():
    in_two = loan(paid(4000, "01-20"), paid(3000, "02-01", "shorter_term"), **DECLINING)
    assert in_two.instalments == loan(paid(7000, "02-01", "shorter_term"), **DECLINING).instalments


def test_a_prepayment_on_a_flat_loan_is_an_advance():
    assert loan(paid(2000, "01-20", "lower_instalment")).latest().outstanding.major == 1900


def test_rescheduling_clears_the_arrears_and_forgives_nothing():
    longer = loan(paid(500, "02-01"), Adjustment("reschedule", day("03-15"), extra_instalments=1), late_fee=HUNDRED)
    position = longer.latest()
    assert figures(longer.instalments) == "200+300 0+0 1400+600 1400+300"
    assert (position.arrears.major, position.penalties.major, due_dates(longer)) == (0, 200, "02-01 03-01 04-01 05-01")
    assert to_settle(position) == to_settle(loan(paid(500, "02-01"), late_fee=HUNDRED).position(day("03-15")))


def test_a_pause_costs_nothing():
    paused = loan(paid(1300, "02-01"), Adjustment("reschedule", day("02-10"), paused_periods=2), late_fee=HUNDRED)
    assert figures(paused.instalments) == "1000+300 0+0 0+0 1000+300 1000+300"
    assert (paused.position(day("05-01")).arrears.major, paused.position(day("05-02")).arrears.major) == (0, 1400)


def test_a_loan_past_its_term_is_rescheduled_from_its_next_date():
    assert due_dates(loan(Adjustment("reschedule", day("06-10"), extra_instalments=2))).endswith("04-01 07-01 08-01")


def test_death_stops_interest_and_fees_from_its_day():
    position = loan(Adjustment("death", day("02-15")), late_fee=HUNDRED).position(day("12-31"))
    assert (position.outstanding.major, to_settle(position).major, position.penalties.major) == (3550, 3550, 100)


def test_a_cancelled_loan_owes_nothing_and_refunds_what_was_paid():
    position = loan(paid(300, "01-10"), Adjustment("cancellation", day("03-10")), late_fee=HUNDRED).latest()
    assert (position.outstanding.major, position.split.overpaid, balances(position)[PORTFOLIO]) == (0, 300_00, 0)


def test_a_waiver_follows_the_payment_that_was_booked_before_it():
    payment, waiver = replace(paid(1000, "03-10"), id=7), Adjustment("penalty_waiver", day("03-10"), 100_00)
    position = loan(payment, replace(waiver, after_receipt=7), late_fee=HUNDRED).latest()
    assert (position.split.penalty, position.penalties.major) == (100_00, 0)
    for booked_first in (waiver, replace(waiver, after_receipt=6)):
        position = loan(payment, booked_first, late_fee=HUNDRED).latest()
        assert (position.split.penalty, position.penalties.major) == (0, 100)


def test_in_duplum_stops_interest_and_fees_at_the_principal_that_fell_behind():
    capped = {"late_fee": LateFee(fixed=900_00), "in_duplum": True}
    assert loan(**capped).position(day("12-31")).outstanding.major == 6000
    assert loan(paid(2600, "02-01"), **capped).position(day("12-31")).outstanding.major == 2000
    assert loan(paid(1500, "03-10"), **capped).position(day("12-31")).outstanding.major == 6000 - 1500


def test_in_duplum_spares_a_loan_that_is_paid_on_time():
    on_time = (paid(1750, due) for due in ("02-01", "03-01", "04-01"))
    assert loan(*on_time, rate=300, in_duplum=True).latest().split.interest == 2250_00


def test_a_holiday_can_push_the_whole_schedule_back():
    christmas = Adjustment("pushback", day("01-14"), moved_to=day("01-23"))
    assert due_dates(loan(christmas, frequency="weekly")) == "01-08 01-29 02-05"
    assert due_dates(loan(replace(christmas, reversed_at=NOW), frequency="weekly")) == "01-08 01-15 01-22"


def test_instalments_follow_a_new_meeting_day():
    mondays = Adjustment("meeting_day", day("01-10"), moved_to=day("01-12"))
    assert due_dates(loan(mondays, frequency="weekly")) == "01-08 01-19 01-26"


@pytest.mark.parametrize(
    ("frequency", "weekday", "first"), [("weekly", 2, "01-07"), ("weekly", 4, "01-09"), ("monthly", 0, "02-02")]
)
def test_the_first_instalment_falls_on_the_nearest_meeting(frequency, weekday, first):
    assert first_due_on_weekday(LENT_ON, frequency, weekday) == day(first)  # lent on a Thursday


@pytest.mark.parametrize(
    ("frequency", "days", "interest"), [("daily", "01-02 01-03", 13), ("four_weekly", "01-29 02-26", 365)]
)
def test_daily_and_four_weekly_loans(frequency, days, interest):
    lent = loan(principal=4745, rate=100, instalments=2, frequency=frequency)
    assert (due_dates(lent), lent.instalments[0].interest) == (days, interest * 100)


def test_a_short_first_period_bears_interest_by_its_days():
    first = {"first_due_on": day("01-05"), "first_period": periods_between(LENT_ON, day("01-05"), "weekly")}
    assert schedule(terms(52_000, 70, frequency="weekly", interest_method="declining", **first))[0].interest == 400_00
    assert sum(row.interest for row in schedule(terms(52_000, 70, frequency="weekly", **first))) == 1800_00
    assert apr_percent(terms(52_000, 0, frequency="weekly", **first)) == 0


def test_the_end_of_january_to_the_end_of_february_is_one_period():
    assert periods_between(date(2026, 1, 31), date(2026, 2, 28), "monthly") == 1


def test_the_last_instalment_can_be_whole_too():
    assert [row.total for row in schedule(terms(round_to=100, drops_cents=True, **DECLINING))] == [3151_00] * 3 + [
        3153_00
    ]


@pytest.mark.parametrize(("principal", "is_refused"), [("0.01", True), (5, True), (20, True), (24, False)])
def test_a_loan_can_be_too_small_to_schedule(principal, is_refused):
    assert is_too_small(terms(principal, 0, 12, round_to=100)) == is_refused


any_day = st.integers(0, 400).map(lambda days: LENT_ON + timedelta(days))
any_repayment = st.builds(
    paid,
    st.decimals("0.01", 3000, places=2) | st.decimals("0.01", 400_000, places=2),
    any_day,
    st.sampled_from(["instalments", "settlement", "shorter_term", "lower_instalment"]),
)
any_event = st.one_of(
    any_repayment,
    any_repayment,
    st.builds(Adjustment, st.sampled_from(["penalty_waiver", "interest_waiver"]), any_day, st.integers(1, 500_000)),
    st.builds(Adjustment, st.sampled_from(["write_off", "settlement", "death", "cancellation"]), any_day),
    st.builds(
        Adjustment,
        st.just("reschedule"),
        any_day,
        extra_instalments=st.integers(0, 9),
        paused_periods=st.integers(0, 4),
    ),
    st.builds(
        lambda kind, on, days: Adjustment(kind, on, moved_to=on + timedelta(days)),
        st.sampled_from(["holiday", "pushback", "meeting_day"]),
        any_day,
        st.integers(1, 40),
    ),
)


def with_event(before, event):
    if isinstance(event, Repayment):
        return replace(before, repayments=(*before.repayments, replace(event, id=len(before.repayments) + 1)))
    return replace(before, adjustments=(*before.adjustments, replace(event, after_receipt=len(before.repayments))))


def history(some_terms, events):
    return list(accumulate(events, with_event, initial=Loan(1, "8832", "nairobi", some_terms, LENT_ON)))


@given(any_terms, st.lists(any_event, max_size=8))
def test_no_event_makes_or_loses_money(some_terms, events):
    positions = [one.latest() for one in history(some_terms, events)]
    for event, (before, after) in zip(events, pairwise(positions), strict=True):
        cancelled = (after.is_cancelled - before.is_cancelled) * some_terms.net_disbursed.minor
        came_in = event.amount.minor if isinstance(event, Repayment) else cancelled
        assert sum(difference(before, after).values()) == -came_in
        assert balances(after)[PORTFOLIO] == after.principal_outstanding.minor
        assert sum(row.principal for row in after.instalments) == some_terms.principal.minor
        assert all(min(row.principal, row.interest, row.penalty, row.interest_paid) >= 0 for row in after.owing)
        assert all(one.due_on <= later.due_on for one, later in pairwise(after.instalments))
        assert not (after.split.overpaid and after.outstanding)


@given(any_terms, st.lists(any_event, max_size=6), st.integers(0, 60))
def test_the_quote_closes_any_loan_and_a_cent_less_does_not(some_terms, events, days_later):
    running = history(some_terms, events)[-1]
    today = running.latest().day + timedelta(days_later)
    quote = to_settle(running.position(today)).major
    if quote > Decimal("0.01"):
        assert with_event(running, paid(quote, today, "settlement")).latest().status == "closed"
        assert with_event(running, paid(quote - Decimal("0.01"), today, "settlement")).latest().status == "open"
