"""Reply catalogues: a folder for each language, with a TOML file for each topic.

Code names a phrase as `topic.key`, and it is put into words only once its reader is known.
"""

from __future__ import annotations

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from pathlib import Path
from string import Formatter

from babel.dates import format_date

FOLDER = Path(__file__).parent
DEFAULT_LANGUAGE = "en"
LANGUAGES = tuple(sorted(path.parent.name for path in FOLDER.glob("*/common.toml")))


@dataclass(frozen=True)
class Phrase:
    key: str
    values: dict[str, str | Phrase] = field(default_factory=dict)

    def render(self, language: str) -> str:
        template = catalogue(language).get(self.key) or catalogue(DEFAULT_LANGUAGE)[self.key]
        return _Filler(language).vformat(template, (), self.values)


def say(key: str, /, **values: object) -> Phrase:
    """A value is shown by `str`, so money reads as KES 1,200. A template writes a date as `{name:day}`."""
    return Phrase(key, {name: value if isinstance(value, Phrase) else str(value) for name, value in values.items()})


def verbatim(text: object) -> Phrase:
    return say("common.verbatim", text=text)


def render(phrases: Iterable[Phrase], language: str) -> str:
    return "\n".join(phrase.render(language) for phrase in phrases)


def has_phrase(key: str) -> bool:
    return key in catalogue(DEFAULT_LANGUAGE)


@cache
def catalogue(language: str) -> dict[str, str]:
    return {
        f"{path.stem}.{key}": template
        for path in (FOLDER / language).glob("*.toml")
        for key, template in tomllib.loads(path.read_text("utf-8")).items()
    }


class _Filler(Formatter):
    def __init__(self, language: str) -> None:
        self.language = language

    def format_field(self, value: str | Phrase, format_spec: str) -> str:
        if isinstance(value, Phrase):
            return value.render(self.language)
        if format_spec == "day":
            return format_date(date.fromisoformat(value), "d MMM y", locale=self.language)
        return value
