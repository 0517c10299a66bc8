"""Authorised calls to Daraja. A new token cancels the last, so all processes share one through the database."""

import hashlib
import threading
import time
from datetime import timedelta
from typing import Any

import httpx

from bot.core import http
from bot.core.callback_auth import revealed
from bot.core.context import AppContext
from bot.gateways.base import GatewayError, Throttled, Unreachable
from bot.gateways.http import call
from ledger.store.gateways import access_tokens

BAD_TOKEN = ("404.001.03", "400.003.01")
THROTTLED = ("500.003.02", "500.003.03")  # a spike and a quota, which come as HTTP 500 and not 429
RENEW_EARLY = timedelta(minutes=1)
POLL_S = 0.05  # while another process renews the token


class Session:
    def __init__(self, app: AppContext) -> None:
        self._app, self._settings = app, app.settings.daraja
        self._credentials = revealed(self._settings.consumer_key), revealed(self._settings.consumer_secret)
        self._name = hashlib.sha256(f"{self._settings.api_url} {self._credentials}".encode()).hexdigest()
        self._one_renewer = threading.Lock()
        self._client = http.client(self._settings.timeout_s, base_url=self._settings.api_url)

    def post(self, path: str, body: dict[str, Any]) -> tuple[int, dict[str, Any]]:
        """A call that was refused for its token did nothing, and is made once more."""
        token = None
        for _ in range(2):
            token = self.token(refused=token)
            status, reply = self._call("POST", path, json=body, headers={"Authorization": f"Bearer {token}"})
            if status != httpx.codes.UNAUTHORIZED and reply.get("errorCode") not in BAD_TOKEN:
                return status, reply
        raise Unreachable("a fresh token was refused; the app may lack this product")

    def token(self, refused: str | None = None) -> str:
        deadline = time.monotonic() + self._settings.timeout_s
        with self._one_renewer:
            while time.monotonic() < deadline:
                stored = access_tokens.current(self._app.db, self._name, self._app.clock())
                if stored not in (None, refused):
                    return str(stored)
                if self._may_renew(refused):
                    return self._renew()
                time.sleep(POLL_S)
        raise Unreachable("no token came in time")

    def _call(self, method: str, path: str, **options: Any) -> tuple[int, dict[str, Any]]:
        status, reply = call(self._client, method, path, **options)
        if reply.get("errorCode") in THROTTLED:
            raise Throttled(f"too many calls ({reply['errorCode']})")
        return status, reply

    def _may_renew(self, refused: str | None) -> bool:
        now = self._app.clock()
        until = now + timedelta(seconds=2 * self._settings.timeout_s)
        with self._app.db.transaction() as conn:
            return access_tokens.begin_renewal(conn, self._name, refused, now, until)

    def _renew(self) -> str:
        token, expires_at = None, None
        try:
            grant = {"grant_type": "client_credentials"}
            status, reply = self._call("GET", "/oauth/v1/generate", params=grant, auth=self._credentials)
            if not reply.get("access_token") or not str(reply.get("expires_in")).isdecimal():
                raise Unreachable(f"no token was given (HTTP {status}); check daraja.consumer_key and consumer_secret")
            token = str(reply["access_token"])
            expires_at = self._app.clock() + timedelta(seconds=int(reply["expires_in"])) - RENEW_EARLY
            return token
        except GatewayError as error:
            raise Unreachable(f"no token was given: {error}") from None
        finally:
            with self._app.db.transaction() as conn:
                access_tokens.end_renewal(conn, self._name, token, expires_at)
