"""SMS, through Africa's Talking."""

from pydantic import SecretStr

from config.settings.section import Section


class SmsSettings(Section):
    api_key: SecretStr | None = None
