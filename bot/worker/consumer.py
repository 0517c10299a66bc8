"""Taking rows from a queue as they become ready, and keeping their leases alive."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress

import structlog

from bot.core.context import AppContext
from ledger.store.database import OUTAGES
from ledger.store.messaging.queues import LEASE, Job, LeaseLost, Queue

POLL_S = 0.25  # for rows that another process queued, or whose wait is over
PUT_BACK_TRIES = 3
CLAIMED_TOGETHER = 16  # they share a commit; more would leave other processes idle
HEAD_START_S = 0.04  # a job that takes longer is waiting for something, such as a model

log = structlog.get_logger()


class Consumer:
    """It keeps up to `at_once` jobs of each pool in hand, and starts them `starting_at_once` at a time.

    Threads that all want the processor only slow each other, so the next job starts once one ends or proves slow.
    """

    def __init__(
        self,
        app: AppContext,
        queue: Queue,
        handle: Callable[[Job], Awaitable[object]],
        at_once: int,
        starting_at_once: int,
    ) -> None:
        self._app, self._queue, self._handle, self._at_once = app, queue, handle, at_once
        self._starting = asyncio.Semaphore(starting_at_once)
        self._in_hand: dict[asyncio.Task[None], Job] = {}
        self._failing: set[int] = set()
        self._wake = asyncio.Event()
        self._renewed_at = app.clock()

    async def run(self) -> None:
        loop = asyncio.get_running_loop()
        self._app.on_work[self._queue] = lambda: loop.call_soon_threadsafe(self._wake.set)
        try:
            while True:
                await self._start_what_is_ready()
                with suppress(TimeoutError):
                    async with asyncio.timeout(POLL_S):
                        await self._wake.wait()
        finally:
            del self._app.on_work[self._queue]

    async def finish_in_hand(self) -> None:
        while self._in_hand:
            await asyncio.wait(self._in_hand, timeout=LEASE.total_seconds() / 3)
            with suppress(*OUTAGES):
                await asyncio.to_thread(self._renew, list(self._in_hand.values()))

    async def _start_what_is_ready(self) -> None:
        try:
            async with self._starting:  # behind the jobs that are claimed already
                self._wake.clear()
                jobs = await asyncio.to_thread(self._claim, list(self._in_hand.values()))
        except OUTAGES as error:
            log.error("the database is not available", error=str(error).partition("\n")[0])
            await asyncio.sleep(1)
            return
        for job in jobs:
            task = asyncio.create_task(self._start(job))
            self._in_hand[task] = job
            task.add_done_callback(self._done)

    def _claim(self, in_hand: list[Job]) -> list[Job]:
        self._renew(in_hand)
        db, now, taken = self._app.db, self._app.clock(), Counter(job.pool for job in in_hand)
        free = {pool: self._at_once - taken[pool] for pool in self._queue.ready_pools(db, now)}
        room = {pool: min(places, CLAIMED_TOGETHER) for pool, places in free.items() if places > 0}
        if not room:
            return []
        with db.transaction() as conn:
            return self._queue.claim_from_pools(conn, room, now)

    def _renew(self, in_hand: list[Job]) -> None:
        now = self._app.clock()
        if abs(now - self._renewed_at) >= LEASE / 3:  # the clock may have been set back
            if in_hand:
                with self._app.db.transaction() as conn:
                    self._queue.renew(conn, in_hand, now)
            self._renewed_at = now

    async def _start(self, job: Job) -> None:
        async with self._starting:
            work = asyncio.create_task(self._work(job))
            await asyncio.wait([work], timeout=HEAD_START_S)
        await work

    async def _work(self, job: Job) -> None:
        name = self._queue.table.name
        try:
            await self._handle(job)
        except LeaseLost:
            log.info("another worker took the row over", queue=name, row=job.id)
        except Exception as error:
            log.exception("the row will be tried again", queue=name, row=job.id)
            self._failing.add(job.id)
            self._app.failures.note(name, type(error).__name__)
            await self._put_back(job)
        else:
            if job.id in self._failing:  # that others succeed says nothing of a lane that is stuck
                self._failing.remove(job.id)
                self._app.failures.note(name, None)

    async def _put_back(self, job: Job) -> None:
        """The database may be what failed. If it stays away, the row's lease runs out instead."""
        for _ in range(PUT_BACK_TRIES):
            try:
                await self._app.write(self._queue.postpone, job, self._app.clock() + job.backoff)
            except OUTAGES:
                await asyncio.sleep(1)
            except LeaseLost:
                return
            else:
                return

    def _done(self, task: asyncio.Task[None]) -> None:
        del self._in_hand[task]
        self._wake.set()
