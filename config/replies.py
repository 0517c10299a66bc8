"""Reply catalogues: each language's `replies` folder has a TOML file for each topic.

Code names a phrase as `topic.key`, and it is put into words only once its reader is known.
"""

from __future__ import annotations

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from functools import cache, lru_cache

from babel.dates import format_date

from config.languages import FOLDER

DEFAULT_LANGUAGE = "en"


@dataclass(frozen=True)
class Phrase:
    key: str
    values: dict[str, str | Phrase] = field(default_factory=dict)

    def render(self, language: str) -> str:
        template = catalogue(language).get(self.key) or catalogue(DEFAULT_LANGUAGE)[self.key]
        return template.format_map({name: _Slot(value, language) for name, value in self.values.items()})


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
        for path in (FOLDER / language / "replies").glob("*.toml")
        for key, template in tomllib.loads(path.read_text("utf-8")).items()
    }


@dataclass(slots=True)
class _Slot:
    value: str | Phrase
    language: str

    def __format__(self, style: str) -> str:
        if isinstance(self.value, Phrase):
            return self.value.render(self.language)
        return _day(self.value, self.language) if style == "day" else self.value


@lru_cache(maxsize=1024)
def _day(iso: str, language: str) -> str:
    return format_date(date.fromisoformat(iso), "d MMM y", locale=language)
