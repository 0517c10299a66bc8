"""Calls to an OpenAI-compatible service, with each failure put as advice for an admin."""

from dataclasses import dataclass
from typing import Any, TypeVar

import httpx
from pydantic import BaseModel, SecretStr, ValidationError

from bot.core import http
from bot.media.refusal import Reason, Unreadable

Answer = TypeVar("Answer", bound=BaseModel)

LONGEST_ERROR = 300  # characters
_ABOUT_THE_REQUEST = (httpx.codes.BAD_REQUEST, httpx.codes.NOT_FOUND, httpx.codes.UNPROCESSABLE_ENTITY)


class ModelRefused(Unreadable):
    """The service works, but not with this model or this request."""


@dataclass(frozen=True)
class Endpoint:
    url: str
    key: SecretStr
    timeout_s: float
    purpose: str  # the start of its settings' names
    when_down: Reason

    def post(self, path: str, shape: type[Answer], **request: Any) -> Answer:
        key = self.key.get_secret_value().strip()
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        try:
            response = http.client(self.timeout_s).post(self.url + path, headers=headers, **request)
        except httpx.HTTPError as error:
            advice = self._advice(f"cannot be reached ({type(error).__name__})", "url")
            raise Unreadable(self.when_down, advice) from None
        if not response.is_success:
            raise self._refusal(response)
        try:
            return shape.model_validate_json(response.content)
        except ValidationError:
            advice = self._advice("gave an answer that is not in OpenAI's format", "url")
            raise Unreadable(self.when_down, advice) from None

    def _refusal(self, response: httpx.Response) -> Unreadable:
        answered = f"answered HTTP {response.status_code}: {error_text(response, self.key)}"
        if response.status_code in (httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN):
            return Unreadable(self.when_down, self._advice(answered, "key"))
        kind = ModelRefused if response.status_code in _ABOUT_THE_REQUEST else Unreadable
        return kind(self.when_down, self._advice(answered, "model"))

    def _advice(self, what: str, setting: str) -> str:
        return f"The {self.purpose} service {what}. Check media.{self.purpose}_{setting}."


def error_text(response: httpx.Response, key: SecretStr) -> str:
    """The service's own words, on one line and without the key, which it may repeat."""
    try:
        words = str(response.json()["error"]["message"])
    except (ValueError, LookupError, TypeError):
        words = response.text
    if secret := key.get_secret_value().strip():
        words = words.replace(secret, "[secret]")
    printable = "".join(letter if letter.isprintable() else " " for letter in words[:LONGEST_ERROR])
    return " ".join(printable.split()).rstrip(".")
