"""M-Pesa: B2C to a phone, B2B to a till or paybill, and a PIN prompt (STK push) to collect."""

import base64
import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any

import httpx

from bot.core.callback_auth import revealed
from bot.core.context import AppContext
from bot.gateways.base import Collector, Coverage, GatewayError, News, Status, Unreachable, unset
from bot.gateways.daraja import callbacks
from bot.gateways.daraja.session import Session
from bot.gateways.http import as_user_error, plain, without
from config.countries import COUNTRIES
from config.errors import UserError
from config.settings.daraja import DarajaSettings
from ledger.confirmations import Prompt
from ledger.money import Money
from ledger.payments import Payment
from ledger.people import Person

DIALLING_CODE = "+254"
LONGEST_REMARKS = 100
LONGEST_PAYBILL_ACCOUNT = 13
SHORTEST_SECRET = 24
SHORTCODE = "4"  # the kind of identifier
STILL_OPEN = "4999"
NO_PROMPT_SENT = "500.001.1001"  # a wrong passkey or shortcode, or another prompt is open on that phone

_BANNED_IN_ADDRESSES = re.compile("m-?pesa|safaricom|exe|cmd|sql|query", re.IGNORECASE)
_TO_CALL = (
    "daraja.consumer_key",
    "daraja.consumer_secret",
    "daraja.shortcode",
    "daraja.callback_secret",
    "web.public_url",
)


class Daraja(Collector):
    name = callbacks.GATEWAY
    title = "M-Pesa"
    asks_for_a_pin = True
    reach = Coverage(
        callbacks.CURRENCY, ("mobile", "till", "paybill"), DIALLING_CODE, least=10, most=250_000, whole_units=True
    )
    needs_to_pay = (*_TO_CALL, "daraja.initiator", "daraja.security_credential")
    needs_to_collect = (*_TO_CALL, "daraja.passkey")

    def __init__(self, app: AppContext) -> None:
        super().__init__(app)
        self._settings, self._session = app.settings.daraja, Session(app)

    def pay(self, payment: Payment) -> Status:
        settings = self._settings
        order = self._as_initiator("result", payment) | {
            "Amount": int(payment.amount.major),
            "PartyB": payment.target.removeprefix("+"),
            "Remarks": plain(f"Payment {payment.id} {payment.purpose}")[:LONGEST_REMARKS],
        }
        if payment.method == "mobile":
            path = "/mpesa/b2c/v3/paymentrequest"
            order |= {"OriginatorConversationID": payment.key, "InitiatorName": settings.initiator}
            order |= {"CommandID": "BusinessPayment"}
        else:
            path = "/mpesa/b2b/v1/paymentrequest"
            order |= {
                "Initiator": settings.initiator,
                "CommandID": "BusinessPayBill" if payment.method == "paybill" else "BusinessBuyGoods",
                "SenderIdentifierType": SHORTCODE,
                "RecieverIdentifierType": SHORTCODE,  # so spelt
                "AccountReference": payment.details.get("account", str(payment.id)),
            }
        return self._status_in(*self._session.post(path, order), "OriginatorConversationID")

    def ask(self, payment: Payment, trace: str | None) -> Status:
        """The answer comes as a callback."""
        query = self._as_initiator("status", payment) | {
            "Initiator": self._settings.initiator,
            "CommandID": "TransactionStatusQuery",
            "IdentifierType": SHORTCODE,
            "OriginalConversationID": trace or payment.key,
            "Remarks": f"Payment {payment.id}",
        }
        result = self._status_in(*self._session.post("/mpesa/transactionstatus/v1/query", query))
        if result.state == "failed":
            raise GatewayError(f"it refuses to be asked about a payment: {result.reason}")
        return Status("unknown")

    @classmethod
    def can_collect(cls, borrower: Person, amount: Money) -> bool:
        return (borrower.phone or "").startswith(DIALLING_CODE) and super().can_collect(borrower, amount)

    def collect(self, prompt: Prompt, borrower: Person) -> Status:
        settings, phone = self._settings, int(str(borrower.phone))
        push = self._password() | {
            "TransactionType": "CustomerBuyGoodsOnline" if settings.till else "CustomerPayBillOnline",
            "Amount": int(prompt.amount.major),
            "PartyA": phone,
            "PartyB": settings.till or settings.shortcode,
            "PhoneNumber": phone,
            "CallBackURL": self._address(f"prompt/{prompt.key}"),
            "AccountReference": prompt.account,
            "TransactionDesc": "Loan",
        }
        status, reply = self._session.post("/mpesa/stkpush/v1/processrequest", push)
        if reply.get("errorCode") == NO_PROMPT_SENT:
            raise Unreachable(f"it sent no prompt: {self._reason(reply.get('errorMessage'))}")
        return self._status_in(status, reply, "CheckoutRequestID")

    def ask_prompt(self, prompt: Prompt) -> Status:
        query = self._password() | {"CheckoutRequestID": prompt.trace}
        _, reply = self._session.post("/mpesa/stkpushquery/v1/query", query)
        code = str(reply.get("ResultCode", STILL_OPEN))
        if code == STILL_OPEN:
            return Status("sending")
        if code == callbacks.DONE:
            return Status("paid")
        return Status("failed", reason=callbacks.PROMPT_REASONS.get(code) or self._reason(reply.get("ResultDesc")))

    def register_paybill(self) -> None:
        """Tell M-Pesa where confirmations go. If we cannot be reached, it takes the borrower's money all the same."""
        self._check_addresses()
        addresses = {"ConfirmationURL": self._address("confirmation"), "ValidationURL": self._address("validation")}
        order = addresses | {"ShortCode": self._settings.shortcode, "ResponseType": "Completed"}
        with as_user_error(self.title):
            result = self._status_in(*self._session.post("/mpesa/c2b/v2/registerurl", order))
        if result.state == "failed":
            raise UserError(f"M-Pesa refused the addresses: {result.reason}")

    def check(self) -> str:
        self._check_addresses()
        with as_user_error(self.title):
            self._session.token()
        uses = {"payouts": self.needs_to_pay, "prompts": self.needs_to_collect}
        lacking = {use: ", ".join(unset(self.app.settings, needs)) for use, needs in uses.items()}
        states = (f"{use} need {names}" if names else f"{use} are set up" for use, names in lacking.items())
        return "; ".join(("it gives a token", *states))

    @classmethod
    def read(cls, event: Mapping[str, Any], now: datetime) -> News | None:
        return callbacks.read(event, now)

    def _check_addresses(self) -> None:
        self.require(_TO_CALL)
        if weakness := weakness_of_secret(self._settings):
            raise UserError(weakness)
        if self._settings.api_url.startswith("https:") and not self._address("").startswith("https:"):
            raise UserError("M-Pesa calls back only over HTTPS. Change web.public_url.")
        if _BANNED_IN_ADDRESSES.search(self._address("")):
            raise UserError(
                "M-Pesa refuses an address that holds mpesa, safaricom, exe, cmd, sql or query. "
                "Change web.public_url or daraja.callback_secret."
            )

    def _status_in(self, status: int, reply: dict[str, Any], their_id: str = "") -> Status:
        """Accepted is not paid. Only a refusal in Daraja's own words is a failure; a 5xx may have gone through."""
        if status == httpx.codes.OK and "ResponseCode" in reply:
            if set(str(reply["ResponseCode"])) == {callbacks.DONE}:
                return Status("sending", trace=plain(reply.get(their_id)) or None)
            return Status("failed", reason=self._reason(reply.get("ResponseDescription")))
        # Its own code decides: a repeated id gets 500.002.1001, which says nothing of the first try.
        if httpx.codes.is_client_error(status) and str(reply.get("errorCode")).startswith("4"):
            return Status("failed", reason=self._reason(reply.get("errorMessage")))
        raise GatewayError(f"HTTP {status} {self._reason(reply.get('errorMessage'))}".strip())

    def _as_initiator(self, callback: str, payment: Payment) -> dict[str, Any]:
        return {
            "SecurityCredential": revealed(self._settings.security_credential),
            "PartyA": self._settings.payout_shortcode or self._settings.shortcode,
            "ResultURL": self._address(f"{callback}/{payment.key}"),
            "QueueTimeOutURL": self._address(f"timeout/{payment.key}"),
        }

    def _password(self) -> dict[str, Any]:
        shortcode = self._settings.shortcode
        stamp = self.app.clock().astimezone(COUNTRIES["KE"].zone).strftime("%Y%m%d%H%M%S")
        password = base64.b64encode(f"{shortcode}{revealed(self._settings.passkey)}{stamp}".encode()).decode()
        return {"BusinessShortCode": shortcode, "Password": password, "Timestamp": stamp}

    def _address(self, path: str) -> str:
        return f"{self.app.settings.web.public_url}/hooks/daraja/{revealed(self._settings.callback_secret)}/{path}"

    def _reason(self, text: object) -> str:
        return without(str(text or ""), self._settings.callback_secret, self._settings.security_credential)


def weakness_of_secret(settings: DarajaSettings) -> str | None:
    """Whoever guesses it can book money, whether or not a branch pays through M-Pesa."""
    secret = revealed(settings.callback_secret)
    if not secret or re.fullmatch(rf"[\w-]{{{SHORTEST_SECRET},}}", secret, re.ASCII):
        return None
    return (
        f"daraja.callback_secret must be {SHORTEST_SECRET} or more letters and digits: "
        "it is all that guards the book. Make one with `openssl rand -hex 24`."
    )
