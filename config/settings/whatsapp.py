"""The WhatsApp Cloud API. Each setting is described in docs/whatsapp.md."""

from typing import Annotated

from pydantic import Field, SecretStr

from config.settings.section import Section, Url


class WhatsAppSettings(Section):
    token: SecretStr | None = None
    app_secret: SecretStr | None = None
    verify_token: SecretStr | None = None
    phone_number_id: str = ""
    business_account_id: str = ""  # for `hesabu doctor`, where Meta does not name it
    api_url: Url = "https://graph.facebook.com/v26.0"
    media_hosts: tuple[str, ...] = ("fbsbx.com", "fbcdn.net", "whatsapp.net")
    template_prefix: str = "hesabu_"
    template_languages: Annotated[tuple[str, ...], Field(min_length=1)] = ("en", "sw", "hi")
    overdue_reminders: bool = False  # WhatsApp's policy forbids debt collection
