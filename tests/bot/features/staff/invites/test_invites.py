import base64
import csv
import io
import re

import pytest
from PIL import Image

from bot.media.codes import scan
from ledger.store.identity import accounts
from ledger.store.identity.accounts import ChatAccount
from tests.admin import HEADINGS, loan_row
from tests.servers.telegram import BotApi


@pytest.fixture(autouse=True)
def book(admin):
    rows = [f"{loan_row(1, name='<b>Zoe</b>')},Tumaini,sw", f"{loan_row(2)},,", f"{loan_row(3)},,"]
    admin.run("import", admin.file(f"{HEADINGS},group,language", *rows))
    admin.sections = {"invites": {"telegram_bot": "@example_bot", "whatsapp_number": "+254 700 000 000"}}
    with admin.db.transaction() as conn:
        accounts.link(conn, ChatAccount("telegram", "3"), "3", admin.clock())


def owner_of(admin, code):
    with admin.db.transaction() as conn:
        return accounts.redeem(conn, code, admin.clock())


def test_one_invite_ends_with_its_code(admin):
    assert owner_of(admin, admin.run("invite", "akinyi").splitlines()[-1]) == "akinyi"


def test_links_for_everybody_who_has_not_joined(admin):
    admin.run("invite", "--all", "-o", admin.folder / "invites.csv")
    rows = list(csv.DictReader((admin.folder / "invites.csv").read_text("utf-8-sig").splitlines()))
    assert [row["id"] for row in rows] == [owner_of(admin, row["code"]) for row in rows] == ["2", "1"]
    assert rows[0]["telegram"] == f"https://t.me/example_bot?start={rows[0]['code']}"
    assert rows[0]["whatsapp"] == f"https://wa.me/254700000000?text=%2Fstart%20{rows[0]['code']}"
    assert "Borrower 3" in admin.run("invite", "--all", "--again")


def test_a_printed_slip_scans_to_its_owners_invite(admin):
    admin.run("invite", "--group", "tumaini", "-o", admin.folder / "slips.html")
    page = (admin.folder / "slips.html").read_text("utf-8")
    assert "&lt;b&gt;Zoe" in page
    assert "Ni wako peke yako" in page
    picture = base64.b64decode(re.findall(r"base64,([^\"]+)", page)[0])
    (link,) = scan(Image.open(io.BytesIO(picture)))
    assert owner_of(admin, link.removeprefix("https://t.me/example_bot?start=")) == "1"


def test_telegram_is_asked_for_the_bots_name(admin):
    with BotApi().running() as api:
        admin.sections = {"telegram": {"token": api.token, "api_url": api.url}}
        assert "https://t.me/hesabu_test_bot?start=" in admin.run("invite", "--all")
        admin.sections["telegram"]["token"] = "1:wrong"
        assert admin.refusal("invite", "--all").endswith("or set invites.telegram_bot.")


def test_what_is_refused(admin):
    assert "Name one person" in admin.refusal("invite")
    assert "Nobody fits" in admin.refusal("invite", "--group", "none")
    admin.sections = {}
    assert "invites.telegram_bot" in admin.refusal("invite", "--all", "-o", admin.folder / "slips.html")
