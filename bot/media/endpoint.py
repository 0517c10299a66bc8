"""Calls to an OpenAI-compatible service, with each failure put as advice for an admin."""

from dataclasses import dataclass
from typing import Any, TypeVar

import httpx
from pydantic import BaseModel, SecretStr, ValidationError

from bot.core import http
from bot.media.refusal import Reason, Unreadable

Answer = TypeVar("Answer", bound=BaseModel)


@dataclass(frozen=True)
class Endpoint:
    url: str
    key: SecretStr
    timeout_s: float
    purpose: str  # the start of its settings' names
    when_down: Reason

    def check(self) -> None:
        """Not every such service lists its models, so a missing list is no fault."""
        response = self._send("GET", "/models")
        if response.status_code not in (httpx.codes.NOT_FOUND, httpx.codes.METHOD_NOT_ALLOWED):
            self._require_success(response)

    def post(self, path: str, shape: type[Answer], **request: Any) -> Answer:
        response = self._send("POST", path, **request)
        self._require_success(response)
        try:
            return shape.model_validate_json(response.content)
        except ValidationError:
            raise self._down("gave an answer that is not in OpenAI's format", "url") from None

    def _send(self, method: str, path: str, **request: Any) -> httpx.Response:
        key = self.key.get_secret_value().strip()
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        try:
            return http.client(self.timeout_s).request(method, self.url + path, headers=headers, **request)
        except httpx.HTTPError as error:
            raise self._down(f"cannot be reached ({type(error).__name__})", "url") from None

    def _require_success(self, response: httpx.Response) -> None:
        if response.status_code in (httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN):
            raise self._down("refused the key", "key")
        if not response.is_success:
            raise self._down(f"answered HTTP {response.status_code}", "model")

    def _down(self, what: str, setting: str) -> Unreadable:
        return Unreadable(self.when_down, f"The {self.purpose} service {what}. Check media.{self.purpose}_{setting}.")
