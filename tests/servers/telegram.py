"""A stand-in for the Bot API, with the limits, errors and forgetfulness of the real one.

with BotApi().running() as telegram:  # `.variables` are the bot's settings
    asha = telegram.user()
    asha.say("/start CODE")
    asha.wait_for("Welcome")
"""

import asyncio
import json
import re
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import count
from urllib.parse import urlsplit
from xml.etree import ElementTree

import httpx
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from tests.servers.loopback import eventually, on_loopback
from tests.servers.mishaps import HANG_UP, Mishaps, hang_up

KEPT_S = {"callback_query": 150}  # anything else is kept for a day
TAP_ANSWER_S = 15
LARGEST_DOWNLOAD = 20 * 2**20
FAR = 1000  # an offset this far beyond the queue is ignored
JSON_FIELDS = {"reply_markup", "allowed_updates", "commands", "scope", "chat_id", "message_id", "offset", "timeout"}


class Refusal(Exception):
    def __init__(self, code, description, **parameters):
        self.body = {"ok": False, "error_code": code, "description": description}
        self.body |= {"parameters": parameters} if parameters else {}


def too_many_requests(seconds):
    return Refusal(429, f"Too Many Requests: retry after {seconds}", retry_after=seconds)


def bad(why):
    return Refusal(400, f"Bad Request: {why}")


@dataclass
class Shown:
    """A message from the bot, as it now stands on the phone."""

    id: int
    text: str
    markup: dict
    file: bytes | None = None
    at: float = field(default_factory=time.perf_counter)

    def __post_init__(self):
        self.first_buttons = self.buttons

    @property
    def buttons(self):
        return {key["text"]: key.get("callback_data") for row in self.markup.get("inline_keyboard", []) for key in row}


class User:
    def __init__(self, api, id):
        self.api, self.id = api, id
        self.who = {"id": id, "is_bot": False, "first_name": "Made-up"}
        self.chat = {"id": id, "type": "private"}
        self.message_ids = count(1)
        self.shown = []
        self.has_started = self.has_blocked = False

    def say(self, text=None, **fields):
        self.has_started = True
        message = {"message_id": next(self.message_ids), "date": self.api.now(), "chat": self.chat, "from": self.who}
        return self.api.queue(message=message | ({"text": text} if text else {}) | fields)

    def edit(self, update, text):
        return self.api.queue(edited_message=update["message"] | {"text": text, "edit_date": self.api.now()})

    def reply(self, shown, text):
        original = {"message_id": shown.id, "date": self.api.now(), "chat": self.chat, "from": self.api.me}
        return self.say(text, reply_to_message=original | {"caption" if shown.file else "text": shown.text})

    def forward(self, text=None, age_s=0, **fields):
        origin = {"type": "hidden_user", "date": self.api.now() - age_s, "sender_user_name": "Somebody"}
        return self.say(text, forward_origin=origin, **fields)

    def say_rich(self, *blocks):
        """Such a message has no `text`."""
        return self.say(rich_message={"blocks": list(blocks)})

    def share_contact(self, phone, of=None):
        return self.say(contact={"phone_number": phone, "first_name": "Made-up", "user_id": of or self.id})

    def send_voice(self, content, duration=3):
        return self.say(voice=self.api.keep(content) | {"duration": duration, "mime_type": "audio/ogg"})

    def send_photo(self, content, **fields):
        """Give several the same `media_group_id` for an album."""
        large, small = self.api.keep(content), self.api.keep(b"thumbnail")
        return self.say(photo=[large | {"width": 900, "height": 900}, small | {"width": 90, "height": 90}], **fields)

    def tap(self, data, deleted=False):
        """Any data at all, as a real client can."""
        prompt = next((shown.id for shown in self.shown if data in shown.first_buttons.values()), 1)
        message = {"message_id": prompt, "chat": self.chat, "date": 0 if deleted else self.api.now()}
        tap = {"id": str(next(self.api.serials)), "from": self.who, "chat_instance": "1", "data": data}
        self.api.unanswered_taps[tap["id"]] = self.api.now()
        return self.api.queue(callback_query=tap | {"message": message})

    def block(self, blocked=True, quietly=False):
        self.has_blocked = blocked
        old, new = ("member", "kicked") if blocked else ("kicked", "member")
        states = {f"{age}_chat_member": {"user": self.api.me, "status": s} for age, s in (("old", old), ("new", new))}
        if not quietly:
            self.api.queue(my_chat_member={"chat": self.chat, "from": self.who, "date": self.api.now()} | states)

    def got(self, words):
        return [shown for shown in self.shown if words in shown.text]

    def wait_for(self, words, times=1):
        """The message that holds these words for the nth time."""
        try:
            return eventually(lambda: self.got(words)[times - 1 :])[0]
        except AssertionError:
            raise AssertionError(f"{words!r} is not {times} times in {[one.text for one in self.shown]}") from None


class BotApi:
    token = "7000001:made-up-SECRET_for-tests"
    me = {"id": 7000001, "is_bot": True, "first_name": "Hesabu", "username": "hesabu_test_bot"}
    url = None

    def __init__(self):
        self._poller, self._loop, self._lock = None, None, threading.Lock()
        self.site = Starlette(
            routes=[
                Route("/bot{token}/{method}", self._call, methods=["GET", "POST"]),
                Route("/file/bot{token}/files/{id}", self._download),
            ]
        )
        self.reset()

    def reset(self, clock=time.time):
        self.clock = clock
        self.mishaps = Mishaps()
        self.users, self.files, self.menus, self.unanswered_taps = {}, {}, {}, {}
        self.updates, self.refusals = [], []  # what is not yet acknowledged; each 400 given
        self.update_ids, self.serials = count(500_000), count(9001)
        self.allowed_updates, self.webhook = None, None
        self.on_message = lambda user, shown: None

    @contextmanager
    def running(self):
        with on_loopback(self.site) as self.url:
            try:
                yield self
            finally:
                self.end_long_poll()

    @property
    def variables(self):
        return {"HESABU_TELEGRAM__TOKEN": self.token, "HESABU_TELEGRAM__API_URL": self.url}

    def now(self):
        return int(self.clock())

    def group(self):
        """Its `chat` goes in what a user says there, and its `shown` is what the bot wrote there."""
        group = User(self, -next(self.serials))
        group.chat["type"], group.has_started, self.users[group.id] = "supergroup", True, group
        return group

    def user(self):
        user = User(self, 5_000_000_000 + next(self.serials))
        self.users[user.id] = user
        return user

    def keep(self, content):
        id = f"file{next(self.serials)}"
        self.files[id] = content
        return {"file_id": id, "file_unique_id": id, "file_size": len(content)}

    def queue(self, **body):
        with self._lock:
            update = {"update_id": next(self.update_ids)} | body
            if not self.allowed_updates or body.keys() <= set(self.allowed_updates):
                self.updates.append((self.now() + KEPT_S.get(next(iter(body)), 86_400), update))
        self.end_long_poll()
        return update

    def end_long_poll(self):
        if poller := self._poller:
            self._loop.call_soon_threadsafe(poller.set)

    def push(self):
        """One round of webhook deliveries. What does not get a 2xx stays for the next."""
        for update in self._waiting():
            headers = {"X-Telegram-Bot-Api-Secret-Token": self.webhook.get("secret_token", "")}
            with suppress(httpx.TransportError):
                if httpx.post(self.webhook["url"], json=update, headers=headers, verify=False).is_success:
                    self.updates = [kept for kept in self.updates if kept[1] is not update]

    def _waiting(self, offset=0):
        with self._lock:
            if self.updates and offset > self.updates[-1][1]["update_id"] + FAR:
                offset = 0
            self.updates = [kept for kept in self.updates if kept[0] > self.now() and kept[1]["update_id"] >= offset]
            return [update for _, update in self.updates]

    async def _call(self, request):
        method = request.path_params["method"]
        try:
            if request.path_params["token"] != self.token:
                raise Refusal(401, "Unauthorized")
            asked = await _parameters(request)
            if isinstance(mishap := self.mishaps.next(method), Refusal):
                raise mishap
            if not (handler := getattr(self, "_on_" + re.sub("([A-Z])", r"_\1", method).lower(), None)):
                raise Refusal(404, "Not Found")
            result = await handler(asked)
        except ClientDisconnect:  # the bot was killed in mid-call
            return Response(status_code=400)
        except Refusal as refusal:
            self.refusals += [refusal.body["description"]] if refusal.body["error_code"] == 400 else []
            return JSONResponse(refusal.body, refusal.body["error_code"])
        return hang_up() if mishap is HANG_UP else JSONResponse({"ok": True, "result": result})

    async def _download(self, request):
        content = request.path_params["token"] == self.token and self.files.get(request.path_params["id"])
        return Response(content) if content and not self.mishaps.next("download") else Response(status_code=404)

    async def _on_get_updates(self, asked):
        if self.webhook:
            raise Refusal(409, "Conflict: can't use getUpdates method while webhook is active")
        self.allowed_updates = asked.get("allowed_updates", self.allowed_updates)
        earlier, mine, self._loop = self._poller, asyncio.Event(), asyncio.get_running_loop()
        self._poller = mine
        if earlier:
            earlier.set()
        if not self._waiting(asked.get("offset", 0)):
            with suppress(TimeoutError):
                await asyncio.wait_for(mine.wait(), min(asked.get("timeout", 0), 50))
        if self._poller is not mine:
            raise Refusal(409, "Conflict: terminated by other getUpdates request")
        self._poller = None
        return self._waiting()[: int(asked.get("limit", 100))]

    async def _on_get_me(self, asked):
        return self.me

    async def _on_set_webhook(self, asked):
        if not re.fullmatch(r"[\w-]{1,256}", asked.get("secret_token", "none"), re.ASCII):
            raise bad("secret token contains unallowed characters")
        self.webhook, self.allowed_updates = asked, asked.get("allowed_updates", self.allowed_updates)
        return True

    async def _on_delete_webhook(self, asked):
        self.webhook = None
        self.updates = [] if asked.get("drop_pending_updates") in (True, "true") else self.updates
        return True

    async def _on_get_webhook_info(self, asked):
        url = self.webhook["url"] if self.webhook else ""
        return {"url": url, "has_custom_certificate": False, "pending_update_count": len(self.updates)}

    async def _on_send_message(self, asked):
        if not asked.get("text", "").strip():
            raise bad("message text is empty")
        return self._show(asked, asked["text"], 4096)

    async def _on_send_photo(self, asked):
        return self._show(asked, asked.get("caption", ""), 1024, asked["photo"])

    async def _on_send_document(self, asked):
        return self._show(asked, asked.get("caption", ""), 1024, asked["document"])

    async def _on_send_chat_action(self, asked):
        return bool(self._reader(asked))

    async def _on_edit_message_reply_markup(self, asked):
        shown = next((one for one in self._reader(asked).shown if one.id == asked["message_id"]), None)
        if shown is None or shown.markup == asked.get("reply_markup", {}):
            raise bad("message is not modified" if shown else "message to edit not found")
        shown.markup = asked.get("reply_markup", {})
        return True

    async def _on_answer_callback_query(self, asked):
        if self.now() - self.unanswered_taps.get(asked["callback_query_id"], 0) > TAP_ANSWER_S:
            raise bad("query is too old and response timeout expired or query ID is invalid")
        del self.unanswered_taps[asked["callback_query_id"]]
        return True

    async def _on_set_my_commands(self, asked):
        menu = {entry["command"]: entry["description"] for entry in asked["commands"]}
        if not all(re.fullmatch(r"[a-z0-9_]{1,32}", name) and 0 < len(words) <= 256 for name, words in menu.items()):
            raise bad("BOT_COMMAND_INVALID")
        self.menus[asked.get("scope", {}).get("chat_id")] = menu
        return True

    async def _on_get_file(self, asked):
        id = asked["file_id"]
        if id not in self.files or len(self.files[id]) > LARGEST_DOWNLOAD:
            raise bad("file is too big" if id in self.files else "invalid file_id")
        return {"file_id": id, "file_unique_id": id, "file_size": len(self.files[id]), "file_path": f"files/{id}"}

    def _reader(self, asked):
        user = self.users.get(asked["chat_id"])
        if user is None or not user.has_started:
            raise Refusal(403, "Forbidden: bot can't initiate conversation with a user")
        if user.has_blocked:
            raise Refusal(403, "Forbidden: bot was blocked by the user")
        return user

    def _show(self, asked, text, longest, file=None):
        user, markup = self._reader(asked), asked.get("reply_markup", {})
        if len(text.encode("utf-16-le")) > 2 * longest:
            raise bad("message is too long")
        _check_entities(text, asked.get("parse_mode"))
        for row in markup.get("inline_keyboard", []):
            for key in row:
                _check_button(key)
        shown = Shown(next(user.message_ids), text, markup, file)
        user.shown.append(shown)
        self.on_message(user, shown)
        return {"message_id": shown.id, "date": self.now(), "chat": user.chat, "from": self.me, "text": text}


async def _parameters(request):
    if request.headers.get("content-type", "").startswith("application/json"):
        return await request.json()
    async with request.form() as form:
        fields = {name: value if isinstance(value, str) else await value.read() for name, value in form.items()}
    return {name: json.loads(value) if name in JSON_FIELDS else value for name, value in fields.items()}


def _check_entities(text, parse_mode):
    if parse_mode == "MarkdownV2" and re.search(r"(?<!\\)[.!#+={}-]", text):
        raise bad("can't parse entities")
    if parse_mode == "HTML":
        try:
            ElementTree.fromstring(f"<text>{text}</text>")
        except ElementTree.ParseError:
            raise bad("can't parse entities") from None


def _check_button(key):
    if "url" in key and urlsplit(key["url"]).scheme not in ("http", "https", "tg"):
        raise bad(f"inline keyboard button URL '{key['url']}' is invalid: Unsupported URL protocol")
    if "url" not in key and not 0 < len(key.get("callback_data", "").encode()) <= 64:
        raise bad("BUTTON_DATA_INVALID")
