"""The callbacks' addresses, and sending. Nothing signs a callback, so its address holds a secret."""

import asyncio
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

import httpx
from fastapi import APIRouter, HTTPException, Request

from bot.channels.base import Channel, TryElsewhere, TryLater, Undelivered, require
from bot.channels.sms import callbacks, codes, gsm
from bot.channels.sms.callbacks import CHANNEL
from bot.core.callback_auth import is_from, is_the_secret, revealed
from bot.core.context import AppContext
from bot.core.http import trust
from bot.messages import OutgoingMessage, Purpose
from config.errors import UserError
from config.replies import say
from ledger.people import Person
from ledger.store.identity.accounts import ChatAccount
from ledger.store.messaging import deliveries
from ledger.store.messaging.queues import INBOX

CALLBACKS = {"inbound": callbacks.take_message, "delivery": callbacks.take_report, "opt-out": callbacks.take_opt_out}
FALLS_BACK = ("receipt", "reminder", "overdue")
ACCEPTED = (100, 101, 102)
TEMPORARY = (402, 405, 500, 501, 502)  # a wrong short code, no balance, and the gateway's own faults
WRONG_SENDER = "InvalidSenderId"
MOST_MESSAGES = 2  # for one message, unless it is a card, which must be seen whole
MOST_TO_A_STRANGER = 3  # in a day. Each costs money, and anybody can pose as any number.
TIMEOUT_S = 20


class Sms(Channel):
    name = CHANNEL
    is_last_resort = True

    def __init__(self, app: AppContext) -> None:
        super().__init__(app)
        self._settings = settings = app.settings.sms
        require(settings, CHANNEL, "api_key", "username", "callback_secret")
        headers = {"apiKey": revealed(settings.api_key).strip(), "Accept": "application/json"}
        self._client = httpx.AsyncClient(base_url=settings.api_url, headers=headers, timeout=TIMEOUT_S, verify=trust())

    async def stop(self) -> None:
        await super().stop()
        await self._client.aclose()

    async def check(self) -> str:
        try:
            account = await self._call("GET", "/version1/user", params={"username": self._settings.username})
        except Undelivered as failure:
            raise UserError(f"{failure}. Check sms.api_key, username and api_url.") from None
        balance = account.get("UserData", {}).get("balance", "unknown")
        replies = self._settings.short_code or "no short code (sms.short_code), so nobody can reply"
        return f"{self._settings.username}, balance {balance}, from {replies}"

    def routes(self) -> APIRouter:
        router = APIRouter(include_in_schema=False)

        @router.post("/hooks/sms/{secret}/{callback}")
        async def hook(secret: str, callback: str, request: Request) -> dict[str, bool]:
            networks = self._settings.callback_networks
            if not is_the_secret(secret, revealed(self._settings.callback_secret)) or not is_from(networks, request):
                raise HTTPException(403, "Wrong address")
            if callback not in CALLBACKS:
                raise HTTPException(404, f"The callbacks are {', '.join(CALLBACKS)}")
            async with request.form(max_files=0) as posted:
                form = {name: str(value).replace("\0", " ") for name, value in posted.items()}
            try:
                await self.app.write(CALLBACKS[callback], form, self.app.clock())
            except ValueError as fault:
                raise HTTPException(400, str(fault)) from None
            self.app.announce_work(INBOX)
            return {"ok": True}

        return router

    def fallback_address(self, person: Person, purpose: Purpose) -> str | None:
        return person.phone if purpose in FALLS_BACK and person.is_active and not person.is_staff else None

    async def parts(self, address: str, outgoing: OutgoingMessage) -> Sequence[OutgoingMessage]:
        if outgoing.to is None and await asyncio.to_thread(self._sent_in_a_day, address) >= MOST_TO_A_STRANGER:
            raise TryElsewhere("this stranger has been answered enough for a day")
        language = await asyncio.to_thread(self.language_of, outgoing)
        endings = [say("channel.no_files")] if outgoing.file and outgoing.purpose not in FALLS_BACK else []
        how_to_answer = []
        if outgoing.buttons:
            how_to_answer = await self.app.write(
                codes.instructions, address, outgoing, self.app.clock(), self.app.actions
            )
        lines = [outgoing.text, *(phrase.render(language) for phrase in (*endings, *how_to_answer))]
        texts = gsm.messages(gsm.plain("\n".join(lines)))
        if len(texts) > MOST_MESSAGES and not how_to_answer:
            texts = [*texts[:MOST_MESSAGES], gsm.plain(say("channel.cut_short").render(language))]
        return [OutgoingMessage(to=outgoing.to, text=text) for text in texts]

    async def send(self, address: str, part: OutgoingMessage) -> str:
        form = {"username": self._settings.username, "to": address, "message": part.text, "bulkSMSMode": "1"}
        if self._settings.short_code:
            form["from"] = self._settings.short_code
        answer = (await self._call("POST", "/version1/messaging", data=form)).get("SMSMessageData", {})
        if not answer.get("Recipients"):
            why = f"the SMS was refused: {answer.get('Message')}"
            raise TryLater(why) if answer.get("Message") == WRONG_SENDER else TryElsewhere(why)
        recipient = answer["Recipients"][0]
        if recipient.get("statusCode") in ACCEPTED:
            return str(recipient["messageId"])
        why = f"the SMS was refused: {recipient.get('status')}"
        raise TryLater(why) if recipient.get("statusCode") in TEMPORARY else TryElsewhere(why)

    def _sent_in_a_day(self, address: str) -> int:
        a_day_ago = self.app.clock() - timedelta(days=1)
        return deliveries.count_to(self.app.db, ChatAccount(CHANNEL, address), a_day_ago)

    async def _call(self, method: str, path: str, **options: Any) -> dict[str, Any]:
        try:
            response = await self._client.request(method, path, **options)
            answer: dict[str, Any] = response.raise_for_status().json()
        except httpx.HTTPStatusError as refusal:
            status = refusal.response.status_code
            raise (TryElsewhere if status == 400 else TryLater)(f"Africa's Talking answered {status}") from None
        except (httpx.HTTPError, ValueError) as outage:
            raise TryLater(f"Africa's Talking does not answer ({type(outage).__name__})") from None
        return answer
