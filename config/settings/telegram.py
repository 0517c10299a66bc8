"""Telegram. Each setting is described in docs/telegram.md."""

import re
from typing import Literal

from pydantic import PositiveInt, SecretStr, field_validator

from config.settings.section import Section, Url


class TelegramSettings(Section):
    token: SecretStr | None = None
    api_url: Url = "https://api.telegram.org"
    mode: Literal["polling", "webhook"] | None = None  # unset, it polls but never takes a webhook down
    webhook_secret: SecretStr | None = None
    messages_a_second: PositiveInt = 30

    @field_validator("token")
    @classmethod
    def _fits_in_an_address(cls, token: SecretStr | None) -> SecretStr | None:
        if token is not None and not re.fullmatch(r"[\w:.-]+", token.get_secret_value(), re.ASCII):
            raise ValueError("copy it from BotFather exactly, with no spaces or quotes")
        return token

    @field_validator("webhook_secret")
    @classmethod
    def _suits_telegram(cls, secret: SecretStr | None) -> SecretStr | None:
        if secret is not None and not re.fullmatch(r"[\w-]{1,256}", secret.get_secret_value(), re.ASCII):
            raise ValueError("Telegram takes up to 256 letters, digits, _ and -")
        return secret
