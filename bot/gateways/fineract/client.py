"""Calls to Fineract. Each gives a record, or raises a `FineractError` that says whether to try again."""

import json
import time
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import Any, TypeVar
from urllib.parse import quote

import httpx
from pydantic import ValidationError

from bot.core import http
from bot.gateways.fineract.records import Client, Group, ListedLoan, Office, Record, Staff, Transaction, WholeLoan
from bot.gateways.http import without
from config.errors import UserError
from config.settings.fineract import FineractSettings
from ledger.money import Money

PAGE = 200
FIRST_PAUSE_S = 0.1  # between tries of a read; it doubles
TEMPORARY = (408, 409, 425, 429)  # timed out, the loan is locked, the same call is still running, too many calls
DATE_FORMAT = {"dateFormat": "yyyy-MM-dd", "locale": "en"}

R = TypeVar("R", bound=Record)


class FineractError(UserError):
    def __init__(self, reason: str, status: int | None = None) -> None:
        super().__init__(f"Fineract cannot be used: {reason.rstrip('.')}.")
        self.reason, self.status = reason.rstrip("."), status


class Unavailable(FineractError):
    """The same call may work later. It may also have had its effect."""


class Refusal(FineractError):
    """Fineract understood the call, and said no."""


class Unreadable(FineractError):
    """The answer is not of the documented form."""


class Fineract:
    def __init__(self, settings: FineractSettings, tries: int = 1) -> None:
        """`tries` is for reads. A write is made once."""
        if not (settings.url and settings.username and settings.password):
            raise FineractError("set fineract.url (HESABU_FINERACT__URL), fineract.username and fineract.password")
        self._settings, self._tries = settings, tries
        self._sign_in = {"username": settings.username, "password": settings.password.get_secret_value()}
        self._http = http.client(
            settings.timeout_s,
            base_url=f"{settings.url}/api/v1",
            auth=tuple(self._sign_in.values()),
            headers={"Fineract-Platform-TenantId": settings.tenant, "Accept": "application/json"},
        )

    def offices(self) -> Iterator[Office]:
        return self._listed(Office, "/offices", is_paged=False)

    def staff(self) -> Iterator[Staff]:
        return self._listed(Staff, "/staff", is_paged=False, status="all")

    def clients(self) -> Iterator[Client]:
        return self._listed(Client, "/clients")

    def groups(self) -> Iterator[Group]:
        """Without their members."""
        return self._listed(Group, "/groups", paged="true")

    def loans(self) -> Iterator[ListedLoan]:
        return self._listed(ListedLoan, "/loans")

    def group(self, id: int) -> Group:
        return _parsed(Group, self._get(f"/groups/{id}", associations="clientMembers"))

    def loan(self, id: int) -> WholeLoan:
        return _parsed(WholeLoan, self._get(f"/loans/{id}", associations="repaymentSchedule,transactions"))

    def transaction(self, loan: int, which: str | int) -> Transaction | None:
        """By its external id, or else by its number."""
        try:
            return _parsed(Transaction, self._get(_transaction_path(loan, which)))
        except FineractError as error:
            if error.status == httpx.codes.NOT_FOUND:
                return None
            raise

    def permissions(self) -> set[str] | None:
        """`None` where the server does not say."""
        try:
            answer = self._call("POST", "/authentication", json=self._sign_in)
        except FineractError as error:
            if error.status in (httpx.codes.NOT_FOUND, httpx.codes.METHOD_NOT_ALLOWED):
                return None
            raise
        return set(answer["permissions"]) if "permissions" in answer else None

    def repay(
        self, loan: int, amount: Money, day: date, external_id: str, *, key: str, note: str, reference: str | None
    ) -> None:
        optional = {"paymentTypeId": self._settings.payment_type_id, "receiptNumber": reference and reference[:50]}
        body = {
            "transactionDate": day.isoformat(),
            "transactionAmount": str(amount.major),
            "externalId": external_id,
            "note": note,
            **{name: value for name, value in optional.items() if value},
        }
        self._command(f"/loans/{loan}/transactions", "repayment", body, key)

    def reverse(self, loan: int, which: str | int, day: date, reversal_id: str, *, key: str) -> None:
        """It is the amount of zero that undoes it: any other would be posted in its place."""
        body = {"transactionDate": day.isoformat(), "transactionAmount": 0, "reversalExternalId": reversal_id}
        self._command(_transaction_path(loan, which), "undo", body, key)

    def _command(self, path: str, command: str, body: dict[str, Any], key: str) -> None:
        self._call("POST", path, params={"command": command}, json=body | DATE_FORMAT, headers={"Idempotency-Key": key})

    def _listed(self, record: type[R], path: str, *, is_paged: bool = True, **query: str) -> Iterator[R]:
        """A server may give shorter pages than were asked for, so the offset counts what came."""
        offset, last = 0, None
        while True:
            paging = {"offset": offset, "limit": PAGE, "orderBy": "id", "sortOrder": "ASC"} if is_paged else {}
            answer = self._get(path, **query, **paging)
            page: dict[str, Any] = {"pageItems": answer} if isinstance(answer, list) else answer
            items, total = page.get("pageItems", []), page.get("totalFilteredRecords")
            if items == last:
                raise Unreadable(f"{path} gives the same page again and again")
            yield from (_parsed(record, item) for item in items)
            offset, last = offset + len(items), items
            if not items or page is not answer or (total is not None and offset >= total):
                return

    def _get(self, path: str, **query: object) -> Any:
        for tried in range(self._tries - 1):
            try:
                return self._call("GET", path, params=query)
            except Unavailable as error:
                if error.status in (httpx.codes.UNAUTHORIZED, httpx.codes.NOT_FOUND):
                    raise
            time.sleep(FIRST_PAUSE_S * 2**tried)
        return self._call("GET", path, params=query)

    def _call(self, method: str, path: str, **options: Any) -> Any:
        try:
            response = self._http.request(method, path, **options)
        except httpx.HTTPError as error:
            is_untrusted = "CERTIFICATE_VERIFY_FAILED" in str(error)
            cause = "its certificate is not trusted" if is_untrusted else type(error).__name__
            raise Unavailable(f"no answer from fineract.url ({cause})") from None
        answer = _json(response.content)
        if not response.is_success:
            raise self._failure(response.status_code, answer if isinstance(answer, dict) else {})
        if not isinstance(answer, dict | list):
            raise Unavailable("the answer is not JSON. Check that fineract.url ends in /fineract-provider")
        return answer

    def _failure(self, status: int, answer: dict[str, Any]) -> FineractError:
        """The cause is in `errors`. An answer with no message at all is a proxy's, or from a wrong address."""
        if status == httpx.codes.UNAUTHORIZED:
            return Unavailable("it refused the sign-in. Check fineract.username, password and tenant", status)
        causes = [one for one in answer.get("errors", ()) if isinstance(one, dict)]
        messages = (one.get("defaultUserMessage") or one.get("developerMessage") for one in (*causes, answer))
        said = without(str(next(filter(None, messages), "")), self._settings.password)
        # Older servers give 503 for some of a loan's rules, such as no undo after a write-off.
        is_a_rule = any(".loan." in str(one.get("userMessageGlobalisationCode")) for one in (*causes, answer))
        is_final = is_a_rule if status == httpx.codes.SERVICE_UNAVAILABLE else httpx.codes.is_client_error(status)
        if said and is_final and status not in TEMPORARY:
            return Refusal(said, status)
        if status == httpx.codes.NOT_FOUND:
            said = "Check that fineract.url ends in /fineract-provider"
        return Unavailable(f"HTTP {status}. {said}".strip(), status)


def _transaction_path(loan: int, which: str | int) -> str:
    ending = f"external-id/{quote(which, safe='')}" if isinstance(which, str) else which
    return f"/loans/{loan}/transactions/{ending}"


def _json(raw: bytes) -> Any:
    """No sum passes through a float, and a null is the same as a field that was left out."""

    def without_nulls(fields: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in fields.items() if value is not None}

    try:
        return json.loads(raw, parse_float=Decimal, object_hook=without_nulls)
    except (ValueError, RecursionError):
        return None


def _parsed(record: type[R], answer: Any) -> R:
    try:
        return record.model_validate(answer)
    except ValidationError as error:
        fault = error.errors()[0]
        raise Unreadable(f"its field {'.'.join(map(str, fault['loc']))} cannot be read: {fault['msg']}") from None
