"""What the words of a question or a passage mean, so that "faini", "fine" and "late fee" find each other."""

import re
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any

import regex
from py_rust_stemmers import SnowballStemmer
from rapidfuzz import process
from rapidfuzz.distance import OSA

from config.languages import FOLDER, LANGUAGES

LONGEST_PHRASE_WORDS = 5
SHORTEST_BORROWED_WORD = 4
SHORTEST_MENDED_WORD = 6  # shorter words are one letter away from too many others

_WORD = regex.compile(r"[\p{L}\p{M}]+|\d+")
_ACCENTS = re.compile(r"[\u0300-\u036f\u093c\u200c\u200d]")
_STEMMER = SnowballStemmer("english")

Phrase = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Term:
    """A word, or a phrase that is listed as having one meaning."""

    said: str
    stems: Phrase
    meanings: frozenset[str] = frozenset()
    filler: bool = False
    everyday: bool = False
    foreign: bool = False  # found in the list of a language other than English
    in_phrase: bool = False  # it is also part of a longer term


@dataclass
class _Language:
    """A filler is a word with an empty set of meanings."""

    phrases: dict[Phrase, set[str]] = field(default_factory=lambda: defaultdict(set))
    roots: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))


class Lexicon:
    def __init__(self, english: dict[str, Any], others: list[dict[str, Any]]) -> None:
        self._articles = set(_listed(english["articles"]))
        self._whole = set(_listed(english["whole"]))
        self._filler = {self.stem(word) for word in _listed(english["filler"])}
        self._everyday = {self.stem(word) for word in _listed(english["everyday"])}
        self.scenery = frozenset(_listed(english["scenery"]))
        self.no_subjects = self.scenery | frozenset(_listed(english["aspects"]))
        self._leads_to = {name: _listed(names) for name, names in english["leads_to"].items()}
        self._english: dict[Phrase, set[str]] = defaultdict(set)
        self._spellings: set[str] = set()
        for name, phrases in english["meanings"].items():
            for phrase in [name, *_listed(phrases)]:
                self._english[tuple(map(self.stem, self._words(phrase)))].add(name)
                self._spellings.update(self._words(phrase))
        self._foreign = _Language()
        self._borrowed: dict[str, set[str]] = {}  # known inside an English sentence too: "her kist is late"
        for language in others:
            self._learn(language["filler"], set())
            for name, phrases in language["meanings"].items():
                self._learn(phrases, {name})

    def _learn(self, phrases: str, meanings: set[str]) -> None:
        for phrase in _listed(phrases):
            if phrase.startswith("-"):
                self._foreign.roots[phrase.strip("-")] |= meanings
            else:
                self._foreign.phrases[tuple(map(_sound, self._words(phrase)))] |= meanings
                if meanings and len(phrase) >= SHORTEST_BORROWED_WORD:
                    self._borrowed.setdefault(phrase, set()).update(meanings)

    def stem(self, word: str) -> str:
        return next((each for each in (word, word.removesuffix("s")) if each in self._whole), _STEMMER.stem_word(word))

    def leads_to(self, meanings: frozenset[str]) -> set[str]:
        return {other for name in meanings for other in self._leads_to.get(name, [])} - meanings

    def is_foreign(self, text: str) -> bool:
        words = self._words(text)
        listed = [word for word in words if not self._is_english(word) and self._foreign_meanings(word) is not None]
        return len(listed) * 5 >= len(words) > 0

    def terms(self, text: str) -> list[Term]:
        """Each word, and each listed phrase before its first word."""
        words, foreign = self._words(text), self.is_foreign(text)
        found, phrase_end = [], 0
        for start, word in enumerate(words):
            for phrase in self._phrases(words[start : start + LONGEST_PHRASE_WORDS], foreign):
                if start + len(phrase.stems) > phrase_end:
                    found.append(phrase)
                    phrase_end = start + len(phrase.stems)
            found.append(self._term(word, foreign, in_phrase=start < phrase_end))
        return found

    def mended(self, word: str) -> str | None:
        """The listed word that this one is a typing mistake for."""
        if len(word) < SHORTEST_MENDED_WORD:
            return None
        alike = sorted(each for each in self._spellings if each[0] == word[0])
        best = process.extractOne(word, alike, scorer=OSA.distance, score_cutoff=1 if len(word) < 9 else 2)
        return best[0] if best else None

    def _phrases(self, words: list[str], foreign: bool) -> Iterator[Term]:
        for length in range(len(words), 1, -1):
            said, stems = " ".join(words[:length]), tuple(map(self.stem, words[:length]))
            if stems in self._english:
                yield Term(said, stems, frozenset(self._english[stems]))
            elif foreign and (names := self._foreign.phrases.get(tuple(map(_sound, words[:length])))):
                yield self._translated(said, stems, names, in_phrase=False)

    def _term(self, word: str, foreign: bool, in_phrase: bool) -> Term:
        stem = self.stem(word)
        names = self._foreign_meanings(word) if foreign else self._borrowed.get(word)
        if names is not None and (not self._is_english(word) or (not names and (stem,) not in self._english)):
            return self._translated(word, (stem,), names, in_phrase)
        meanings = frozenset(self._english.get((stem,), ()))
        everyday = stem in self._everyday or word.isdigit()
        return Term(word, (stem,), meanings, stem in self._filler, everyday, in_phrase=in_phrase)

    def _translated(self, said: str, stems: Phrase, names: set[str], in_phrase: bool) -> Term:
        everyday = all(self.stem(name) in self._everyday for name in names)
        return Term(said, stems, frozenset(names), not names, everyday, foreign=True, in_phrase=in_phrase)

    def _foreign_meanings(self, word: str) -> set[str] | None:
        if (_sound(word),) in self._foreign.phrases:
            return self._foreign.phrases[(_sound(word),)]
        roots = [root for root in self._foreign.roots if root in word]
        best = max(roots, key=lambda root: (bool(self._foreign.roots[root]), len(root)), default=None)
        return self._foreign.roots[best] if best else None

    def _is_english(self, word: str) -> bool:
        stem = self.stem(word)
        return stem in self._filler or stem in self._everyday or (stem,) in self._english

    def _words(self, text: str) -> list[str]:
        plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold().replace("%", " percent ")))
        return [word for word in _WORD.findall(plain) if word not in self._articles]


@cache
def lexicon() -> Lexicon:
    languages = {code: tomllib.loads((FOLDER / code / "policy_words.toml").read_text("utf-8")) for code in LANGUAGES}
    return Lexicon(languages.pop("en"), list(languages.values()))


def _listed(text: str) -> list[str]:
    return [entry.strip() for entry in text.split(",")]


@lru_cache(maxsize=10_000)
def _sound(word: str) -> str:
    """One key for the ways in which a word is spelt by ear: byaaj and byaj, wapas and vapas, हूँ and हूं."""
    word = word.replace("ee", "i").replace("oo", "u").replace("w", "v").replace("z", "j").replace("ँ", "ं")
    return re.sub(r"(.)\1", r"\1", word)
