"""A stand-in for the WhatsApp Cloud API, with the limits, window and late failures of the real one."""

import hmac
import json
import re
import time
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count

import httpx
from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from tests.servers.loopback import on_loopback
from tests.servers.mishaps import HANG_UP, Mishaps, hang_up

WINDOW_S, URL_LASTS_S, MEDIA_LASTS_S = 86_400, 300, 7 * 86_400
UPLOADS = ("image/jpeg", "image/png", "application/pdf", "text/plain")


class Refusal(Exception):
    def __init__(self, code, message="Refused", status=400):
        self.code, self.status = code, status
        self.body = {"error": {"message": message, "type": "OAuthException", "code": code, "fbtrace_id": "A1"}}


def demand(condition, what):
    if not condition:
        raise Refusal(100, f"Invalid parameter: {what}")


@dataclass
class Shown:
    """Nothing edits it, so its buttons stay live."""

    id: str
    kind: str
    text: str
    first_buttons: dict
    body: dict


class User:
    def __init__(self, api, phone):
        self.api, self.number = api, phone and phone.lstrip("+")
        self.user_id = f"KE.{next(api.serials)}"
        self.key_hash, self.last_wrote = None, 0
        self.shown = []

    def message(self, kind, content, age_s=0, **fields):
        """One change's worth, for `CloudApi.post`."""
        self.last_wrote = max(self.last_wrote, self.api.now() - age_s)
        contact = {"wa_id": self.number, "user_id": self.user_id, "identity_key_hash": self.key_hash}
        message = {"from": self.number, "from_user_id": self.user_id, "type": kind, kind: content}
        message |= {"id": f"wamid.IN{next(self.api.serials)}", "timestamp": str(self.api.now() - age_s)} | fields
        return {"contacts": [_present(contact)], "messages": [_present(message)]}

    def text(self, body, **fields):
        return self.message("text", {"body": body}, **fields)

    def say(self, body, **fields):
        self.api.post(self.text(body, **fields))

    def reply(self, shown, body):
        self.say(body, context={"from": "254700000100", "id": shown.id})

    def tap(self, data):
        prompt = next((shown for shown in self.shown if data in shown.first_buttons.values()), None)
        if prompt and prompt.kind == "template":
            self.api.post(self.message("button", {"payload": data, "text": "Show"}))
        else:
            shape = "list_reply" if prompt and prompt.kind == "list" else "button_reply"
            self.api.post(self.message("interactive", {"type": shape, shape: {"id": data, "title": "Any"}}))

    def status(self, message_id, status, code=None):
        """With no `contacts`, as the real one sends a failure."""
        names = {"recipient_id": self.number, "recipient_user_id": self.user_id}
        errors = code and [{"code": code, "title": "Not delivered", "error_data": {"details": "Made up"}}]
        found = {"id": message_id, "status": status, "timestamp": str(self.api.now()), "errors": errors} | names
        return {"statuses": [_present(found)]}


class CloudApi:
    token, app_secret, verify_token, number_id = "made-up-access-token", "made-up-app-secret", "made-up-verify", "3300"
    url = bot_url = None

    def __init__(self, templates):
        self.approved = templates  # (name, language) -> body
        self._client = httpx.Client(verify=False, timeout=30)
        self.site = Starlette(
            routes=[
                Route(f"/v26.0/{self.number_id}", self._guarded(self._number)),
                Route(f"/v26.0/{self.number_id}/messages", self._guarded(self._messages), methods=["POST"]),
                Route(f"/v26.0/{self.number_id}/media", self._guarded(self._upload), methods=["POST"]),
                Route("/v26.0/2200/subscribed_apps", self._guarded(self._subscribed_apps)),
                Route("/v26.0/{id}", self._guarded(self._look_up)),
                Route("/files/{id}/{issued:int}", self._guarded(self._download)),
            ]
        )
        self.reset()

    def reset(self, clock=time.time):
        self.clock, self.serials, self.mishaps = clock, count(4400), Mishaps()
        self.templates, self.users, self.files = dict(self.approved), [], {}
        self.refusals, self.late_statuses, self.unacknowledged, self.downloads = [], [], [], 0
        self.media_url = None  # in place of its own address
        self.subscribed_apps, self.health = [{"whatsapp_business_api_data": {"id": "1100"}}], {}

    @contextmanager
    def running(self):
        with on_loopback(self.site) as self.url, self._client:
            yield self

    @property
    def variables(self):
        values = {"TOKEN": self.token, "APP_SECRET": self.app_secret, "VERIFY_TOKEN": self.verify_token}
        values |= {"PHONE_NUMBER_ID": self.number_id, "API_URL": f"{self.url}/v26.0"}
        return {f"HESABU_WHATSAPP__{name}": value for name, value in values.items()}

    def now(self):
        return int(self.clock())

    def user(self, phone=None):
        self.users.append(User(self, phone))
        return self.users[-1]

    def keep(self, content):
        id = f"media{next(self.serials)}"
        self.files[id] = content, self.now()
        return id

    def handshake(self, token):
        asked = {"hub.mode": "subscribe", "hub.verify_token": token, "hub.challenge": "1158201444"}
        return self._client.get(f"{self.bot_url}/hooks/whatsapp", params=asked)

    def post(self, *changes, number_id=None, **signing):
        """Each change goes in an entry of its own."""
        ours = {"messaging_product": "whatsapp", "metadata": {"phone_number_id": number_id or self.number_id}}
        entries = [{"id": "2200", "changes": [{"field": "messages", "value": ours | change}]} for change in changes]
        body = {"object": "whatsapp_business_account", "entry": entries}
        return self.post_raw(json.dumps(body, ensure_ascii=False, indent=1).encode(), **signing)

    def post_raw(self, raw, secret=app_secret):
        signed = secret and {"X-Hub-Signature-256": f"sha256={hmac.new(secret.encode(), raw, 'sha256').hexdigest()}"}
        try:
            status = self._client.post(f"{self.bot_url}/hooks/whatsapp", content=raw, headers=signed).status_code
        except httpx.TransportError:
            status = None
        self.unacknowledged += [] if status == 200 else [raw]
        return status

    def retry(self):
        waiting, self.unacknowledged = self.unacknowledged, []
        for raw in waiting:
            self.post_raw(raw)

    def report_late_statuses(self):
        statuses, self.late_statuses = self.late_statuses, []
        self.post(*statuses)
        return statuses

    def _guarded(self, handler):
        async def guarded(request):
            try:
                if request.headers.get("authorization") != f"Bearer {self.token}":
                    raise Refusal(190, "Invalid OAuth access token", 401)
                if isinstance(mishap := self.mishaps.next(handler.__name__.lstrip("_")), Refusal):
                    raise mishap
                answer = await handler(request)
            except Refusal as refusal:
                self.refusals.append(refusal.body["error"])
                return JSONResponse(refusal.body, refusal.status)
            if mishap is HANG_UP:
                return hang_up()
            return answer if isinstance(answer, Response) else JSONResponse(answer)

        return guarded

    async def _number(self, request):
        account = {"entity_type": "WABA", "id": "2200", "can_send_message": "AVAILABLE"} | self.health
        known = {"display_phone_number": "+254 700 000100", "health_status": {"entities": [account]}}
        return {"id": self.number_id} | {name: known[name] for name in request.query_params["fields"].split(",")}

    async def _subscribed_apps(self, request):
        return {"data": self.subscribed_apps}

    async def _messages(self, request):
        body = await request.json()
        demand(body.get("messaging_product") == "whatsapp", "messaging_product")
        if body.get("status") == "read":
            return {"success": True}
        demand("recipient" in body or body["to"].startswith("+"), "to")
        named = (
            one for one in self.users[::-1] if body.get("to", body.get("recipient")) in (f"+{one.number}", one.user_id)
        )
        if (user := next(named, None)) is None:
            raise Refusal(131026, "Message undeliverable")
        if body.get("recipient_identity_key_hash", user.key_hash) != user.key_hash:
            raise Refusal(137000, "Identity key mismatch")
        shown = Shown(f"wamid.OUT{next(self.serials)}", *self._content(body["type"], body[body["type"]]), body)
        if shown.kind != "template" and self.now() - user.last_wrote >= WINDOW_S:
            self.late_statuses.append(user.status(shown.id, "failed", 131047))
        else:
            user.shown.append(shown)
        return {"contacts": [{"input": user.number, "wa_id": user.number}], "messages": [{"id": shown.id}]}

    def _content(self, kind, content):
        if kind == "text":
            demand(0 < len(content["body"]) <= 4096, "text.body")
            return kind, content["body"], {}
        if kind == "interactive":
            demand(0 < len(content["body"]["text"]) <= 1024, "body.text")
            buttons = _buttons if content["type"] == "button" else _rows
            return content["type"], content["body"]["text"], buttons(content["action"])
        if kind == "template":
            return kind, *self._filled(content)
        demand(kind in ("image", "document") and content["id"] in self.files, "media id")
        demand(len(content.get("caption", "")) <= 1024, "caption")
        return kind, content.get("caption", ""), {}

    def _filled(self, template):
        if (text := self.templates.get((template["name"], template["language"]["code"]))) is None:
            raise Refusal(132001, "Template name does not exist in the translation", 404)
        given = {component["type"]: component["parameters"] for component in template["components"]}
        values = [parameter["text"] for parameter in given["body"]]
        if len(values) != text.count("{{") or ("button" in given) != template["name"].endswith("waiting"):
            raise Refusal(132000, "Number of parameters does not match")
        if any(re.search(r"[\n\t]| {5}", value) for value in values):
            raise Refusal(132018, "Parameter has a newline, a tab or too many spaces")
        text = re.sub(r"\{\{(\d)\}\}", lambda variable: values[int(variable[1]) - 1], text)
        demand(len(text) <= 1024, "template body")
        return text, {"Show": given["button"][0]["payload"]} if "button" in given else {}

    async def _upload(self, request):
        async with request.form() as form:
            demand(form["messaging_product"] == "whatsapp", "messaging_product")
            if form["type"] not in UPLOADS:
                raise Refusal(131053, "Media upload error")
            return {"id": self.keep(await form["file"].read())}

    async def _look_up(self, request):
        content, kept_at = self.files.get(id := request.path_params["id"], (None, 0))
        demand(self.now() - kept_at < MEDIA_LASTS_S, "media id")
        return {
            "id": id,
            "url": f"{self.media_url or self.url}/files/{id}/{self.now()}",
            "file_size": str(len(content)),
        }

    async def _download(self, request):
        self.downloads += 1
        is_fresh = self.now() - request.path_params["issued"] < URL_LASTS_S
        return Response(self.files[request.path_params["id"]][0]) if is_fresh else Response(status_code=404)


def _present(fields):
    return {name: value for name, value in fields.items() if value is not None}


def _buttons(action):
    replies = [button["reply"] for button in action["buttons"]]
    _check_choices(replies, most=3, longest_title=20, longest_id=256)
    return {reply["title"]: reply["id"] for reply in replies}


def _rows(action):
    rows = [row for section in action["sections"] for row in section["rows"]]
    _check_choices(rows, most=10, longest_title=24, longest_id=200)
    demand(0 < len(action["button"]) <= 20 and all(len(row.get("description", "")) <= 72 for row in rows), "list")
    return {row.get("description", row["title"]): row["id"] for row in rows}


def _check_choices(choices, most, longest_title, longest_id):
    demand(0 < len(choices) <= most, "number of choices")
    for name, longest in (("title", longest_title), ("id", longest_id)):
        values = [choice[name] for choice in choices]
        demand(len(set(values)) == len(values), f"repeated {name}")
        demand(all(0 < len(value) <= longest and value == value.strip() for value in values), name)
