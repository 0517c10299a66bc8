"""A branch's borrowers, found by id or by a name as people spell it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import IntEnum

from rapidfuzz import process
from rapidfuzz.distance import OSA

from graphs.reading.phonetics import consonants, is_devanagari, loose_sound, plain, sound

SHORTEST_MISSPELT_NAME = 4
TWO_ERRORS_FROM = 8  # letters
LONGEST_JOINED = 10  # letters of a whole name that people also write as one word, such as Omprakash
CROWDED = 0.05  # the share of all numbers of one length that are ids, above which a match may well be chance
_NAME_PART = re.compile(r"[^\s.,()/-]+")


class Fit(IntEnum):
    NONE = 0
    NEAR = 1  # a letter or two off, which may also be somebody else's name
    SOUND = 2
    EXACT = 3


@dataclass(frozen=True, slots=True)
class Match:
    ids: tuple[str, ...] = ()
    fit: Fit = Fit.NONE


class Roster:
    """An index that is built once and then only read, so threads may share it."""

    def __init__(self, people: Iterable[tuple[str, str]], groups: Iterable[str] = ()) -> None:
        self._names = dict(people)
        # The group Baraka is no misspelling of the borrower Barasa.
        self._groups = {sound(part) for group in groups for part in _NAME_PART.findall(plain(group))}
        self._lettered = {plain(id_): id_ for id_ in self._names if not id_.isdigit()}
        self._id_lengths: dict[int, int] = defaultdict(int)
        bearers = defaultdict(list)
        for id_, name in self._names.items():
            if id_.isdigit():
                self._id_lengths[len(id_)] += 1
            parts = _NAME_PART.findall(plain(name))
            for part in {*parts, "".join(parts)} if len("".join(parts)) <= LONGEST_JOINED else set(parts):
                bearers[part].append(id_)
        self._bearers = {part: tuple(ids) for part, ids in bearers.items() if len(part) > 1}
        self._by_sound = _grouped(self._bearers, sound)
        self._by_loose_sound = _grouped(self._bearers, loose_sound)
        self._by_consonants = _grouped(self._bearers, consonants)
        self._by_initial = _grouped(self._by_sound, lambda key: key[:1])

    def __contains__(self, id_: object) -> bool:
        return id_ in self._names

    def __len__(self) -> int:
        return len(self._names)

    def name(self, id_: str) -> str:
        return self._names[id_]

    def id_written(self, text: str) -> str | None:
        """The id as the book has it, in whatever case its letters were typed."""
        return text if text in self._names else self._lettered.get(plain(text))

    def has_ids_like(self, digits: str) -> bool:
        return len(digits) in self._id_lengths

    def is_crowded_at(self, digits: str) -> bool:
        return bool(self._id_lengths.get(len(digits), 0) > CROWDED * 10 ** len(digits))

    def has_name(self, word: str) -> bool:
        return word in self._bearers

    def called(self, word: str) -> Match:
        """Who bears this part of a name, as spelt or as it sounds."""
        if word in self._bearers:
            return Match(self._bearers[word], Fit.EXACT)
        parts = self._by_sound.get(sound(word))
        if not parts and is_devanagari(word):
            parts = self._by_loose_sound.get(loose_sound(word))
        return self._match(parts or (), Fit.SOUND)

    def nearly_called(self, word: str) -> Match:
        if sound(word) in self._groups:
            return Match()
        if is_devanagari(word):
            key = consonants(word)
            return self._match(self._by_consonants.get(key, ()) if len(key) > 1 else (), Fit.NEAR)
        if len(word) < SHORTEST_MISSPELT_NAME:
            return Match()
        key = sound(word)
        errors = 2 if len(word) >= TWO_ERRORS_FROM else 1
        near = process.extract(key, self._by_initial.get(key[0], ()), scorer=OSA.distance, score_cutoff=errors)
        parts = [part for found, distance, _ in near if distance == near[0][1] for part in self._by_sound[found]]
        # Sounds are folded in pairs of letters, so a swap within a pair shows only in the spelling.
        swaps = (word[:i] + word[i + 1] + word[i] + word[i + 2 :] for i in range(len(word) - 1))
        return self._match(parts or [swap for swap in swaps if swap in self._bearers], Fit.NEAR)

    def swaps_a_consonant(self, word: str) -> bool:
        """A wrong vowel or a dropped letter is a misspelling. Another consonant tends to be another name."""
        if is_devanagari(word) or self.called(word).ids:
            return False
        key = sound(word)
        near = process.extractOne(key, self._by_initial.get(key[0], ()), scorer=OSA.distance)
        return near is not None and len(near[0]) == len(key) and sorted(consonants(near[0])) != sorted(consonants(key))

    def _match(self, parts: Iterable[str], fit: Fit) -> Match:
        ids = tuple(dict.fromkeys(id_ for part in parts for id_ in self._bearers[part]))
        return Match(ids, fit) if ids else Match()


def shared(first: tuple[str, ...], second: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(sorted(set(first).intersection(second)))


def _grouped(words: Iterable[str], key: Callable[[str], str]) -> dict[str, tuple[str, ...]]:
    groups = defaultdict(list)
    for word in words:
        groups[key(word)].append(word)
    return {name: tuple(members) for name, members in groups.items()}
