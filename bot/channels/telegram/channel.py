"""The library's `Bot` with our own polling loop, since its `Updater` acknowledges an update before it is stored."""

import asyncio
import hmac
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from typing import Any

import httpx
import structlog
from fastapi import APIRouter, HTTPException, Request
from telegram import Bot, BotCommandScopeChat, Message, error
from telegram.constants import ChatAction, MessageLimit
from telegram.ext import AIORateLimiter, ExtBot
from telegram.request import HTTPXRequest

from bot.channels.base import LONGEST_CALL_S, Channel, TryElsewhere, TryLater, Unreachable
from bot.channels.downloading import read_at_most, with_retries
from bot.channels.splitting import cut
from bot.channels.telegram import groups, keyboards, updates
from bot.channels.telegram.updates import CHANNEL, WANTED, Update
from bot.core.callback_auth import is_the_secret, revealed
from bot.core.context import AppContext
from bot.core.http import trust
from bot.media.refusal import Unreadable
from bot.messages import Media, OutgoingMessage
from config.errors import UserError
from ledger.store.identity import people
from ledger.store.messaging.queues import INBOX

HOOK = "/hooks/telegram"
SECRET_HEADER = "X-Telegram-Bot-Api-Secret-Token"
POLLING = "telegram polling"  # it can fail while sending works
LONG_POLL_S = 25
SHORTEST_EMPTY_POLL_S = 0.05  # in case something between us and Telegram answers at once
WAITS_S = (0.2, 0.5, 1, 2, 5)  # after each failed poll in a row
TIMEOUT_S = 15
LONGEST_REASON = 300
SHARE_FOR_NOTICES = 0.8  # of the rate limit, so that a reply never queues for it
TOKEN_REFUSED = "Telegram refuses telegram.token (HESABU_TELEGRAM__TOKEN). Copy it from BotFather again."
WEBHOOK_IS_SET = 'A webhook has this bot\'s messages. To take them over here, set telegram.mode = "polling".'

log = structlog.get_logger()


class Telegram(Channel):
    name = CHANNEL

    def __init__(self, app: AppContext) -> None:
        super().__init__(app)
        self._settings = settings = app.settings.telegram
        self._token = revealed(settings.token)
        self._next_notice_at = 0.0
        if settings.mode == "webhook" and not app.settings.web.public_url:
            raise UserError("Telegram's webhook needs web.public_url (HESABU_WEB__PUBLIC_URL).")
        # `Bot.get_updates` fails a whole batch for one update that it cannot parse.
        warnings.filterwarnings("ignore", message=r"Please use 'Bot\.getUpdates'")

        self._files = httpx.AsyncClient(verify=trust(), timeout=TIMEOUT_S)
        self._requests = [HTTPXRequest(read_timeout=TIMEOUT_S, httpx_kwargs={"verify": trust()}) for _ in range(2)]
        wiring: dict[str, Any] = {
            "base_url": f"{settings.api_url}/bot",
            "base_file_url": f"{settings.api_url}/file/bot",
            "get_updates_request": self._requests[0],
        }
        # Messages have their own connections and the whole of the rate limit, so no optional call delays one.
        self._bot = Bot(self._token, request=self._requests[0], **wiring)
        limiter = AIORateLimiter(overall_max_rate=settings.messages_a_second)
        self._sender = ExtBot(self._token, request=self._requests[1], rate_limiter=limiter, **wiring)
        self._groups = groups.Groups(self._bot)

    async def start(self) -> None:
        try:
            await asyncio.wait_for(self._bot.get_me(), TIMEOUT_S)
        except error.InvalidToken:
            raise UserError(TOKEN_REFUSED) from None
        except (error.TelegramError, TimeoutError) as outage:
            log.warning("Telegram does not answer, and will be tried again", why=self._without_token(outage))
        self.as_a_courtesy("menu", partial(self._bot.set_my_commands, keyboards.strangers_menu()))

    async def stop(self) -> None:
        await super().stop()
        await self._files.aclose()
        for request in self._requests:
            await request.shutdown()

    async def check(self) -> str:
        with self._as_user_error():
            me, hook = await self._bot.get_me(), await self._bot.get_webhook_info()
        if self._settings.mode != "webhook":
            if hook.url and self._settings.mode is None:
                raise UserError(WEBHOOK_IS_SET)
            return f"@{me.username}, by polling"
        if hook.last_error_message and hook.pending_update_count:
            raise UserError(f"Telegram cannot reach {hook.url}: {hook.last_error_message}. Check web.public_url.")
        return f"@{me.username}, by webhook"

    def routes(self) -> APIRouter:
        router = APIRouter(include_in_schema=False)

        @router.post(HOOK)
        async def hook(request: Request) -> dict[str, bool]:
            if not is_the_secret(request.headers.get(SECRET_HEADER), self._webhook_secret()):
                raise HTTPException(403, "Wrong secret")
            try:
                update = await request.json()
            except ValueError:
                update = None
            if not isinstance(update, dict):
                raise HTTPException(400, "The body is not an update")
            await self._take([update])
            return {"ok": True}

        return router

    async def listen(self) -> None:
        failures, offset, is_set_up = 0, None, False
        while True:
            try:
                if not is_set_up:
                    await asyncio.wait_for(self._set_webhook_up_or_down(), LONGEST_CALL_S)
                    is_set_up = True
                if self._settings.mode == "webhook":
                    return
                offset, failures = await self._poll(offset), 0
                self.app.failures.note(POLLING, None)
            except Exception as failure:
                log.error("no updates from Telegram", why=self._without_token(failure))
                self.app.failures.note(POLLING, self._without_token(failure))
                asked_s = _wait_s(failure) if isinstance(failure, error.RetryAfter) else 0
                await asyncio.sleep(asked_s or WAITS_S[min(failures, len(WAITS_S) - 1)])
                failures += 1

    async def parts(self, address: str, outgoing: OutgoingMessage) -> Sequence[OutgoingMessage]:
        return cut(outgoing, MessageLimit.MAX_TEXT_LENGTH, MessageLimit.MAX_TEXT_LENGTH)

    async def send(self, address: str, part: OutgoingMessage) -> str:
        if part.menu_for:
            self.as_a_courtesy("menu", partial(self._show_menu, address, part))
        if part.purpose != "reply":
            await self._pace_notices()
        with self._as_undelivered():
            sent = await self._post(int(address), part)
        return f"{address}:{sent.message_id}"

    def remove_buttons(self, message_id: str) -> None:
        chat, message = map(int, message_id.split(":"))
        self.as_a_courtesy("removing buttons", partial(self._bot.edit_message_reply_markup, chat, message))

    async def download(self, media: Media, most_bytes: int) -> bytes:
        async def fetch() -> bytes:
            try:
                with self._as_undelivered():
                    file = await self._bot.get_file(media.ref)
            except TryElsewhere as refusal:
                raise Unreadable("too_big" if "too big" in str(refusal) else "not_fetched") from None
            if (file.file_size or 0) > most_bytes:
                raise Unreadable("too_big")
            return await read_at_most(self._files, file.file_path or "", most_bytes)

        return await with_retries(fetch)

    async def _pace_notices(self) -> None:
        start = max(self._next_notice_at, time.monotonic())
        self._next_notice_at = start + 1 / (self._settings.messages_a_second * SHARE_FOR_NOTICES)
        await asyncio.sleep(start - time.monotonic())

    async def _set_webhook_up_or_down(self) -> None:
        if self._settings.mode == "webhook":
            url = f"{self.app.settings.web.public_url}{HOOK}"
            await self._bot.set_webhook(url, allowed_updates=WANTED, secret_token=self._webhook_secret())
        elif self._settings.mode == "polling":
            await self._bot.delete_webhook()

    def _webhook_secret(self) -> str:
        """With none set it is made from the token, so that every process has the same one."""
        if self._settings.webhook_secret or self._settings.mode != "webhook":
            return revealed(self._settings.webhook_secret)
        return hmac.new(self._token.encode(), b"webhook", "sha256").hexdigest()

    async def _poll(self, offset: int | None) -> int | None:
        """The next offset acknowledges this batch. It comes from the batch alone, since ids can start again lower."""
        asked, began = {"offset": offset, "timeout": LONG_POLL_S, "allowed_updates": WANTED}, time.monotonic()
        async with asyncio.timeout(LONG_POLL_S + TIMEOUT_S):
            batch = await self._bot.do_api_request("getUpdates", asked, read_timeout=None)
        if not batch:
            await asyncio.sleep(began + SHORTEST_EMPTY_POLL_S - time.monotonic())
            return None
        await self._take(batch)
        return int(batch[-1]["update_id"]) + 1

    async def _take(self, batch: Sequence[Update]) -> None:
        bot_id = self._token.partition(":")[0] if ":" in self._token else "bot"
        new = await self.app.write(updates.store_all, batch, bot_id, self.app.clock())
        self.app.announce_work(INBOX)
        for tap in updates.tap_ids(batch):
            self.as_a_courtesy("answering a tap", partial(self._bot.answer_callback_query, tap))
        for chat in {incoming.address for incoming in new if incoming.media and incoming.media.ref}:
            self.as_a_courtesy("typing", partial(self._bot.send_chat_action, int(chat), ChatAction.TYPING))
        for message in filter(None, map(groups.group_message, batch)):
            self.as_a_courtesy("answering in a group", partial(self._groups.answer, message))

    async def _post(self, chat: int, part: OutgoingMessage) -> Message:
        """With no parse mode, so that nobody's words can become markup."""
        file, markup = part.file, keyboards.keyboard_of(part)
        if file is None:
            return await self._sender.send_message(chat, part.text, reply_markup=markup, disable_web_page_preview=True)
        send = self._sender.send_photo if file.mime_type.startswith("image/") else self._sender.send_document
        return await send(chat, file.content, caption=part.text or None, filename=file.name, reply_markup=markup)

    async def _show_menu(self, address: str, part: OutgoingMessage) -> None:
        reader = await asyncio.to_thread(people.get, self.app.db, part.to or "")
        menu = keyboards.menu_of(self.app.actions.values(), part.menu_for or reader.role, reader.language)
        await self._bot.set_my_commands(menu, scope=BotCommandScopeChat(int(address)))

    @contextmanager
    def _as_undelivered(self) -> Iterator[None]:
        try:
            yield
        except error.RetryAfter as busy:
            raise TryLater("Telegram asks for a pause", _wait_s(busy)) from None
        except error.Forbidden as refusal:
            raise Unreachable(self._without_token(refusal)) from None
        except error.BadRequest as refusal:  # before its parent, NetworkError
            raise TryElsewhere(self._without_token(refusal)) from None
        except error.TelegramError as outage:
            raise TryLater(self._without_token(outage)) from None

    @contextmanager
    def _as_user_error(self) -> Iterator[None]:
        try:
            yield
        except error.InvalidToken:
            raise UserError(TOKEN_REFUSED) from None
        except error.TelegramError as outage:
            why = self._without_token(outage)
            raise UserError(f"{self._settings.api_url} does not answer ({why}). Check telegram.api_url.") from None

    def _without_token(self, failure: Exception) -> str:
        """What can be logged or stored of it. A proxy's error page may quote the address, which holds the token."""
        if isinstance(failure, error.InvalidToken):
            return TOKEN_REFUSED
        if isinstance(failure, error.Conflict):
            is_a_webhook = "webhook" in failure.message.lower()
            return WEBHOOK_IS_SET if is_a_webhook else "Another program is polling with this bot's token."
        why = str(failure) or type(failure).__name__
        return why.replace(self._token.rpartition(":")[2], "[secret]")[:LONGEST_REASON]


def _wait_s(busy: error.RetryAfter) -> float:
    with warnings.catch_warnings(action="ignore"):  # that it is going to be a timedelta
        wait = busy.retry_after
    return wait.total_seconds() if isinstance(wait, timedelta) else wait
