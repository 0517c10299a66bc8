import importlib.util
import textwrap
from datetime import date

import pytest
from PIL import Image

from bot.media import codes, logs, screenshots
from bot.media.decoder import Decoded, Decoder
from bot.media.refusal import Unreadable
from config.countries import COUNTRIES
from config.settings.core import ModelSettings
from config.settings.media import MediaSettings
from graphs.reading.entities import receipts
from tests.bot.media.samples import photographed, poster, saved, screen, table

INDIA = COUNTRIES["IN"]
LINK = "upi://pay?pa=mango.cart@examplebank&pn=Mango%20Cart&am=75"
DECODER = Decoder(MediaSettings(), ModelSettings())
needs_ocr = pytest.mark.skipif(not importlib.util.find_spec("rapidocr"), reason="needs the ocr extra")


def see(data, caption=""):
    return DECODER.decode(data, "photo", caption, INDIA)


@pytest.mark.parametrize("damage", [{"tilt": 33}, {"blur": 5}, {"quality": 5}, {"tilt": 12, "blur": 3, "skew": 0.1}])
def test_a_badly_photographed_code_reads_like_a_typed_link(damage):
    decoded = see(photographed(poster(LINK), **damage), "pay this")
    assert decoded == Decoded("photo", f"pay this {LINK}", "mango.cart@examplebank, INR 75", is_code=True)


def test_a_drawn_code_reads_back():
    assert see(codes.draw(LINK)).text == LINK


def black_on_nothing(picture):
    clear = Image.new("RGBA", picture.size)
    clear.putalpha(picture.convert("L").point(lambda level: 255 - level))
    return saved(clear)


@pytest.mark.parametrize(
    "save",
    [
        black_on_nothing,
        lambda picture: saved(picture.convert("CMYK"), "JPEG"),
        lambda picture: saved(picture.convert("I").point(lambda level: level * 200 + 9000).convert("I;16")),
        lambda picture: saved(picture.point(lambda level: 255 - level), "WEBP"),
    ],
)
def test_a_code_reads_however_it_was_saved(save):
    assert see(save(poster(LINK))).text == LINK


def test_two_codes_are_a_choice_even_when_one_is_blurred():
    picture = poster(LINK, LINK.replace("mango", "fig"))
    picture.paste(picture.crop((600, 0, 1200, 700)).resize((80, 93)).resize((600, 700)), (600, 0))
    shown = {choice.shown for choice in see(saved(picture)).choices}
    assert shown == {"mango.cart@examplebank, INR 75", "fig.cart@examplebank, INR 75"}


def test_an_advert_beside_a_payment_code_is_no_choice():
    assert see(saved(poster("https://example.com/app", LINK))).text == LINK


def test_words_inside_a_code_never_pass_for_the_senders():
    assert see(codes.draw("upi://pay?pa=fig@bank&tn=send 9000")).text == "upi://pay?pa=fig@bank&tn=send%209000"
    with pytest.raises(Unreadable, match="not_a_payment_code"):
        see(codes.draw("7712 paid 9000"))


@needs_ocr
def test_a_tilted_log_keeps_each_sum_with_its_borrower():
    rows = [
        ["No.", "ID", "Name", "Due", "Paid", "Balance"],
        ["1", "7712", "Grace Njeri", "1,500", "1,250", "9,000"],
        ["2", "3318", "Ben Kip", "900", "", "2,200"],
        ["3", "5120", "Lata More", "700", "600", "1,200"],
        ["", "", "Total", "3,100", "1,850", ""],
    ]
    decoded = see(photographed(table("Group 12, 04/02/2026", rows), tilt=-9, blur=0.7))
    assert decoded.text.splitlines() == [
        "04/02/2026",
        "7712 Grace Njeri paid 1,250",
        "3318 Ben Kip paid",
        "5120 Lata More paid 600",
        "total 1,850",
    ]


@needs_ocr
def test_a_screenshot_gives_the_sms_without_the_clock():
    sms = (
        "UB47QW2K9D Confirmed. Ksh1,250.00 sent to TUMAINI LOANS on 4/2/26 at 9:05 AM New M-PESA balance is Ksh310.40."
    )
    assert see(photographed(screen(["MPESA", *textwrap.wrap(sms, 38), "Reply"], dark=True))).text == sms


@needs_ocr
@pytest.mark.parametrize("size", [(300, 300), (3000, 2)])
def test_a_blank_picture_is_illegible(size):
    with pytest.raises(Unreadable, match="illegible"):
        see(saved(Image.new("RGB", size, "white")))


APP = ["10:42", "To Tumaini Loans", "₹1,250", "Completed", "4 Feb 2026", "UPI transaction ID", "6035 1234 0987"]


def test_an_apps_receipt_reads_like_an_sms():
    receipt = receipts.find(screenshots.as_receipt(APP, INDIA), INDIA)
    assert (receipt.amount, receipt.payee) == (1250, "Tumaini Loans")
    assert (receipt.reference, receipt.date) == ("603512340987", date(2026, 2, 4))


@pytest.mark.parametrize("status", ["Payment failed", "Pending", "Refunded"])
def test_an_apps_unfinished_payment_is_no_payment(status):
    lines = [status if line == "Completed" else line for line in APP]
    assert not receipts.find(screenshots.as_receipt(lines, INDIA), INDIA).is_payment


@pytest.mark.parametrize(
    ("header", "row", "entry"),
    [
        ("No.|Jina|Kiasi|Salio", "7712|Grace|500|900", "7712 Grace paid 500"),
        ("No.|Member|Amount due|Amount paid", "12|Grace|900|500", "Grace paid 500"),
        ("Name|EMI|Collected|Receipt", "Lata|900|500|UB47QW2K9D", "Lata paid 500 UB47QW2K9D"),
        ("Loan No|Loan amount|Savings|Amount", "7712|20000|-|nil", "7712 did not pay"),
        ("Loan No|Loan amount|Savings|Amount", "7712|20000|50|nil", "7712 paid savings 50"),
        (
            "Name|Paid|Savings|Savings balance|Fees",
            "Grace|900|50|4050|20",
            "Grace paid 900 plus savings 50 plus fee 20",
        ),
        ("Name|Akiba", "Grace|200", "Grace paid savings 200"),
    ],
)
def test_the_header_says_which_figure_was_paid(header, row, entry):
    assert logs.as_list([header.split("|"), row.split("|")]) == entry
