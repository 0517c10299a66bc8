"""A message's buttons, and each role's command menu."""

from collections.abc import Iterable

from telegram import (
    BotCommand,
    InlineKeyboardButton,
    InlineKeyboardMarkup,
    KeyboardButton,
    ReplyKeyboardMarkup,
    ReplyKeyboardRemove,
)

from bot.messages import OutgoingMessage
from config.replies import DEFAULT_LANGUAGE, say
from graphs.catalogue.action import ActionRules
from ledger.people import Role

LONGEST_ROW = 30  # characters on buttons side by side, beyond which a phone cuts them short
MOST_IN_A_ROW = 3


def menu_of(actions: Iterable[ActionRules], role: Role, language: str) -> list[BotCommand]:
    commands = dict.fromkeys(
        action.menu for action in actions if action.menu and role in action.roles & action.menu_for
    )
    return [BotCommand(command, say(f"menu.{command}").render(language)) for command in commands]


def strangers_menu() -> list[BotCommand]:
    return [BotCommand("start", say("channel.start").render(DEFAULT_LANGUAGE))]


def keyboard_of(part: OutgoingMessage) -> InlineKeyboardMarkup | ReplyKeyboardMarkup | ReplyKeyboardRemove | None:
    if part.buttons:
        buttons = [InlineKeyboardButton(button.label, callback_data=button.data) for button in part.buttons]
        if sum(len(button.text) for button in buttons) <= LONGEST_ROW and len(buttons) <= MOST_IN_A_ROW:
            return InlineKeyboardMarkup.from_row(buttons)
        return InlineKeyboardMarkup.from_column(buttons)
    if part.asks_for_contact:
        share = KeyboardButton(say("channel.share_phone").render(DEFAULT_LANGUAGE), request_contact=True)
        return ReplyKeyboardMarkup.from_button(share, resize_keyboard=True, one_time_keyboard=True)
    return ReplyKeyboardRemove() if part.menu_for else None
