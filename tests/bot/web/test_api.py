import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import event
from sqlalchemy.engine import Engine
from sqlalchemy.exc import OperationalError

from bot.core.reception import receive
from bot.features.staff import staffing
from bot.messages import LONGEST_MESSAGE, Incoming
from bot.web.middleware import LARGEST_BODY, LARGEST_WEBHOOK_BODY
from ledger.store.auditing.erasure import erase_words
from tests.servers.loopback import eventually
from tests.servers.model import HANG, extraction

JSON = {"Content-Type": "application/json"}


def track(api, note, borrower="8832", key=None, **more):
    body = {"borrower_id": borrower, "raw_field_note": note, **more}
    return api.post("/track-repayment", json=body, headers={"Idempotency-Key": key} if key else {})


def first_button(answer, to):
    return next(reply["buttons"][0]["data"] for reply in answer["replies"] if reply["to"] == to and reply["buttons"])


def every_page(api, path, **query):
    page = api.get(path, params=query).json()
    return page["items"] + (every_page(api, path, **query | {"after": page["next"]}) if page["next"] else [])


@pytest.mark.both_databases
def test_a_field_note_is_booked_and_reported(lender, web):
    answer = track(web.api("amina"), "dropped 5000 today, 500 of that is for the next cycle", borrower=8832).json()

    assert (answer["outcome"], answer["ledger_status"], answer["correction_attempts"]) == ("done", "booked", 0)
    assert "KES 5,000" in answer["report"].pop("summary")
    assert answer["report"] == {
        "borrower": "8832",
        "amount": "5000.00",
        "advance": "500.00",
        "currency": "KES",
        "date": "2026-03-11",
        "reference": None,
    }
    assert lender.booked("8832") == 5000


def test_a_card_is_pending_until_its_owner_decides_it_once(lender, web):
    amina = web.api("amina")
    card = track(amina, "brought 12k").json()
    tap = {"button": first_button(card, "amina")}
    assert (card["ledger_status"], lender.booked("8832")) == ("pending", 0)

    outcomes = [api.post("/decisions", json=tap).json()["outcome"] for api in (web.api("wekesa"), amina, amina)]

    assert (outcomes, lender.booked("8832")) == (["refused", "done", "refused"], 12000)


def test_an_id_that_disagrees_with_the_note_is_a_question(lender, web):
    answer = track(web.api("amina"), "4539 paid 1000", borrower="8832").json()

    assert (answer["outcome"], answer["missing"], answer["ledger_status"]) == ("ask", ["borrower"], "not_booked")
    assert lender.booked("8832") == lender.booked("4539") == 0


def test_a_note_may_leave_the_borrower_to_the_id(lender, web):
    amina = web.api("amina")

    assert track(amina, "he paid today", session_id="1").json()["missing"] == ["amount"]
    assert track(amina, "KES 1200", session_id="2").json()["ledger_status"] == "booked"
    assert track(amina, "he paid today", borrower="9999", session_id="3").json()["report"]["amount"] is None
    assert lender.booked("8832") == 1200


def test_a_key_has_only_its_owners_rights(lender, web):
    abroad = track(web.api("ravi"), "paid 1000").json()
    claim = track(web.api("8832"), "I paid 1000").json()

    assert (abroad["ledger_status"], claim["ledger_status"], lender.booked("8832")) == ("not_booked", "pending", 0)
    assert "Kamau" not in json.dumps(abroad)
    assert {reply["to"] for reply in claim["replies"]} == {"8832"}


def test_a_session_is_one_conversation_of_one_person(lender, web):
    amina = web.api("amina")
    assert track(amina, "Kamau paid today", session_id="s1").json()["missing"] == ["amount"]

    for api, session in ((web.api("wekesa"), "s1"), (web.api("wekesa"), "amina"), (amina, "s2"), (amina, None)):
        api.post("/messages", json={"text": "700", "session_id": session})
    assert lender.booked("8832") == 0

    assert track(amina, "700", session_id="s1").json()["ledger_status"] == "booked"
    assert lender.booked("8832") == 700


def test_an_idempotency_key_is_for_one_request_of_one_person(lender, web):
    amina = web.api("amina")
    first = track(amina, "paid 1000", key="k").json()

    assert track(amina, "paid 1000", key="k").json() == first
    assert track(amina, "paid 2000", key="k").status_code == 409
    assert track(amina, "paid 1000", borrower="4539", key="k").status_code == 409
    assert track(web.api("wekesa"), "paid 300", key="k").json()["ledger_status"] == "booked"
    assert lender.booked("8832") == 1300


def test_a_key_that_is_repeated_after_erasure_still_has_no_second_effect(lender, web):
    amina = web.api("amina")
    track(amina, "paid 1000", key="k")
    erase_words(lender.app.db, lender.clock() + timedelta(days=1))
    assert (track(amina, "paid 1000", key="k").status_code, lender.booked("8832")) == (200, 1000)


def test_retries_during_a_slow_turn_book_once_and_hold_up_nobody_else(lender, model, web, origin):
    def client(who):
        return httpx.Client(base_url=origin, headers={"Authorization": f"Bearer {web.key(who).secret}"}, timeout=60)

    model.will_say(HANG, extraction(borrower="3236", amount="400"))
    with client("amina") as amina, client("ravi") as ravi, ThreadPoolExecutor(5) as threads:
        tries = [threads.submit(track, amina, "8832 paid 900", key="k") for _ in range(5)]
        eventually(lambda: model.requests)
        assert track(ravi, "3236 paid 400", borrower="3236").json()["ledger_status"] == "booked"
        assert not any(one.done() for one in tries)
        model.released.set()

        assert len({one.result().text for one in tries}) == 1
    assert len(model.requests) == 2


def test_no_key_is_401_whatever_the_body(web):
    link = web.link("amina").rpartition("/")[2]
    for authorization in ("", "Bearer", "Bearer wrong", "Basic YTpi", f"Bearer {link}"):
        headers = JSON | {"Authorization": authorization}
        for path in ("/track-repayment", "/messages", "/decisions"):
            assert web.stranger().post(path, content="{", headers=headers).status_code == 401
        for path in ("/loans", "/loans/8832", "/payments", "/audit", "/metrics"):
            assert web.stranger().get(path, headers=headers).status_code == 401


def test_a_bad_body_is_422_with_the_cause(lender, web):
    amina, note = web.api("amina"), '{"borrower_id": "8832", "raw_field_note": %s}'
    for body, cause in {
        b"{": "JSON",
        b"": "body",
        b'{"raw_field_note": "\xff"}': "UTF-8",
        b"[" * 20_000: "nested",
        b'{"raw_field_note": "paid 500"}': "borrower_id",
        b'{"borrower_id": true, "raw_field_note": "paid 500"}': "borrower_id",
        b'{"borrower_id": "8832", "raw_field_note": "paid 500", "amount": 5}': "amount",
        b'{"borrower_id": "8832", "raw_field_note": "paid 500", "\\ud800": 5}': "body",
        note % '" "': "raw_field_note",
        note % "NaN": "raw_field_note",
        note % '"\\ud800"': "raw_field_note",
        note % json.dumps("x" * (LONGEST_MESSAGE + 1)): str(LONGEST_MESSAGE),
    }.items():
        response = amina.post("/track-repayment", content=body, headers=JSON)
        assert (response.status_code, cause in response.json()["detail"]) == (422, True), body[:80]
    assert amina.get("/audit?person=%00").status_code == 422
    assert lender.audit("message") == []


def test_the_longest_message_fits_and_an_oversized_body_is_413(web, origin):
    headers = JSON | {"Authorization": f"Bearer {web.key('amina').secret}", "Connection": "close"}
    with httpx.Client(base_url=origin, headers=headers, timeout=60) as client:
        assert client.post("/messages", content=json.dumps({"text": "😀" * LONGEST_MESSAGE})).status_code == 200
        for body in (b" " * (LARGEST_BODY + 1), b" " * 10**7, iter([b" " * LARGEST_BODY] * 3)):
            assert client.post("/messages", content=body).status_code == 413
        assert client.post("/hooks/none", content=b" " * LARGEST_WEBHOOK_BODY).status_code == 404
        assert client.post("/hooks/none", content=b" " * (LARGEST_WEBHOOK_BODY + 1)).status_code == 413


@pytest.mark.both_databases
def test_loans_and_payments_are_paged_and_kept_to_the_callers_reach(lender, web):
    for amount in (100, 200, 300):
        lender.say("amina", f"send {amount} to 0712345678")
    amina, ravi, joseph, admin = map(web.api, ("amina", "ravi", "8832", "admin"))

    def borrowers(api):
        return [loan["borrower"] for loan in every_page(api, "/loans", limit=3)]

    assert (borrowers(joseph), borrowers(ravi)) == (["8832"], ["3236", "7292", "7490", "4390"])
    assert borrowers(admin) == borrowers(amina) + borrowers(ravi)
    assert [paid["amount"] for paid in every_page(amina, "/payments", limit=2)] == ["100.00", "200.00", "300.00"]
    assert every_page(ravi, "/payments") == every_page(joseph, "/payments") == []
    assert joseph.get("/loans/8832").json()["name"] == "Joseph Kamau"
    refusals = [joseph.get("/loans/4539"), ravi.get("/loans/8832"), admin.get("/loans/0"), admin.get("/loans/amina")]
    assert {(one.status_code, one.text) for one in refusals} == {(404, refusals[0].text)}


@pytest.mark.both_databases
def test_each_reads_only_their_part_of_the_audit_log(lender, web):
    for who, text in (
        ("amina", "8832 paid 100"),
        ("4539", "hello"),
        ("ravi", "3236 paid 200"),
        ("admin", "7292 paid 500"),
    ):
        lender.say(who, text)

    def seen(who, event, field):
        return [row[field] for row in every_page(web.api(who), "/audit", event=event, limit=2)]

    assert seen("admin", "message", "actor") == ["amina", "4539", "ravi", "admin"]
    assert seen("wekesa", "message", "actor") == ["amina", "4539"]
    assert seen("amina", "message", "actor") == ["amina"]
    assert seen("ravi", "posting", "borrower") == ["3236", "7292"]
    assert web.api("8832").get("/audit").status_code == 403

    lender.say("ravi", "undo")
    lender.tap("ravi", "Confirm")
    with lender.app.unit_of_work("cli") as uow:
        staffing.add_staff(uow, "ravi", "officer", "nairobi", None, can_pay=False)
    assert (seen("wekesa", "message", "actor"), seen("deepa", "message", "actor")) == (["amina", "4539"], ["ravi"] * 2)


@pytest.mark.both_databases
def test_metrics_give_queues_outcomes_and_latency_to_an_admin(lender, web):
    admin = web.api("admin")
    lender.say("amina", "8832 paid 100")
    admin.get("/metrics")
    lender.say("amina", "8832 paid 20000")
    receive(lender.app, [Incoming(channel="api", key="waits", person="ravi", text="hi", sent_at=lender.clock())])
    lender.wait(seconds=40)

    families = text_string_to_metric_families(admin.get("/metrics").text)
    figures = {(one.name, *one.labels.values()): one.value for family in families for one in family.samples}

    assert (figures["hesabu_queue_depth", "inbox"], figures["hesabu_queue_age_seconds", "inbox"]) == (1, 40)
    assert [figures["hesabu_turns_total", outcome] for outcome in ("done", "confirm", "ask")] == [1, 1, 0]
    assert figures["hesabu_turn_seconds_count",] == 2
    assert web.api("wekesa").get("/metrics").status_code == 403


def test_health_and_the_api_say_503_while_the_book_is_out_of_reach(web):
    def fail(*_):
        raise OperationalError(None, None, OSError("the server has gone"))

    amina = web.api("amina")
    event.listen(Engine, "before_cursor_execute", fail)
    try:
        assert web.stranger().get("/health").status_code == track(amina, "paid 100").status_code == 503
    finally:
        event.remove(Engine, "before_cursor_execute", fail)
    assert web.stranger().get("/health").status_code == 200
