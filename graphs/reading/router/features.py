"""What the router sees of a message: its words, their pieces and their tags, with every entity masked."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise

import regex

from graphs.reading.note import Note
from graphs.reading.phonetics import plain, sound

MOST_WORDS = 60  # a request is made within them
PIECE_LENGTHS = (3, 4, 5)

Mask = tuple[int, int, str]  # where an entity stands, and the name of its placeholder

_PLACEHOLDERS = {"reference": "code", "address": "phone"}
_WORD = regex.compile(r"\{[a-z]+\}|[\p{L}\p{M}]+(?:['’][\p{L}]+)?|\d+|[?%]")


def masks_of(note: Note) -> list[Mask]:
    """A word that only may be somebody's name is left as it is."""
    spans = (span for span in note.spans if span.kind != "borrower" or span.value or span.text.isdigit())
    return [(span.start, span.end, _PLACEHOLDERS.get(span.kind, span.kind)) for span in spans]


def masked(text: str, masks: Iterable[Mask]) -> str:
    """As the examples are written: "how much does {borrower} owe". Of two masks that overlap, the first counts."""
    kept: list[Mask] = []
    for mask in masks:
        if all(mask[1] <= start or end <= mask[0] for start, end, _ in kept):
            kept.append(mask)
    for start, end, name in sorted(kept, reverse=True):
        text = f"{text[:start]}{{{name}}}{text[end:]}"
    return text


def features_of(note: Note, masks: list[Mask]) -> set[str]:
    words = [_key(word) for word in _WORD.findall(masked(note.text, masks))[:MOST_WORDS]]
    tags = {
        f"#{tag}"
        for clause in note.clauses
        for token in clause.tokens
        if not any(start <= token.start < end for start, end, _ in masks)
        for tag in token.tags
    }
    pairs = {f"{first} {second}" for first, second in pairwise(["^", *words, "$"])}
    return tags.union(pairs, *map(_pieces, words))


@lru_cache(maxsize=4096)
def _key(word: str) -> str:
    """Spellings that sound alike are one word, in Latin letters or Devanagari."""
    if word.isdigit() or word == "{number}":
        return "{sum}"
    return word if word[0] in "{?%" else sound(plain(word)) or word


@lru_cache(maxsize=4096)
def _pieces(word: str) -> tuple[str, ...]:
    edged = f"<{word}>"
    lengths = () if word[0] == "{" else PIECE_LENGTHS
    return f"={word}", *(edged[at : at + length] for length in lengths for at in range(len(edged) - length + 1))
