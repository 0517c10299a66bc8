"""The lender's Apache Fineract. Each setting is described in docs/fineract.md."""

from typing import Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, SecretStr, field_validator, model_validator

from config.settings.section import Section, Url


class FineractSettings(Section):
    url: Url | None = None
    tenant: str = Field("default", pattern=r"^[!-~]+$")
    username: str | None = None
    password: SecretStr | None = None
    sync_every_minutes: NonNegativeFloat = 15
    borrower_id: Literal["external_id", "account_no"] = "external_id"
    payment_type_id: PositiveInt | None = None
    timeout_s: PositiveFloat = 15

    @field_validator("url")
    @classmethod
    def _without_the_api_path(cls, url: str | None) -> str | None:
        return url and url.removesuffix("/api/v1")

    @model_validator(mode="after")
    def _can_sign_in(self) -> Self:
        if self.url and not (self.username and self.password):
            raise ValueError("set fineract.username and fineract.password too")
        return self
