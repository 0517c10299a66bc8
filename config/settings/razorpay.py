"""Razorpay and RazorpayX. Each setting is described in docs/payments.md."""

from pydantic import PositiveFloat, SecretStr

from config.settings.section import Section, Url


class RazorpaySettings(Section):
    api_url: Url = "https://api.razorpay.com"
    key_id: str = ""
    key_secret: SecretStr | None = None
    webhook_secret: SecretStr | None = None
    old_webhook_secret: SecretStr | None = None  # a retry keeps the secret of its time
    account_number: str = ""  # the lender's own, which payouts come from
    calls_a_second: PositiveFloat = 5
    timeout_s: PositiveFloat = 20
