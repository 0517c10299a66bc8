"""Work that must run once, however many machines share the book: polling, and the scheduled jobs."""

import asyncio
from collections.abc import Awaitable, Callable

import structlog
from sqlalchemy.exc import DBAPIError

from ledger.store.database import OUTAGES, Database
from ledger.store.leadership import Leadership

LOOK_EVERY_S = 2

log = structlog.get_logger()


async def while_leading(db: Database, work: Callable[[], Awaitable[None]]) -> None:
    if db.is_sqlite:
        await work()
        return
    leadership = Leadership(db)
    while True:
        try:
            while not await asyncio.to_thread(leadership.acquire):
                await asyncio.sleep(LOOK_EVERY_S)
            log.info("this process leads")
            async with asyncio.TaskGroup() as group:
                group.create_task(_keep(leadership))
                await work()
        except* (DBAPIError, *OUTAGES):
            log.warning("this process does not lead: the database is out of reach")
        finally:
            leadership.give_up()
        await asyncio.sleep(LOOK_EVERY_S)


async def _keep(leadership: Leadership) -> None:
    while True:
        await asyncio.sleep(LOOK_EVERY_S)
        await asyncio.to_thread(leadership.renew)
