"""The lender's own systems. Each setting is described in docs/webhooks.md."""

import base64
from typing import Self

from pydantic import PositiveFloat, SecretStr, model_validator

from config.settings.section import Section, Url

ENCODED = "whsec_"  # how Standard Webhooks marks a secret in base64


class WebhookSettings(Section):
    secret: SecretStr | None = None
    payments_url: Url | None = None
    postings_url: Url | None = None
    cards_url: Url | None = None
    timeout_s: PositiveFloat = 20

    @property
    def key(self) -> bytes:
        secret = self.secret.get_secret_value() if self.secret else ""
        return base64.b64decode(secret.removeprefix(ENCODED)) if secret.startswith(ENCODED) else secret.encode()

    @model_validator(mode="after")
    def _can_sign(self) -> Self:
        if not self.key and (self.secret or self.payments_url or self.postings_url or self.cards_url):
            raise ValueError("set webhook.secret, which signs what is sent to these addresses")
        return self
