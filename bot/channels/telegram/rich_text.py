"""A rich message as plain text. Since Bot API 10.1 a note with a list or a table has blocks, and no `text`."""

from collections.abc import Iterator
from typing import Any

# Marks that change a line's meaning become words, so that the reader asks before it books that line.
CROSSED_OUT, NOT_TICKED = "(crossed out)", "(not ticked)"
_FILES = ("photo", "video", "animation", "audio", "voice_note", "document", "map")
_WORDS = ("summary", "text", "expression", "alternative_text", "caption", "credit")


def plain_text(rich_message: Any) -> str:
    """Empty for one that has no words. A kind of block that is new gives whatever words it holds."""
    lines = [line.strip() for line in _lines(rich_message) if line.strip()]
    return "\n".join(lines) if set(lines) - set(map(_placeholder, _FILES)) else ""


def _lines(block: Any) -> Iterator[str]:
    if not isinstance(block, dict):
        return
    if block.get("type") in _FILES:
        yield _placeholder(block["type"])
    yield _words(block)
    for row in block.get("cells") or ():
        yield " | ".join(map(_words, row))
    # A list item's label is left out, lest its number pass for a sum.
    for inner in (*(block.get("items") or ()), *(block.get("blocks") or ())):
        is_unticked = block.get("has_checkbox") and not block.get("is_checked")
        yield from (f"{line} {NOT_TICKED}" if is_unticked and line else line for line in _lines(inner))


def _words(text: Any) -> str:
    if isinstance(text, list):
        return "".join(map(_words, text))
    if not isinstance(text, dict):
        return text if isinstance(text, str) else ""
    words = " ".join(filter(None, (_words(text.get(name)) for name in _WORDS)))
    return f"{words} {CROSSED_OUT}" if text.get("type") == "strikethrough" else words


def _placeholder(kind: str) -> str:
    return f"({kind.replace('_', ' ')} not read)"
