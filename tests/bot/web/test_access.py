import json
import re

import pytest
from sqlalchemy import select
from typer.testing import CliRunner

from bot.cli import cli
from bot.features.staff import access, staffing
from config.errors import UserError
from ledger.store.schema import all_tables
from tests.servers.telegram import BotApi
from tests.serving import served_here


def everything_stored(lender):
    return repr([lender.app.db.execute(select(table)).all() for table in all_tables().tables.values()])


def bearing(key):
    return {"Authorization": f"Bearer {key}"}


@pytest.fixture
def run(home, database):
    env = {"HESABU_HOME": str(home), "HESABU_DATABASE__URL": database.get("url")}

    def run(*arguments):
        return CliRunner().invoke(cli, arguments, env=env, catch_exceptions=False).stdout

    return run


def test_a_key_is_shown_once_and_works_until_it_is_revoked(lender, web, run):
    key = run("key", "add", "Amina", "--label", "field app").splitlines()[-1]
    listed = json.loads(run("key", "list", "--json"))
    assert (listed["person"], listed["label"]) == ("amina", "field app")
    assert web.stranger().get("/loans", headers=bearing(key)).status_code == 200
    assert key not in everything_stored(lender) + run("key", "list")

    run("key", "revoke", str(listed["number"]))

    assert web.stranger().get("/loans", headers=bearing(key)).status_code == 401
    with pytest.raises(UserError, match="no key"):
        run("key", "revoke", str(listed["number"]))


def test_the_command_line_gives_staff_a_sign_in_link(web, run):
    link = run("console", "amina", "--port", "8123").splitlines()[-1]

    assert link.startswith("http://127.0.0.1:8123/console/sign-in/")
    assert "Sign out" in web.stranger().post(link).text
    with pytest.raises(UserError, match="for staff"):
        run("console", "8832")


@pytest.mark.both_databases
def test_a_link_survives_a_preview_and_works_once(web):
    link, browser = web.link("amina"), web.stranger()
    assert web.stranger().get(link).status_code == 200

    cookie = browser.post(link, follow_redirects=False).headers["set-cookie"]

    assert "HttpOnly" in cookie and "SameSite=lax" in cookie
    assert browser.get("/console/audit").status_code == 200
    assert web.stranger().post(link).status_code == web.stranger().get(link).status_code == 401


def test_links_and_sessions_run_out(lender, web):
    link, browser = web.link("amina"), web.console("amina")

    lender.wait(minutes=10)
    assert (web.stranger().post(link).status_code, browser.get("/console/note").status_code) == (401, 200)
    lender.wait(hours=12)
    assert browser.get("/console/note").status_code == 401


def test_signing_out_ends_the_session_on_the_server(web):
    browser, copy = web.console("amina"), web.stranger()
    copy.cookies = dict(browser.cookies)
    assert copy.get("/console/note").status_code == 200

    browser.submit("sign-out")

    assert copy.get("/console/note").status_code == 401


def test_somebody_who_was_removed_gets_nothing_back_on_their_return(lender, web):
    api, browser, link = web.api("amina"), web.console("amina"), web.link("amina")
    with lender.app.unit_of_work("cli") as uow:
        staffing.end_access(uow, lender.app.person("amina"), "removed")
    with pytest.raises(UserError, match="removed"):
        web.key("amina")

    with lender.app.unit_of_work("cli") as uow:
        staffing.add_staff(uow, "amina", "officer", "nairobi", None, can_pay=False)

    assert {one.status_code for one in (api.get("/loans"), browser.get("/console/note"), browser.post(link))} == {401}


def test_the_bot_sends_a_link_that_is_stored_nowhere_even_if_it_is_sent_back(lender):
    with BotApi().running() as telegram:
        telegram.reset(lambda: lender.clock().timestamp())
        lender.restart(
            telegram={"token": telegram.token, "api_url": telegram.url}, web={"public_url": "http://127.0.0.1:8000"}
        )
        with lender.app.unit_of_work("cli") as uow:
            code = staffing.invite(uow, lender.app.person("amina"))
        with served_here(lender.app):
            amina = telegram.user()
            amina.say(f"/start {code}")
            amina.wait_for("Welcome")
            amina.say("/console")
            link = re.search(r"http://127\.0\.0\.1:8000/\S+", amina.wait_for("signs you in").text)[0]
            amina.say(link)
            amina.say("balance 8832")
            amina.wait_for("Kamau")

    secret = link.rpartition("/")[2]
    assert secret not in everything_stored(lender)
    assert access.sign_in(lender.app, secret)


def test_no_link_is_given_where_the_answer_is_stored_or_to_a_borrower(lender, web):
    answer = web.api("amina").post("/messages", json={"text": "/console"}).json()

    assert "hesabu console amina" in answer["replies"][0]["text"]
    assert lender.say("8832", "/console").actions == ()
    assert lender.audit("sign_in_link") == []


def test_a_second_tap_on_sign_in_gets_the_same_session_in_that_browser_alone(lender, web):
    link, browser, other = web.link("amina"), web.stranger(), web.stranger()
    browser.get(link), other.get(link)
    browser.post(link)
    browser.cookies.delete("hesabu_session")  # the first answer never arrived

    assert browser.get(link).status_code == 200 and "Sign out" in browser.post(link).text
    assert other.post(link).status_code == 401
    assert len(lender.audit("sign_in")) == 1
    browser.submit("sign-out")
    assert browser.post(link).status_code == 401


def test_without_javascript_an_expired_sign_in_gives_the_note_back(lender, web):
    browser = web.console("amina")
    browser.submit("say/note", text="hello")
    lender.wait(hours=13)

    page = browser.submit("say/note", text="8832 paid <700>")

    assert page.status_code == 401 and "8832 paid &lt;700&gt;</textarea>" in page.text
