"""What Africa's Talking's callbacks change in the book. Each raises `ValueError` for a form that makes no sense."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime

from sqlalchemy import Connection

from bot.channels.sms import codes
from bot.core.reception import store
from bot.messages import Incoming
from ledger.store.identity import accounts, people
from ledger.store.identity.accounts import ChatAccount
from ledger.store.messaging import deliveries, inbox

CHANNEL = "sms"
UNDELIVERED = ("Failed", "Rejected", "AbsentSubscriber", "Expired")
EARLIEST_YEAR = 2000

Form = Mapping[str, str]


def take_message(conn: Connection, form: Form, now: datetime) -> None:
    key, phone, text = _field(form, "id"), _phone(form, "from"), form.get("text", "")
    if owner := accounts.owner(conn, ChatAccount(CHANNEL, phone)):
        people.lock(conn, [owner.id])  # so that guesses sent side by side are still counted one by one
    if inbox.find(conn, CHANNEL, key):
        return
    button = codes.as_tap(conn, phone, text, now) if owner else None
    content = {"text": text} if button is None else {"button": button}
    store(conn, _incoming(key, phone, _sent_at(form.get("date", ""), now), content), now)


def take_report(conn: Connection, form: Form, now: datetime) -> None:
    message_id, status = _field(form, "id"), _field(form, "status")
    if status == "Success":
        deliveries.report(conn, CHANNEL, message_id, "delivered", "", now)
    elif status in UNDELIVERED:
        why = f"the SMS was not delivered: {form.get('failureReason') or status}"
        deliveries.report(conn, CHANNEL, message_id, "failed", why, now)


def take_opt_out(conn: Connection, form: Form, now: datetime) -> None:
    """It counts as the word STOP."""
    phone = _phone(form, "phoneNumber")
    store(conn, _incoming(f"opt-out:{phone}:{now:%Y-%m-%dT%H:%M}", phone, now, {"text": "STOP"}), now)


def _incoming(key: str, phone: str, sent_at: datetime, content: Mapping[str, str]) -> Incoming:
    """The number enrols a borrower although it can be forged, since every reply goes to the real one."""
    known = {"channel": CHANNEL, "key": key, "sent_at": sent_at, "address": phone, "own_phone": phone}
    return Incoming.model_validate({**known, **content, "forgeable": True})


def _field(form: Form, name: str) -> str:
    if not (value := form.get(name, "").strip()):
        raise ValueError(f"{name} is missing")
    return value


def _phone(form: Form, name: str) -> str:
    if not (found := re.fullmatch(r"\+?([0-9]{7,15})", _field(form, name))):
        raise ValueError(f"{name} is not a phone number")
    return f"+{found[1]}"


def _sent_at(date: str, now: datetime) -> datetime:
    """A date with no zone is taken for UTC. One that cannot be right does not cost us the message."""
    try:
        stated = datetime.fromisoformat(date)
    except ValueError:
        return now
    return min(stated.replace(tzinfo=stated.tzinfo or UTC), now) if stated.year >= EARLIEST_YEAR else now
