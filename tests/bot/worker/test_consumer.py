import asyncio

import pytest

from bot.core.reception import receive
from bot.messages import Incoming
from bot.worker import consumer
from ledger.store.messaging.queues import INBOX
from tests.lender import NOW

SENDERS = 2 * consumer.CLAIMED_TOGETHER + 3


def most_at_once(lender, hold):
    """Pumps one row for each sender, each of which waits for `hold`."""
    strangers = [Incoming(channel="test", key=str(n), address=str(n), sent_at=NOW) for n in range(SENDERS)]
    receive(lender.app, strangers)
    started, running, most = [], set(), 0

    async def handle(job):
        nonlocal most
        started.append(job.id)
        running.add(job.id)
        most = max(most, len(running))
        await hold(started)
        await lender.app.write(INBOX.finish, job, NOW)
        running.remove(job.id)

    async def drain():
        consuming = asyncio.create_task(
            consumer.Consumer(lender.app, INBOX, handle, at_once=100, starting_at_once=2).run()
        )
        async with asyncio.timeout(60):
            while INBOX.backlog(lender.app.db)[0]:
                await asyncio.sleep(0.01)
        consuming.cancel()

    asyncio.run(drain())
    assert started == list(range(1, SENDERS + 1))
    return most


@pytest.mark.both_databases
def test_quick_jobs_go_in_order_and_only_so_many_abreast(lender, monkeypatch):
    monkeypatch.setattr(consumer, "HEAD_START_S", 60)
    assert most_at_once(lender, lambda started: asyncio.sleep(0.001)) == 2


def test_slow_jobs_give_way(lender):
    async def until_all_have_started(started):
        while len(started) < SENDERS:
            await asyncio.sleep(0.01)

    assert most_at_once(lender, until_all_have_started) == SENDERS


def test_a_row_that_keeps_failing_is_reported_although_others_succeed(lender):
    receive(lender.app, [Incoming(channel="test", key="stuck", address="stuck", sent_at=NOW)])

    async def handle(job):
        if job.lane == "test:stuck":
            raise KeyError
        await lender.app.write(INBOX.finish, job, NOW)

    async def until_reported():
        consuming = asyncio.create_task(
            consumer.Consumer(lender.app, INBOX, handle, at_once=10, starting_at_once=1).run()
        )
        async with asyncio.timeout(60):
            while not (news := lender.app.failures.news()):
                lender.wait(seconds=5)
                receive(lender.app, [Incoming(channel="test", key=str(lender.clock()), address="well", sent_at=NOW)])
                await asyncio.sleep(0.05)
        consuming.cancel()
        return news

    assert asyncio.run(until_reported()) == [("inbox", "KeyError")]
