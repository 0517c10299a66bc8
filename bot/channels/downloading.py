"""Fetching a sender's file, without ever holding more of it than is allowed."""

import asyncio
from collections.abc import Awaitable, Callable

import httpx
import structlog

from bot.channels.base import TryElsewhere, TryLater
from bot.media.refusal import Unreadable

WAITS_S = (0, 0.2, 2)  # before each try
LONGEST_DOWNLOAD_S = 90

log = structlog.get_logger()


async def with_retries(fetch: Callable[[], Awaitable[bytes]]) -> bytes:
    """`fetch` starts from the file's id, since the address that it leads to soon expires."""
    for wait_s in WAITS_S:
        await asyncio.sleep(wait_s)
        try:
            async with asyncio.timeout(LONGEST_DOWNLOAD_S):
                return await fetch()
        except TryLater as delay:
            log.warning("a download failed", why=str(delay))
        except (TryElsewhere, TimeoutError) as refusal:
            log.warning("a file cannot be had", why=str(refusal) or "it took too long")
            break
    raise Unreadable("not_fetched")


async def read_at_most(client: httpx.AsyncClient, url: str, most_bytes: int) -> bytes:
    """Its errors leave the address out, which may hold a token."""
    content = bytearray()
    try:
        async with client.stream("GET", url) as response:
            if not response.is_success:
                raise TryLater(f"the file's address answered {response.status_code}")
            async for chunk in response.aiter_bytes():
                content += chunk
                if len(content) > most_bytes:
                    raise Unreadable("too_big")
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise TryLater(type(error).__name__) from None
    return bytes(content)
