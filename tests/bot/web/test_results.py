"""People see how things ended."""

import json
import re

import pytest

from bot.features.payments.outgoing import payout_states
from bot.gateways.base import Status
from ledger.store.identity import people
from ledger.store.lending import loan_list
from ledger.store.schema import book
from ledger.store.schema.conversation import outbox
from tests.bot.web.reading import button, in_order, link, words


def ask_to_pay(lender, note):
    lender.say("amina", note)
    assert lender.tap("amina", "Confirm").outcome == "approval"


@pytest.mark.both_databases
def test_an_officer_sees_each_request_as_it_stands_now(lender, web):
    amina, wekesa = web.console("amina"), web.console("wekesa")
    asked = amina.submit("say/note", text="send 60000 to 0712345678 for the van")
    amina.submit("say/note", button=button(asked, "Confirm"))
    assert "Report Waits for approval" in words(amina.get(asked.url))
    waiting = wekesa.get("/console/waiting")
    assert in_order(words(waiting), "Approvals", "amina wrote", "send 60000 to 0712345678 for the van", "Approve")

    lender.say("wekesa", button=button(waiting, "Approve"))
    assert in_order(words(amina.get(asked.url)), "Report Paid", "Approved by wekesa")
    with lender.app.unit_of_work("sandbox") as uow:
        payout_states.settle(uow, lender.payments()[0], Status("reversed", reason="the line is closed"))
    ask_to_pay(lender, "send 61000 to 0712345679")
    wekesa.submit("say/waiting", button=lender.button("wekesa", "Decline"), text="8832 paid 100 is no reason")
    ask_to_pay(lender, "send 62000 to 0712345670")
    amina.submit("say/waiting", button=button(amina.get("/console/requests"), "Withdraw"))
    ask_to_pay(lender, "send 63000 to 0712345671")

    page = words(amina.get("/console/requests"))
    assert in_order(
        page,
        *("Waits for approval", "KES 63,000", "Withdrawn", "KES 62,000", "Declined", "KES 61,000", "by wekesa"),
        *("Their reason: 8832 paid 100 is no reason", "Came back", "KES 60,000", "Messages to you", "line is closed"),
    )
    assert lender.booked("8832") == 0
    assert "Payment 1: came back" in words(amina.get("/console/turns/1"))
    assert "KES" not in words(web.console("deepa").get("/console/requests"))


@pytest.mark.both_databases
def test_a_new_loan_shows_its_journal_lines_and_gives_its_officer_the_files(lender, web):
    amina, wekesa = web.console("amina"), web.console("wekesa")
    lender.say("amina", "new loan 8630, 20,000 at 18% flat, 12 months, cash")
    lender.tap("amina", "Confirm")
    lender.tap("wekesa", "Approve")

    timeline = words(wekesa.get("/console/turns/1"))
    assert in_order(timeline, "Journal: disbursement", "Debit Credit", "20,000.00", "20,000.00")
    for page in (amina.get("/console/requests"), amina.submit("say/note", text="statement 8630")):
        address = link(page, "Download [^<]+")
        assert b"Grace Njeri" in amina.get(address).content
        assert wekesa.get(address).status_code == 404


def test_news_is_counted_until_it_is_read(lender, web):
    amina = web.console("amina")
    ask_to_pay(lender, "send 61000 to 0712345679")
    assert "Waiting 1 Requests Portfolio" in words(web.console("wekesa").get("/console/note"))
    lender.tap("wekesa", "Decline")

    assert "Waiting Requests 1 Portfolio" in words(amina.get("/console/note"))
    assert "New wekesa declined" in words(amina.get("/console/requests"))
    assert "Waiting Requests Portfolio" in words(amina.get("/console/note"))


def test_words_typed_beside_an_item_reach_that_item_alone(lender, web):
    amina = web.console("amina")
    amina.submit("say/note", text="8832 paid 100")
    lender.say("amina", "2774 paid 15000")
    lender.say("amina", "Mary paid 600")
    amina.submit("say/note", text="Mary paid 600")
    card, first, second = re.findall(r'name="item" value="([^"]+)"', amina.get("/console/waiting").text)

    amina.submit("say/note", text="4539 paid 100")
    corrected = amina.submit("say/waiting", item=card, text="make it 14,000")
    amina.submit("say/waiting", button=button(corrected, "Confirm"))
    stale = amina.submit("say/waiting", item=card, text="make it 13,000")
    assert "Kamau" not in words(stale)
    amina.submit("say/waiting", item=first, text="Atieno")

    still_open = amina.get("/console/waiting").text
    assert first not in still_open and second in still_open
    assert (lender.booked("2774"), lender.booked("8832")) == (14600, 100)
    assert web.console("wekesa").submit("say/waiting", item=second, text="Atieno").status_code == 404


@pytest.mark.both_databases
def test_a_receipt_has_one_timeline_and_its_reversal_shows_as_such(lender, web):
    lender.say("amina", "8832 paid 500")
    lender.wait(days=1)
    lender.tap("8832", "wrong")
    lender.tap("wekesa", "Reverse")
    wekesa = web.console("wekesa")

    borrower = wekesa.get("/console/borrower?id=8832")
    assert in_order(words(borrower), "Repayment KES 500", "Reversed by wekesa, 12 Mar, 10:00")
    receipt = link(borrower, r"receipt \d+")
    for path in (receipt, "/console/turns/1"):
        assert in_order(words(wekesa.get(path)), "8832 paid 500", "Journal: repayment", "dispute", "Journal: reversal")
    assert "dispute" not in words(web.console("amina").get(receipt)).partition("reversal.")[2]
    assert web.console("deepa").get(receipt).status_code == 404
    assert "Collected today KES 0 KES 500 reversed today" in words(wekesa.get("/console/portfolio"))


def test_each_audit_line_names_its_own_borrowers_and_sums(lender, web):
    lender.say("wekesa", "8832 paid 100, 4539 paid 200")
    lender.tap("wekesa", "Confirm")
    lender.say("amina", "8015 paid 30000")
    lender.tap("amina", "Cancel")
    amina = web.console("amina")

    lines = ("Chose Cancel", "(8015) · KES 30,000 Cancelled", "(8832) · KES 100", "(4539) · KES 200 Booked")
    assert in_order(words(amina.get("/console/audit")), *lines)
    theirs = words(amina.get("/console/audit?borrower=4539"))
    assert "(4539) · KES 200" in theirs and "KES 100" not in theirs


def test_a_borrowers_page_has_savings_and_what_was_overpaid(lender, web):
    lender.say("amina", "8832 saved 250")
    lender.tap("amina", "Confirm")
    lender.say("amina", "8832 withdrew 50 from savings")
    lender.tap("amina", "Confirm")
    lender.tap("wekesa", "Approve")
    lender.say("wekesa", "8832 paid 60000")
    lender.tap("wekesa", "Confirm")

    page = words(web.console("amina").get("/console/borrower?id=8832"))

    assert re.search(r"Overpaid KES [\d,]+ owed to the borrower", page)
    assert in_order(page, "APR", "Savings and fees KES 200 saved", "Savings withdrawn KES 50", "receipt D1")


def test_an_exported_case_expects_what_stands_in_the_book(lender, web):
    lender.say("amina", "8832 paid 100, 4539 paid 200")
    lender.tap("amina", "Confirm")
    lender.say("amina", "reverse 4539 200")
    lender.tap("amina", "Confirm")
    lender.say("amina", "8015 paid 500")
    lender.say("amina", "sorry, make it 450")
    lender.tap("amina", "Confirm")
    lender.say("amina", "2774 paid 15000")
    lender.say("amina", "make it 14000")

    cases = map(json.loads, web.console("wekesa").get("/console/quality/cases.jsonl").text.splitlines())

    assert {
        case["text"]: [(one["borrower"], one["amount"]) for one in case["expect"]["actions"]] for case in cases
    } == {
        "8832 paid 100, 4539 paid 200": [("8832", "100.00")],
        "8015 paid 500": [("8015", "450.00")],
    }


def test_search_takes_words_in_any_order_a_phone_or_a_loans_number(lender):
    with lender.app.db.transaction() as conn:
        people.change(conn, lender.app.person("8832"), name="José Ng’ang’a Mũthoni", phone="+254733987654")
        people.change(conn, lender.app.person("4539"), name="ज़ाहिर खान")
        conn.execute(book.loans.update().where(book.loans.c.borrower == "8832").values(loan_id="LN-0042/26"))

    def found(text):
        return [loan.borrower for loan in loan_list.search(lender.app.db, ["nairobi"], text, 0, 25)]

    for text in (
        "muthoni JOSE",
        "ng'ang'a",
        "nganga j",
        "0733 987 654",
        "+254733987654",
        "ln-0042/26",
        "LN0042",
        "8832",
    ):
        assert found(text) == ["8832"], text
    assert found("खान जाहिर") == ["4539"]
    assert found("jose atieno") == found("%") == found("3236") == []


def test_a_complaint_is_read_whole_answered_without_the_bot_and_closed_alone(lender, web):
    lender.say("amina", "8832 paid 500")
    lender.tap("8832", "wrong")
    lender.say("8832", "the officer took my goat by force and threatened me")
    wekesa = web.console("wekesa")
    complaint, dispute = re.findall(r'href="/console/(conversations/[^"]+)"', wekesa.get("/console/waiting").text)

    for _ in range(2):
        wekesa.submit(complaint, once="same", text="8832 paid 700, you say?\r\nI will come.")
    lender.wait(hours=3)
    lender.say("8832", "It was at night. " * 20)

    page = wekesa.get(f"/console/{complaint}")
    assert in_order(words(page), "Complaint 1", "3 hours", "my goat", "I will come.", "It was at night. " * 20)
    assert (lender.booked("8832"), len(lender.audit("handover_answer"))) == (500, 1)
    assert web.console("deepa").get(f"/console/{complaint}").status_code == 404
    assert web.console("amina").submit(complaint, text="hush").status_code == 403

    left = wekesa.submit("say/waiting", button=button(page, "Close")).text
    assert dispute in left and complaint not in left
    assert in_order(words(wekesa.submit(complaint, text="one more thing"), 422), "nothing was sent", "one more thing")


@pytest.mark.both_databases
def test_a_supervisor_who_is_complained_of_finds_no_word_of_it(lender, web):
    lender.say("8832", "wekesa took my money and gave no receipt")
    admin, wekesa = web.console("admin"), web.console("wekesa")
    (complaint,) = re.findall(r'href="/console/(conversations/[^"]+)"', admin.get("/console/waiting").text)
    admin.submit(complaint, text="I am looking into your money")
    with lender.app.db.transaction() as conn:
        conn.execute(outbox.update().values(state="parked"))

    assert "into your money" in words(admin.get("/console/waiting")).partition("Undelivered")[2]
    assert wekesa.get(f"/console/{complaint}").status_code == 404
    for path in ("waiting", "requests", "audit", "quality", "policies"):
        assert "money" not in words(wekesa.get(f"/console/{path}")), path
