"""A stand-in for Apache Fineract, written from its source and its OpenAPI file. Sums are held in cents."""

import base64
import json
from collections import Counter
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from itertools import count

from dateutil.relativedelta import relativedelta
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from tests.servers.mishaps import HANG_UP, Mishaps, drip, hang_up

API = "/fineract-provider/api/v1"
SIGN_IN = {"username": "bot", "password": "a password of its own", "tenant": "tumaini"}
PORTIONS = ("penaltyCharges", "feeCharges", "interest", "principal")  # in the order that they are paid
LOST = object()  # the connection drops before the call takes effect
SLOW = object()  # the call takes effect, and its answer never ends
STORED_ERROR = object()  # a 500 that is kept under the call's idempotency key

_COMMON = {"transactionDate", "transactionAmount", "dateFormat", "locale", "externalId", "note", "paymentTypeId"}


class Refused(Exception):
    def __init__(self, status, code, message):
        cause = {"userMessageGlobalisationCode": code, "defaultUserMessage": message, "developerMessage": message}
        general = {
            "httpStatusCode": str(status),
            "defaultUserMessage": "Errors contain reason for domain rule violation.",
        }
        self.answer = status, general | {"errors": [cause]}


@dataclass
class Transaction:
    id: int
    day: date
    cents: int
    external_id: str | None = None
    is_reversed: bool = False

    def json(self):
        kind = {"id": 2, "code": "loanTransactionType.repayment", "repayment": True}
        fields = {"id": self.id, "type": kind, "date": _day(self.day), "amount": self.cents / 100}
        return fields | {"manuallyReversed": self.is_reversed} | _given(externalId=self.external_id)


@dataclass
class Loan:
    id: int
    holder: dict
    currency: str
    disbursed_on: date
    rows: list  # each has `dueDate`, and the cents of each portion
    transactions: list = field(default_factory=list)
    ended_as: int | None = None  # a status that repayments do not lead to

    @property
    def paid(self):
        return sum(one.cents for one in self.transactions if not one.is_reversed)

    @property
    def charged(self):
        return sum(row[name] for row in self.rows for name in PORTIONS)

    @property
    def outstanding(self):
        return 0 if self.ended_as else max(0, self.charged - self.paid)

    @property
    def status(self):
        return self.ended_as or (300 if self.outstanding else 700 if self.paid > self.charged else 600)

    def json(self, *, whole, is_terse):
        periods, left, principal = [], self.paid, sum(row["principal"] for row in self.rows)
        totals = Counter()
        for number, row in enumerate(self.rows, 1):
            cents = {}
            for name in PORTIONS:
                paid = min(left, row[name])
                left, unpaid = left - paid, "WrittenOff" if self.ended_as == 601 else "Outstanding"
                cents |= {f"{name}Due": row[name], f"{name}Paid": paid, f"{name}Outstanding": 0}
                cents[f"{name}{unpaid}"] = row[name] - paid
            totals.update(cents)
            owed = sum(cents[f"{name}Outstanding"] for name in PORTIONS)
            shown = {name: value / 100 for name, value in cents.items() if name.endswith("Due") or not is_terse}
            ending = {"totalOutstandingForPeriod": owed / 100, "complete": not owed}
            periods.append({"period": number, "dueDate": _day(row["dueDate"])} | shown | ending)
        summary = {"totalOutstanding": self.outstanding, "principalOutstanding": totals["principalOutstanding"]}
        record = {"id": self.id, "accountNo": f"{self.id:09}", "status": {"id": self.status}, **self.holder}
        record["currency"] = {"code": self.currency}
        if not is_terse:
            summary |= {"totalRepayment": self.paid, "principalWrittenOff": totals["principalWrittenOff"]}
            record |= {"principal": principal / 100, "timeline": {"actualDisbursementDate": _day(self.disbursed_on)}}
            record |= {"loanProductName": "Biashara", "annualInterestRate": 12.0, "interestType": {"id": 1}}
            record |= _given(totalOverpaid=left / 100 or None)
        record["summary"] = {name: cents / 100 for name, cents in summary.items()}
        if whole:
            lent = {
                "id": 10**9 + self.id,
                "type": {"id": 1},
                "date": _day(self.disbursed_on),
                "amount": principal / 100,
            }
            record["repaymentSchedule"] = {"periods": [{"dueDate": _day(self.disbursed_on)}, *periods]}
            record["transactions"] = [lent, *(one.json() for one in self.transactions)]
        return record


class Fineract:
    def __init__(self, clock):
        self.clock, self.mishaps, self.calls = clock, Mishaps(), Counter()
        self.offices = [{"id": 1, "name": "Head Office"}, {"id": 2, "name": "Nakuru"}]
        self.staff = [
            {"id": 1, "firstname": "Rose", "lastname": "Chebet", "displayName": "Chebet, Rose", "officeId": 2}
            | {"isActive": True, "joiningDate": "2020-01-06"}
        ]
        self.clients, self.groups, self.loans = {}, {}, {}
        self.permissions = ["ALL_FUNCTIONS"]
        self.holidays = set()
        self.longest_page = 200
        self.is_terse = False  # leaves out all that is optional
        self.needs_a_checker = False
        self.keys = []  # of every posting, in order
        self._answers, self._external_ids, self._numbers = {}, set(), count(1)
        transactions = "/loans/{loan:int}/transactions"
        routes = (
            ("POST", "/authentication", self._authenticate),
            ("GET", "/offices", self._offices),
            ("GET", "/staff", self._staff),
            ("GET", "/clients", self._clients),
            ("GET", "/groups", self._groups),
            ("GET", "/groups/{group:int}", self._group),
            ("GET", "/loans", self._loans),
            ("GET", "/loans/{loan:int}", self._loan),
            ("POST", transactions, self._repay),
            ("GET", transactions + "/external-id/{which}", self._transaction),
            ("GET", transactions + "/{which:int}", self._transaction),
            ("POST", transactions + "/external-id/{which}", self._undo),
            ("POST", transactions + "/{which:int}", self._undo),
        )
        self.site = Starlette(
            routes=[Route(API + path, self._route(call), methods=[verb]) for verb, path, call in routes]
        )

    def settings(self, origin):
        return SIGN_IN | {"url": f"{origin}/fineract-provider"}

    def add_client(self, name, external_id=None, **fields):
        id = len(self.clients) + 1
        own = {"id": id, "accountNo": f"{id:09}", "displayName": name, "active": True, "officeId": 2, "staffId": 1}
        self.clients[id] = own | _given(externalId=external_id) | fields
        return id

    def add_group(self, name, *members):
        id = len(self.groups) + 1
        self.groups[id] = {"id": id, "accountNo": f"{id:09}", "name": name, "officeId": 2, "members": members}
        return id

    def lend(self, client, principal, disbursed_on, months=12, currency="KES", **holder):
        """Each month repays an equal share, 1% of the principal as interest, and a fee of 10."""
        each = {"principal": principal * 100 // months, "interest": principal, "feeCharges": 1000, "penaltyCharges": 0}
        rows = [each | {"dueDate": disbursed_on + relativedelta(months=month + 1)} for month in range(months)]
        rows[-1]["principal"] += principal * 100 % months
        id = len(self.loans) + 1
        self.loans[id] = Loan(id, holder or {"clientId": client}, currency, disbursed_on, rows)
        return self.loans[id]

    def enter(self, loan, amount, day, external_id=None):
        """As a teller would, on Fineract's own screens."""
        if external_id in self._external_ids:
            raise Refused(403, "error.msg.loan.transaction.duplicate.externalId", "That externalId already exists")
        self._external_ids |= {external_id} - {None}
        loan.transactions.append(Transaction(next(self._numbers), day, int(Decimal(amount) * 100), external_id))
        return loan.transactions[-1]

    def replay(self, loan):
        for transaction in loan.transactions:
            transaction.id = transaction.id if transaction.is_reversed else next(self._numbers)

    def _route(self, call):
        name = call.__name__.lstrip("_")

        async def route(request):
            body = json.loads(await request.body() or "{}", parse_float=Decimal)
            self.calls[name] += 1
            self.keys += request.headers.getlist("idempotency-key")
            mishap = self.mishaps.next(name) or self.mishaps.next("any")
            if isinstance(mishap, int):
                return JSONResponse({}, mishap)
            if mishap is not LOST:
                status, answer = self._answer(name, call, request, body, fails=mishap is STORED_ERROR)
            if mishap in (LOST, HANG_UP, SLOW):
                return drip() if mishap is SLOW else hang_up()
            return JSONResponse(answer, status)

        return route

    def _answer(self, name, call, request, body, *, fails):
        basic = base64.b64encode("{username}:{password}".format(**SIGN_IN).encode()).decode()
        given = request.headers.get("authorization"), request.headers.get("fineract-platform-tenantid")
        if given != (f"Basic {basic}", SIGN_IN["tenant"]):
            return 401, {}
        key = request.headers.get("idempotency-key")
        if (name, key) in self._answers:
            return self._answers[name, key]
        try:
            if fails:
                raise Refused(500, "error.msg.platform.server.side.error", "Internal Server Error")
            answer = 200, call(request, body)
        except Refused as refusal:
            answer = refusal.answer
        if key:
            self._answers[name, key] = answer
        return answer

    def _authenticate(self, request, body):
        return {"authenticated": True, "permissions": self.permissions}

    def _offices(self, request, body):
        self._need("READ_OFFICE")
        return self.offices

    def _staff(self, request, body):
        self._need("READ_STAFF")
        return [one for one in self.staff if one["isActive"] or request.query_params.get("status") == "all"]

    def _clients(self, request, body):
        self._need("READ_CLIENT")
        return self._page(request, self.clients, dict)

    def _groups(self, request, body):
        self._need("READ_GROUP")
        page = self._page(request, self.groups, lambda group: {**group, "members": None})
        return page if request.query_params.get("paged") == "true" else page["pageItems"]

    def _group(self, request, body):
        group = self.groups[request.path_params["group"]]
        wants_members = "clientMembers" in request.query_params.get("associations", "")
        return group | {"clientMembers": [self.clients[id] for id in group["members"] if wants_members] or None}

    def _loans(self, request, body):
        self._need("READ_LOAN")
        return self._page(request, self.loans, lambda loan: loan.json(whole=False, is_terse=self.is_terse))

    def _loan(self, request, body):
        whole = request.query_params.get("associations") == "repaymentSchedule,transactions"
        return self._loan_in(request).json(whole=whole, is_terse=self.is_terse)

    def _transaction(self, request, body):
        return self._transaction_in(request).json()

    def _repay(self, request, body):
        self._need("REPAYMENT_LOAN")
        loan, day = self._loan_in(request), self._day_in(body, _COMMON | {"receiptNumber"})
        if request.query_params.get("command") != "repayment":
            raise Refused(400, "error.msg.query.parameter.value.unsupported", "The command is not supported")
        if loan.ended_as:
            raise Refused(400, "error.msg.loan.must.be.active.fully.paid.or.overpaid", "The loan is not active")
        if self.needs_a_checker:
            return {"commandId": next(self._numbers)}
        return {
            "loanId": loan.id,
            "resourceId": self.enter(loan, body["transactionAmount"], day, body.get("externalId")).id,
        }

    def _undo(self, request, body):
        self._need("ADJUST_LOAN")
        loan, transaction = self._loan_in(request), self._transaction_in(request)
        day = self._day_in(body, _COMMON | {"reversalExternalId"})
        if loan.ended_as == 601:
            raise Refused(503, "error.msg.loan.written.off.update.not.allowed", "The loan is written off")
        if transaction.is_reversed:
            raise Refused(403, "error.msg.loan.transaction.already.reversed", "It is reversed already")
        transaction.is_reversed = True
        if Decimal(body["transactionAmount"]):
            self.enter(loan, body["transactionAmount"], day)
        return {"loanId": loan.id, "resourceId": transaction.id}

    def _need(self, right):
        if not {right, "ALL_FUNCTIONS"} & set(self.permissions):
            raise Refused(403, "error.msg.not.authorized", f"User has no authority to: {right}")

    def _day_in(self, body, allowed):
        if body.keys() - allowed or (body["dateFormat"], body["locale"]) != ("yyyy-MM-dd", "en"):
            raise Refused(400, "error.msg.parameter.unsupported", "A parameter is not supported")
        day = date.fromisoformat(body["transactionDate"])
        if day > (self.clock() + timedelta(hours=3)).date():
            raise Refused(403, "error.msg.loan.transaction.cannot.be.a.future.date", "The date is in the future")
        if day in self.holidays:
            raise Refused(403, "error.msg.loan.repayment.date.on.holiday", "Repayment date cannot be on a holiday")
        return day

    def _loan_in(self, request):
        if loan := self.loans.get(request.path_params["loan"]):
            return loan
        raise Refused(404, "error.msg.loan.id.invalid", "The loan does not exist")

    def _transaction_in(self, request):
        for transaction in self._loan_in(request).transactions:
            if request.path_params["which"] in (transaction.id, transaction.external_id):
                return transaction
        raise Refused(404, "error.msg.loan.transaction.external.id.invalid", "The transaction does not exist")

    def _page(self, request, records, shown):
        query = request.query_params
        start = int(query.get("offset", 0)) if "limit" in query else 0
        items = list(records.values())[start : start + min(int(query.get("limit", 200)), self.longest_page)]
        return {"totalFilteredRecords": len(records), "pageItems": [shown(item) for item in items]}


def _day(day):
    return [day.year, day.month, day.day]


def _given(**fields):
    return {name: value for name, value in fields.items() if value is not None}
