"""Whether the bot can take messages, which it can only while the book can be written."""

import asyncio
import time
from concurrent.futures import Future, ThreadPoolExecutor

from fastapi import APIRouter, HTTPException

from bot.core.context import AppContext
from ledger.store.maintenance.write_check import try_a_write

LONGEST_WAIT_S = 3
SHORTEST_GAP_S = 0.1  # between trial writes, since anybody may ask


class WriteCheck:
    """Callers share the trial that is under way, so that they never crowd the turns out."""

    def __init__(self, app: AppContext) -> None:
        self._app, self._thread = app, ThreadPoolExecutor(1, "health")
        self._trial: Future[None] | None = None
        self._next_at = 0.0

    async def wait(self) -> None:
        if self._trial is None or self._trial.done():
            self._trial = self._thread.submit(self._try)
        await asyncio.wait_for(asyncio.shield(asyncio.wrap_future(self._trial)), LONGEST_WAIT_S)

    def _try(self) -> None:
        time.sleep(max(0.0, self._next_at - time.monotonic()))
        self._next_at = time.monotonic() + SHORTEST_GAP_S
        try_a_write(self._app.db)


def routes(app: AppContext) -> APIRouter:
    router, check = APIRouter(), WriteCheck(app)

    @router.get("/health")
    async def health() -> dict[str, str]:
        """200 while the book can be written, and 503 otherwise. It needs no key."""
        try:
            await check.wait()
        except TimeoutError:
            raise HTTPException(503, f"The book has taken no write for {LONGEST_WAIT_S} seconds.") from None
        return {"status": "ok"}

    return router
