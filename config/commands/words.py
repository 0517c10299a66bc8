"""Command words that stand anywhere in a message, such as "savings", rather than for the whole of it."""

from functools import cache

import regex

from config.commands import _patterns

_LETTER = r"[\p{L}\p{M}]"


def wordings(command: str) -> str:
    """A regular expression for any of them as whole words, the longest first."""
    choices = sorted((pattern.pattern for pattern in _patterns()[command]), key=len, reverse=True)
    return rf"(?<!{_LETTER})(?:{'|'.join(choices)})(?!{_LETTER})".replace(r"\ ", r"\s+")


@cache
def words(command: str) -> regex.Pattern[str]:
    return regex.compile(wordings(command), regex.IGNORECASE)


def mentions(command: str, text: str) -> bool:
    return words(command).search(text) is not None


def after(command: str, text: str) -> str | None:
    """The rest of a message that opens with these words, as it was typed."""
    text = text.strip().removeprefix("/")
    opening = words(command).match(text)
    return text[opening.end() :].lstrip(" \t\n:,-") if opening else None
