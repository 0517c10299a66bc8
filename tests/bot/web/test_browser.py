"""The console in real Chromium."""

import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from bot.gateways.base import Status
from bot.gateways.sandbox import Sandbox
from ledger.store.identity import people
from tests.bot.web.test_office import LOANS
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


def is_a_fault(message):
    """A form that is refused, or sent with no connection, is the page's to explain."""
    return message.type == "error" and not ("Failed to load" in message.text and "/say/" in message.location["url"])


@pytest.fixture
def sign_in(chromium, web, origin):
    """Any error in a page, or any request to another host, fails the test."""
    faults = []

    def sign_in(who, **options):
        page = chromium.new_context(
            base_url=origin, **{"viewport": DESKTOP, "reduced_motion": "reduce"} | options
        ).new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda message: is_a_fault(message) and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(origin) or faults.append(request.url))
        page.goto(web.link(who, origin))
        page.get_by_role("button", name="Sign in").click()
        page.wait_for_url("**/note")
        return page

    yield sign_in
    for context in chromium.contexts:
        context.close()
    assert faults == []


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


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


def test_the_log_is_live_and_opens_a_timeline(lender, sign_in):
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
        assert fits(page), path

    page.goto("/console/waiting")
    page.get_by_role("link", name="Read and reply").click()
    assert page.locator("main img, main script").count() == 0 and fits(page)
    page.goto("/docs")
    expect(page.locator("main")).to_contain_text("raw_field_note")


def test_an_officer_on_a_phone_watches_a_payout_fail_after_its_approval(lender, sign_in):
    officer, supervisor = sign_in("amina", viewport=PHONE), sign_in("wekesa")
    send(officer, "send 60000 to 0712345678 for the van")
    officer.get_by_role("button", name="Confirm").click()
    expect(officer.locator("#report .badge")).to_have_text("Waits for approval")

    supervisor.get_by_role("link", name="Waiting").click()
    expect(supervisor.locator("blockquote")).to_contain_text("send 60000 to 0712345678 for the van")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Sandbox, "pay", lambda self, payment: Status("failed", reason="the line is closed"))
        supervisor.get_by_role("button", name="Approve").click()
        expect(supervisor.get_by_role("status")).to_be_visible()

    expect(officer.locator("#report .badge")).to_have_text("Failed")
    officer.get_by_role("link", name="Requests").click()
    expect(officer.locator("#requests")).to_contain_text(re.compile("Failed.*Approved by wekesa.*line is closed", re.S))
    assert fits(officer)


def test_a_note_outlasts_a_lost_answer_and_an_expired_sign_in_and_is_booked_once(lender, web, origin, sign_in):
    page = sign_in("amina", viewport=PHONE, has_touch=True)

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    page.route("**/say/note", lose_the_answer, times=1)
    send(page, "8832 paid 700")
    expect(page.get_by_role("alert")).to_contain_text("connection failed")
    lender.wait(hours=13)
    page.get_by_role("button", name="Read it").click()
    expect(page.get_by_role("alert")).to_contain_text("sign-in has ended")

    page.goto(web.link("amina", origin))
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_label("Field note")).to_have_value("8832 paid 700")
    page.get_by_role("button", name="Read it").click()
    expect(page.locator("#report .badge")).to_have_text("Booked")
    expect(page.get_by_label("Field note")).to_be_empty()
    assert (lender.booked("8832"), len(lender.audit("message"))) == (700, 1)

    page.get_by_role("link", name="Portfolio").click()
    expect(page.get_by_label("Find a borrower")).to_be_in_viewport()
    page.get_by_label("11 Mar 2026: KES 700").locator(".reach").tap(position={"x": 3, "y": 3})
    expect(page.get_by_text("11 Mar 2026: KES 700")).to_be_visible()


def test_an_admin_on_a_phone_uploads_a_loan_book_and_applies_it(lender, sign_in):
    page = sign_in("admin", viewport=PHONE)
    for path in ("office", "staff", "staff/member?name=amina", "invites", "reports", "policies", "imports"):
        page.goto(f"/console/{path}")
        assert fits(page), path

    sheet = {"name": "loans.csv", "mimeType": "text/csv", "buffer": LOANS.replace("03/02/2026", "2026-02-03").encode()}
    page.get_by_label("Loans, one a row").set_input_files(sheet)
    page.get_by_role("button", name="Try the loan book").click()
    page.get_by_role("button", name="Apply it to the book").click()

    expect(page.get_by_role("status")).to_contain_text("Loaded 1")
    assert lender.app.person("7001").name == "Halima Noor"
