"""Reading Daraja's callbacks. Codes and sums come as numbers or as text, and a list may come as one object."""

from collections.abc import Mapping
from datetime import date, datetime
from typing import Annotated, Any

from pydantic import AliasChoices, AliasPath, BeforeValidator, Field

from bot.gateways.base import WRONG_PIN, MoneyIn, News, PayoutNews, PromptUnpaid, Status
from bot.gateways.http import Body, Code, Given, Sum, Text, day_in
from ledger.confirmations import Confirmation
from ledger.money import Money

GATEWAY = "daraja"
CURRENCY = "KES"
DONE = "0"
ENDED_UNPAID = ("cancelled", "declined", "expired")
# One code means different things for a prompt and for a payout.
PROMPT_REASONS = {"2001": WRONG_PIN}  # M-Pesa's own words for it speak of an "initiator"
ACCOUNT_FAULTS = {
    "1": "the account that payouts come from has too little money",
    "21": "the initiator lacks the role for this kind of payout",
    "2001": "daraja.initiator or daraja.security_credential is wrong or has expired",
    "2028": "the shortcode is not set up for this kind of payout",
    "8006": "daraja.security_credential is locked, and must be reset in M-Pesa's portal",
}


def _by_name(items: object) -> dict[str, Any]:
    """A name can repeat or have no value, and then the first value counts."""
    listed = [item for item in (items if isinstance(items, list) else [items]) if isinstance(item, dict)]
    given = [item for item in reversed(listed) if item.get("Value") not in (None, "")]
    return {str(item.get("Key") or item.get("Name")): item["Value"] for item in given}


Items = Annotated[dict[str, Any], BeforeValidator(_by_name)]


class Outcome(Body):
    code: Given = Field(validation_alias="ResultCode")
    reason: Text = Field("", validation_alias="ResultDesc")
    transaction: Text = Field("", validation_alias="TransactionID")
    items: Items = Field(
        {},
        validation_alias=AliasChoices(
            AliasPath("ResultParameters", "ResultParameter"), AliasPath("CallbackMetadata", "Item")
        ),
    )


class Result(Body):
    outcome: Outcome = Field(validation_alias=AliasChoices("Result", AliasPath("Body", "stkCallback")))


class Payout(Body):
    status: Text = Field("", validation_alias="TransactionStatus")
    receipt: Text = Field("", validation_alias=AliasChoices("TransactionReceipt", "ReceiptNo"))
    amount: Sum | None = Field(None, validation_alias=AliasChoices("TransactionAmount", "Amount"))

    def paid(self, transaction: str = "") -> Status:
        amount = Money.of(self.amount, CURRENCY) if self.amount else None
        return Status("paid", self.receipt or transaction or None, amount=amount)


class Received(Body):
    """A paybill confirmation, or the items of a prompt that was paid. The phone is masked, and so of no use."""

    code: Code = Field(validation_alias=AliasChoices("TransID", "MpesaReceiptNumber"))
    amount: Sum = Field(validation_alias=AliasChoices("TransAmount", "Amount"))
    time: Text = Field("", validation_alias=AliasChoices("TransTime", "TransactionDate"))
    account: Text = Field("", validation_alias="BillRefNumber")
    payer: Text = Field("", validation_alias="FirstName")

    def confirmation(self, now: datetime) -> Confirmation:
        today = day_in(CURRENCY, now)
        try:
            day = min(date.fromisoformat(self.time[:8]), today)
        except ValueError:
            day = today
        return Confirmation(self.code, GATEWAY, Money.of(self.amount, CURRENCY), day, self.account, self.payer)


def read(event: Mapping[str, Any], now: datetime) -> News | None:
    """A callback's address carries our key, so it is matched even when the reply to our call was lost."""
    kind, key = event["kind"], event["key"]
    if kind == "confirmation":
        return MoneyIn(Received.model_validate(event["body"]).confirmation(now))
    if kind == "timeout":
        return PayoutNews(key, Status("unknown"))
    outcome = Result.model_validate(event["body"]).outcome
    if kind == "prompt":
        if outcome.code != DONE:
            return PromptUnpaid(key, PROMPT_REASONS.get(outcome.code, outcome.reason))
        return MoneyIn(Received.model_validate(outcome.items).confirmation(now), key)
    result = _result(outcome) if kind == "result" else _status(outcome)
    return PayoutNews(key, result) if result else None


def _result(outcome: Outcome) -> Status:
    if fault := ACCOUNT_FAULTS.get(outcome.code):
        return Status("failed", reason=f"result {outcome.code}, {fault}", is_account_fault=True)
    if outcome.code != DONE:
        return Status("failed", reason=outcome.reason)
    return Payout.model_validate(outcome.items).paid(outcome.transaction)


def _status(outcome: Outcome) -> Status | None:
    """The outer code and ids describe the query, so one that failed says nothing of the payment."""
    payout = Payout.model_validate(outcome.items if outcome.code == DONE else {})
    if payout.status.lower() == "completed":
        return payout.paid()
    return Status("failed", reason=payout.status) if payout.status.lower() in ENDED_UNPAID else None
