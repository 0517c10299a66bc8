"""`hesabu chat --jsonl`: each line in gets one line out, a bad line too."""

import gc
import json
import sys
from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError

from bot.app import App
from bot.cli.screen import show_json
from bot.cli.terminal.lines import Line, send
from bot.messages import Answer
from config.errors import UserError

LONGEST_LINE = 16 * 2**20  # bytes


def answer_lines(app: App) -> None:
    gc.freeze()  # as in `serve`
    for raw in _lines():
        if raw.strip():
            show_json(answer_line(app, raw))


def answer_line(app: App, raw: bytes) -> dict[str, Any]:
    given: Any = None
    try:
        given = json.loads(raw)
        line = Line.model_validate(given)
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, fault['loc'])) or 'the line'}: {fault['msg']}" for fault in error.errors())
        return _refusal(given, "; ".join(faults))
    except (ValueError, RecursionError) as error:
        return _refusal(given, f"the line is not JSON in UTF-8, or is over {LONGEST_LINE:,} bytes: {error}")
    try:
        return {"id": line.id} | send(app, line).model_dump(mode="json")
    except UserError as error:
        return _refusal(given, str(error))


def _refusal(given: Any, cause: str) -> dict[str, Any]:
    id = given.get("id") if isinstance(given, dict) else None
    return {"id": id} | Answer(outcome="refused").model_dump(mode="json") | {"error": cause}


def _lines() -> Iterator[bytes]:
    while raw := sys.stdin.buffer.readline(LONGEST_LINE):
        yield raw
        while len(raw) == LONGEST_LINE and not raw.endswith(b"\n"):
            raw = sys.stdin.buffer.readline(LONGEST_LINE)
