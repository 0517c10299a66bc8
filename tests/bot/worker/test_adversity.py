"""The real `hesabu serve`, when its machine is against it."""

import resource
import sqlite3
from contextlib import closing
from datetime import timedelta
from unittest.mock import patch

import pytest
from sqlalchemy.exc import TimeoutError as PoolTimeout

from bot.core.context import real_clock
from bot.core.reception import receive
from bot.messages import Incoming
from bot.turns.turn import take_turn
from ledger.store.database import OUTAGES
from ledger.store.messaging.queues import INBOX, LEASE, LeaseLost
from tests.crashes.book import link
from tests.lender import NOW, Lender, hesabu
from tests.postgres import new_database
from tests.servers.loopback import eventually, on_loopback
from tests.servers.model import HANG, ScriptedModel
from tests.servers.telegram import BotApi
from tests.serving import Serve


@pytest.fixture
def api():
    with BotApi().running() as api:
        yield api


def phone_of(who, api, lender):
    phone = api.user()
    link(lender.app.db, NOW, "telegram", {who: phone.id})
    return phone


def note(text, key="1", at=NOW):
    return Incoming(channel="api", key=key, person="amina", sent_at=at, text=text)


def test_a_full_disk_a_locked_book_and_a_second_serve_lose_nothing(lender, api):
    phone = phone_of("amina", api, lender)
    with Serve(lender.home, **api.variables) as serve:
        second = hesabu(lender.home, "serve", "--port", "0")
        assert (second.returncode, "already running" in second.stderr) == (1, True)

        with closing(sqlite3.connect(lender.home / "hesabu.db", isolation_level=None)) as outsider:
            outsider.execute("BEGIN IMMEDIATE")
            phone.say("8832 paid 101")
            eventually(lambda: "database is locked" in serve.log)
            assert phone.shown == []
        phone.wait_for("Booked KES 101")

        # No file of the bot's may grow past its log's size, which the write-ahead log is far beyond.
        no_limit = (resource.RLIM_INFINITY, resource.RLIM_INFINITY)
        resource.prlimit(serve.process.pid, resource.RLIMIT_FSIZE, (len(serve.log) + 20_000, no_limit[1]))
        phone.say("8832 paid 102")
        eventually(lambda: "disk" in serve.log)
        resource.prlimit(serve.process.pid, resource.RLIMIT_FSIZE, no_limit)
        phone.wait_for("Booked KES 102")
    assert lender.booked("8832") == 203


def test_a_slow_turn_holds_up_nobody_else_and_sigterm_finishes_it(lender, api):
    model, slow, quick = ScriptedModel(), phone_of("amina", api, lender), phone_of("ravi", api, lender)
    model.will_say(HANG, 500)
    with on_loopback(model.site) as origin:
        variables = {
            "HESABU_MODEL__NAME": "slow",
            "HESABU_MODEL__BASE_URL": f"{origin}/v1",
            "HESABU_MODEL__WHEN": "always",
        }
        with Serve(lender.home, **api.variables, **variables) as serve:
            slow.say("8832 paid 700")
            eventually(lambda: model.requests)
            quick.say("7490 paid 300")
            quick.wait_for("Booked INR 300")
            serve.process.terminate()
            eventually(lambda: "finishing the turns in hand" in serve.log)
            model.released.set()
            assert serve.process.wait(60) == 0
    assert INBOX.backlog(lender.app.db)[0] == 0
    assert lender.audit("outcome")[-1]["actor"] == "amina"


@pytest.mark.both_databases
def test_a_worker_that_wakes_after_its_lease_has_gone_cannot_commit(lender):
    receive(lender.app, [note("8832 paid 700"), note("8832 paid 800", key="2")])

    def claim(at):
        with lender.app.db.transaction() as conn:
            return INBOX.claim(conn, 10, at)

    (sleeper,) = claim(NOW)
    assert claim(NOW + LEASE - timedelta(seconds=1)) == []
    (heir,) = claim(NOW + LEASE)
    with pytest.raises(LeaseLost):
        take_turn(lender.app, sleeper, None)
    take_turn(lender.app, heir, None)
    assert lender.booked("8832") == 700


@pytest.mark.both_databases
def test_a_message_that_keeps_killing_the_process_uses_up_nobody_elses_attempts(lender):
    receive(lender.app, [note("fatal"), note("7490 paid 300", key="2").model_copy(update={"person": "ravi"})])
    claimed = []
    for _ in range(4):
        with lender.app.db.transaction() as conn:
            INBOX.release_all(conn, NOW)
            claimed.append([job.lane for job in INBOX.claim(conn, 10, NOW)])
    assert claimed == [["amina", "ravi"], ["amina", "ravi"], ["amina"], ["amina"]]


@pytest.mark.parametrize(
    ("place", "outage"),
    [
        ("ledger.store.identity.people.lock", PoolTimeout()),
        ("langgraph.checkpoint.sqlite.SqliteSaver.get_tuple", sqlite3.OperationalError("disk I/O error")),
        ("langgraph.checkpoint.sqlite.SqliteSaver.put", sqlite3.OperationalError("database or disk is full")),
    ],
)
def test_a_message_waits_out_any_outage_of_the_database(lender, place, outage):
    receive(lender.app, [note("8832 paid 700")])
    with lender.app.db.transaction() as conn:
        (job,) = INBOX.claim(conn, 1, NOW)
    with patch(place, side_effect=outage), pytest.raises(OUTAGES):
        take_turn(lender.app, job, None)
    take_turn(lender.app, job, None)
    assert lender.booked("8832") == 700


def test_two_machines_keep_each_persons_order_and_one_takes_over_from_the_other(home, demo_postgres, api):
    with new_database(demo_postgres) as url, closing(Lender(home, database={"url": url})) as lender:
        phone = phone_of("amina", api, lender)
        variables = api.variables | {"HESABU_DATABASE__URL": url}
        with Serve(home, **variables) as first, Serve(home, **variables) as second:
            lender.clock.now = None
            receive(lender.app, [note(f"2774 paid {amount}", str(amount), real_clock()) for amount in range(101, 131)])
            eventually(lambda: INBOX.backlog(lender.app.db)[0] == 0)
            assert [row["detail"]["amount"] for row in lender.audit("posting")] == [f"{n}.00" for n in range(101, 131)]
            assert ["this process leads" in serve.log for serve in (first, second)] == [True, False]

            first.kill()
            phone.say("8832 paid 700")
            phone.wait_for("Booked KES 700")
