"""Messages to and from the lender's own systems, signed as Standard Webhooks are."""

import json
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from standardwebhooks import Webhook, WebhookVerificationError

from bot.core import http
from bot.core.context import AppContext
from bot.gateways.http import call


def send(app: AppContext, url: str, id: str, message: Mapping[str, Any] | None) -> tuple[int, dict[str, Any]]:
    """A POST of the message, or with none a GET. A repeat has the same id and body, and a new time."""
    settings, now = app.settings.webhook, datetime.now(UTC)
    body = b"" if message is None else json.dumps(message, sort_keys=True).encode()
    headers = {
        "content-type": "application/json",
        "idempotency-key": id,
        "webhook-id": id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(settings.key).sign(id, now, body),
    }
    method = "GET" if message is None else "POST"
    return call(http.client(settings.timeout_s), method, url, content=body, headers=headers)


def is_signed(key: bytes, headers: Mapping[str, str], body: bytes) -> bool:
    """With our key, and within five minutes of our clock."""
    if not key:
        return False
    try:
        Webhook(key).verify(body, dict(headers), json_parse=False)
    except WebhookVerificationError:
        return False
    return True
