"""What every section of the settings has in common."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, HttpUrl, ValidationInfo, field_validator
from pydantic_settings import NoDecode

from config.countries import COUNTRIES

CURRENCIES = tuple(country.currency for country in COUNTRIES.values())

Sum = Annotated[Decimal, Field(ge=0, decimal_places=2)]
Url = Annotated[str, AfterValidator(lambda url: str(HttpUrl(url)).rstrip("/"))]
PerCurrency = Annotated[dict[str, Sum], NoDecode]


def each_currency(major: int) -> dict[str, Decimal]:
    return dict.fromkeys(CURRENCIES, Decimal(major))


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    @field_validator("*", mode="before")
    @classmethod
    def _spread_over_currencies(cls, value: Any, info: ValidationInfo) -> Any:
        """A per-currency setting takes one figure for all, or a table that changes some."""
        default = cls.model_fields[info.field_name or ""].default
        if not isinstance(default, dict) or tuple(default) != CURRENCIES:
            return value
        if not isinstance(value, Mapping):
            return dict.fromkeys(CURRENCIES, value)
        given = {currency.upper(): figure for currency, figure in value.items()}
        if unknown := given.keys() - default.keys():
            raise ValueError(f"{min(unknown)} is not one of {', '.join(CURRENCIES)}")
        return default | given
