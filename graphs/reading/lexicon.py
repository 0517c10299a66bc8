"""What each word means, from each language's `words.toml`."""

import itertools
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

from rapidfuzz import process
from rapidfuzz.distance import OSA

from config.languages import FOLDER, LANGUAGES
from graphs.reading.phonetics import is_devanagari, loose_sound, plain

Meaning = Mapping[str, str]  # tags, some with a value: {"pay": "", "past": ""} or {"weekday": "4"}

LONGEST_PHRASE = 5  # words
SHORTEST_ABBREVIATION = 3  # letters
LONGEST_WORD = 24  # letters
VERB_TAGS = (
    "pay", "send", "get", "book", "reverse", "cancel", "remind", "promise", "owe", "trade", "talk", "show", "do",
    "come", "light",
)  # fmt: skip
_VALUED = ("numeral", "scale", "leading_scale", "ordinal", "repeat", "fraction", "currency", "day", "weekday", "month")
_NUMERALS = {"numeral", "scale", "leading_scale"}
_KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
# A typing error is mended only towards words that matter, so that an ordinary unknown word stays unknown.
_WORTH_MENDING = {
    "pay", "get", "send", "reverse", "remind", "promise", "status", "rest", "advance", "instalment", "payment",
    "hedge", "day", "weekday", "numeral", "scale", "currency", "penalty", "policy", "human", "id", "please", "not",
    "wrong", "book", "extra", "next", "loan", "channel", "correction", "cancel", "month", "already",
}  # fmt: skip


class Language:
    def __init__(self, code: str, source: dict[str, Any]) -> None:
        self.code = code
        self.countries: list[str] = source["countries"]
        self.words: dict[str, dict[str, str]] = defaultdict(dict)
        for tags, words in (*source["words"].items(), *source.get("numeral_words", {}).items()):
            self._add(words, dict.fromkeys(declared(tags.split()), ""))
        for tag in _VALUED:
            for value, words in source.get(tag, {}).items():
                self._add(words, {tag: value, "local": ""} if tag == "numeral" and self.countries else {tag: value})
        self.words = dict(self.words)
        grammar = source.get("conjugation", {})
        self.prefixes = _combined(grammar["prefixes"]) if "prefixes" in grammar else {}
        self.verbs = _combined([grammar["stems"], grammar["endings"]]) if grammar else {}
        self.common: list[str] = source.get("common", "").split()
        self.everyday = {plain(word) for words in source.get("everyday", {}).values() for word in words.split()}
        self.verdicts = {
            plain(word): kind for kind, words in source.get("verdict", {}).items() for word in words.split()
        }
        self.by_sound: bool = source.get("by_sound", False)
        if source.get("verb_last"):
            for meaning in (*self.words.values(), *self.verbs.values()):
                if not meaning.keys().isdisjoint(VERB_TAGS):
                    meaning["last_in_clause"] = ""

    def _add(self, words: str, meaning: Meaning) -> None:
        for word in words.split():
            self.words[word if word == "'s" else plain(word)].update(meaning)

    def conjugated(self, word: str) -> Meaning | None:
        """The longest stem wins: "nilipe" is ni-lip-e, "let me pay", and not ni-li-p-e."""
        if len(word) > 3 and word in self.verbs:
            return self.verbs[word]
        for cut in range(1, len(word) - 1):
            if word[:cut] in self.prefixes and word[cut:] in self.verbs:
                return {**self.prefixes[word[:cut]], **self.verbs[word[cut:]], "conjugated": ""}
        return None

    def unknown_verb(self, word: str) -> Meaning | None:
        """The prefixes still tell who did it, when, and whether they did not: "amenichapia", "hajaokolea"."""
        for cut in range(min(len(word) - 3, 9), 2, -1):
            prefix = self.prefixes.get(word[:cut], {})
            if (
                (word[-1] in "aiu" or cut > 4)
                and prefix.keys() & {"past", "future"}
                and prefix.keys() & {"i", "they", "not"}
            ):
                return {**prefix, "do": "", "conjugated": "", "unknown_verb": ""}
        return None


class Lexicon:
    """English and one other language, as one list."""

    def __init__(self, english: Language, local: Language) -> None:
        self.local = local
        self._words: dict[str, Meaning] = dict(english.words)
        for word, meaning in local.words.items():
            self._words[word] = {**self._words.get(word, {}), **meaning}
        self.everyday = english.everyday | local.everyday
        self._sounds = self._by_sound() if local.by_sound else {}
        self._openers = {word.split("_")[0] for word in (*self._words, *self._sounds) if "_" in word}
        self._mendable: dict[int, list[str]] = defaultdict(list)
        for word in (*self._words, *local.common):
            if word.isascii() and word.isalpha() and _WORTH_MENDING.intersection(self.meaning(word) or ()):
                for length in range(len(word) - 1, len(word) + 2):
                    self._mendable[length].append(word)
        self._shortened: dict[str, Meaning] = {}
        for word, meaning in english.words.items():
            if (
                word.isalpha()
                and len(short := _without_vowels(word)) >= SHORTEST_ABBREVIATION
                and meaning.keys().isdisjoint(_VALUED)
            ):
                self._shortened[short] = meaning if self._shortened.get(short, meaning) == meaning else {}

    def _by_sound(self) -> dict[str, Meaning]:
        sounds: dict[str, Meaning] = {}
        for word, meaning in (*self.local.words.items(), *self.local.verbs.items()):
            sounds.setdefault("_".join(map(loose_sound, word.split("_"))), meaning)
        return sounds

    def lists(self, word: str) -> bool:
        return word in self._words

    def meaning(self, word: str) -> Meaning | None:
        if word in self._words:
            return self._words[word]
        return (self.local.conjugated(word) or self._borrowed_verb(word)) if len(word) <= LONGEST_WORD else None

    def _borrowed_verb(self, word: str) -> Meaning | None:
        """An English verb under Swahili prefixes: "amesettle", "nitatransfer"."""
        for cut in range(3, len(word) - 2):
            prefix, verb = self.local.prefixes.get(word[:cut]), self._words.get(word[cut:], {})
            if prefix and prefix.keys() & {"past", "future", "present"} and not verb.keys().isdisjoint(VERB_TAGS):
                return {**prefix, **{tag: "" for tag in verb if tag in VERB_TAGS}, "conjugated": ""}
        return None

    def sounded(self, word: str) -> Meaning | None:
        return self._sounds.get(loose_sound(word)) if self._sounds else None

    def phrase(self, words: Sequence[str]) -> tuple[int, Meaning] | None:
        """The longest phrase that these words start with, and its length."""
        if (
            len(words[0]) > 2
            and words[0] in self.local.prefixes
            and words[0] not in self._words
            and (verb := self.meaning(words[0] + words[1]))
        ):
            return 2, verb  # "ame-pay", "ame lipa"
        sounded = bool(self._sounds) and loose_sound(words[0]) in self._openers
        if words[0] not in self._openers and not sounded:
            return None
        sounds = [loose_sound(word) for word in words] if sounded else []
        for length in range(len(words), 1, -1):
            meaning = self._words.get("_".join(words[:length])) or self._sounds.get("_".join(sounds[:length]))
            if meaning:
                return length, meaning
        return None

    def mended(self, word: str) -> Meaning | None:
        """The meaning of the word that this is one typing error away from, or is without its vowels: "csh"."""
        if shortened := self._shortened.get(word):
            return shortened
        near = process.extract(word, self._mendable.get(len(word), ()), scorer=OSA.distance, score_cutoff=1)
        meant = [found for found, _, _ in near if _is_typo(word, found)]
        meanings = [self.meaning(found) or {} for found in meant]
        if not meant or any(_sense(other) != _sense(meanings[0]) for other in meanings):
            return None
        return meanings[0]


def _without_vowels(word: str) -> str:
    return word[0] + re.sub("[aeiou]", "", word[1:])


def _sense(meaning: Meaning) -> set[tuple[str, str]]:
    return {(tag, value) for tag, value in meaning.items() if tag in _WORTH_MENDING}


def _is_typo(typed: str, meant: str) -> bool:
    """Short words are one letter from many others, so the shorter the word the fewer the errors that count."""
    if len(typed) == len(meant):
        wrong = [pair for pair in zip(typed, meant, strict=True) if pair[0] != pair[1]]
        swapped_or_next_key = len(wrong) == 2 or _are_neighbours(*wrong[0])
        return len(meant) >= (4 if swapped_or_next_key else 7)
    if typed[0] != meant[0]:
        return False
    doubled = len(typed) > len(meant) and set(typed) == set(meant)
    return len(meant) >= (4 if doubled else 6)


def _are_neighbours(first: str, second: str) -> bool:
    return any(first + second in keys or second + first in keys for keys in _KEYBOARD)


def _combined(slots: Iterable[dict[str, str]]) -> dict[str, dict[str, str]]:
    """Every way to take one part from each slot, where "-" is the empty part. The earliest way to a form stands."""
    parts = [[(part.strip("-"), tags) for tags, row in slot.items() for part in row.split()] for slot in slots]
    forms: dict[str, dict[str, str]] = {}
    for choice in itertools.product(*parts):
        tags = " ".join(tags for _, tags in choice).split()
        forms.setdefault("".join(part for part, _ in choice), dict.fromkeys(declared(tags), ""))
    return forms


def declared(tags: Iterable[str]) -> frozenset[str]:
    """A misspelt tag would match nothing, and so switch a rule off unseen."""
    named = frozenset(tags)
    if unknown := named - _tags():
        raise ValueError(f"config/languages/tags.toml does not declare {', '.join(sorted(unknown))}")
    return named


@cache
def _tags() -> frozenset[str]:
    groups = tomllib.loads((FOLDER / "tags.toml").read_text("utf-8"))
    return frozenset(tag for group in groups.values() for tag in group)


def language_files(name: str, code: str) -> list[dict[str, Any]]:
    """English's file of this name, and then this language's."""
    return [_file(name, "en"), _file(name, code)]


@cache
def _file(name: str, code: str) -> dict[str, Any]:
    return tomllib.loads((FOLDER / code / f"{name}.toml").read_text("utf-8"))


@cache
def _lexicons() -> tuple[Language, list[Lexicon]]:
    languages = {code: Language(code, _file("words", code)) for code in LANGUAGES}
    english = languages.pop("en")
    return english, [Lexicon(english, language) for language in languages.values()]


@cache
def verdict_words() -> dict[str, str]:
    """Every language's words and phrases for "yes" and "no", and the "polite" ones that may stand beside them."""
    english, lexicons = _lexicons()
    return {word: kind for lexicon in lexicons for word, kind in lexicon.local.verdicts.items()} | english.verdicts


def lexicon_for(words: Iterable[str], country: str) -> Lexicon:
    """The country's own language, unless the message is plainly in another: "do" and "ya" differ by language."""
    english, lexicons = _lexicons()
    foreign = [word for word in words if word not in english.words and len(word) > 1]

    def known(lexicon: Lexicon) -> tuple[int, bool]:
        at_home = country in lexicon.local.countries
        distinctive = (word for word in foreign if at_home or len(word) > 2 or is_devanagari(word))
        meanings = [
            (word, lexicon.meaning(word) or (is_devanagari(word) and lexicon.sounded(word))) for word in distinctive
        ]
        count = sum(1 for _, meaning in meanings if meaning)
        # One word may be a chance likeness, as a place name can be, unless it is in another script or a numeral.
        plain_to_see = any(
            meaning and (is_devanagari(word) or not _NUMERALS.isdisjoint(meaning)) for word, meaning in meanings
        )
        return count if at_home or count > 1 or plain_to_see else 0, at_home

    return max(lexicons, key=known)
