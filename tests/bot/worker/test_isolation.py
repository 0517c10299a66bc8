"""One slow or dead part holds up no other."""

import asyncio
from datetime import timedelta

import httpx
import langsmith.utils
import pytest
from langchain_core.messages import HumanMessage

from bot.core import http
from bot.core.unit_of_work import MESSAGE_KIND
from bot.messages import OutgoingMessage
from bot.worker.clock_watch import DOUBTED_FOR_S, ClockWatch
from bot.worker.consumer import Consumer
from bot.worker.worker import TASKS_AT_ONCE, TASKS_STARTING_AT_ONCE
from graphs.model.tools import NO_TOOL
from ledger.store.identity.accounts import ChatAccount
from ledger.store.messaging.queues import OUTBOX
from tests.lender import NOW
from tests.servers.loopback import on_loopback
from tests.servers.mishaps import drip


def reply_to(lender, who, channel="telegram"):
    with lender.app.unit_of_work(who) as uow:
        uow.post(OutgoingMessage(to=who, text="the reply", via=ChatAccount(channel, who)))


def done_while_stuck(lender, is_stuck):
    """The texts that go out, in order, up to the reply, while the stuck rows never end."""
    done = []

    async def handle(job):
        if is_stuck(job):
            await asyncio.Event().wait()
        await lender.app.write(OUTBOX.finish, job, NOW)
        done.append(job.payload["text"])

    async def consume():
        consuming = asyncio.create_task(
            Consumer(lender.app, OUTBOX, handle, TASKS_AT_ONCE, TASKS_STARTING_AT_ONCE).run()
        )
        async with asyncio.timeout(30):
            while "the reply" not in done:
                await asyncio.sleep(0.01)
        consuming.cancel()

    asyncio.run(consume())
    return done


@pytest.mark.both_databases
def test_a_reply_passes_hanging_payouts_reminders_and_channels_but_not_its_readers_earlier_message(lender):
    with lender.app.unit_of_work("test") as uow:
        for number in range(3 * TASKS_AT_ONCE):
            uow.send_later("payout", f"payment {number}", {}, pool="payout daraja")
            uow.post(OutgoingMessage(to=f"b{number}", text="stuck", purpose="reminder"))
            uow.post(OutgoingMessage(to=f"o{number}", text="stuck", via=ChatAccount("whatsapp", str(number))))
        uow.post(OutgoingMessage(to="amina", text="her reminder", purpose="reminder"))
    reply_to(lender, "amina")
    done = done_while_stuck(lender, lambda job: job.kind != MESSAGE_KIND or job.lane != "amina")
    assert done == ["her reminder", "the reply"]


@pytest.mark.both_databases
def test_a_row_from_a_clock_that_was_a_year_ahead_does_not_block_its_reader(lender):
    lender.wait(days=365)
    with lender.app.unit_of_work("test") as uow:
        uow.post(OutgoingMessage(to="amina", text="early"))
    lender.wait(days=-365)
    reply_to(lender, "amina")
    assert done_while_stuck(lender, lambda job: False) == ["early", "the reply"]


def test_a_service_that_drips_its_answer_is_timed_out(lender):
    with on_loopback(drip()) as origin, pytest.raises(httpx.ReadTimeout):
        http.client(0.2).get(origin)
    with on_loopback(drip()) as origin:
        lender.restart(model={"name": "slow", "base_url": origin, "timeout_s": 0.2})
        assert "Timeout" in lender.app.extractor([HumanMessage("hello")], [NO_TOOL]).error


def test_a_leap_of_the_clock_is_doubted_until_it_is_undone_or_has_lasted():
    now, seconds = NOW, 0
    watch = ClockWatch(lambda: now, lambda: seconds)
    seen = []
    for days, passed_s in ((1, 5), (365, 5), (0, 5), (-365, 5), (365, 5), (0, DOUBTED_FOR_S), (0, 5)):
        now, seconds = now + timedelta(days=days, seconds=passed_s), seconds + passed_s
        seen.append(watch.has_leapt())
    assert seen == [False, True, True, False, True, False, False]


def test_only_the_lenders_setting_turns_tracing_on(lender, monkeypatch):
    monkeypatch.setenv("LANGSMITH_TRACING", "true")
    langsmith.utils.get_env_var.cache_clear()
    for chosen in (True, False):
        lender.restart(operations={"langsmith_tracing": chosen})
        assert langsmith.utils.tracing_is_enabled() is chosen
