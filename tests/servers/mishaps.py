"""Making a stand-in service go wrong when a test says so."""

import asyncio
from collections import Counter, defaultdict, deque

from starlette.responses import Response, StreamingResponse

HANG_UP = object()  # the call takes effect, and then the connection drops


class Mishaps:
    def __init__(self):
        self.lasting = {}  # by call, until the test clears it
        self.met = Counter()
        self._planned = defaultdict(deque)

    def plan(self, call, *mishaps):
        """One for each of the next calls. `None` lets a call through."""
        self._planned[call].extend(mishaps)

    def next(self, call):
        mishap = self._planned[call].popleft() if self._planned[call] else self.lasting.get(call)
        self.met[call] += mishap is not None
        return mishap


def hang_up():
    """A body shorter than it claims makes the server drop the connection."""
    return Response(b"{", headers={"content-length": "100"})


def drip():
    """An answer that never ends, and is never silent for long enough to time a read out."""

    async def spaces():
        while True:
            yield b" "
            await asyncio.sleep(0.02)

    return StreamingResponse(spaces(), media_type="application/json")
