"""Blocking HTTP calls with a deadline for the whole call.

httpx times each read by itself, so a service that sends a byte a second would never be timed out.
"""

import asyncio
import ssl
from functools import cache
from typing import Any

import httpx

LARGEST_ANSWER = 10 * 2**20  # bytes


def client(timeout_s: float, **options: Any) -> httpx.Client:
    """For threads that run no event loop. It keeps no connection between calls, and so needs no closing."""
    return httpx.Client(transport=_DeadlineTransport(timeout_s), **options)


class _DeadlineTransport(httpx.BaseTransport):
    def __init__(self, timeout_s: float) -> None:
        self._timeout_s = timeout_s

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        # Connecting gives up before the deadline, since only its own error shows that nothing was sent.
        request.extensions["timeout"] = httpx.Timeout(None, connect=self._timeout_s / 2).as_dict()
        try:
            return asyncio.run(self._fetch(request))
        except TimeoutError:
            raise httpx.ReadTimeout(f"no whole answer in {self._timeout_s:g} s", request=request) from None

    async def _fetch(self, request: httpx.Request) -> httpx.Response:
        body = bytearray()
        async with httpx.AsyncClient(verify=trust()) as sender, asyncio.timeout(self._timeout_s):
            response = await sender.send(request, stream=True)
            async for chunk in response.aiter_raw():
                body += chunk
                if len(body) > LARGEST_ANSWER:
                    raise httpx.ReadError(f"the answer is over {LARGEST_ANSWER:,} bytes", request=request)
        return httpx.Response(response.status_code, headers=response.headers, stream=httpx.ByteStream(bytes(body)))


@cache
def trust() -> ssl.SSLContext:
    """One for all clients, since reading the certificates is most of the time that it takes to make one."""
    return httpx.create_ssl_context()
