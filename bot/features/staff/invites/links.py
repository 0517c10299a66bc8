"""Links that open the lender's chat with an invite ready to send."""

import re
from dataclasses import dataclass
from urllib.parse import quote

from config.errors import UserError
from config.settings import Settings

TELEGRAM_TIMEOUT_S = 10


@dataclass(frozen=True)
class Chats:
    telegram_bot: str
    whatsapp_number: str

    @classmethod
    def of(cls, settings: Settings, *, may_ask_telegram: bool = False) -> "Chats":
        bot = settings.invites.telegram_bot.removeprefix("@")
        if not bot and may_ask_telegram and settings.telegram.token:
            bot = _ask_telegram(settings.telegram.api_url, settings.telegram.token.get_secret_value())
        return cls(bot, re.sub(r"\D", "", settings.invites.whatsapp_number))

    def links(self, code: str) -> dict[str, str]:
        """By the chat app's name."""
        links = {}
        if self.telegram_bot:
            links["Telegram"] = f"https://t.me/{self.telegram_bot}?start={code}"
        if self.whatsapp_number:
            links["WhatsApp"] = f"https://wa.me/{self.whatsapp_number}?text={quote(f'/start {code}', safe='')}"
        return links

    def __bool__(self) -> bool:
        return bool(self.telegram_bot or self.whatsapp_number)


def _ask_telegram(api_url: str, token: str) -> str:
    import httpx

    from bot.core import http

    try:
        return str(http.client(TELEGRAM_TIMEOUT_S).post(f"{api_url}/bot{token}/getMe").json()["result"]["username"])
    except (httpx.HTTPError, ValueError, LookupError, TypeError):
        # The error's own words may hold the address, and so the token.
        raise UserError(
            "Telegram did not say what the bot is called. Check telegram.token, or set invites.telegram_bot."
        ) from None
