"""Reading what an agent or a judge gave back, in whichever shape it came."""

import json
import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, convert_to_messages
from pydantic import BaseModel

LONGEST_VERDICT_CHARS = 50_000


@dataclass(frozen=True, slots=True)
class Verdict:
    score: float | None  # None when the judge gave nothing that could be read
    comment: str
    passed: bool = False


@dataclass(frozen=True, slots=True)
class Rubric:
    score_key: str
    comment_key: str
    threshold: float

    def read(self, output: Any, judged: BaseMessage) -> Verdict:
        found = [fields for fields in self._candidates(output, judged) if self.score_key in fields]
        scores = [_score(fields[self.score_key]) for fields in found]
        if len(set(scores)) != 1 or (score := scores[0]) is None:
            return Verdict(None, "The verdict could not be read.")
        passed = score if isinstance(score, bool) else score >= self.threshold
        return Verdict(float(score), str(found[0].get(self.comment_key) or ""), passed)

    def _candidates(self, output: Any, judged: BaseMessage) -> Iterator[Mapping[str, Any]]:
        if isinstance(output, BaseModel) and not isinstance(output, BaseMessage):
            output = dict(output)
        if isinstance(output, Mapping) and self.score_key in output:
            yield output
        elif isinstance(output, Mapping) and output.get("structured_response") is not None:
            yield from self._candidates(output["structured_response"], judged)
        # A judge that adds no message ends on the answer itself, which must not be able to mark its own work.
        elif (message := last_message(output)) is not None and message.id != judged.id:
            yield from _json_objects(message.text[:LONGEST_VERDICT_CHARS])


def last_message(output: Any) -> BaseMessage | None:
    if isinstance(output, Mapping):
        output = output.get("messages")
    if isinstance(output, str):
        return AIMessage(output)
    if isinstance(output, BaseMessage):
        return output
    if isinstance(output, list | tuple) and output:
        with suppress(ValueError, NotImplementedError):
            return AIMessage(output[-1]) if isinstance(output[-1], str) else convert_to_messages(output[-1:])[0]
    return None


def _json_objects(text: str) -> Iterator[Mapping[str, Any]]:
    """Whole objects only, in a fence or in prose. LangChain's parser would complete a verdict that was cut short."""
    decoder = json.JSONDecoder(strict=False)
    position = 0
    while (start := text.find("{", position)) >= 0:
        try:
            fields, position = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            position = start + 1
        else:
            yield fields


def _score(value: Any) -> float | bool | None:
    if isinstance(value, str) and value.strip().lower() in ("true", "false"):
        return value.strip().lower() == "true"
    if isinstance(value, bool):
        return value
    if isinstance(value, int | float | Decimal | str):
        with suppress(ValueError, OverflowError):
            return float(value) if math.isfinite(float(value)) else None
    return None
