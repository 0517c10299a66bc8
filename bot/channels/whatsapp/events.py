"""Reading a webhook's body. An item that cannot be read is passed over, so that it holds up no other."""

import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import Any, TypeVar

import structlog

from bot.messages import Incoming, Media
from ledger.drafts import Frozen

CHANNEL = "whatsapp"
SHOW_PENDING = "/pending"  # the payload of a template's button

Json = dict[str, Any]
T = TypeVar("T")

_FILES: dict[str, Any] = {"audio": "voice", "image": "photo", "document": "document"}
_TAPS = ("interactive", "button")
_SILENT = ("reaction", "revoke", "request_welcome", "system")

log = structlog.get_logger()


class Sender(Frozen):
    """Either name can be missing: the number is hidden behind a username, and older payloads have no user id."""

    user_id: str | None = None
    phone: str | None = None
    key_hash: str | None = None


class Arrival(Frozen):
    sender: Sender
    incoming: Incoming  # still without an address
    replies_to: str | None = None  # a message's id


class IdentityChange(Frozen):
    senders: tuple[Sender, ...]  # as they were, and as they are
    at: datetime


class Status(Frozen):
    message_id: str
    status: str
    recipient: Sender
    code: int | None = None
    why: str = ""


def read(body: Json, phone_number_id: str) -> tuple[list[Arrival | IdentityChange], list[Status]]:
    """All that concerns our number, from every entry and change. Messages are put in the order of sending."""
    messages: list[Arrival | IdentityChange] = []
    statuses: list[Status] = []
    for entry in _objects(body, "entry"):
        for change in _objects(entry, "changes"):
            if _is_ours(value := change.get("value"), phone_number_id):
                messages += _each(value, "messages", _message)
                statuses += _each(value, "statuses", _status)
    return sorted(messages, key=_order), statuses


def _order(event: Arrival | IdentityChange) -> tuple[datetime, bool]:
    return (event.incoming.sent_at, True) if isinstance(event, Arrival) else (event.at, False)


def _is_ours(value: Any, phone_number_id: str) -> bool:
    metadata = value.get("metadata") if isinstance(value, dict) else None
    return isinstance(metadata, dict) and str(metadata.get("phone_number_id")) == phone_number_id


def _objects(parent: Json, name: str) -> list[Json]:
    found = parent.get(name)
    return [item for item in found if isinstance(item, dict)] if isinstance(found, list) else []


def _each(value: Any, name: str, parse: Callable[[Json, Json], T | None]) -> Iterator[T]:
    for raw in _objects(value, name):
        try:
            event = parse(raw, value)
        except (ValueError, TypeError, LookupError, AttributeError, OverflowError, OSError) as error:
            log.warning("a WhatsApp item cannot be read", among=name, why=type(error).__name__)
            continue
        if event is not None:
            yield event


def _message(raw: Json, value: Json) -> Arrival | IdentityChange | None:
    sender, kind = _sender(raw, value), raw["type"]
    sent_at = datetime.fromtimestamp(int(raw["timestamp"]), UTC)
    if kind == "system":
        return _identity_change(raw["system"], sender, sent_at)
    if kind in _SILENT or "group_id" in raw or not (sender.user_id or sender.phone):
        return None
    context = raw.get("context") or {}
    forwarded = bool(context.get("forwarded") or context.get("frequently_forwarded"))
    content = _content(kind, raw.get(kind)) or {"media": Media(kind="other", ref="")}
    incoming = Incoming(channel=CHANNEL, key=raw["id"], sent_at=sent_at, forwarded=forwarded, **content)
    # A tap names its card here too, but quotes nothing.
    return Arrival(sender=sender, incoming=incoming, replies_to=None if kind in _TAPS else context.get("id"))


def _sender(raw: Json, value: Json) -> Sender:
    user_id, number = raw.get("from_user_id"), raw.get("from")
    theirs = (
        contact
        for contact in _objects(value, "contacts")
        if (user_id and contact.get("user_id") == user_id) or (number and contact.get("wa_id") == number)
    )
    contact = next(theirs, {})
    phone = _phone(number or contact.get("wa_id"))
    return Sender(user_id=user_id or contact.get("user_id"), phone=phone, key_hash=contact.get("identity_key_hash"))


def _content(kind: str, body: Any) -> Json | None:
    if not body:
        return None
    match kind:
        case "text":
            return {"text": body["body"]}
        case "interactive" if reply := body.get("button_reply") or body.get("list_reply"):
            return {"button": reply["id"]}
        case "button":
            payload = body.get("payload") or SHOW_PENDING
            return {"text": payload} if payload == SHOW_PENDING else {"button": payload}
        case "edit":
            return {"edit_of": body["original_message_id"]}
        case _ if kind in _FILES:
            media = Media(kind=_FILES[kind], ref=body["id"], mime_type=body.get("mime_type") or "")
            return {"media": media, "text": body.get("caption") or ""}
    return None


def _identity_change(system: Json, sender: Sender, at: datetime) -> IdentityChange | None:
    if "changed" not in system["type"]:
        return None
    new = Sender(user_id=system.get("user_id"), phone=_phone(system.get("wa_id") or system.get("customer")))
    return IdentityChange(senders=tuple(one for one in (sender, new) if one.user_id or one.phone), at=at)


def _status(raw: Json, value: Json) -> Status:
    error = next(iter(_objects(raw, "errors")), {})
    return Status(
        message_id=raw["id"],
        status=raw["status"],
        recipient=Sender(user_id=raw.get("recipient_user_id"), phone=_phone(raw.get("recipient_id"))),
        code=error.get("code"),
        why=error.get("title") or "",
    )


def _phone(number: str | None) -> str | None:
    digits = re.sub(r"[+\s()-]", "", number or "")
    return f"+{digits}" if digits.isascii() and digits.isdigit() else None
