"""How loans are classified, and the lender's own account codes. They are described in docs/reports.md."""

from decimal import Decimal
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, NonNegativeInt, StringConstraints, field_validator

from config.settings.section import Section

Preset = Literal["rbi", "sasra", "cbk"]


class Band(Section):
    name: Annotated[str, StringConstraints(min_length=1, max_length=40)]
    from_day: NonNegativeInt  # days late
    percent: Annotated[Decimal, Field(ge=0, le=100)]  # the provision


class ClassificationSettings(Section):
    preset: Preset | None = None  # if unset, the country's
    bands: Annotated[tuple[Band, ...], Field(max_length=20)] = ()  # in place of the preset's

    @field_validator("bands")
    @classmethod
    def _cover_every_day(cls, bands: tuple[Band, ...]) -> tuple[Band, ...]:
        days = [band.from_day for band in bands]
        if days and (days[0] != 0 or days != sorted(set(days))):
            raise ValueError("the first band must have from_day = 0, and each other a later day than the one before")
        return bands


def account_key(account: str) -> str:
    """One form for "Gateway Daraja" in the file and GATEWAY_DARAJA in the environment."""
    return account.casefold().replace(" ", "_")


AccountCodes = Annotated[
    dict[str, Annotated[str, Field(max_length=64, coerce_numbers_to_str=True)]],
    AfterValidator(lambda codes: {account_key(account): code for account, code in codes.items()}),
]
