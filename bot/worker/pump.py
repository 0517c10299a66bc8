"""Taking rows from a queue as they become ready, and keeping their leases alive."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import timedelta

import structlog
from sqlalchemy.exc import OperationalError

from bot.office import Office
from ledger.store.queues import LEASE, Job, LeaseLost, Queue

POLL_S = 0.25  # for rows that another process queued, or whose wait is over
LONGEST_BACKOFF_S = 60
PUT_BACK_TRIES = 3
CLAIMED_TOGETHER = 16  # they share a commit; more would leave other processes idle
HEAD_START_S = 0.04  # a job that takes longer is waiting for something, such as a model

log = structlog.get_logger()


def backoff(job: Job) -> timedelta:
    return timedelta(seconds=min(2 ** min(job.attempts - 1, 10), LONGEST_BACKOFF_S))


class Pump:
    """It keeps up to `at_once` jobs in hand, and starts them `abreast` at a time.

    Threads that all want the processor only slow each other, so a job has the floor until it ends or proves slow.
    """

    def __init__(
        self, office: Office, queue: Queue, handle: Callable[[Job], Awaitable[object]], at_once: int, abreast: int
    ) -> None:
        self._office, self._queue, self._handle, self._at_once = office, queue, handle, at_once
        self._floor = asyncio.Semaphore(abreast)
        self._in_hand: dict[asyncio.Task[None], Job] = {}
        self._wake = asyncio.Event()
        self._renewed_at = office.clock()

    async def run(self) -> None:
        loop = asyncio.get_running_loop()
        self._office.on_work[self._queue] = lambda: loop.call_soon_threadsafe(self._wake.set)
        try:
            while True:
                await self._start_what_is_ready()
                with suppress(TimeoutError):
                    async with asyncio.timeout(POLL_S):
                        await self._wake.wait()
        finally:
            del self._office.on_work[self._queue]

    async def finish_in_hand(self) -> None:
        await asyncio.gather(*self._in_hand)

    async def _start_what_is_ready(self) -> None:
        try:
            async with self._floor:  # behind the jobs that are claimed already
                self._wake.clear()
                jobs = await asyncio.to_thread(self._claim, list(self._in_hand.values()))
        except OperationalError as error:
            log.error("the database is not available", error=str(error.orig))
            await asyncio.sleep(1)
            return
        for job in jobs:
            task = asyncio.create_task(self._take_the_floor(job))
            self._in_hand[task] = job
            task.add_done_callback(self._done)

    def _claim(self, in_hand: list[Job]) -> list[Job]:
        db, now, room = self._office.db, self._office.clock(), self._at_once - len(in_hand)
        if now - self._renewed_at > LEASE / 3:
            if in_hand:
                with db.transaction() as conn:
                    self._queue.renew(conn, in_hand, now)
            self._renewed_at = now
        if room <= 0 or not self._queue.has_work(db, now):
            return []
        with db.transaction() as conn:
            return self._queue.claim(conn, min(room, CLAIMED_TOGETHER), now)

    async def _take_the_floor(self, job: Job) -> None:
        async with self._floor:
            work = asyncio.create_task(self._work(job))
            await asyncio.wait([work], timeout=HEAD_START_S)
        await work

    async def _work(self, job: Job) -> None:
        try:
            await self._handle(job)
        except LeaseLost:
            log.info("another worker took the row over", queue=self._queue.table.name, row=job.id)
        except Exception:
            log.exception("the row will be tried again", queue=self._queue.table.name, row=job.id)
            await self._put_back(job)

    async def _put_back(self, job: Job) -> None:
        """The database may be what failed. If it stays away, the row's lease runs out instead."""
        for _ in range(PUT_BACK_TRIES):
            try:
                await self._office.write(self._queue.postpone, job, self._office.clock() + backoff(job))
            except OperationalError:
                await asyncio.sleep(1)
            except LeaseLost:
                return
            else:
                return

    def _done(self, task: asyncio.Task[None]) -> None:
        del self._in_hand[task]
        self._wake.set()
