"""The webhook, and the four calls that the Cloud API takes: send, upload, look a file up, and fetch it."""

import asyncio
import hmac
import json
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import partial
from typing import Any
from urllib.parse import quote, urlsplit

import httpx
from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import PlainTextResponse

from bot.channels.base import Channel, TryElsewhere, TryLater, Undelivered, require
from bot.channels.downloading import read_at_most, with_retries
from bot.channels.whatsapp import arrivals, composing, errors, events
from bot.channels.whatsapp.account import examine
from bot.channels.whatsapp.events import CHANNEL, Arrival, Json
from bot.core.callback_auth import is_the_secret, revealed
from bot.core.context import AppContext
from bot.core.http import trust
from bot.core.unit_of_work import UnitOfWork
from bot.media.refusal import Unreadable
from bot.messages import Attachment, Incoming, Media, OutgoingMessage
from config.replies import say
from ledger.store.identity import identities
from ledger.store.identity.accounts import ChatAccount
from ledger.store.identity.identities import Identity
from ledger.store.messaging.queues import INBOX

HOOK = "/hooks/whatsapp"
WINDOW = timedelta(hours=24) - timedelta(minutes=2)  # so that it does not close while a message is on its way
TIMEOUT_S = 20
ALERT_EVERY = timedelta(days=1)  # for each error, since the alert itself may meet it


class WhatsApp(Channel):
    name = CHANNEL

    def __init__(self, app: AppContext) -> None:
        super().__init__(app)
        self._settings = settings = app.settings.whatsapp
        require(settings, CHANNEL, "token", "app_secret", "verify_token", "phone_number_id")
        self._number = f"/{quote(settings.phone_number_id, safe='')}"
        self._alerted_at: dict[int | None, datetime] = {}
        bearer = {"Authorization": f"Bearer {revealed(settings.token).strip()}"}
        self._client = httpx.AsyncClient(base_url=settings.api_url, headers=bearer, timeout=TIMEOUT_S, verify=trust())

    async def stop(self) -> None:
        await super().stop()
        await self._client.aclose()

    async def check(self) -> str:
        return await examine(self._call, self._settings, f"{self.app.settings.web.public_url or ''}{HOOK}")

    def routes(self) -> APIRouter:
        router = APIRouter(include_in_schema=False)

        @router.get(HOOK)
        async def handshake(request: Request) -> PlainTextResponse:
            asked, token = request.query_params, revealed(self._settings.verify_token)
            if asked.get("hub.mode") != "subscribe" or not is_the_secret(asked.get("hub.verify_token"), token):
                raise HTTPException(403, "Wrong verify token")
            return PlainTextResponse(asked.get("hub.challenge", ""))

        @router.post(HOOK)
        async def hook(request: Request) -> dict[str, bool]:
            raw = await request.body()
            signature = hmac.new(revealed(self._settings.app_secret).encode(), raw, "sha256").hexdigest()
            if not is_the_secret(request.headers.get("X-Hub-Signature-256"), f"sha256={signature}"):
                raise HTTPException(403, "Wrong signature")
            if (body := _as_object(raw)) is None:
                raise HTTPException(400, "The body is not a JSON object")
            for incoming in await asyncio.to_thread(self._store, body):
                if incoming.media and incoming.media.ref:
                    self.as_a_courtesy("typing", partial(self._show_typing, incoming.key))
            return {"ok": True}

        return router

    async def parts(self, address: str, outgoing: OutgoingMessage) -> Sequence[OutgoingMessage]:
        if outgoing.purpose == "overdue" and not self._settings.overdue_reminders:
            raise TryElsewhere("overdue reminders are off on WhatsApp")
        reader, language = await asyncio.to_thread(self._reader, address, outgoing)
        if self._window_is_open(reader):
            return composing.free_parts(outgoing, language)
        if outgoing.to is None:
            raise TryElsewhere("a stranger is not worth a template")
        return composing.template_parts(outgoing)

    async def send(self, address: str, part: OutgoingMessage) -> str:
        reader, language = await asyncio.to_thread(self._reader, address, part)
        message = await self._composed(part, reader, language)
        message |= {"to": reader.phone} if reader.phone else {"recipient": reader.address}
        if reader.key_hash:
            message["recipient_identity_key_hash"] = reader.key_hash
        try:
            answer = await self._call("POST", f"{self._number}/messages", json={"messaging_product": CHANNEL} | message)
        except Undelivered as refusal:
            if refusal.code in (errors.WINDOW_CLOSED, errors.IDENTITY_CHANGED) or self._needs_an_alert(refusal.code):
                await asyncio.to_thread(self._learn, reader, refusal)
            if refusal.code == errors.WINDOW_CLOSED and "template" not in message:
                raise TryLater(str(refusal), after_s=0) from None
            raise
        match answer:
            case {"messages": [{"id": message_id}, *_]}:
                return str(message_id)
        raise TryLater("WhatsApp's answer names no message")

    async def download(self, media: Media, most_bytes: int) -> bytes:
        async def fetch() -> bytes:
            found = await self._call("GET", f"/{quote(media.ref, safe='')}")
            if int(found.get("file_size") or 0) > most_bytes:
                raise Unreadable("too_big")
            if not self._may_see_the_token(url := found.get("url", "")):
                raise TryElsewhere(f"{urlsplit(url).hostname} is not among whatsapp.media_hosts")
            return await read_at_most(self._client, url, most_bytes)

        return await with_retries(fetch)

    def _store(self, body: Json) -> list[Incoming]:
        messages, statuses = events.read(body, self._settings.phone_number_id)
        new = []
        with self.app.unit_of_work(CHANNEL) as uow:
            # Statuses go first: one may say that a window had closed, which a message here opens again.
            for status in statuses:
                arrivals.take_status(uow, status)
                self._alert(uow, status.code, errors.described(status.code, status.why))
            for message in messages:
                if not isinstance(message, Arrival):
                    arrivals.take_change(uow, message)
                elif incoming := arrivals.take_message(uow, message):
                    new.append(incoming)
        self.app.announce_work(INBOX)
        return new

    def _learn(self, reader: Identity, refusal: Undelivered) -> None:
        with self.app.unit_of_work(CHANNEL) as uow:
            arrivals.learn_from(uow, identities.of(uow.conn, reader.account), refusal.code)
            self._alert(uow, refusal.code, str(refusal))

    def _alert(self, uow: UnitOfWork, code: int | None, cause: str) -> None:
        """At once, since waiting mends none of these. The audit log has it too, in case no channel reaches an admin."""
        if self._needs_an_alert(code):
            self._alerted_at[code] = uow.now
            uow.trail.record("alarm", part=CHANNEL, cause=cause)
            uow.tell_admins(say("channel.needs_an_admin", cause=cause))

    def _needs_an_alert(self, code: int | None) -> bool:
        last = self._alerted_at.get(code)
        return code in errors.NEED_AN_ADMIN and (last is None or abs(self.app.clock() - last) >= ALERT_EVERY)

    def _reader(self, address: str, outgoing: OutgoingMessage) -> tuple[Identity, str]:
        return identities.of(self.app.db, ChatAccount(CHANNEL, address)), self.language_of(outgoing)

    def _window_is_open(self, reader: Identity) -> bool:
        return reader.last_wrote_at is not None and self.app.clock() - reader.last_wrote_at < WINDOW

    async def _composed(self, part: OutgoingMessage, reader: Identity, language: str) -> Json:
        if part.file:
            return composing.file_message(part.file, await self._upload(part.file), part.text)
        if self._window_is_open(reader):
            return composing.text_message(part, language)
        approved = self._settings.template_languages
        language = language if language in approved else approved[0]
        return composing.template_message(part, self._settings.template_prefix, language)

    async def _upload(self, file: Attachment) -> str:
        mime_type = "text/plain" if file.mime_type.startswith("text/") else file.mime_type  # CSV is not on Meta's list
        form, files = {"messaging_product": CHANNEL, "type": mime_type}, {"file": (file.name, file.content, mime_type)}
        return str((await self._call("POST", f"{self._number}/media", data=form, files=files))["id"])

    async def _show_typing(self, message_id: str) -> None:
        read = {"status": "read", "message_id": message_id, "typing_indicator": {"type": "text"}}
        await self._call("POST", f"{self._number}/messages", json={"messaging_product": CHANNEL} | read)

    def _may_see_the_token(self, url: str) -> bool:
        address, api = urlsplit(url), urlsplit(self._settings.api_url)
        if address.hostname == api.hostname:
            return address.scheme in (api.scheme, "https")
        is_listed = any(f".{address.hostname}".endswith(f".{host}") for host in self._settings.media_hosts)
        return is_listed and address.scheme == "https"

    async def _call(self, method: str, path: str, **options: Any) -> Json:
        try:
            response = await self._client.request(method, path, **options)
        except httpx.HTTPError as outage:
            raise TryLater(f"WhatsApp does not answer ({type(outage).__name__})") from None
        answer = _as_object(response.content)
        if answer is None:
            raise TryLater(f"WhatsApp answered {response.status_code} with no JSON")
        if response.is_success and "error" not in answer:
            return answer
        error = answer["error"] if isinstance(answer.get("error"), dict) else {}
        words = str(error.get("message", "")).replace(revealed(self._settings.token), "[secret]")
        raise errors.exception_for(error.get("code"), words, response.status_code)


def _as_object(raw: bytes) -> Json | None:
    try:
        found = json.loads(raw)
    except (ValueError, RecursionError):
        return None
    return found if isinstance(found, dict) else None
