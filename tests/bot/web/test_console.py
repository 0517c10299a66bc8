import json
import re
import shutil
from importlib.resources import files

import pytest
from sqlalchemy import select, update

from bot.cli.evaluation.cases import read_cases
from bot.web.console import audit, portfolio
from ledger.store.schema.conversation import outbox
from tests.bot.web.reading import button, in_order, link, words
from tests.servers.model import extraction

PAGES = (
    "note",
    "waiting",
    "requests",
    "portfolio",
    "audit",
    "quality",
    "quality/cases.jsonl",
    "borrower?id=8832",
    "turns/1",
)


def test_each_role_gets_its_own_pages(lender, web):
    lender.say("amina", "8832 paid 100")

    def refused(browser):
        statuses = {path: browser.get(f"/console/{path}").status_code for path in (*PAGES, "portfolio?branch=nairobi")}
        return {path: status for path, status in statuses.items() if status != 200}

    assert list(refused(web.stranger()).values()) == [401] * (len(PAGES) + 1)
    assert refused(web.console("admin")) == refused(web.console("wekesa")) == {}
    assert refused(web.console("amina")) == {"quality": 403, "quality/cases.jsonl": 403}
    assert refused(web.console("deepa")) == {"borrower?id=8832": 404, "turns/1": 404, "portfolio?branch=nairobi": 404}
    assert web.console("wekesa").get("/console/note?turn=1").status_code == 404


def test_a_form_from_another_site_or_session_does_nothing(lender, web):
    browser = web.console("amina")
    others_token = re.search(r'name="token" value="(\w+)"', web.console("amina").get("/console/note").text)[1]
    elsewhere = ({"Sec-Fetch-Site": "cross-site"}, {"Sec-Fetch-Site": "same-site"}, {"Origin": "http://127.0.0.1:1"})

    for path in ("say/note", "letters/1", "undelivered/1", "sign-out"):
        for token in ("", "é", others_token):
            assert browser.submit(path, token=token, text="8832 paid 100").status_code == 403
        for headers in elsewhere:
            assert browser.submit(path, headers, text="8832 paid 100").status_code == 403
    assert web.stranger().post(web.link("amina"), headers=elsewhere[0]).status_code == 403
    assert lender.booked("8832") == 0

    browser.submit("say/note", {"Origin": "http://testserver"}, text="8832 paid 100")
    assert lender.booked("8832") == 100


def test_a_form_that_is_sent_twice_books_once(lender, web):
    browser = web.console("amina")
    for _ in range(2):
        page = browser.submit("say/note", once="same", text="8832 paid 100")

    assert "Report Booked" in words(page)
    assert (lender.booked("8832"), len(lender.audit("message"))) == (100, 1)


@pytest.mark.both_databases
def test_a_timeline_runs_from_the_message_to_the_journal_from_either_end(lender, model, web):
    model.will_say(extraction(borrower="8832", amount="21000"), extraction(borrower="8832", amount="12k"))
    lender.say("amina", "😀 8832 brought 12k")
    lender.say("amina", "/pending")
    lender.tap("amina", "Confirm")

    for turn in (1, 3):
        page = web.console("wekesa").get(f"/console/turns/{turn}")
        assert re.findall(r'data-kind="(\w+)">(.*?)<', page.text) == [("borrower", "8832"), ("sum", "12k")]
        assert in_order(
            words(page),
            *("model's attempt", "21000", "Misread: amount", "Sent back to the model", "model's attempt"),
            *("Card shown", "Chose Confirm", "Journal: repayment", "cash amina 12,000.00", "Reply to amina"),
        )
        assert "/pending" not in page.text


@pytest.mark.both_databases
def test_the_log_is_searched_filtered_and_paged(lender, web, monkeypatch):
    monkeypatch.setattr(audit, "TURNS_A_PAGE", 2)
    browser = web.console("wekesa")
    notes = ["8832 paid 100", "4539 paid 200", "Hello 100%", "8832 paid 30000"]
    for note in notes:
        lender.say("amina", note)
    lender.say("ravi", "3236 paid 100")

    def listed(path):
        page = browser.get(path)
        older = link(page, "Older")
        return re.findall(r'class="what ">(.*?)<', page.text) + (listed(older) if older else [])

    assert listed("/console/audit?person=Amina") == listed("/console/audit") == notes[::-1]
    assert listed("/console/audit?words=hello") == listed("/console/audit?words=0%25") == ["Hello 100%"]
    assert listed("/console/audit?borrower=8832&event=posting") == ["8832 paid 100"]
    assert listed("/console/audit?words=3236") == []


def test_waiting_shows_each_their_own_and_a_button_decides(lender, web):
    lender.say("amina", "send 60000 to 0712345678")
    lender.tap("amina", "Confirm")
    lender.say("8630", "I paid 1650")
    lender.say("9305", "I want to talk to a person")
    amina, wekesa = web.console("amina"), web.console("wekesa")

    assert "KES" not in words(web.console("deepa").get("/console/waiting"))
    assert in_order(words(amina.get("/console/waiting")), "Claims", "Grace Njeri")
    assert "Approvals" not in words(amina.get("/console/waiting"))
    page = wekesa.get("/console/waiting")
    assert in_order(words(page), "hand-overs", "Samuel Kiprop", "Approvals", "KES 60,000", "Grace Njeri", "With amina")

    assert "Approvals" not in words(wekesa.submit("say/waiting", button=button(page, "Approve")))
    assert [payment.state for payment in lender.payments()] == ["paid"]
    assert "Sent to Samuel Kiprop" in words(wekesa.submit("say/waiting", reply_to="9305", text="I will call at noon"))


def test_a_follow_up_question_is_shown_once_and_takes_typed_words(lender, web):
    browser = web.console("amina")
    lender.say("amina", "4539 paid today")

    asked = words(browser.submit("say/waiting", text="8832 paid today"))
    browser.submit("say/waiting", text="650")

    assert (asked.count("8832 paid today"), asked.count("4539 paid today")) == (1, 1)
    assert (lender.booked("8832"), lender.booked("4539")) == (650, 0)


@pytest.mark.both_databases
def test_a_supervisor_sends_again_or_dismisses_the_branchs_undelivered_messages(lender, web):
    for who, note in (("amina", "8832 paid 100"), ("amina", "4539 paid 200"), ("ravi", "3236 paid 300")):
        lender.say(who, note)
    with lender.app.db.transaction() as conn:
        conn.execute(update(outbox).values(state="parked", result={"why": "no channel reaches them"}))
    numbers = dict(lender.app.db.execute(select(outbox.c.lane, outbox.c.id)).all())
    wekesa = web.console("wekesa")

    page = words(wekesa.get("/console/waiting"))
    assert in_order(page, "Undelivered messages 2", "KES 200", "no channel reaches them") and "INR" not in page
    assert web.console("amina").submit(f"letters/{numbers['8832']}", choice="give_up").status_code == 403
    for borrower, choice in (("8832", "send_again"), ("4539", "give_up"), ("3236", "give_up")):
        wekesa.submit(f"letters/{numbers[borrower]}", choice=choice)

    states = dict(lender.app.db.execute(select(outbox.c.lane, outbox.c.state)).all())
    assert states == {"8832": "pending", "4539": "failed", "3236": "parked"}


@pytest.mark.both_databases
def test_the_portfolio_agrees_with_the_book(lender, web, monkeypatch):
    monkeypatch.setattr(portfolio, "LOANS_A_PAGE", 4)
    lender.say("amina", "8832 paid 700")
    lender.say("ravi", "3236 paid 300")
    browser = web.console("amina")

    page = browser.get("/console/portfolio")

    assert 'aria-label="11 Mar 2026: KES 700"' in page.text
    assert in_order(words(page), "Collected today KES 700", "31-60 days 1 loan", "amina 1 of 6 loans", "Samuel Kiprop")
    listed = re.findall(r"borrower\?id=(\d+)", page.text + browser.get(link(page, "More")).text)
    assert (listed[0], sorted(listed)) == ("9305", ["2774", "4539", "8015", "8630", "8832", "9305"])
    assert re.findall(r"borrower\?id=(\d+)", browser.get("/console/portfolio?words=atieno").text) == ["2774"]
    assert in_order(
        words(browser.get("/console/borrower?id=8832")), "Schedule", "4,500.00 Paid", "History Repayment KES 700"
    )


@pytest.mark.both_databases
def test_quality_follows_each_message_to_its_end_and_exports_the_wrong_ones(lender, web, tmp_path):
    lender.say("amina", "8832 paid 5")
    lender.wait(days=8)
    lender.say("amina", "8832 paid 100")
    lender.say("amina", "4539 paid 200")
    lender.tap("amina", "Undo")
    lender.tap("amina", "Confirm")
    lender.say("amina", "8015 paid 30000")
    lender.tap("amina", "Cancel")
    lender.say("amina", "8630 paid today")
    lender.say("amina", "400")
    lender.say("amina", "2774 paid 15000")
    lender.say("amina", "make it 14000")
    lender.tap("amina", "Confirm")
    lender.say("ravi", "3236 paid 30000")
    lender.tap("ravi", "Cancel")
    browser = web.console("wekesa")

    assert in_order(
        words(browser.get("/console/quality")),
        *("Messages 5", "Done at once 2 40.0%", "Corrected by the bot 0 0.0%", "Asked about 1 20.0%"),
        *("Changed at the card 1 20.0%", "Cancelled at the card 1 20.0%", "Undone 1 20.0%"),
    )
    exported = browser.get("/console/quality/cases.jsonl")
    (tmp_path / "cases.jsonl").write_bytes(exported.content)
    undone, cancelled, changed = read_cases(tmp_path / "cases.jsonl")
    assert [(case.text, case.tags[0], case.expect.outcome) for case in (undone, cancelled, changed)] == [
        ("4539 paid 200", "undone", "none"),
        ("8015 paid 30000", "cancelled", "none"),
        ("2774 paid 15000", "changed", "act"),
    ]
    assert (changed.who, changed.at, changed.expect.actions[0].amount) == ("amina", lender.clock(), 14000)


def test_quality_counts_the_models_calls_and_tokens(lender, model, web):
    model.will_say(extraction(borrower="8832", amount="999"), extraction(borrower="8832", amount="100"))
    lender.say("amina", "8832 paid 100")
    browser = web.console("wekesa")

    assert in_order(words(browser.get("/console/quality")), "Model calls 2 200 tokens", "by the bot 1 100.0%")
    assert json.loads(browser.get("/console/quality/cases.jsonl").text)["tags"] == ["misread", "unreviewed"]


def test_a_timeline_gives_the_judges_score_for_each_attempt(lender, model, web):
    shutil.copytree(files("config") / "demo" / "policies", lender.home / "policies", dirs_exist_ok=True)
    model.will_say(extraction("policy"), "The grace period is 99 days.")
    lender.say("amina", "what is the grace period?")

    timeline = words(web.console("amina").get("/console/turns/1"))

    assert in_order(timeline, "Policy search", "99 days", "The judge sent it back", "attempt 1", "score 0")
