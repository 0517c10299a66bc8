"""Settings come from `hesabu.toml` in the data folder, and from `HESABU_<SECTION>__<KEY>`, which wins."""

import os
import tomllib
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict, SettingsError

from config.decoding import decode
from config.errors import UserError
from config.settings.accounting import AccountCodes, ClassificationSettings
from config.settings.core import (
    CardSettings,
    DatabaseSettings,
    LenderSettings,
    ModelSettings,
    OperationSettings,
    PaymentSettings,
    WorkerSettings,
)
from config.settings.daraja import DarajaSettings
from config.settings.fineract import FineractSettings
from config.settings.invites import InviteSettings
from config.settings.loans import LoanSettings
from config.settings.media import MediaSettings
from config.settings.policy import PolicySettings
from config.settings.products import Products
from config.settings.razorpay import RazorpaySettings
from config.settings.routine import RoutineSettings
from config.settings.sms import SmsSettings
from config.settings.telegram import TelegramSettings
from config.settings.web import WebSettings
from config.settings.webhook import WebhookSettings
from config.settings.whatsapp import WhatsAppSettings

PREFIX = "HESABU_"
SETTINGS_FILE = "hesabu.toml"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=PREFIX, env_nested_delimiter="__", env_ignore_empty=True, extra="forbid", frozen=True
    )

    home: Path = Path("hesabu-data")
    lender: LenderSettings = LenderSettings()
    database: DatabaseSettings = DatabaseSettings()
    model: ModelSettings = ModelSettings()
    cards: CardSettings = CardSettings()
    payments: PaymentSettings = PaymentSettings()
    products: Products = {}
    loans: LoanSettings = LoanSettings()
    classification: ClassificationSettings = ClassificationSettings()
    account_codes: AccountCodes = {}
    routine: RoutineSettings = RoutineSettings()
    invites: InviteSettings = InviteSettings()
    web: WebSettings = WebSettings()
    operations: OperationSettings = OperationSettings()
    worker: WorkerSettings = WorkerSettings()
    media: MediaSettings = MediaSettings()
    policy: PolicySettings = PolicySettings()
    telegram: TelegramSettings = TelegramSettings()
    whatsapp: WhatsAppSettings = WhatsAppSettings()
    sms: SmsSettings = SmsSettings()
    daraja: DarajaSettings = DarajaSettings()
    razorpay: RazorpaySettings = RazorpaySettings()
    webhook: WebhookSettings = WebhookSettings()
    fineract: FineractSettings = FineractSettings()

    @property
    def paybill(self) -> str:
        """Where borrowers pay by M-Pesa. A till's shortcode is its store number, which they cannot pay to."""
        return self.lender.paybill or ("" if self.daraja.till else self.daraja.shortcode)

    @property
    def backup_folder(self) -> Path:
        return self.operations.backup_folder or self.home / "backups"

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings


def load_settings() -> Settings:
    home = Path(os.environ.get(f"{PREFIX}HOME") or Settings.model_fields["home"].default).expanduser()
    _refuse_unknown_sections()
    try:
        return Settings(**_read(home / SETTINGS_FILE)).model_copy(update={"home": home})
    except SettingsError as error:
        raise UserError(f"A setting cannot be read: {error}. A list or table must be given as JSON.") from None
    except ValidationError as error:
        # Only names and reasons: the values may be secrets.
        raise UserError("\n".join(_describe(fault["loc"], fault["msg"]) for fault in error.errors())) from None


def _read(path: Path) -> dict[str, Any]:
    if not path.exists():
        return {}
    try:
        return tomllib.loads(decode(path.read_bytes()).text)
    except (tomllib.TOMLDecodeError, UnicodeError) as error:
        raise UserError(f"{path} is not valid TOML: {error}") from None


def _refuse_unknown_sections() -> None:
    for variable in os.environ:
        section, nested, _ = variable.removeprefix(PREFIX).partition("__")
        if variable.startswith(PREFIX) and nested and section.lower() not in Settings.model_fields:
            raise UserError(f"Wrong setting {variable}: there is no section called {section.lower()}")


def _describe(location: tuple[int | str, ...], reason: str) -> str:
    parts = [str(part) for part in location]
    reason = reason.replace("Extra inputs are not permitted", "there is no such setting")
    return f"Wrong setting {'.'.join(parts)} ({PREFIX}{'__'.join(parts).upper()}): {reason}"
