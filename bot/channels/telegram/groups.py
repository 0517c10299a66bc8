"""Group chats are not served, since a balance is private. Somebody who speaks to the bot in one is told so."""

import asyncio
import re
from dataclasses import dataclass

from telegram import Bot, Chat, User

from bot.channels.telegram.updates import Update, words_of
from config.languages import LANGUAGES
from config.replies import DEFAULT_LANGUAGE, say

ANSWER_EVERY_S = 60  # to one person in one group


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


class Groups:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._me: User | None = None
        self._answered: set[tuple[int, int]] = set()

    async def answer(self, message: GroupMessage) -> None:
        me = self._me = self._me or await self._bot.get_me()
        who = message.chat, message.sender
        if who in self._answered or not message.is_addressed_to(me.id, me.username or ""):
            return
        self._answered.add(who)
        asyncio.get_running_loop().call_later(ANSWER_EVERY_S, self._answered.discard, who)
        language = message.language if message.language in LANGUAGES else DEFAULT_LANGUAGE
        text = say("channel.write_privately", link=f"https://t.me/{me.username}").render(language)
        await self._bot.send_message(
            message.chat, text, reply_to_message_id=message.message_id, disable_web_page_preview=True
        )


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
