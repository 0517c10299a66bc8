"""Reading updates and storing them. One that cannot be read holds up no other, and its sender is told."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import structlog
from sqlalchemy import Connection
from telegram import CallbackQuery, Chat, ChatMember, Message

from bot.channels.telegram.rich_text import plain_text
from bot.core.reception import store
from bot.messages import Incoming, Media
from ledger.store.identity import accounts
from ledger.store.identity.accounts import ChatAccount
from ledger.store.messaging import outbox

CHANNEL = "telegram"
WANTED = ("message", "edited_message", "callback_query", "my_chat_member")

Update = dict[str, Any]

# Only these are parsed, so that a new or odd field elsewhere in a message cannot cost us its words.
_READ = ("message_id", "date", "edit_date", "chat", "from", "contact")
_FILES = ("voice", "audio", "photo", "document")
# Nobody wrote these. Any other message without words or a file, of a kind that is new too, gets a reply.
_SERVICE_MESSAGES = (
    "chat_background_set",
    "connected_website",
    "message_auto_delete_timer_changed",
    "pinned_message",
    "proximity_alert_triggered",
    "write_access_allowed",
)
_MALFORMED = (ValueError, TypeError, KeyError, AttributeError, OverflowError, OSError, RecursionError)
_UNREADABLE = Media(kind="other", ref="")
_ADDRESSED_COMMAND = re.compile(r"^(/\w+)@\w+bot\b", re.IGNORECASE)

log = structlog.get_logger()


def store_all(conn: Connection, updates: Sequence[Update], bot_id: str, now: datetime) -> list[Incoming]:
    """Gives the messages that are new."""
    new = []
    for update in updates:
        try:
            arrival = _read(update, bot_id, now)
        except _MALFORMED as error:
            log.warning("an update cannot be read", update=update.get("update_id"), why=type(error).__name__)
            arrival = _unreadable(update, bot_id, now)
        if isinstance(arrival, Incoming):
            new += [arrival] if store(conn, arrival, now) else []
        elif arrival:
            _note_blocking(conn, *arrival, now)
    return new


def tap_ids(updates: Sequence[Update]) -> list[str]:
    taps = [update.get("callback_query") for update in updates]
    return [str(tap["id"]) for tap in taps if isinstance(tap, dict) and "id" in tap]


def words_of(raw: dict[str, Any]) -> str:
    with suppress(*_MALFORMED):
        return str(raw.get("text") or raw.get("caption") or plain_text(raw.get("rich_message")))
    return ""


def _unreadable(update: Update, bot_id: str, now: datetime) -> Incoming | None:
    match update.get("message"):
        case {"message_id": int(number), "chat": {"type": Chat.PRIVATE}, "from": {"id": int(sender)}}:
            key = _key(bot_id, sender, number)
            return Incoming(channel=CHANNEL, key=key, sent_at=now, address=str(sender), media=_UNREADABLE)
    return None


def _key(bot_id: str, sender: int, message_id: int) -> str:
    """Not the update's id, which starts afresh after a quiet week and which an edit does not name."""
    return f"{bot_id}:{sender}:{message_id}"


def _read(update: Update, bot_id: str, now: datetime) -> Incoming | tuple[ChatAccount, bool] | None:
    if "message" in update:
        return _message(update["message"], bot_id)
    if "edited_message" in update:
        return _edit(update["edited_message"], bot_id, update["update_id"])
    if "callback_query" in update:
        return _tap(update["callback_query"], f"{bot_id}:tap:{update['update_id']}", now)
    if (member := update.get("my_chat_member")) and member["chat"]["type"] == Chat.PRIVATE:
        return ChatAccount(CHANNEL, str(member["chat"]["id"])), member["new_chat_member"]["status"] == ChatMember.BANNED
    return None


def _message(raw: dict[str, Any], bot_id: str) -> Incoming | None:
    message = Message.de_json({name: raw[name] for name in (*_READ, *_FILES) if name in raw})
    sender = message.from_user
    if message.chat.type != Chat.PRIVATE or sender is None or sender.is_bot or raw.keys() & _SERVICE_MESSAGES:
        return None
    forwarded, contact = "forward_origin" in raw, message.contact
    is_own = contact and contact.user_id == sender.id and not forwarded
    own_phone = "+" + re.sub(r"\D", "", contact.phone_number) if contact and is_own else None
    text = _ADDRESSED_COMMAND.sub(r"\1", words_of(raw))
    media = None if own_phone else _file(message, raw)
    # A caption is about its video or whatever else it came with, so it is not read alone.
    if not (media or own_phone or (text and "caption" not in raw)):
        media = _UNREADABLE
    return Incoming(
        channel=CHANNEL,
        key=_key(bot_id, sender.id, message.message_id),
        sent_at=message.edit_date or message.date,
        address=str(sender.id),
        text=text,
        media=media,
        own_phone=own_phone,
        quoted=_quoted(raw),
        forwarded=forwarded,
        first_sent_at=_first_sent_at(raw),
    )


def _quoted(raw: dict[str, Any]) -> str | None:
    """In a private chat the only bot that writes is this one. A bot's message that was forwarded is from the user."""
    match raw.get("reply_to_message"):
        case {"from": {"is_bot": True}, "text": str(text)} | {"from": {"is_bot": True}, "caption": str(text)}:
            return text
    return None


def _first_sent_at(raw: dict[str, Any]) -> datetime | None:
    match raw.get("forward_origin"):
        case {"date": int(seconds)} if 0 < seconds <= raw["date"]:
            return datetime.fromtimestamp(seconds, UTC)
    return None


def _edit(raw: dict[str, Any], bot_id: str, update_id: int) -> Incoming | None:
    edited = _message(raw, bot_id)
    if edited is None or not edited.text:  # a live location "edits" itself as it moves
        return None
    return edited.model_copy(update={"key": f"{edited.key}:edit:{update_id}", "edit_of": edited.key, "media": None})


def _tap(raw: dict[str, Any], key: str, now: datetime) -> Incoming | None:
    """A tap carries no time, and Telegram keeps one for only 150 seconds, so it counts as made now."""
    tap = CallbackQuery.de_json({name: value for name, value in raw.items() if name != "message"})
    if not tap.data or ("message" in raw and raw["message"]["chat"]["type"] != Chat.PRIVATE):
        return None
    return Incoming(channel=CHANNEL, key=f"{key}:{tap.id}", sent_at=now, address=str(tap.from_user.id), button=tap.data)


def _file(message: Message, raw: dict[str, Any]) -> Media | None:
    if sound := message.voice or message.audio:
        seconds = raw["voice" if message.voice else "audio"]["duration"]
        mime_type = sound.mime_type or ""
        return Media(kind="voice", ref=sound.file_id, mime_type=mime_type, size=sound.file_size, duration_s=seconds)
    if message.photo:
        largest = max(message.photo, key=lambda photo: photo.width * photo.height)
        return Media(kind="photo", ref=largest.file_id, mime_type="image/jpeg", size=largest.file_size)
    if file := message.document:
        return Media(kind="document", ref=file.file_id, mime_type=file.mime_type or "", size=file.file_size)
    return None


def _note_blocking(conn: Connection, account: ChatAccount, is_blocked: bool, now: datetime) -> None:
    accounts.set_reachable(conn, account, not is_blocked)
    if not is_blocked and (owner := accounts.owner(conn, account)):
        outbox.unpark(conn, owner.id, now)
