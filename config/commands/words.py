"""Command words that stand anywhere in a message, such as "savings", rather than for the whole of it."""

from collections.abc import Iterable
from functools import cache
from typing import Protocol

import regex

from config.commands import all_wordings, as_pattern

_LETTER = r"[\p{L}\p{M}]"


def wordings(command: str) -> str:
    """A regular expression for any of them as whole words, the longest first."""
    choices = sorted(map(as_pattern, all_wordings()[command]), key=len, reverse=True)
    return rf"(?<!{_LETTER})(?:{'|'.join(choices)})(?!{_LETTER})".replace(r"\ ", r"\s+")


@cache
def words(command: str) -> regex.Pattern[str]:
    return regex.compile(wordings(command), regex.IGNORECASE)


def mentions(command: str, text: str) -> bool:
    return words(command).search(text) is not None


def after(command: str, text: str) -> str | None:
    """The rest of a message that opens with these words, as it was typed."""
    text = text.strip().removeprefix("/")
    if please := words("command.please").match(text):
        text = text[please.end() :].lstrip(", ")
    opening = words(command).match(text)
    return text[opening.end() :].lstrip(" \t\n:,-") if opening else None


class Stretch(Protocol):
    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...


def blanked(text: str, stretches: Iterable[tuple[int, int]]) -> str:
    """With spaces in their place, so that the rest keeps its offsets."""
    for start, end in stretches:
        text = text[:start] + " " * (end - start) + text[end:]
    return text


def words_beside(text: str, stretches: Iterable[Stretch], *commands: str) -> list[str]:
    """What is left of `text` without the stretches, these command words, and words that carry nothing."""
    text = blanked(text, ((one.start, one.end) for one in stretches if one.end <= len(text)))
    for command in (*commands, "command.filler"):
        text = words(command).sub(" ", text)
    return regex.findall(r"\w+", text)
