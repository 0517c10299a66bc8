"""A stand-in for Africa's Talking: unsigned callbacks, failures inside a 201, and a bill by the segment."""

import math
import re
import time
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count, cycle

import httpx
from starlette.applications import Starlette
from starlette.responses import JSONResponse, PlainTextResponse
from starlette.routing import Route

from tests.servers.loopback import on_loopback
from tests.servers.mishaps import HANG_UP, Mishaps, hang_up

GSM = re.compile(r"[\n\r -_a-~£¥èéùìòÇØøÅåΔΦΓΛΩΠΨΣΘΞÆæßÉ¤¡ÄÖÑÜ§¿äöñüà€]*")
STATUSES = {101: "Success", 403: "InvalidPhoneNumber", 405: "InsufficientBalance", 406: "UserInBlacklist"}


@dataclass
class Shown:
    id: str
    text: str

    @property
    def is_gsm(self):
        return bool(GSM.fullmatch(self.text))

    @property
    def segments(self):
        if self.is_gsm:
            size, alone, split = len(self.text) + len(re.findall(r"[\^{}\[\]~|\\€]", self.text)), 160, 153
        else:
            size, alone, split = len(self.text.encode("utf-16-le")) // 2, 70, 67
        return 1 if size <= alone else math.ceil(size / split)


class Phone:
    def __init__(self, api, number):
        self.api, self.number, self.shown = api, number, []

    def say(self, text, **fields):
        """Anybody can call this for any number, as anybody can forge one. Give an `id` again for a duplicate."""
        date = datetime.fromtimestamp(self.api.clock(), UTC).strftime(next(self.api.date_formats))
        form = {"id": f"in{next(self.api.serials)}", "from": self.number, "to": "22384", "text": text, "date": date}
        return self.api.call_back("inbound", form | fields)

    def report(self, shown, status, **fields):
        return self.api.call_back("delivery", {"id": shown.id, "status": status, "phoneNumber": self.number} | fields)


class AfricasTalking:
    api_key, username, secret = "made-up-api-key", "sandbox", "made-up-callback-secret"
    url = bot_url = None

    def __init__(self):
        self._client = httpx.Client(verify=False, timeout=30)
        routes = [Route("/version1/messaging", self._send, methods=["POST"]), Route("/version1/user", self._account)]
        self.site = Starlette(routes=routes)
        self.reset()

    def reset(self, clock=time.time):
        self.clock, self.serials, self.phones = clock, count(1), {}
        self.mishaps = Mishaps()  # for "send": a recipient's status code, or HANG_UP
        self.date_formats = cycle(("%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d %H:%M:%S"))

    @contextmanager
    def running(self):
        with on_loopback(self.site) as self.url, self._client:
            yield self

    @property
    def variables(self):
        values = {"API_KEY": self.api_key, "USERNAME": self.username, "SHORT_CODE": "22384"}
        values |= {"CALLBACK_SECRET": self.secret, "API_URL": self.url}
        return {f"HESABU_SMS__{name}": value for name, value in values.items()}

    def phone(self, number):
        return self.phones.setdefault(number, Phone(self, number))

    def call_back(self, callback, form, secret=secret):
        return self._client.post(f"{self.bot_url}/hooks/sms/{secret}/{callback}", data=form).status_code

    def _turns_away(self, request, fields):
        if (request.headers.get("apiKey"), fields.get("username")) != (self.api_key, self.username):
            return PlainTextResponse("The supplied authentication is invalid", 401)
        return None if request.headers.get("Accept") == "application/json" else PlainTextResponse("<xml/>")

    async def _account(self, request):
        return self._turns_away(request, request.query_params) or JSONResponse({"UserData": {"balance": "KES 90.00"}})

    async def _send(self, request):
        form = await request.form()
        if refusal := self._turns_away(request, form):
            return refusal
        if not form.get("message") or not form["to"].startswith("+"):
            return JSONResponse({"SMSMessageData": {"Message": "InvalidRequest", "Recipients": []}}, 201)
        if form.get("from", "22384") != "22384":
            return JSONResponse({"SMSMessageData": {"Message": "InvalidSenderId", "Recipients": []}}, 201)
        mishap = self.mishaps.next("send")
        code = mishap if isinstance(mishap, int) else 101
        shown = Shown(f"ATXid_{next(self.serials)}" if code == 101 else "None", form["message"])
        if code == 101:
            self.phone(form["to"]).shown.append(shown)
        recipient = {"statusCode": code, "status": STATUSES[code], "number": form["to"], "messageId": shown.id}
        answer = {"SMSMessageData": {"Message": "Sent", "Recipients": [recipient]}}
        return hang_up() if mishap is HANG_UP else JSONResponse(answer, 201)
