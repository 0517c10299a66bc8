"""The console in real Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from ledger.store.identity import people
from tests.servers.model import HANG, extraction

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 720}
MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script>{{7*7}}'

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not on PATH")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def sign_in(chromium, web, origin):
    """Any error in a page, or any request to another host, fails the test."""
    faults = []

    def sign_in(who, **options):
        page = chromium.new_context(
            base_url=origin, **{"viewport": DESKTOP, "reduced_motion": "reduce"} | options
        ).new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(origin) or faults.append(request.url))
        page.goto(web.link(who, origin))
        page.get_by_role("button", name="Sign in").click()
        return page

    yield sign_in
    for context in chromium.contexts:
        context.close()
    assert faults == []


def send(page, note):
    page.get_by_label("Field note").fill(note)
    page.get_by_role("button", name="Read it").click()


def test_a_note_is_watched_while_it_is_corrected_and_then_confirmed(lender, model, sign_in):
    model.will_say(extraction(borrower="8832", amount="21000"), HANG)
    page = sign_in("amina")

    send(page, "8832 brought 12k")

    expect(page.get_by_text("Sent back to the model")).to_be_visible()
    expect(page.locator("mark")).to_have_text(["8832", "12k"])
    assert lender.audit("outcome") == []

    model.released.set()
    expect(page.locator("#report")).to_contain_text("Corrections1")
    expect(page.locator("#report .badge")).to_have_text("Pending")
    assert lender.booked("8832") == 0

    page.get_by_role("button", name="Confirm").click()
    expect(page.locator("#report .badge")).to_have_text("Booked")
    expect(page.locator(".journal")).to_contain_text("12,000.00")
    assert lender.booked("8832") == 12000


def test_a_question_is_answered_on_a_phone_without_javascript(lender, sign_in):
    page = sign_in("amina", viewport=PHONE, java_script_enabled=False)

    send(page, "Mary paid 600")
    page.get_by_role("button", name="Atieno").click()

    expect(page.locator("#report .badge")).to_have_text("Booked")
    assert lender.booked("2774") == 600


def test_the_log_is_live_and_opens_a_story(lender, sign_in):
    page = sign_in("wekesa")
    page.get_by_role("link", name="Audit").click()
    expect(page.locator("#live")).to_be_visible()

    lender.say("amina", "4539 paid 1100")

    page.get_by_text("4539 paid 1100").click()
    expect(page.locator(".journal")).to_contain_text("1,100.00")


def test_every_page_fits_a_phone_and_shows_markup_as_text(lender, sign_in):
    with lender.app.db.transaction() as conn:
        people.change(conn, lender.app.person("8832"), name=MARKUP)
    lender.say("8832", "I want to talk to a person")
    lender.say("amina", f"4539 paid 15000 {MARKUP}\x1b\u202e {'a' * 200}")
    lender.say("amina", "no")
    page = sign_in("wekesa", viewport=PHONE)
    send(page, MARKUP)
    expect(page.locator("#report")).to_be_visible()

    for path in (page.url, "waiting", "portfolio", "borrower?id=8832", "audit", "turns/2", "quality"):
        page.goto(path if path.startswith("http") else f"/console/{path}")
        shown = page.locator("main").text_content()
        assert MARKUP in shown and "\x1b" not in shown and "\u202e" not in shown, path
        assert page.locator("main img, main script").count() == 0, path
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], path

    page.goto("/docs")
    expect(page.locator("main")).to_contain_text("raw_field_note")
