"""A stand-in for Razorpay and RazorpayX."""

import base64
import hashlib
import hmac
import re
from decimal import Decimal

from tests.servers.gateway import Callback, Gateway, Transfer

KEY_ID, KEY_SECRET, WEBHOOK_SECRET, ACCOUNT = "rzp_test_1", "key-secret", "hook-secret", "1112220001"
STATUSES = {"paid": "processed", "failed": "failed", "reversed": "reversed"}


def error(status, description):
    return status, {"error": {"code": "BAD_REQUEST_ERROR", "description": description}}


IP_REFUSED = error(400, "Transactions from this IP are not allowed. Contact support for help.")


def signed(raw, secret=WEBHOOK_SECRET):
    return {"x-razorpay-signature": hmac.new(secret.encode(), raw, hashlib.sha256).hexdigest()}


class Razorpay(Gateway):
    name = "razorpay"
    routes = (
        ("POST", "/v1/payouts", "pay"),
        ("GET", "/v1/payouts", "ask"),
        ("POST", "/v1/payment_links", "collect"),
        ("GET", "/v1/payment_links/{id}", "ask_prompt"),
        ("GET", "/v1/payments/{id}", "payment"),
    )

    def __init__(self, clock):
        super().__init__(clock)
        self.by_key, self.links, self.payments = {}, [], {}
        self.fee_paise, self.customer_bears_fee = 0, False
        self.payout_fee_paise = 0
        self.fees_kept = Decimal(0)  # out of what came in
        self.is_slow = False  # whether payouts still show as processing
        self.withholds_utr = False

    @property
    def balance(self):
        return super().balance - self.fees_kept - len(self.payouts) * Decimal(self.payout_fee_paise) / 100

    def settings(self, origin):
        keys = {"key_id": KEY_ID, "key_secret": KEY_SECRET, "webhook_secret": WEBHOOK_SECRET}
        return keys | {"api_url": origin, "account_number": ACCOUNT, "calls_a_second": 10_000}

    def refusal(self, name, request, raw):
        expected = f"Basic {base64.b64encode(f'{KEY_ID}:{KEY_SECRET}'.encode()).decode()}"
        if request.headers.get("authorization") != expected:
            return error(401, "Authentication failed")
        return self.account_fault if name in ("pay", "ask") else None

    def pay(self, order, request):
        key, account = request.headers.get("x-payout-idempotency", ""), order["fund_account"]
        is_well_formed = (
            re.fullmatch(r"[\w -]{4,36}", key)
            and isinstance(order["amount"], int)
            and order["account_number"] == ACCOUNT
            and re.fullmatch(r"[A-Za-z0-9 ]{0,30}", order["narration"])
            and re.fullmatch(r"[A-Za-z0-9 '_/().-]{2,49}[A-Za-z0-9.]", account["contact"]["name"])
        )
        party = account["vpa"]["address"] if account["account_type"] == "vpa" else account["mobile"]["number"]
        if not is_well_formed or not re.fullmatch(r"\d{10}|[a-z0-9.-]+@[a-z0-9.-]+", party):
            return error(400, "The fund account is not valid")
        if key in self.by_key:
            same = self.by_key[key]
            return (200, self._entity(same)) if same.order == order else error(400, "The body has changed")
        payout = Transfer(self._utr(), -Decimal(order["amount"]) / 100, party, key=key, order=order)
        payout.state = "failed" if self.declines else "paid"
        self.record.append(payout)
        self.by_key[key] = payout
        self._tell("payout.initiated", payout=self._entity(payout, "processing"))
        self._tell(f"payout.{STATUSES[payout.state]}", payout=self._entity(payout, STATUSES[payout.state]))
        return 200, self._entity(payout, "processing")

    def ask(self, body, request):
        wanted = request.query_params.get("reference_id")
        return 200, {"items": [self._entity(one) for one in self.payouts if one.order["reference_id"] == wanted]}

    def collect(self, link, request):
        if any(other["reference_id"] == link["reference_id"] for other in self.links):
            return error(400, "The reference id is taken")
        self.links.append(link | {"id": f"plink_{next(self.numbers)}", "status": "created", "payments": None})
        return 200, self.links[-1] | {"short_url": f"https://rzp.example/{self.links[-1]['id']}"}

    def ask_prompt(self, body, request):
        return 200, next(link for link in self.links if link["id"] == request.path_params["id"])

    def payment(self, body, request):
        return 200, self.payments[request.path_params["id"]]

    def reverse(self, payout):
        payout.state = "reversed"
        self._tell("payout.reversed", payout=self._entity(payout, "reversed"))

    def give_utr(self, payout):
        self.withholds_utr = False
        self._tell("payout.updated", payout=self._entity(payout))

    def answer_prompts(self, pays=True):
        for link in (link for link in self.links if link["status"] == "created"):
            link["status"] = "paid" if pays else "expired"
            if not pays:
                self._tell("payment_link.expired", payment_link=dict(link))
                continue
            self.take_in(self._utr(), Decimal(link["amount"]) / 100, link["description"].split()[-1])
            self.fees_kept += 0 if self.customer_bears_fee else Decimal(self.fee_paise) / 100
            charged = link["amount"] + (self.fee_paise if self.customer_bears_fee else 0)
            payment = {"id": f"pay_{next(self.numbers)}", "amount": charged, "fee": self.fee_paise, "currency": "INR"}
            payment |= {"acquirer_data": {"rrn": self.record[-1].code}, "created_at": int(self.clock().timestamp())}
            self.payments[payment["id"]] = payment | {"notes": link.get("notes", [])}
            listed = {"payment_id": payment["id"], "amount": charged, "status": "captured"}
            link.update(amount_paid=link["amount"], payments=[listed])
            self._tell("payment_link.paid", payment=payment, payment_link=dict(link))

    def _entity(self, payout, status=None):
        status = status or ("processing" if self.is_slow else STATUSES[payout.state])
        utr = payout.code if status == "processed" and not self.withholds_utr else None
        entity = {"id": f"pout_{payout.code}", "status": status, "utr": utr, "fees": self.payout_fee_paise}
        details = {"description": "The beneficiary's bank is down" if status in ("failed", "reversed") else None}
        return entity | {name: payout.order[name] for name in ("amount", "reference_id")} | {"status_details": details}

    def _tell(self, event, **entities):
        payload = {name: {"entity": entity} for name, entity in entities.items()}
        self.callbacks.append(
            Callback("/hooks/razorpay", {"entity": "event", "event": event, "payload": payload}, signed)
        )

    def _utr(self):
        return f"6070{next(self.numbers):08}"
