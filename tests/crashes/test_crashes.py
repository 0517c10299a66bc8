from contextlib import nullcontext

import pytest

from bot.features.payments.outgoing import payouts
from bot.turns import turn
from ledger.store.messaging.queues import INBOX
from tests.crashes.intentions import WORDS
from tests.crashes.world import World
from tests.postgres import new_database

CLEAN = {"lost": 0, "doubled": 0, "unanswered": 0, "unsound": 0}


@pytest.mark.parametrize("server", [nullcontext, new_database], ids=["sqlite", "postgres"])
def test_nothing_is_lost_or_doubled(tmp_path, server):
    with server() as url:
        world = World(1, tmp_path, database={"url": url})
        report = world.run(400)
    assert {intention.kind for intention in world.intentions.all if intention.goes_through} >= WORDS.keys()
    assert report.items() >= CLEAN.items()
    assert report["crashes"] > 10


def test_a_run_replays_from_its_seed(tmp_path):
    first, second = World(2, tmp_path / "first"), World(2, tmp_path / "second")
    assert (first.run(40), first.gateway.payouts) == (second.run(40), second.gateway.payouts)


def test_it_notices_a_message_that_is_marked_done_before_its_turn(tmp_path, monkeypatch):
    def unguarded(app, job, fetch):
        with app.db.transaction() as conn:
            conn.execute(
                INBOX.table.update().where(INBOX.table.c.id == job.id).values(state="done", result={"replies": []})
            )
        turn.take_turn(app, job, fetch)

    monkeypatch.setattr("bot.worker.worker.take_turn", unguarded)
    assert World(3, tmp_path).run(100)["lost"] > 0


def test_it_notices_a_payment_that_is_sent_again_after_a_time_out(tmp_path, monkeypatch):
    monkeypatch.setattr(payouts, "_ask", lambda app, payment: app.gateways["sandbox"].pay(payment))
    monkeypatch.setattr("tests.crashes.world.FAULT_CHANCE", 0.4)
    assert World(4, tmp_path).run(100)["doubled"] > 0
