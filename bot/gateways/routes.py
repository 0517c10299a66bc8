"""Gateways' callbacks: authenticated, stored, and only then answered. The worker does the rest."""

import hashlib
import json
from collections.abc import Callable
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Request
from pydantic import ValidationError

from bot.core.callback_auth import is_from, is_the_secret, revealed
from bot.core.context import AppContext
from bot.core.reception import receive
from bot.gateways import razorpay, signing, webhook
from bot.gateways.http import json_object, plain
from bot.messages import Answer, Incoming
from ledger.store.identity import people

LARGEST_CALLBACK = 64 * 1024  # bytes
ACCEPTED = {"ResultCode": "0", "ResultDesc": "Accepted"}
KEYED_CALLBACKS = ("prompt", "result", "status", "timeout")


async def _body(request: Request) -> bytes:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > LARGEST_CALLBACK:
            raise HTTPException(413, f"A callback can be at most {LARGEST_CALLBACK:,} bytes.")
    return body


RunTurn = Callable[[Incoming], Answer]
Raw = Annotated[bytes, Depends(_body)]


def gateway_routes(app: AppContext, run_turn: RunTurn) -> APIRouter:
    """Each gateway is heard as soon as its secret is set, whether or not a branch pays through it."""
    router, settings = APIRouter(prefix="/hooks", include_in_schema=False), app.settings
    if settings.daraja.callback_secret:
        router.include_router(_daraja(app))
    if settings.razorpay.webhook_secret:
        router.include_router(_razorpay(app))
    if settings.webhook.secret:
        router.include_router(_lender(app, run_turn))
    return router


def _daraja(app: AppContext) -> APIRouter:
    settings = app.settings.daraja

    def from_safaricom(secret: str, request: Request) -> None:
        if not (
            is_the_secret(secret, revealed(settings.callback_secret)) and is_from(settings.callback_networks, request)
        ):
            raise HTTPException(404)

    router = APIRouter(prefix="/daraja/{secret}", dependencies=[Depends(from_safaricom)])

    @router.post("/validation")
    def validation() -> dict[str, str]:
        """No payment is turned away for a mistyped account: suspense can hold it."""
        return ACCEPTED

    @router.post("/confirmation")
    def confirmation(body: Raw) -> dict[str, str]:
        _store(app, "daraja", _parsed(body), kind="confirmation", key="")
        return ACCEPTED

    @router.post("/{kind}/{key}")
    def answer_to_our_call(kind: str, key: str, body: Raw) -> dict[str, str]:
        if kind not in KEYED_CALLBACKS:
            raise HTTPException(404)
        # A time-out's body is not documented, and may quote our request.
        told = {} if kind == "timeout" else _parsed(body)
        _store(app, "daraja", told, kind=kind, key=plain(key))
        return ACCEPTED

    return router


def _razorpay(app: AppContext) -> APIRouter:
    router = APIRouter()

    @router.post("/razorpay")
    def event(request: Request, body: Raw) -> dict[str, str]:
        if not razorpay.is_signed(app.settings.razorpay, body, request.headers.get("x-razorpay-signature", "")):
            raise HTTPException(401, "The signature does not match.")
        _store(app, "razorpay", _parsed(body))
        return {"status": "stored"}

    return router


def _lender(app: AppContext, run_turn: RunTurn) -> APIRouter:
    router = APIRouter()

    @router.post("/webhook")
    def callback(request: Request, body: Raw) -> dict[str, Any]:
        if not signing.is_signed(app.settings.webhook.key, request.headers, body):
            raise HTTPException(401, "The signature does not match, or its time is too far from ours.")
        told = _parsed(body)
        try:
            message = webhook.CALLBACK.validate_python(told)
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, fault['loc'][1:])) or 'type'}: {fault['msg']}" for fault in error.errors())
            raise HTTPException(422, plain("; ".join(faults))) from None
        if isinstance(message, webhook.CardDecision):
            return run_turn(_tap(app, message, request.headers["webhook-id"])).model_dump(mode="json")
        _store(app, "webhook", told)
        return {"status": "stored"}

    return router


def _tap(app: AppContext, decision: webhook.CardDecision, id: str) -> Incoming:
    """The caller learns the outcome, and the person hears of it in their own chat."""
    if not app.settings.webhook.cards_url:
        raise HTTPException(403, "Cards are decided from outside only while webhook.cards_url is set.")
    person = people.find(app.db, decision.person)
    if person is None:
        raise HTTPException(422, "person: nobody is called that")
    return Incoming(
        channel="webhook",
        key=f"tap {id}",
        sent_at=app.clock(),
        address=person.id,
        person=person.id,
        button=decision.button,
    )


def _store(app: AppContext, gateway: str, body: dict[str, Any], **about: str) -> None:
    """Keyed by what it says, since an event's id can be outside its signature. In its own lane, it blocks no other."""
    event = {"gateway": gateway, "body": body, **about}
    key = hashlib.sha256(json.dumps(event, sort_keys=True).encode()).hexdigest()
    receive(app, [Incoming(channel=gateway, key=key, address=key, sent_at=app.clock(), event=event)])


def _parsed(body: bytes) -> dict[str, Any]:
    found = json_object(body)
    if found is None:
        raise HTTPException(400, "The body is not a JSON object.")
    return found
