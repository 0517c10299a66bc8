import binascii
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphs.reading.entities import qr


def fields(values):
    return "".join(f"{tag}{len(value):02}{value}" for tag, value in values.items())


def emv(values):
    body = fields({"00": "01", **values}) + "6304"
    return f"{body}{binascii.crc_hqx(body.encode(), 0xFFFF):04X}"


def kenyan(number, **more):
    return emv({"01": "12", "28": fields({"00": "ke.go.qr", "01": number}), "53": "404", "58": "KE", **more})


BHARAT = {
    "01": "12",
    "26": fields({"00": "A000000524", "01": "Mango.Cart@examplebank"}),
    "53": "356",
    "54": "75.50",
    "58": "IN",
    "59": "MANGO CART 6304ABCD",
}


@pytest.mark.parametrize(
    ("link", "amount"),
    [
        ("upi://pay?pa=mango.cart@examplebank", None),
        ("UPI://PAY?AM=75.5&PA=Mango.Cart%40ExampleBank", Decimal("75.50")),
        ("upi://pay?pa=mango.cart@examplebank&pn=Mango  Cart & Sons&tn=two crates&am=75&cu=INR", 75),
        ("upi://pay/?pa=mango.cart@examplebank&am=0.00&mam=null&url=https://example.com/pay", None),
        ("upi://pay?pa=mango.cart@examplebank&amp;am=75", 75),
        ("upi://pay?pa=mango.cart@examplebank&am=&pn=Mango", None),
    ],
)
@pytest.mark.parametrize("after", ["", ".", " send 200 & tell me", "\nthanks"])
def test_a_link_is_read_without_the_words_around_it(link, amount, after):
    code = qr.find(f"pay {link}{after}")
    assert (code.valid, code.start, code.end, code.payload) == (True, 4, 4 + len(link), link)
    assert (code.method, code.target, code.amount, code.currency) == (
        "qr_code",
        "mango.cart@examplebank",
        amount,
        "INR",
    )


@pytest.mark.parametrize(
    ("payload", "why_not"),
    [
        ("upi://mandate?pa=a1@bank&am=10", "mandate"),
        ("upi://collect?pa=a1@bank&am=10", "mandate"),
        ("upi://pay?pa=a1@bank&am=10&recur=MONTHLY", "mandate"),
        ("https://example.com/go?pa=a1@bank", "web_link"),
        ("https://example.com/?next=upi://pay?pa=a1@bank", "web_link"),
        ("upi://pay?pa=a1@bank&PA=b2@bank", "damaged"),
        ("upi://pay?pa=a1@bank&am=1&am=100", "damaged"),
        ("upi://payee?pa=a1@bank", "damaged"),
        ("upi://pay?pn=Mango", "no_payee"),
        ("upi://pay?pa=9000000001", "no_payee"),
        ("upi://pay?pa=a1@bank@other", "no_payee"),
        ("upi://pay?pa=mаngo@bank", "no_payee"),  # with a Cyrillic letter
        ("upi://pay?pa=a1@bank&cu=USD", "foreign_currency"),
        *[(f"upi://pay?pa=a1@bank&am={am}", "bad_amount") for am in ("-5", "1e3", "NaN", "1.005", "1,50")],
        (emv(BHARAT).replace("75.50", "95.50"), "damaged"),
        (emv(BHARAT)[:60], "damaged"),
        (emv({**BHARAT, "53": "840"}), "foreign_currency"),
        (emv({**BHARAT, "54": "7x"}), "bad_amount"),
        (emv({"02": "4000000000000002", "53": "356", "58": "IN"}), "no_payee"),
        (kenyan("12"), "no_payee"),
    ],
)
def test_what_is_not_one_payment_is_refused_with_the_reason(payload, why_not):
    code = qr.find(payload)
    assert (code.valid, code.why_not, code.target, code.amount) == (False, why_not, None, None)


@pytest.mark.parametrize("text", ["7712 paid 500", "see https://example.com/news", "ref 000201554433", "a1@bank"])
def test_other_text_holds_no_code(text):
    assert qr.find(text) is None


@pytest.mark.parametrize("name", ["MANGO CART 6304ABCD", "आम वाला"])
def test_bharat_qr(name):
    payload = emv({**BHARAT, "59": name})
    code = qr.find(f"pay {payload} today")
    assert (code.payload, code.target, code.amount) == (payload, "mango.cart@examplebank", Decimal("75.50"))
    assert code.merchant_code


def test_a_kenyan_code_is_a_phone_only_when_it_has_a_phones_digits():
    phone, shop = qr.find(kenyan("254711000222", **{"54": "300"})), qr.find(kenyan("5500123"))
    assert (phone.method, phone.target, phone.amount, phone.currency) == ("mobile", "+254711000222", 300, "KES")
    assert (shop.valid, shop.method, shop.target, shop.merchant_code) == (True, None, "5500123", False)


def test_a_bare_address_becomes_a_link():
    assert qr.upi_link("john@paytm", Decimal(500), None) == "upi://pay?pa=john@paytm&am=500.00&cu=INR"


def test_a_signed_link_is_forwarded_untouched_or_loses_its_signature():
    signed = "upi://pay?pn=Mango+Cart&pa=Mango@bank&am=75&sign=ab+c/d=="
    assert qr.find(signed).merchant_code
    assert qr.upi_link("mango@bank", Decimal("75.00"), signed) == signed
    assert qr.upi_link("mango@bank", Decimal(80), signed) == "upi://pay?pa=mango@bank&pn=Mango%20Cart&am=80.00&cu=INR"
    assert qr.upi_link("other@bank", Decimal(75), signed) == "upi://pay?pa=other@bank&am=75.00&cu=INR"


@settings(max_examples=60, deadline=None)
@given(st.decimals("0.01", "100000", places=2), st.text(max_size=30), st.text(max_size=80))
def test_no_name_or_note_changes_what_a_link_pays(amount, name, note):
    code = qr.find(qr.upi_link("lender@bank", amount, name=name + "&am=1", note=note))
    assert (code.target, code.amount) == ("lender@bank", amount)


PARTS = ["upi://", "pay", "?", "&", "pa=", "am=", "pn=", "a1@bank", "%", " ", "5", ".", "000201", "6304", "https://"]


@settings(max_examples=200, deadline=None)
@given(st.lists(st.sampled_from([*PARTS, emv(BHARAT)]) | st.text(max_size=3), max_size=20).map("".join))
def test_any_jumble_gives_a_span_of_the_text(text):
    if code := qr.find(text):
        assert text[code.start : code.end] == code.payload
        assert code.valid == (code.target is not None)
