"""Figures that others published: the Reserve Bank of India, Apache Fineract's tests, and lenders' own examples."""

from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

import pytest

from config.settings.products import Product
from ledger.apr import apr_percent
from ledger.due_dates import periods_between
from ledger.loan import Adjustment
from ledger.money import Money
from ledger.products import priced
from ledger.schedule import Charges, schedule
from ledger.settlement import to_settle
from tests.ledger.loans import LENT_ON, figures, loan, paid, terms

DECLINING = {"interest_method": "declining"}
RBI = terms(20_000, 15, 24, charges=Charges(processing_fee=240_00, insurance=160_00), **DECLINING)
SIX_MONTHS = {"principal": 100, "rate": 7, "instalments": 6, "disbursed_on": date(2024, 1, 1), **DECLINING}
FOUR_WEEKS = {"principal": 10_000, "rate": 24, "instalments": 4, "frequency": "weekly", **DECLINING}


def on_day(number):
    return LENT_ON + timedelta(number)


def whole(minor):
    return round(Decimal(minor) / 100)


@pytest.mark.parametrize("rounding", [{}, {"round_to": 100}, {"round_to": 100, "drops_cents": True}])
def test_the_rbi_example_has_an_apr_of_17_07(rounding):
    assert (apr_percent(replace(RBI, **rounding)), RBI.net_disbursed.major) == (Decimal("17.07"), 19_600)


def test_the_rbi_schedule_to_the_rupee():
    principal = "720 729 738 747 756 766 775 785 795 805 815 825 835 846 856 867 878 889 900 911 923 934 946 958"
    interest = "250 241 232 223 213 204 194 185 175 165 155 145 134 124 113 103 92 81 70 58 47 35 24 12"
    rows = schedule(RBI)
    assert " ".join(str(whole(row.principal)) for row in rows) == principal
    assert " ".join(str(whole(row.interest)) for row in rows) == interest
    assert (rows[0].total, whole(sum(row.interest for row in rows))) == (969_73, 3274)


@pytest.mark.parametrize(
    ("principal", "rate", "months", "instalment", "interest"),
    [(103_540, 16, 12, 9394, 9191), (100_000, 13, 60, 2275, 36_518), (30_000, 30, 3, 10_504, 1512)],
)
def test_lenders_totals_to_the_rupee(principal, rate, months, instalment, interest):
    lent = terms(principal, rate, months, **DECLINING)
    rows = schedule(lent)
    assert (whole(rows[0].total), apr_percent(lent)) == (instalment, rate)
    # They multiply out an unrounded instalment, and no schedule in paise can follow that exactly.
    assert abs(sum(row.interest for row in rows) - interest * 100) < 100


def test_a_fee_and_its_gst_join_the_principal():
    product = Product(processing_fee_percent=3, fee_tax_percent=18, financed_charges={"processing_fee", "tax"})
    principal, charges = priced(product, Money.of(100_000, "INR"))
    assert (principal.major, charges) == (103_540, Charges(processing_fee=3000_00, tax=540_00))
    assert apr_percent(terms(principal.major, 16, 12, charges=charges, **DECLINING)) == Decimal("22.72")


def test_m_shwari_deducts_only_the_excise():
    product = Product(processing_fee_percent="7.5", fee_tax_percent=20, financed_charges={"processing_fee"})
    principal, charges = priced(product, Money.of(1000, "KES"))
    assert (charges.tax, terms(principal.major, charges=charges).net_disbursed.major) == (15_00, 985)


def test_interest_runs_on_the_sum_before_the_fee():
    _, charges = priced(Product(processing_fee_percent=1), Money.of(100, "KES"))
    rows = schedule(terms(charges=charges, **SIX_MONTHS))
    assert figures(rows) == "16.43+0.58 16.52+0.49 16.62+0.39 16.72+0.29 16.81+0.2 16.9+0.1"
    assert sum(row.total for row in rows) + sum(charges) == 103_05


@pytest.mark.parametrize(("rule", "quote"), [("by_days", "83.81"), ("period_end", "84.06")])
def test_the_quote_half_way_through_a_month(rule, quote):
    running = loan(paid("17.01", date(2024, 2, 1)), early_settlement=rule, **SIX_MONTHS)
    assert to_settle(running.position(date(2024, 2, 15))).major == Decimal(quote)


def test_arrears_bear_no_more_interest_than_was_scheduled():
    """Fineract's recalculating product gives 7,561.84 here, since it charges interest on the overdue principal."""
    assert to_settle(loan(paid("2528.91", on_day(7)), **FOUR_WEEKS).position(on_day(16))).major == Decimal("7558.55")


def test_a_part_prepayment_lowers_the_instalment():
    prepaid = loan(paid("2528.91", on_day(7)), paid(4000, on_day(9), "lower_instalment"), **FOUR_WEEKS)
    assert figures(prepaid.instalments) == "2482.76+46.15 3965.31+34.69 1771.88+16.39 1780.05+8.22"
    assert to_settle(prepaid.position(on_day(14))).major == Decimal("3551.93")


def test_a_first_period_of_two_months():
    first = date(2024, 3, 1)
    late_start = terms(
        first_due_on=first, first_period=periods_between(date(2024, 1, 1), first, "monthly"), **SIX_MONTHS
    )
    assert figures(schedule(late_start)) == "15.84+1.17 16.52+0.49 16.62+0.39 16.71+0.3 16.81+0.2 17.5+0.1"


@pytest.mark.parametrize(
    ("change", "rows"),
    [
        ({"extra_instalments": 2}, "1000+0 500+0 500+0 500+0 500+0"),
        ({"paused_periods": 1}, "1000+0 0+0 1000+0 1000+0"),
    ],
)
def test_rescheduling_from_the_second_instalment(change, rows):
    event = Adjustment("reschedule", date(2026, 3, 1), **change)
    assert figures(loan(paid(1000, "02-01"), event, rate=0, **DECLINING).instalments) == rows
