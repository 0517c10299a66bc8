"""The patterns of config/languages/sms_wording.toml, by name."""

import re
import tomllib
from functools import cache

from config.languages import FOLDER

_WORDING: dict[str, list[str]] = tomllib.loads((FOLDER / "sms_wording.toml").read_text("utf-8"))


@cache
def wording(name: str) -> re.Pattern[str]:
    """What matches any of its lines."""
    return _compiled("|".join(_WORDING[name]))


@cache
def lines_of(name: str) -> list[re.Pattern[str]]:
    return [_compiled(line) for line in _WORDING[name]]


def _compiled(source: str) -> re.Pattern[str]:
    return re.compile(re.sub(r"\$\{(\w+)\}", lambda named: f"(?:{wording(named[1]).pattern})", source), re.IGNORECASE)
