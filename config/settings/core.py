"""The settings of the conversation and the book. Each is described in docs/settings.md."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, SecretStr

from config.settings.section import PerCurrency, Section, Url, each_currency

GatewayName = Literal["sandbox", "webhook", "daraja", "razorpay"]


class LenderSettings(Section):
    name: str = ""
    other_names: tuple[str, ...] = ()
    paybill: str = ""
    upi_address: str = ""

    @property
    def names_on_receipts(self) -> tuple[str, ...]:
        """Empty until the lender is named, and then no receipt is questioned."""
        if not self.name:
            return ()
        return tuple(filter(None, (self.name, *self.other_names, self.paybill, self.upi_address)))


class DatabaseSettings(Section):
    url: SecretStr | None = None


class ModelSettings(Section):
    name: str = ""
    base_url: Url = "https://api.openai.com/v1"
    api_key: SecretStr = SecretStr("")
    timeout_s: PositiveFloat = 20
    when: Literal["unsure", "always"] = "unsure"
    max_tries: PositiveInt = 3
    # Each is sent only when set. Reasoning models refuse a temperature, and count their reasoning against the cap.
    temperature: NonNegativeFloat | None = None
    max_output_tokens: PositiveInt | None = None
    reasoning_effort: str | None = None


class CardSettings(Section):
    repayment_from: PerCurrency = each_currency(10_000)
    payment_from: PerCurrency = each_currency(10_000)
    model_readings: bool = True


class PaymentSettings(Section):
    gateway: GatewayName | None = None
    branch_gateways: dict[str, GatewayName] = {}
    payers: Literal["named", "officers"] = "named"
    approve_new_payees: bool = True
    approval_from: PerCurrency = each_currency(50_000)
    most_at_once: PerCurrency = each_currency(150_000)
    most_a_day: PerCurrency = each_currency(300_000)

    def gateway_of(self, branch: str) -> GatewayName | None:
        own = {name.casefold(): gateway for name, gateway in self.branch_gateways.items()}
        return own.get(branch.casefold(), self.gateway)


class OperationSettings(Section):
    backup_every_hours: NonNegativeInt = 24
    backups_kept: PositiveInt = 14
    backup_folder: Path | None = None
    langsmith_tracing: bool = False
    erase_after_days: Annotated[int, Field(ge=7, le=36_500)] | None = None  # cards and parked messages need a week


class WorkerSettings(Section):
    turns_at_once: PositiveInt = 128
    messages_a_minute: PositiveInt = 120
