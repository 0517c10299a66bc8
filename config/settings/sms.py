"""SMS, through Africa's Talking. Each setting is described in docs/sms.md."""

import re

from pydantic import IPvAnyNetwork, SecretStr, field_validator

from config.settings.section import Section, Url

SHORTEST_SECRET = 16


class SmsSettings(Section):
    api_key: SecretStr | None = None
    username: str = ""
    short_code: str = ""
    callback_secret: SecretStr | None = None
    callback_networks: tuple[IPvAnyNetwork, ...] = ()
    api_url: Url = "https://api.africastalking.com"

    @field_validator("callback_secret")
    @classmethod
    def _is_hard_to_guess(cls, secret: SecretStr | None) -> SecretStr | None:
        pattern = rf"[\w-]{{{SHORTEST_SECRET},}}"
        if secret is not None and not re.fullmatch(pattern, secret.get_secret_value(), re.ASCII):
            raise ValueError(f"it alone guards the callbacks: use {SHORTEST_SECRET} or more letters, digits, _ and -")
        return secret
