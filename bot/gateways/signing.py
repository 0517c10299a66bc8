"""Messages to and from the lender's own systems, signed as Standard Webhooks are."""

import base64
import hashlib
import hmac
import json
from collections.abc import Mapping
from datetime import datetime, timedelta
from functools import cache
from typing import Any

import httpx

from bot.core.callback_auth import is_the_secret
from bot.core.context import AppContext
from bot.gateways.http import call

CLOCK_TOLERANCE = timedelta(minutes=5)
LONGEST_TIMESTAMP = 12  # digits


def send(app: AppContext, url: str, id: str, message: Mapping[str, Any] | None) -> tuple[int, dict[str, Any]]:
    """A POST of the message, or with none a GET. A repeat has the same id and body, and a new time."""
    settings, timestamp = app.settings.webhook, str(int(app.clock().timestamp()))
    body = b"" if message is None else json.dumps(message, sort_keys=True).encode()
    headers = {
        "content-type": "application/json",
        "idempotency-key": id,
        "webhook-id": id,
        "webhook-timestamp": timestamp,
        "webhook-signature": _signature(settings.key, id, timestamp, body),
    }
    method = "GET" if message is None else "POST"
    return call(_client(), method, url, content=body, headers=headers, timeout=settings.timeout_s)


def is_signed(key: bytes, headers: Mapping[str, str], body: bytes, now: datetime) -> bool:
    id, timestamp = headers.get("webhook-id", ""), headers.get("webhook-timestamp", "")
    if not (key and id and timestamp.isdecimal() and len(timestamp) <= LONGEST_TIMESTAMP):
        return False
    if abs(now.timestamp() - int(timestamp)) > CLOCK_TOLERANCE.total_seconds():
        return False
    expected = _signature(key, id, timestamp, body)
    return any(is_the_secret(given, expected) for given in headers.get("webhook-signature", "").split())


def _signature(key: bytes, id: str, timestamp: str, body: bytes) -> str:
    digest = hmac.digest(key, f"{id}.{timestamp}.".encode() + body, hashlib.sha256)
    return f"v1,{base64.b64encode(digest).decode()}"


@cache
def _client() -> httpx.Client:
    return httpx.Client()
