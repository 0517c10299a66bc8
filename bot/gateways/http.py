"""Calling a service, and reading what it sends, with no sum ever passing through a float."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime
from decimal import Decimal
from typing import Annotated, Any

import httpx
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, SecretStr

from bot.gateways.base import GatewayError, Throttled, Unreachable
from config.countries import COUNTRIES
from config.errors import UserError
from ledger.money import LARGEST_SUM

LONGEST_TEXT = 160  # characters kept of a name, an account or a reason


def plain(value: object) -> str:
    text = "" if value is None else str(value)
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return " ".join(printable.split())[:LONGEST_TEXT]


Text = Annotated[str, BeforeValidator(plain)]
Given = Annotated[str, Field(min_length=1), BeforeValidator(plain)]
Code = Annotated[Given, AfterValidator(str.upper)]
Sum = Annotated[Decimal, Field(gt=0, le=LARGEST_SUM, decimal_places=2)]


class Body(BaseModel):
    """Services add fields without notice, so unknown ones are let be."""

    model_config = ConfigDict(frozen=True, extra="ignore")


def json_object(raw: bytes) -> dict[str, Any] | None:
    """A number with decimals stays text."""
    try:
        found = json.loads(raw, parse_float=str, parse_constant=str)
    except (ValueError, RecursionError):
        return None
    return found if isinstance(found, dict) else None


def call(client: httpx.Client, method: str, url: str, **options: Any) -> tuple[int, dict[str, Any]]:
    try:
        response = client.request(method, url, **options)
    except (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout) as error:
        raise Unreachable(f"no connection ({type(error).__name__})") from None
    except httpx.HTTPError as error:
        raise GatewayError(f"no answer ({type(error).__name__})") from None
    if response.status_code == httpx.codes.TOO_MANY_REQUESTS:
        raise Throttled("too many calls")
    return response.status_code, json_object(response.content) or {}


@contextmanager
def as_user_error(title: str) -> Iterator[None]:
    try:
        yield
    except (Unreachable, GatewayError) as error:
        raise UserError(f"{title} cannot be used: {error}.") from None


def without(text: str, *secrets: SecretStr | None) -> str:
    """A service's complaint may quote the request, and goes on to chats and the audit log."""
    for secret in filter(None, secrets):
        text = text.replace(secret.get_secret_value(), "[secret]")
    return plain(text)


def day_in(currency: str, moment: datetime) -> date:
    return next(country for country in COUNTRIES.values() if country.currency == currency).day_of(moment)
