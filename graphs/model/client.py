"""Calling the model. Whatever goes wrong with it, the turn goes on without it."""

from collections.abc import Callable
from dataclasses import dataclass

import httpx
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import BaseMessage

from config.settings.core import ModelSettings
from graphs.model.schema import Extraction


@dataclass(frozen=True, slots=True)
class Attempt:
    extraction: Extraction | None
    error: str | None = None
    tokens: int = 0


Extractor = Callable[[list[BaseMessage]], Attempt]


def chat_model(settings: ModelSettings, http_client: httpx.Client | None = None) -> BaseChatModel:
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


def extractor(model: BaseChatModel) -> Extractor:
    structured = model.with_structured_output(Extraction, method="json_schema", include_raw=True)

    def point(prompt: list[BaseMessage]) -> Attempt:
        try:
            answer = structured.invoke(prompt)
        except Exception as error:
            # Only its kind: a provider's error text can repeat the key.
            return Attempt(None, type(error).__name__)
        assert isinstance(answer, dict)
        tokens = (answer["raw"].usage_metadata or {}).get("total_tokens", 0)
        return Attempt(answer["parsed"], None if answer["parsed"] else "UnreadableAnswer", tokens)

    return point
