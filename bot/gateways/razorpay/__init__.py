"""Razorpay: RazorpayX payouts to a UPI address or mobile number, and payment links to collect."""

import hashlib
import hmac
import re
import threading
import time
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import quote

import httpx

from bot.core import http
from bot.core.callback_auth import is_the_secret, revealed
from bot.core.context import AppContext
from bot.gateways.base import Collector, Coverage, GatewayError, News, Status, UnknownPayment
from bot.gateways.http import as_user_error, call, plain
from bot.gateways.razorpay import entities
from bot.gateways.razorpay.entities import CURRENCY, Link, Payout, Received
from config.errors import UserError
from config.settings.razorpay import RazorpaySettings
from ledger.confirmations import Prompt
from ledger.payments import Payment
from ledger.people import Person

DIALLING_CODE = "+91"
LINK_LIFETIME = timedelta(days=1)
LONGEST_NARRATION = 30
LONGEST_CONTACT_NAME = 50
REFUSALS = (httpx.codes.BAD_REQUEST, httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN)
UNPAID_ENDINGS = ("expired", "cancelled")

# These come as a plain 400, so only their words tell them from a fault of one payout.
_ACCOUNT_FAULT = re.compile(r"\bIP\b|enough balance")
_TO_CALL = ("razorpay.key_id", "razorpay.key_secret", "razorpay.webhook_secret")


class Razorpay(Collector):
    name = entities.GATEWAY
    title = "Razorpay"
    reports_fees = True
    reach = Coverage(CURRENCY, ("mobile", "qr_code"), DIALLING_CODE, least=1, most=100_000)
    needs_to_pay = (*_TO_CALL, "razorpay.account_number")
    needs_to_collect = _TO_CALL
    repeats_safely = True
    fails_after_paying = True
    reverses_within = timedelta(days=7)

    def __init__(self, app: AppContext) -> None:
        super().__init__(app)
        self._settings = app.settings.razorpay
        self._pace, self._next_call_at = threading.Lock(), 0.0
        keys = self._settings.key_id, revealed(self._settings.key_secret)
        self._client = http.client(self._settings.timeout_s, base_url=self._settings.api_url, auth=keys)

    def pay(self, payment: Payment) -> Status:
        """The body depends on the payment alone, since a repeat with another body is refused."""
        order = {
            "account_number": self._settings.account_number,
            "amount": payment.amount.minor,
            "currency": CURRENCY,
            "mode": "UPI",
            "purpose": "payout",
            "reference_id": payment.key,
            "narration": _latin(f"Payment {payment.id} {payment.purpose}", LONGEST_NARRATION),
            "queue_if_low_balance": False,
            "fund_account": _fund_account(payment),
        }
        status, reply = self._call("POST", "/v1/payouts", json=order, headers={"X-Payout-Idempotency": payment.key})
        return _refusal(status, reply) or Payout.model_validate(reply).as_status()

    def ask(self, payment: Payment, trace: str | None) -> Status:
        listed = [Payout.model_validate(one) for one in self._payouts(reference_id=payment.key)]
        for payout in listed:
            if payout.reference_id == payment.key:
                return payout.as_status()
        raise GatewayError("it listed other payouts than the one asked for") if listed else UnknownPayment

    def collect(self, prompt: Prompt, borrower: Person) -> Status:
        link = {
            "amount": prompt.amount.minor,
            "currency": CURRENCY,
            "reference_id": prompt.key,
            "description": f"Loan repayment {borrower.id}",
            # Razorpay copies these to the payment, so its reports say whose it is.
            "notes": {"borrower": borrower.id, "loan": str(prompt.loan), "reference": prompt.key},
            "notify": {"sms": False, "email": False},
            "expire_by": int((self.app.clock() + LINK_LIFETIME).timestamp()),
        }
        status, reply = self._call("POST", "/v1/payment_links", json=link)
        return _refusal(status, reply) or Status("sending", trace=plain(reply["id"]), link=plain(reply["short_url"]))

    def ask_prompt(self, prompt: Prompt) -> Status:
        link = Link.model_validate(self._get(f"/v1/payment_links/{quote(str(prompt.trace), safe='')}"))
        # Only the payment itself has the UTR.
        paid = (self._get(f"/v1/payments/{quote(one.payment_id, safe='')}") for one in link.payments or ())
        received = tuple(Received.model_validate(one).confirmation(link, self.app.clock()) for one in paid)
        if link.status in UNPAID_ENDINGS:
            return Status("failed", reason=link.status, received=received)
        return Status("paid" if link.status == "paid" else "sending", received=received)

    def check(self) -> str:
        self.require(self.needs_to_collect)
        with as_user_error(self.title):
            if self._settings.account_number:
                self._payouts(count=1)
                return "it takes the keys, and lists the account's payouts"
            if refusal := _refusal(*self._call("GET", "/v1/payment_links", params={"count": 1})):
                raise UserError(f"Razorpay refused the keys: {refusal.reason}")
        return "it takes the keys; payouts need razorpay.account_number"

    @classmethod
    def read(cls, event: Mapping[str, Any], now: datetime) -> News | None:
        return entities.read(event, now)

    def _payouts(self, **which: object) -> list[Any]:
        return list(self._get("/v1/payouts", **which, account_number=self._settings.account_number)["items"])

    def _get(self, path: str, **params: object) -> dict[str, Any]:
        status, reply = self._call("GET", path, params=params)
        if refusal := _refusal(status, reply):
            raise GatewayError(refusal.reason)
        return reply

    def _call(self, method: str, path: str, **options: Any) -> tuple[int, dict[str, Any]]:
        with self._pace:
            time.sleep(max(0.0, self._next_call_at - time.monotonic()))
            self._next_call_at = time.monotonic() + 1 / self._settings.calls_a_second
        return call(self._client, method, path, **options)


def is_signed(settings: RazorpaySettings, body: bytes, signature: str) -> bool:
    keys = (revealed(secret).encode() for secret in (settings.webhook_secret, settings.old_webhook_secret) if secret)
    return any(is_the_secret(signature, hmac.new(key, body, hashlib.sha256).hexdigest()) for key in keys)


def _refusal(status: int, reply: dict[str, Any]) -> Status | None:
    if status in REFUSALS and isinstance(reply.get("error"), dict):
        reason = plain(reply["error"].get("description"))
        is_account_fault = status != httpx.codes.BAD_REQUEST or bool(_ACCOUNT_FAULT.search(reason))
        return Status("failed", reason=reason, is_account_fault=is_account_fault)
    if not httpx.codes.is_success(status):
        raise GatewayError(f"HTTP {status}")
    return None


def _fund_account(payment: Payment) -> dict[str, Any]:
    """No holder's name is sent: the bank would check it, and we know only what the sender typed."""
    contact = {"name": _latin(f"Payee {payment.payee}", LONGEST_CONTACT_NAME), "type": "customer"}
    if payment.method == "mobile":
        number = payment.payee.removeprefix(DIALLING_CODE)
        return {"account_type": "mobile", "mobile": {"number": number}, "contact": contact}
    return {"account_type": "vpa", "vpa": {"address": payment.payee}, "contact": contact}


def _latin(text: str, most: int) -> str:
    return " ".join(re.findall("[A-Za-z0-9]+", text))[:most].strip()
