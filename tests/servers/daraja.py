"""A stand-in for Safaricom's Daraja."""

import base64
import re
from decimal import Decimal
from zoneinfo import ZoneInfo

from tests.servers.gateway import Callback, Gateway, Transfer

KEY, SECRET, PASSKEY, CREDENTIAL = "consumer-key", "consumer-secret", "pass-key", "sealed-password"
SHORTCODE = "600000"
CALLBACK_SECRET = "0f1e2d3c4b5a69788796a5b4"
CONFIRMATION_URL = f"/hooks/daraja/{CALLBACK_SECRET}/confirmation"


def error(status, code, message):
    return status, {"requestId": "r-1", "errorCode": code, "errorMessage": message}


SPIKE = error(500, "500.003.02", "Error Occurred: Spike Arrest Violation")
QUOTA = error(500, "500.003.03", "Error Occurred: Quota Violation")
PROMPT_ENDINGS = {1032: "Request cancelled by user", 2001: "The initiator information is invalid."}


def confirmation(code, amount, account, time="20260311093000"):
    body = {"TransactionType": "Pay Bill", "TransID": code, "TransTime": time, "TransAmount": f"{Decimal(amount):.2f}"}
    payer = {"BillRefNumber": account, "MSISDN": "2547 ***** 010", "FirstName": "JOSEPH", "LastName": ""}
    return Callback(CONFIRMATION_URL, body | payer | {"BusinessShortCode": SHORTCODE})


class Daraja(Gateway):
    name = "daraja"
    routes = (
        ("GET", "/oauth/v1/generate", "token"),
        ("POST", "/mpesa/b2c/v3/paymentrequest", "pay"),
        ("POST", "/mpesa/b2b/v1/paymentrequest", "pay_business"),
        ("POST", "/mpesa/transactionstatus/v1/query", "ask"),
        ("POST", "/mpesa/stkpush/v1/processrequest", "collect"),
        ("POST", "/mpesa/stkpushquery/v1/query", "ask_prompt"),
        ("POST", "/mpesa/c2b/v2/registerurl", "register"),
    )

    def __init__(self, clock):
        super().__init__(clock)
        self.live_token, self.registered = None, None
        self.prompts = {}  # by CheckoutRequestID
        self.refused_ids = set()

    def settings(self, origin):
        keys = {"consumer_key": KEY, "consumer_secret": SECRET, "passkey": PASSKEY, "security_credential": CREDENTIAL}
        return keys | {
            "api_url": origin,
            "shortcode": SHORTCODE,
            "initiator": "api",
            "callback_secret": CALLBACK_SECRET,
        }

    def busy(self):
        return error(500, "500.003.1001", "Internal Server Error")

    def refusal(self, name, request, raw):
        given = request.headers.get("authorization")
        if name == "token":
            return None if given == f"Basic {base64.b64encode(f'{KEY}:{SECRET}'.encode()).decode()}" else (400, {})
        return None if given == f"Bearer {self.live_token}" else error(404, "404.001.03", "Invalid Access Token")

    def token(self, body, request):
        self.live_token = f"token-{next(self.numbers)}"
        return 200, {"access_token": self.live_token, "expires_in": "3599"}

    def pay(self, order, request):
        """It forgets the ids that it paid, and remembers those that it refused: the worst that it may do."""
        if not re.fullmatch(r"254[17]\d{8}", order["PartyB"]) or order["CommandID"] != "BusinessPayment":
            return error(400, "400.002.02", "Bad Request - Invalid PartyB")
        return self._accept(order, order["OriginatorConversationID"])

    def pay_business(self, order, request):
        if len(order["AccountReference"]) > 13 or "RecieverIdentifierType" not in order:
            return error(400, "400.002.02", "Bad Request - Invalid AccountReference")
        return self._accept(order, f"theirs-{next(self.numbers)}")

    def ask(self, query, request):
        found = next((one for one in self.payouts if one.key == query["OriginalConversationID"]), None)
        if query["OriginalConversationID"] in self.refused_ids:
            self._result(query, 0, "ok", "QUERY00000", "query", ("TransactionStatus", "Declined"))
        elif found is None:
            self._result(query, "2033", "No such transaction", "QUERY00000", "query")
        else:
            status = "Completed" if found.state == "paid" else "Declined"
            items = [("DebitPartyName", None), ("TransactionStatus", status), ("ReceiptNo", found.code)]
            self._result(
                query, 0, "ok", "QUERY00000", "query", *items, ("Amount", int(-found.amount)), ("Amount", None)
            )
        return 200, {"ResponseCode": "0"}

    def collect(self, push, request):
        password = base64.b64encode(f"{SHORTCODE}{PASSKEY}{push['Timestamp']}".encode()).decode()
        if push["Password"] != password:
            return error(500, "500.001.1001", "Wrong credentials")
        if not isinstance(push["Amount"], int) or len(push["AccountReference"]) > 12:
            return error(400, "400.002.02", "Bad Request - Invalid Amount")
        checkout = f"ws_CO_{next(self.numbers)}"
        self.prompts[checkout] = push
        return 200, {"MerchantRequestID": "m-1", "CheckoutRequestID": checkout, "ResponseCode": "0"}

    def ask_prompt(self, query, request):
        code = self.prompts[query["CheckoutRequestID"]].get("ended")
        if code is None:
            return error(500, "500.001.1001", "The transaction is being processed")
        return 200, {"ResponseCode": "0", "ResultCode": str(code), "ResultDesc": PROMPT_ENDINGS.get(code, "ok")}

    def register(self, order, request):
        self.registered = order
        return 200, {"OriginatorCoversationID": "r-1", "ResponseCode": "00000000"}

    def money_in(self, amount, account):
        """Somebody pays the paybill."""
        self.take_in(self._code(), amount, account)
        self.callbacks.append(confirmation(self.record[-1].code, amount, account, self._time()))
        return self.record[-1].code

    def answer_prompts(self, pays=True, ending=1032):
        """A prompt that is paid is confirmed as a paybill payment too."""
        for checkout, push in self.prompts.items():
            if "ended" in push:
                continue
            push["ended"] = 0 if pays else ending
            told = {"CheckoutRequestID": checkout, "ResultCode": push["ended"], "ResultDesc": PROMPT_ENDINGS[ending]}
            if pays:
                code = self.money_in(
                    push["Amount"], "" if "BuyGoods" in push["TransactionType"] else push["AccountReference"]
                )
                items = {
                    "Amount": float(push["Amount"]),
                    "MpesaReceiptNumber": code,
                    "TransactionDate": int(self._time()),
                }
                listed = [{"Name": "Balance"}, *({"Name": name, "Value": value} for name, value in items.items())]
                told |= {"ResultDesc": "ok", "CallbackMetadata": {"Item": listed}}
            self.callbacks.append(Callback(push["CallBackURL"], {"Body": {"stkCallback": told}}))

    def _accept(self, order, key):
        if not isinstance(order["Amount"], int) or order["SecurityCredential"] != CREDENTIAL:
            return error(400, "400.002.02", "Bad Request")
        if key in self.refused_ids:
            return error(500, "500.002.1001", "Duplicate OriginatorConversationID")
        if self.account_fault:
            self.refused_ids.add(key)
            self._result(order, self.account_fault, "The initiator information is invalid.", self._code(), key)
            return 200, {"ConversationID": "AG_1", "OriginatorConversationID": key, "ResponseCode": "0"}
        state = "failed" if self.declines else "paid"
        payout = Transfer(self._code(), -Decimal(order["Amount"]), order["PartyB"], state, key, order)
        self.record.append(payout)
        if self.declines:
            self._result(order, "SFC_IC0003", "The operator does not exist.", payout.code, key)
        else:
            self._result(order, 0, "ok", payout.code, key, ("TransactionAmount", order["Amount"]))
        return 200, {"ConversationID": "AG_1", "OriginatorConversationID": key, "ResponseCode": "0"}

    def _result(self, order, code, reason, transaction, key, *items):
        told = {"ResultCode": code, "ResultDesc": reason, "TransactionID": transaction, "OriginatorConversationID": key}
        listed = [{"Key": name} | ({} if value is None else {"Value": value}) for name, value in items]
        if listed:
            told["ResultParameters"] = {"ResultParameter": listed if len(listed) > 1 else listed[0]}
        self.callbacks.append(Callback(order["ResultURL"], {"Result": told | {"ConversationID": next(self.numbers)}}))

    def _code(self):
        return f"UCB{next(self.numbers):06}X"

    def _time(self):
        return self.clock().astimezone(ZoneInfo("Africa/Nairobi")).strftime("%Y%m%d%H%M%S")
