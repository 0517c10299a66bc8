"""The lender's own system."""

from pydantic import SecretStr

from config.settings.section import Section


class WebhookSettings(Section):
    secret: SecretStr | None = None
