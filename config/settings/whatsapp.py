"""The WhatsApp Cloud API."""

from pydantic import SecretStr

from config.settings.section import Section


class WhatsAppSettings(Section):
    token: SecretStr | None = None
