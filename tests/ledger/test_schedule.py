from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given

from ledger.money import Money
from ledger.schedule import schedule
from tests.ledger.loans import any_terms, terms


def rows(**changes):
    return [(str(Decimal(row.principal) / 100), str(Decimal(row.interest) / 100)) for row in schedule(terms(**changes))]


def test_flat_gives_each_remainder_to_the_last_row():
    # 2,000 x 10% x 3/12 = 50 of interest.
    assert rows(principal=2000, rate=10, instalments=3) == [
        ("666.67", "16.67"),
        ("666.67", "16.67"),
        ("666.66", "16.66"),
    ]


def test_declining_charges_interest_on_the_balance():
    # 10% a month: the level instalment is 331 x 0.1 / (1 - 1.1^-3) = 133.10.
    expected = [("100", "33.1"), ("110", "23.1"), ("121", "12.1")]
    assert rows(principal=331, rate=120, instalments=3, interest_method="declining") == expected


@pytest.mark.parametrize(("principal", "interest"), [("312.50", "3.12"), ("313.50", "3.14")])
def test_half_a_cent_goes_to_the_even_one(principal, interest):
    assert rows(principal=principal, rate=12, instalments=1)[0][1] == interest


def test_no_interest():
    assert rows(principal=100, rate=0, instalments=3, interest_method="declining") == [
        ("33.33", "0"),
        ("33.33", "0"),
        ("33.34", "0"),
    ]


def test_rounded_instalments_leave_the_rest_to_the_last():
    # 666.67 rounds to 670 and 16.67 to 20, so a row is 690, of which 16.67 is still interest.
    assert rows(principal=2000, rate=10, instalments=3, round_to=1000) == [
        ("673.33", "16.67"),
        ("673.33", "16.67"),
        ("653.34", "16.66"),
    ]


@pytest.mark.parametrize(
    ("changes", "days"),
    [
        ({"disbursed_on": date(2026, 1, 30)}, ["02-28", "03-30", "04-30"]),
        ({"disbursed_on": date(2026, 2, 28)}, ["03-28", "04-28", "05-28"]),
        ({"frequency": "weekly"}, ["01-08", "01-15", "01-22"]),
        ({"frequency": "fortnightly"}, ["01-15", "01-29", "02-12"]),
        ({"first_due_on": date(2026, 1, 31)}, ["01-31", "02-28", "03-31"]),
    ],
)
def test_due_dates_do_not_drift(changes, days):
    assert [f"{row.due_on:%m-%d}" for row in schedule(terms(instalments=3, **changes))] == days


@given(any_terms)
def test_a_schedule_sums_to_its_principal(some):
    assert sum(row.principal for row in schedule(some)) == some.principal.minor
    assert all(row.principal >= 0 and row.interest >= 0 for row in schedule(some))


def test_money_reads_as_people_write_it():
    sums = [Money.of(12000, "KES"), Money.of("100000.5", "INR"), Money.of(123456789, "INR"), Money(-5, "KES")]
    assert list(map(str, sums)) == ["KES 12,000", "INR 1,00,000.50", "INR 12,34,56,789", "KES -0.05"]


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: Money(1, "KES") + Money(1, "INR"),
        lambda: Money(1, "KES") < Money(1, "INR"),
        lambda: Money.of("0.001", "KES"),
    ],
)
def test_money_refuses_mixed_currencies_and_fractions_of_a_cent(mistake):
    with pytest.raises(ValueError, match=r"mix|decimals"):
        mistake()
