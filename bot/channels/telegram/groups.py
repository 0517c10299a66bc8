"""Group chats are not served, since a balance is private. Somebody who speaks to the bot in one is told so."""

import re
from dataclasses import dataclass

from telegram import Chat

from bot.channels.telegram.updates import Update, words_of


@dataclass(frozen=True, slots=True)
class GroupMessage:
    chat: int
    message_id: int
    sender: int
    language: str
    text: str
    replied_to: int | None  # the sender of the message that it replies to

    def is_addressed_to(self, bot_id: int, username: str) -> bool:
        return self.replied_to == bot_id or bool(re.search(rf"@{re.escape(username)}\b", self.text, re.IGNORECASE))


def group_message(update: Update) -> GroupMessage | None:
    raw = update.get("message", {})
    match raw:
        case {
            "message_id": int(message_id),
            "chat": {"id": int(chat), "type": Chat.GROUP | Chat.SUPERGROUP},
            "from": {"id": int(sender)} as who,
        }:
            language = str(who.get("language_code", "")).partition("-")[0]
            return GroupMessage(chat, message_id, sender, language, words_of(raw), _replied_to(raw))
    return None


def _replied_to(raw: Update) -> int | None:
    match raw.get("reply_to_message"):
        case {"from": {"id": int(sender)}}:
            return sender
    return None
