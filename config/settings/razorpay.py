"""Razorpay."""

from pydantic import SecretStr

from config.settings.section import Section


class RazorpaySettings(Section):
    key_secret: SecretStr | None = None
