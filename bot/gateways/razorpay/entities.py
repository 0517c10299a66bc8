"""Reading Razorpay's payouts, links and payments. They have one shape in an answer and in a webhook."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from pydantic import AliasPath, Field

from bot.gateways.base import MoneyIn, News, PayoutNews, Status
from bot.gateways.http import Body, Code, Given, Text, day_in
from ledger.confirmations import Confirmation
from ledger.money import LARGEST_SUM, Money
from ledger.payments import PaymentState

GATEWAY = "razorpay"
CURRENCY = "INR"
ENDINGS: Mapping[str, PaymentState] = {
    "processed": "paid",
    "reversed": "reversed",
    "failed": "failed",
    "cancelled": "failed",
    "rejected": "failed",
}

Paise = Annotated[int, Field(gt=0, le=int(LARGEST_SUM) * 100)]


class Payout(Body):
    id: Given
    status: Given
    amount: Paise
    fees: int | None = None  # with their tax
    reference_id: Text = ""
    utr: Text = ""
    reason: Text = Field("", validation_alias=AliasPath("status_details", "description"))

    def as_status(self) -> Status:
        state = ENDINGS.get(self.status, "sending")
        return Status(state, self.utr or None, self.reason, Money(self.amount, CURRENCY), self.id, fee=self.fees or 0)


class LinkPayment(Body):
    payment_id: Given


class Link(Body):
    reference_id: Text = ""
    status: Text = ""
    amount: int | None = None
    amount_paid: int | None = None  # a running total
    borrower: Text = Field("", validation_alias=AliasPath("notes", "borrower"))
    payments: list[LinkPayment] | None = None


class Received(Body):
    id: Code
    amount: Paise
    currency: Literal["INR"] = "INR"
    fee: int | None = None
    fee_bearer: Text = ""
    utr: Text = Field("", validation_alias=AliasPath("acquirer_data", "rrn"))
    vpa: Text = ""
    created_at: datetime | None = None

    def confirmation(self, link: Link, now: datetime) -> Confirmation:
        day = day_in(CURRENCY, min(self.created_at.astimezone(UTC), now) if self.created_at else now)
        # The UTR is what the borrower's app shows, and so what a claim or a note will quote.
        code, amount = self.utr.upper() or self.id, Money(self._for_the_lender(link), CURRENCY)
        fee = (self.fee or 0) - (self.amount - amount.minor)  # less what the customer paid of it
        return Confirmation(code, GATEWAY, amount, day, link.borrower, self.vpa, trace=self.id, fee=fee)

    def _for_the_lender(self, link: Link) -> int:
        """Where the customer bears Razorpay's fee, the payment's amount holds it and the link's amounts do not."""
        on_the_link = min((paise for paise in (link.amount, link.amount_paid) if paise and paise > 0), default=None)
        if on_the_link and self.amount >= on_the_link:
            return on_the_link
        fee = self.fee if self.fee_bearer == "customer" and self.fee and 0 < self.fee < self.amount else 0
        return self.amount - fee


class Event(Body):
    event: Given
    payout: Payout | None = Field(None, validation_alias=AliasPath("payload", "payout", "entity"))
    payment: dict[str, Any] = Field({}, validation_alias=AliasPath("payload", "payment", "entity"))
    link: dict[str, Any] = Field({}, validation_alias=AliasPath("payload", "payment_link", "entity"))


def read(event: Mapping[str, Any], now: datetime) -> News | None:
    told = Event.model_validate(event["body"])
    if told.payout and told.event.startswith("payout."):
        return PayoutNews(told.payout.reference_id, told.payout.as_status())
    if told.event not in ("payment_link.paid", "payment_link.partially_paid"):
        return None
    link = Link.model_validate(told.link | {"payments": None})  # the event names its own payment
    return MoneyIn(Received.model_validate(told.payment).confirmation(link, now), link.reference_id)
