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
def book(house):
    rows = [f"{loan_row(1, name='<b>Zoe</b>')},Tumaini,sw", f"{loan_row(2)},,", f"{loan_row(3)},,"]
    house.run("import", house.file(f"{HEADINGS},group,language", *rows))
    house.sections = {"invites": {"telegram_bot": "@example_bot", "whatsapp_number": "+254 700 000 000"}}
    with house.db.transaction() as conn:
        accounts.link(conn, ChatAccount("telegram", "3"), "3", house.clock())


def owner_of(house, code):
    with house.db.transaction() as conn:
        return accounts.redeem(conn, code, house.clock())


def test_one_invite_ends_with_its_code(house):
    assert owner_of(house, house.run("invite", "akinyi").splitlines()[-1]) == "akinyi"


def test_links_for_everybody_who_has_not_joined(house):
    house.run("invite", "--all", "-o", house.folder / "invites.csv")
    rows = list(csv.DictReader((house.folder / "invites.csv").read_text("utf-8-sig").splitlines()))
    assert [row["id"] for row in rows] == [owner_of(house, row["code"]) for row in rows] == ["2", "1"]
    assert rows[0]["telegram"] == f"https://t.me/example_bot?start={rows[0]['code']}"
    assert rows[0]["whatsapp"] == f"https://wa.me/254700000000?text=%2Fstart%20{rows[0]['code']}"
    assert "Borrower 3" in house.run("invite", "--all", "--again")


def test_a_printed_slip_scans_to_its_owners_invite(house):
    house.run("invite", "--group", "tumaini", "-o", house.folder / "slips.html")
    page = (house.folder / "slips.html").read_text("utf-8")
    assert "&lt;b&gt;Zoe" in page
    assert "Ni wako peke yako" in page
    picture = base64.b64decode(re.findall(r"base64,([^\"]+)", page)[0])
    (link,) = scan(Image.open(io.BytesIO(picture)))
    assert owner_of(house, link.removeprefix("https://t.me/example_bot?start=")) == "1"


def test_telegram_is_asked_for_the_bots_name(house):
    with BotApi().running() as api:
        house.sections = {"telegram": {"token": api.token, "api_url": api.url}}
        assert "https://t.me/hesabu_test_bot?start=" in house.run("invite", "--all")
        house.sections["telegram"]["token"] = "1:wrong"
        assert house.refusal("invite", "--all").endswith("or set invites.telegram_bot.")


def test_what_is_refused(house):
    assert "Name one person" in house.refusal("invite")
    assert "Nobody fits" in house.refusal("invite", "--group", "none")
    house.sections = {}
    assert "invites.telegram_bot" in house.refusal("invite", "--all", "-o", house.folder / "slips.html")
