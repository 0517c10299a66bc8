"""What every request passes before any route sees it.

Starlette's own body limit answers without reading the body, and a client that is still sending then sees
a broken connection in place of the reason.
"""

import asyncio
from contextlib import suppress

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LARGEST_BODY = 64 * 2**10  # holds the longest message, however its characters are escaped
LARGEST_WEBHOOK_BODY = 3 * 2**20
MOST_DISCARDED = 64 * 2**20
UPLOADS = "/console/uploads/"  # these routes bound their own bodies, once they know the sender
BODY_TIMEOUT_S = 30
DISCARD_TIMEOUT_S = 2


class BodyLimit:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"].startswith(UPLOADS):
            await self._app(scope, receive, send)
            return
        with suppress(ClientDisconnect):
            admitted = await _admit(Request(scope, receive))
            if isinstance(admitted, Response):
                await admitted(scope, receive, send)
            else:
                await self._app(scope, _replaying(admitted, receive), send)


async def _admit(request: Request) -> bytes | Response:
    """The whole body, or the refusal."""
    path = request.scope["path"]
    most = LARGEST_WEBHOOK_BODY if path.startswith("/hooks/") else LARGEST_BODY
    declared = request.headers.get("content-length", "")
    size, body, chunks = int(declared) if declared.isdecimal() else 0, bytearray(), request.stream()
    try:
        async with asyncio.timeout(BODY_TIMEOUT_S):
            while size <= most and (chunk := await anext(chunks, b"")):
                body += chunk
                size = max(size, len(body))
    except TimeoutError:
        return _refusal(408, f"The body did not arrive within {BODY_TIMEOUT_S} seconds.")
    if size > most:
        with suppress(TimeoutError):
            async with asyncio.timeout(DISCARD_TIMEOUT_S):
                discarded = 0
                while discarded < MOST_DISCARDED and (chunk := await anext(chunks, b"")):
                    discarded += len(chunk)
        return _refusal(413, f"The body is over {most:,} bytes.")
    # PostgreSQL fails on a NUL even in a search.
    if "\0" in path or b"%00" in request.scope["query_string"]:
        return _refusal(422, "The address holds a NUL character.")
    return bytes(body)


def _refusal(status: int, cause: str) -> Response:
    return JSONResponse({"detail": cause}, status)


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay
