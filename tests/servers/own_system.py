"""A stand-in for a lender's own system: it pays, keeps a copy of the postings, and shows cards."""

import base64
import hmac
import time
from decimal import Decimal

from tests.servers.gateway import Callback, Gateway, Transfer

KEY = b"a key that both sides know"


def signature(id, timestamp, raw):
    return "v1," + base64.b64encode(hmac.digest(KEY, f"{id}.{timestamp}.".encode() + raw, "sha256")).decode()


class OwnSystem(Gateway):
    name = "webhook"
    routes = (
        ("POST", "/payments", "pay"),
        ("GET", "/payments/{key}", "ask"),
        ("POST", "/postings", "posting"),
        ("POST", "/cards", "card"),
    )

    def __init__(self, clock):
        super().__init__(clock)
        self.by_key, self.postings, self.cards = {}, [], []
        self.late_s = 0

    def settings(self, origin):
        return {"secret": f"whsec_{base64.b64encode(KEY).decode()}", "payments_url": f"{origin}/payments"}

    def refusal(self, name, request, raw):
        expected = signature(request.headers["webhook-id"], request.headers["webhook-timestamp"], raw)
        return None if request.headers["webhook-signature"] == expected else (401, {})

    def pay(self, order, request):
        if order["key"] not in self.by_key:
            state = "failed" if self.declines else "paid"
            payout = Transfer(self._code(), -Decimal(order["amount"]), order["target"], state, order["key"], order)
            self.record.append(payout)
            self.by_key[payout.key] = payout
            self._report(payout)
        return 202, {}

    def ask(self, body, request):
        payout = self.by_key.get(request.path_params["key"])
        return (200, {"state": payout.state, "receipt": payout.code}) if payout else (404, {})

    def posting(self, notice, request):
        self.postings.append(notice)
        return 200, {}

    def card(self, notice, request):
        self.cards.append(notice)
        return 200, {}

    def reverse(self, payout):
        payout.state = "reversed"
        self._report(payout)

    def money_in(self, amount, account):
        self.take_in(self._code(), amount, account)
        told = {"receipt": self.record[-1].code, "amount": str(amount), "currency": "KES", "borrower": account}
        told["date"] = self.clock().date().isoformat()
        self.callbacks.append(self.callback(type="money.received", **told))
        return self.record[-1].code

    def callback(self, **body):
        id = f"msg_{next(self.numbers)}"

        def sign(raw):
            timestamp = str(int(time.time()) - self.late_s)
            return {
                "webhook-id": id,
                "webhook-timestamp": timestamp,
                "webhook-signature": signature(id, timestamp, raw),
            }

        return Callback("/hooks/webhook", body, sign)

    def _report(self, payout):
        self.callbacks.append(
            self.callback(type="payment.result", key=payout.key, state=payout.state, receipt=payout.code)
        )

    def _code(self):
        return f"UCC{next(self.numbers):06}W"
