"""Command words: each language's `commands` folder has a TOML file for each topic.

A command is a list of ways to say it. A `{slot}` in one stands for some of the sender's own words.
"""

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache

from config.languages import FOLDER

LONGEST_COMMAND = 600  # characters; a longer message is a note


def heard(command: str, text: str) -> dict[str, str] | None:
    """The words in each slot, if the whole of `text` is this command in any language."""
    return next(heard_all(command, text), None)


def heard_all(command: str, text: str) -> Iterator[dict[str, str]]:
    """The same for each wording that fits, where only the caller can tell which slots make sense."""
    if len(text) > LONGEST_COMMAND:
        return
    for wording in _plainly(text):
        for pattern in _patterns(command):
            if match := pattern.fullmatch(wording):
                yield match.groupdict()


@cache
def commands_in(topic: str) -> list[str]:
    return [name.removeprefix(f"{topic}.") for name in all_wordings() if name.startswith(f"{topic}.")]


@lru_cache(maxsize=16)  # every command is tried on each message
def _plainly(text: str) -> tuple[str, ...]:
    plain = " ".join(unicodedata.normalize("NFC", text).replace("’", "'").split()).lstrip("/").rstrip("?!.। ")
    return tuple(dict.fromkeys((plain, _courtesies().sub("", plain))))


@cache
def _courtesies() -> re.Pattern[str]:
    """A "please" at either end."""
    any_of = "|".join(map(as_pattern, all_wordings()["command.please"]))
    return re.compile(rf"^(?:{any_of}),? |,? (?:{any_of})$", re.IGNORECASE)


@cache
def _patterns(command: str) -> list[re.Pattern[str]]:
    return [re.compile(as_pattern(wording), re.IGNORECASE) for wording in all_wordings()[command]]


@cache
def all_wordings() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in sorted(FOLDER.glob("*/commands/*.toml")):
        for name, wordings in tomllib.loads(unicodedata.normalize("NFC", path.read_text("utf-8"))).items():
            found.setdefault(f"{path.stem}.{name}", []).extend(wordings)
    return found


def as_pattern(wording: str) -> str:
    return re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>.+?)", re.escape(wording))
