"""Calling the model. Whatever goes wrong with it, the turn goes on without it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import httpx
from langchain_core.messages import BaseMessage
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from config.settings.core import ModelSettings
from graphs.model.tools import OTHER, Call, Tool, schema_of

if TYPE_CHECKING:  # slow to import, which a bot with no model is spared
    from langchain_core.language_models import BaseChatModel

MOST_CALLS = 200


@dataclass(frozen=True, slots=True)
class Attempt:
    calls: list[Call] | None
    error: str | None = None
    tokens: int = 0


class _Answer(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    actions: list[Call] = Field(max_length=MOST_CALLS)


Extractor = Callable[[list[BaseMessage], Sequence[Tool]], Attempt]


def wants_more(attempts: Sequence[Attempt]) -> bool:
    return any(call.get("intent") == OTHER for attempt in attempts for call in attempt.calls or ())


def chat_model(settings: ModelSettings, http_client: httpx.Client | None = None) -> "BaseChatModel":
    from langchain_openai import ChatOpenAI  # a second to import, which a bot with no model is spared

    return ChatOpenAI(
        model=settings.name,
        base_url=settings.base_url,
        api_key=lambda: settings.api_key.get_secret_value() or "none",
        timeout=settings.timeout_s,
        http_client=http_client,
        max_retries=0,
        temperature=settings.temperature,
        max_completion_tokens=settings.max_output_tokens,
        reasoning_effort=settings.reasoning_effort,
        use_responses_api=False,
    )


def extractor(model: "BaseChatModel") -> Extractor:
    """The tools go as one JSON schema, which small local servers enforce where they cannot call functions."""

    def extract(prompt: list[BaseMessage], tools: Sequence[Tool]) -> Attempt:
        structured = model.with_structured_output(schema_of(tools), method="json_schema", include_raw=True, strict=True)
        try:
            answer = structured.invoke(prompt)
        except Exception as error:
            # Only its kind: a provider's error text can repeat the key.
            return Attempt(None, type(error).__name__)
        assert isinstance(answer, dict)
        tokens = (answer["raw"].usage_metadata or {}).get("total_tokens", 0)
        try:
            return Attempt(_Answer.model_validate(answer["parsed"]).actions, None, tokens)
        except ValidationError:
            return Attempt(None, "UnreadableAnswer", tokens)

    return extract
