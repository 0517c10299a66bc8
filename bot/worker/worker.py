"""Running turns, the outbox, scheduled jobs and channels side by side, until told to stop."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager

import structlog

from bot import registry
from bot.app import App
from bot.channels.base import Channel
from bot.core.unit_of_work import MESSAGE_KIND
from bot.features.jobs import ScheduledJob
from bot.features.maintenance import upkeep
from bot.messages import Media
from bot.turns.direct import no_files
from bot.turns.turn import take_turn
from bot.worker.clock_watch import ClockWatch
from bot.worker.consumer import Consumer
from bot.worker.delivery import Delivery
from bot.worker.leader import while_leading
from bot.worker.threads import Threads
from ledger.store.messaging.queues import INBOX, OUTBOX, Job

TASKS_AT_ONCE = 16  # in each pool of the outbox
TASKS_STARTING_AT_ONCE = 128  # they wait for the network, not the processor
RECHECK_CLOCK_S = 1
TURNS_STARTING_ON_POSTGRES = 3  # one turn computes while the others wait for the server

log = structlog.get_logger()


class Worker:
    def __init__(self, app: App, channels: Mapping[str, Channel]) -> None:
        self._app, self._channels = app, channels
        self._delivery = Delivery(app, channels)
        turns_at_once = app.settings.worker.turns_at_once
        self._turn_threads, self._task_threads = Threads("turn", turns_at_once), Threads("task", TASKS_AT_ONCE)
        self._clock_watch = ClockWatch(app.clock)
        starting_at_once = 1 if app.db.is_sqlite else TURNS_STARTING_ON_POSTGRES
        self.turns = Consumer(app, INBOX, self.take_turn, turns_at_once, starting_at_once)
        self._consumers = self.turns, Consumer(app, OUTBOX, self.run_outbox_task, TASKS_AT_ONCE, TASKS_STARTING_AT_ONCE)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """On leaving, it takes no more work and finishes what it has in hand."""
        self._app.stopping.clear()
        async with AsyncExitStack() as stack:
            stack.callback(self._turn_threads.shutdown)
            stack.callback(self._task_threads.shutdown)
            for channel in self._channels.values():
                stack.push_async_callback(channel.stop)
                await channel.start()
            stack.push_async_callback(self._finish_in_hand)  # after a failure too, or a thread could wait for ever
            loops = [consumer.run() for consumer in self._consumers]
            loops += [while_leading(self._app.db, self._lead), self._repeat(upkeep.ALARMS)]
            async with asyncio.TaskGroup() as group:
                tasks = [group.create_task(loop) for loop in loops]
                yield
                for task in tasks:
                    task.cancel()

    async def _finish_in_hand(self) -> None:
        log.info("finishing the turns in hand")
        self._app.stopping.set()
        await asyncio.gather(*(consumer.finish_in_hand() for consumer in self._consumers))

    async def _lead(self) -> None:
        async with asyncio.TaskGroup() as group:
            for scheduled in registry.JOBS:
                group.create_task(self._repeat(scheduled))
            for channel in self._channels.values():
                group.create_task(channel.listen())

    async def take_turn(self, job: Job) -> None:
        loop, channel = asyncio.get_running_loop(), self._channels.get(job.kind)

        def fetch(media: Media, most_bytes: int) -> bytes:
            if channel is None:
                return no_files(media, most_bytes)
            return asyncio.run_coroutine_threadsafe(channel.download(media, most_bytes), loop).result()

        await self._turn_threads.run(job.pool, take_turn, self._app, job, fetch)

    async def run_outbox_task(self, job: Job) -> None:
        if job.kind == MESSAGE_KIND:
            await self._delivery.deliver(job)
        else:
            await self._task_threads.run(job.pool, registry.OUTBOX_TASKS[job.kind], self._app, job)

    async def _repeat(self, scheduled: ScheduledJob) -> None:
        while True:
            if self._clock_watch.has_leapt():
                log.warning("the clock has leapt ahead, so a scheduled job waits", scheduled=scheduled.name)
                while self._clock_watch.has_leapt():
                    await asyncio.sleep(RECHECK_CLOCK_S)
            try:
                await self._task_threads.run(scheduled.name, scheduled.run, self._app)
            except Exception as error:
                log.exception("scheduled job failed", scheduled=scheduled.name)
                self._app.failures.note(scheduled.name, type(error).__name__)
            else:
                self._app.failures.note(scheduled.name, None)
            await asyncio.sleep(scheduled.pause_s(self._app.settings))
