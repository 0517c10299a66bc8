from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphs.reading import preparse
from tests.graphs.reading.branch import INDIA, KENYA, table


def values(kind, text, scene=KENYA):
    return [span.value for span in preparse(text, scene).of(kind)]


@pytest.mark.parametrize(
    ("said", "value"),
    table("""
    7k => 7000
    2k5 => 2500
    3,750/= => 3750
    Ksh.1,200.50 => 1200.50
    2,40,000 => 240000
    1.2 lakh => 120000
    nineteen hundred => 1900
    three and a half thousand => 3500
    one thousand two fifty => 1250
    two hundred and ten thousand => 210000
    ninety shillings and five cents => 90.05
    elfu kumi na mbili mia saba hamsini => 12750
    elfu tatu na nusu => 3500
    laki moja elfu ishirini => 120000
    thao nne na soo sita => 4600
    paune do hazaar => 1750
    saade chaar sau => 450
    सवा तीन हज़ार => 3250
    अड़तीस सौ => 3800
    ४,५५० => 4550
    """),
)
def test_a_sum(said, value):
    assert values("sum", f"8832 paid {said}") == [Decimal(value)]


@pytest.mark.parametrize("said", ["-500", "0", "25ol", "2.500", "12.345", "9,999,999,999"])
def test_a_sum_that_cannot_be_has_no_value(said):
    assert values("sum", f"8832 paid {said}") == [None]


UNITS = ["", "moja", "mbili", "tatu", "nne", "tano", "sita", "saba", "nane", "tisa"]
TENS = ["", "kumi", "ishirini", "thelathini", "arobaini", "hamsini", "sitini", "sabini", "themanini", "tisini"]


def in_swahili(number):
    return " na ".join(word for word in (TENS[number // 10], UNITS[number % 10]) if word)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.integers(1, 99), st.integers(1, 9), st.integers(0, 99))
def test_swahili_numerals_are_a_grammar(thousands, hundreds, rest):
    said = f"elfu {in_swahili(thousands)} mia {UNITS[hundreds]} {in_swahili(rest)}"
    assert values("sum", f"Lucy amelipa {said}") == [thousands * 1000 + hundreds * 100 + rest]


@pytest.mark.parametrize(
    "text",
    [
        "8832 paid 700 at 9.15",
        "8832 paid 700 for instalment no. 12",
        "8832 paid 700 from 0700 000 531",
        "8832 paid 700 ref TCZ9XQ4L2M",
        "8832 sold 3 goats and paid 700 on 9/3",
        "8832 paid seven hundred two days ago",
    ],
)
def test_other_digits_never_join_a_sum(text):
    assert values("sum", text) == [700]


@pytest.mark.parametrize(
    ("said", "day"),
    table("""
    Lucy paid on 2026-03-04 => 2026-03-04
    Lucy paid on 4/3 => 2026-03-04
    Lucy paid on 28/12 => 2025-12-28
    Lucy paid on Wednesday => 2026-03-04
    Lucy will pay on Wednesday => 2026-03-18
    Lucy will pay Friday next week => 2026-03-20
    Lucy paid on the ninth of March => 2026-03-09
    Lucy alilipa juzi => 2026-03-09
    Lucy atalipa tarehe kumi na tano => 2026-03-15
    Lucy atalipa baada ya siku tatu => 2026-03-14
    रमेश ने परसों दिए => 2026-03-09
    रमेश परसों देंगे => 2026-03-13
    """),
)
def test_a_day_follows_the_tense(said, day):
    assert values("date", said) == [date.fromisoformat(day)]


def test_a_day_that_never_was_has_no_value():
    assert values("date", "Lucy paid on 30 February") == [None]


@pytest.mark.parametrize(
    ("said", "scene", "phone"),
    [
        ("0700 000 512", KENYA, "+254700000512"),
        ("+254-700-000-512", KENYA, "+254700000512"),
        ("zero seven double zero triple zero five one two", KENYA, "+254700000512"),
        ("91 90000 00512", INDIA, "+919000000512"),
        ("0700 000 51", KENYA, None),
        ("0700 000 512 3", KENYA, None),
        ("900000051", INDIA, None),
    ],
)
def test_no_digit_of_a_phone_is_guessed(said, scene, phone):
    assert values("phone", f"send 500 to {said}", scene) == [phone]


@pytest.mark.parametrize(
    ("said", "scene", "ids"),
    [
        ("mary", KENYA, {"4539", "2774"}),
        ("Mary W.", KENYA, {"4539"}),
        ("Ndungu", KENYA, {"7570"}),
        ("Josef Kamua", KENYA, {"8832"}),
        ("ln1042", KENYA, {"LN1042"}),
        ("Peter Kariuki", KENYA, set()),
        ("9999", KENYA, set()),
        ("Laxmi", INDIA, {"4390"}),
        ("फरीदा बेगम", INDIA, {"3754"}),
    ],
)
def test_who_fits_a_name(said, scene, ids):
    assert [set(found) for found in values("borrower", f"{said} paid 500", scene)] == [ids]
