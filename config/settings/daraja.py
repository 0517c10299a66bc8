"""M-Pesa, through Safaricom's Daraja. Each setting is described in docs/payments.md."""

from pydantic import IPvAnyNetwork, PositiveFloat, SecretStr

from config.settings.section import Section, Url


class DarajaSettings(Section):
    callback_secret: SecretStr | None = None
    callback_networks: tuple[IPvAnyNetwork, ...] = ()  # where callbacks may come from; with none, anywhere
    api_url: Url = "https://api.safaricom.co.ke"
    consumer_key: SecretStr | None = None
    consumer_secret: SecretStr | None = None
    shortcode: str = ""  # the paybill, or a till's store number
    till: str = ""
    passkey: SecretStr | None = None
    payout_shortcode: str = ""  # where payouts come from, if not from `shortcode`
    initiator: str = ""
    security_credential: SecretStr | None = None
    timeout_s: PositiveFloat = 20
