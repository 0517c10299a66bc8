"""A plain yes or no, typed in place of a tap."""

import re
from typing import Literal

from graphs.reading.lexicon import verdict_words
from graphs.reading.phonetics import plain

LONGEST_VERDICT = 60  # characters
_LONGEST_PHRASE = 3  # words
_BETWEEN_WORDS = re.compile("[\\s.,!;।🙏\U0001f3fb-\U0001f3ff]+")


def verdict(text: str) -> Literal["yes", "no"] | None:
    """None unless the whole message is one or the other. An "ok" or a thumbs-up may only mean "seen"."""
    if len(text) > LONGEST_VERDICT:
        return None
    words = [word for word in _BETWEEN_WORDS.split(plain(text)) if word]
    said = set()
    while words:
        phrases = ("_".join(words[:length]) for length in range(_LONGEST_PHRASE, 0, -1))
        phrase = next((phrase for phrase in phrases if phrase in verdict_words()), None)
        if phrase is None:
            return None
        said.add(verdict_words()[phrase])
        del words[: phrase.count("_") + 1]
    said.discard("polite")
    return "yes" if said == {"yes"} else "no" if said == {"no"} else None
