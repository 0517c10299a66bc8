"""The real `hesabu serve` and the real library, through a day's troubles on Telegram."""

import json
import shutil
import sqlite3
import time
from contextlib import closing
from itertools import count
from types import SimpleNamespace

import httpx
import pytest

from bot.core.context import real_clock
from config.settings import Settings
from ledger.store.identity import accounts
from ledger.store.maintenance.opening import open_book
from tests.lender import hesabu
from tests.servers.loopback import eventually, free_port
from tests.servers.mishaps import HANG_UP
from tests.servers.telegram import BotApi, Refusal, too_many_requests
from tests.serving import Serve

OUTAGE = Refusal(502, "Bad Gateway")
SECRET = BotApi.token.partition(":")[2]


@pytest.fixture(scope="module")
def live(demo_home, tmp_path_factory):
    home = shutil.copytree(demo_home, tmp_path_factory.mktemp("live") / "home")
    with BotApi().running() as api, Serve(home, **api.variables) as bot:
        yield SimpleNamespace(home=home, api=api, bot=bot)


@pytest.fixture(autouse=True)
def calm_again(live):
    yield
    live.api.mishaps.lasting.clear()


def enrolled(live, who):
    with closing(open_book(Settings(home=live.home))) as db, db.transaction() as conn:
        code = accounts.invite(conn, who, real_clock())
    user = live.api.user()
    user.say(f"/start {code}")
    user.wait_for("Welcome")
    return user


def rows(live, query):
    with closing(sqlite3.connect(live.home / "hesabu.db")) as db:
        return db.execute(query).fetchall()


def times_booked(live, amount):
    return rows(live, f"select count(*) from repayments where amount = {amount * 100}")[0][0]


def test_a_card_is_answered_at_once_books_once_and_loses_its_buttons(live):
    amina = enrolled(live, "amina")
    amina.say("8832 brought 12,001")
    card = amina.wait_for("Book KES 12,001")
    confirm = card.buttons["Confirm"]
    amina.tap(confirm)
    amina.tap(confirm, deleted=True)
    amina.wait_for("dealt with already")
    eventually(lambda: not card.buttons and not live.api.unanswered_taps)
    assert times_booked(live, 12_001) == 1


def test_a_stranger_learns_nothing(live):
    stranger = live.api.user()
    for text in ("/start", "balance 8832", "/start ABCDEFGHJKMN"):
        stranger.say(text)
    stranger.share_contact("254700000010", of=12345)
    stranger.tap("made-up:0")
    stranger.wait_for("private", times=5)
    assert len({shown.text for shown in stranger.shown}) == 1


def test_a_429_is_waited_out_and_holds_up_nobody_else(live):
    amina, ravi = enrolled(live, "amina"), enrolled(live, "ravi")
    live.api.mishaps.plan("sendMessage", too_many_requests(1))
    began = time.perf_counter()
    amina.say("balance 8832")
    amina.say("balance 8015")
    eventually(lambda: live.api.mishaps.met["sendMessage"])
    ravi.say("balance 7490")
    ravi.wait_for("Ramesh")
    assert began + 1 <= amina.wait_for("Kamau").at < amina.wait_for("Otieno").at


def test_replies_wait_for_somebody_who_blocked_the_bot(live):
    amina, joseph = enrolled(live, "amina"), enrolled(live, "8832")
    joseph.block(quietly=True)
    amina.say("8832 paid 703")
    eventually(lambda: rows(live, "select 1 from outbox where state = 'parked' and payload like '%KES 703%'"))
    joseph.block(False)
    joseph.wait_for("KES 703")


def test_an_outage_loses_nothing(live):
    amina, mishaps = enrolled(live, "amina"), live.api.mishaps
    mishaps.plan("getUpdates", OUTAGE, HANG_UP, Refusal(409, "Conflict: terminated by other getUpdates request"))
    mishaps.plan("sendMessage", Refusal(502, f"No route to /bot{live.api.token}/sendMessage"))
    amina.say("8832 paid 704")
    eventually(lambda: not rows(live, "select 1 from inbox where state = 'pending'") and times_booked(live, 704))
    amina.say("8832 paid 705")
    amina.wait_for("Booked KES 705")
    assert len(amina.got("Booked KES 704")) == times_booked(live, 705) == 1


def test_optional_calls_may_all_fail(live):
    for call in ("setMyCommands", "answerCallbackQuery", "editMessageReplyMarkup", "sendChatAction"):
        live.api.mishaps.lasting[call] = Refusal(404, "Not Found")
    amina = enrolled(live, "amina")
    amina.say("8015 paid 12,002")
    amina.tap(amina.wait_for("Book KES 12,002").buttons["Confirm"])
    amina.wait_for("Booked KES 12,002")


def test_sixty_queued_notes_are_all_booked_in_order(live):
    ravi, sums = enrolled(live, "ravi"), range(101, 161)
    for amount in sums:
        ravi.say(f"4390 paid {amount}")
    ravi.wait_for("Booked", times=60)
    assert [shown.text.split()[2] for shown in ravi.got("Booked")] == [str(amount) for amount in sums]


def test_ids_that_start_again_lower_and_an_unreadable_update(live):
    amina = enrolled(live, "amina")
    eventually(lambda: not live.api.updates)
    live.api.update_ids = count(17)
    live.api.queue(message={"message_id": "x", "chat": 5})
    amina.say("8832 paid 706", reply_to_message={"nothing": "known"})
    amina.wait_for("Booked KES 706")
    eventually(lambda: not live.api.updates)


def test_staff_remove_ends_access_at_once(live):
    deepa = enrolled(live, "deepa")
    deepa.say("7490 paid 12,003")
    card = deepa.wait_for("Book INR 12,003")
    assert hesabu(live.home, "staff", "remove", "deepa").returncode == 0
    deepa.tap(card.buttons["Confirm"])
    deepa.say("balance 7490")
    deepa.wait_for("private", times=2)
    assert times_booked(live, 12_003) == 0


def test_the_webhook_is_shut_while_polling(live):
    for headers in ({}, {"X-Telegram-Bot-Api-Secret-Token": ""}):
        answer = httpx.post(f"{live.bot.url}/hooks/telegram", json={"update_id": 1}, headers=headers, verify=False)
        assert answer.status_code == 403


def test_a_kill_between_receiving_and_replying_then_a_webhook(live):
    amina, api, port = enrolled(live, "amina"), live.api, free_port()
    api.mishaps.lasting["sendMessage"] = OUTAGE
    update = amina.say("8832 paid 707")
    eventually(lambda: times_booked(live, 707) and "a message did not go" in live.bot.log)
    live.bot.kill()
    api.mishaps.lasting.clear()
    api.queue(message=update["message"])  # as if it had never been acknowledged
    amina.say("8832 paid 708")

    by_webhook = {"HESABU_TELEGRAM__MODE": "webhook", "HESABU_WEB__PUBLIC_URL": f"http://127.0.0.1:{port}"}
    with Serve(live.home, port, **api.variables, **by_webhook):
        hook = eventually(lambda: api.webhook)
        forged = {"X-Telegram-Bot-Api-Secret-Token": "guess"}
        assert httpx.post(hook["url"], json=update, headers=forged, verify=False).status_code == 403
        api.push()
        assert not api.updates
        amina.wait_for("Booked KES 708")
    assert len(amina.got("KES 707 from")) == times_booked(live, 707) == times_booked(live, 708) == 1

    logs = "".join(path.read_text() for path in live.home.parent.glob("*.log"))
    assert "a message did not go" in logs
    assert SECRET not in logs
    assert SECRET not in json.dumps(rows(live, "select * from outbox") + rows(live, "select * from audit_log"))
