"""The lender's own system as the gateway. docs/webhooks.md is its contract."""

import datetime as dt
from collections.abc import Mapping
from typing import Annotated, Any, Literal

import httpx
from pydantic import Field, TypeAdapter

from bot.gateways import signing
from bot.gateways.base import Gateway, GatewayError, MoneyIn, News, PayoutNews, Status, UnknownPayment
from bot.gateways.http import Body, Code, Given, Sum, Text, as_user_error, day_in, plain
from ledger.confirmations import Confirmation
from ledger.money import Money
from ledger.payments import Payment

REFUSALS = (400, 401, 403, 404, 422)
NOT_THERE = (404, 405)  # a system that cannot be asked is sent the same order again
NO_PAYMENT = "0" * 32


class Outcome(Body):
    state: Literal["sending", "paid", "failed", "reversed"] = "sending"
    receipt: Text = ""
    reason: Text = ""

    def as_status(self) -> Status:
        return Status(self.state, self.receipt or None, self.reason)


class PaymentResult(Outcome):
    type: Literal["payment.result"]
    key: Given
    state: Literal["paid", "failed", "reversed"]


class MoneyReceived(Body):
    type: Literal["money.received"]
    receipt: Code
    amount: Sum
    currency: Literal["KES", "INR"]
    borrower: Text = ""
    payer: Text = ""
    date: dt.date | None = None


class CardDecision(Body):
    type: Literal["card.decided"]
    person: Given
    button: Given


Callback = PaymentResult | MoneyReceived | CardDecision
CALLBACK: TypeAdapter[Callback] = TypeAdapter(Annotated[Callback, Field(discriminator="type")])


class Webhook(Gateway):
    name = "webhook"
    title = "The lender's system"
    needs_to_pay = ("webhook.payments_url", "webhook.secret")
    repeats_safely = True
    reverses_within = dt.timedelta(days=7)

    def pay(self, payment: Payment) -> Status:
        order = {
            "type": "payment.ordered",
            "key": payment.key,
            "id": payment.id,
            "method": payment.method,
            "target": payment.target,
            "account": payment.details.get("account"),
            "amount": str(payment.amount.major),
            "currency": payment.amount.currency,
            "purpose": payment.purpose,
            "borrower": payment.details.get("borrower"),
            "sender": payment.sender,
            "branch": payment.branch,
        }
        status, reply = signing.send(self.app, self._url, payment.key, order)
        if status in REFUSALS:
            return Status("failed", reason=plain(reply.get("reason")) or f"HTTP {status}")
        return _status_in(status, reply)

    def ask(self, payment: Payment, trace: str | None) -> Status:
        status, reply = signing.send(self.app, f"{self._url}/{payment.key}", payment.key, None)
        if status in NOT_THERE:
            raise UnknownPayment
        if "state" not in reply:
            raise GatewayError(f"HTTP {status}, with no state")
        return _status_in(status, reply)

    def check(self) -> str:
        self.require(self.needs_to_pay)
        with as_user_error(self.title):
            status, _ = signing.send(self.app, f"{self._url}/{NO_PAYMENT}", NO_PAYMENT, None)
            if status not in NOT_THERE:
                raise GatewayError(f"asked about a payment that does not exist, it answered HTTP {status} and not 404")
        return "it answers a signed question"

    @classmethod
    def read(cls, event: Mapping[str, Any], now: dt.datetime) -> News | None:
        told = CALLBACK.validate_python(event["body"])
        if isinstance(told, PaymentResult):
            return PayoutNews(told.key, told.as_status())
        if isinstance(told, MoneyReceived):
            today, amount = day_in(told.currency, now), Money.of(told.amount, told.currency)
            day = min(told.date or today, today)
            return MoneyIn(Confirmation(told.receipt, cls.name, amount, day, told.borrower, told.payer))
        return None

    @property
    def _url(self) -> str:
        return str(self.app.settings.webhook.payments_url)


def _status_in(status: int, reply: dict[str, Any]) -> Status:
    if not httpx.codes.is_success(status):
        raise GatewayError(f"HTTP {status}")
    return Outcome.model_validate(reply).as_status()
