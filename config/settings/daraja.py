"""M-Pesa."""

from pydantic import SecretStr

from config.settings.section import Section


class DarajaSettings(Section):
    callback_secret: SecretStr | None = None
