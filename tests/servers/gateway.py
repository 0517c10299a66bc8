"""What the stand-in gateways share: mishaps, their own record of the money, and callbacks that wait to be sent."""

import asyncio
import json
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from itertools import count

from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from tests.servers.mishaps import HANG_UP, Mishaps, drip, hang_up

BUSY = "a 503, and nothing happens"
CRASH = "a 500, after the call took effect"
SILENCE = "the call takes effect, and is not answered"
DRIP = "the call takes effect, and its answer never ends"


@dataclass
class Callback:
    url: str
    body: dict
    sign: object = None  # gives the headers for a body, at the time of sending

    def send(self, client):
        raw = json.dumps(self.body).encode()
        return client.post(self.url, content=raw, headers=self.sign(raw) if self.sign else {})


@dataclass
class Transfer:
    """A line of the gateway's own record. Money out is below zero."""

    code: str
    amount: Decimal
    party: str
    state: str = "paid"
    key: str = ""
    order: dict = field(default_factory=dict)
    day: date | None = None


class Gateway:
    def __init__(self, clock):
        self.clock, self.mishaps = clock, Mishaps()
        self.record, self.callbacks, self.calls = [], [], []
        self.declines = False  # whether the next payouts fail
        self.account_fault = None  # what every payout is refused with, until it is mended
        self.numbers = count(1)
        self.site = Starlette(
            routes=[Route(path, self._endpoint(name), methods=[method]) for method, path, name in self.routes]
        )

    @property
    def payouts(self):
        return [transfer for transfer in self.record if transfer.amount < 0]

    @property
    def balance(self):
        return sum(transfer.amount for transfer in self.record if transfer.state == "paid")

    def take_in(self, code, amount, account):
        self.record.append(Transfer(code, Decimal(amount), account, day=self.clock().date()))

    def busy(self):
        return 503, {}

    def refusal(self, name, request, raw):
        """The answer to a call that is not authorised, or None."""
        raise NotImplementedError

    def _endpoint(self, name):
        async def endpoint(request):
            raw = await request.body()
            self.calls.append(name)
            refusal = self.refusal(name, request, raw)
            mishap = None if refusal else self.mishaps.next(name)
            if refusal or mishap == BUSY or isinstance(mishap, tuple):
                status, reply = refusal or (self.busy() if mishap == BUSY else mishap)
                return JSONResponse(reply, status)
            status, reply = getattr(self, name)(json.loads(raw or "{}"), request)
            if mishap == SILENCE:
                while not await request.is_disconnected():
                    await asyncio.sleep(0.01)
            if mishap == DRIP:
                return drip()
            if mishap is HANG_UP:
                return hang_up()
            return JSONResponse({}, 500) if mishap == CRASH else JSONResponse(reply, status)

        return endpoint
