"""Telegram."""

from pydantic import SecretStr

from config.settings.section import Section


class TelegramSettings(Section):
    token: SecretStr | None = None
