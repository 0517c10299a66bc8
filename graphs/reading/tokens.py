"""A message cut into words, figures and marks, each with its tags."""

import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import Any

import regex

from graphs.reading.entities.names import Roster
from graphs.reading.lexicon import LONGEST_PHRASE, LONGEST_WORD, Lexicon
from graphs.reading.phonetics import is_devanagari, plain

_LETTER = r"[\p{L}\p{M}\u200c\u200d]"
_TOKEN = regex.compile(
    rf"""(?P<address>(?<![\w.-])[a-z0-9][\w.-]{{0,99}}@(?:[a-z][\w.@-]{{0,63}}(?<![.-]))?(?!\d))
    |(?P<calendar>\d{{4}}[-/]\d\d?[-/]\d\d?(?!\d)
        |\d\d?(?P<gap>[-./])\d\d?(?P=gap)(?:\d{{4}}|\d\d)(?!\d)
        |\d\d?/\d\d?(?![\d,]\d|\d))
    |(?P<time>\d\d?:\d\d(?::\d\d)?(?![\d,]\d|\d))
    |(?P<dotted>(?=[\d.]{{10}})\d{{3,5}}(?:\.\d{{3,6}}){{1,3}}(?!\d))
    |(?P<misheard>[1-9][\d,]{{0,9}}o(?:,?[\do]){{0,9}}(?![\w'’]))
    |(?P<mixed>(?=[a-z]{{1,12}}[-/]?[0-9]|[0-9]{{1,12}}[a-z])[a-z0-9]{{1,30}}(?:[-/][a-z0-9]{{1,12}}){{0,3}})
    |(?P<figure>\d{{1,3}}(?:,\d{{2,3}}(?!\d))+(?:\.\d+)?|\d+(?:\.\d+)*)
    |(?P<word>['’]s\b|{_LETTER}+(?:['’`](?!s\b){_LETTER}+)*)
    |(?P<mark>/[=-]|=/|\n|[^\s\ufe0f\u200b-\u200f\ufeff])""",
    regex.IGNORECASE | regex.VERBOSE,
)
_LEADING_RUN = regex.compile(
    r"(?P<word>[a-z]+)|(?P<figure>\d{1,3}(?:,\d{2,3}(?!\d))+(?:\.\d+)?|\d+(?:\.\d+)*)", regex.IGNORECASE
)
_RUNS = regex.compile(r"[a-z]+|\d+")
# What may have been typed with no space in between.
_RUN_TOGETHER = {"pay", "send", "get", "numeral", "scale", "leading_scale", "currency", "day", "i", "doer", "owner"}
_MARKS = {
    "\n": "stop line", ".": "stop", "!": "stop", ";": "stop", "।": "stop", "|": "stop", "?": "stop query",
    "…": "comma", ",": "comma", "(": "comma bracket", ")": "comma bracket", ":": "dash colon", "-": "dash",
    "–": "dash", "—": "dash", "−": "dash", "=": "dash equals", "/": "slash", "+": "and extra", "~": "hedge",
    "≈": "hedge", "❌": "not nothing", "✗": "not nothing", "*": "filler star times",
}  # fmt: skip
SHORTEST_CODE = 8  # characters of a receipt code that nothing announces
SHORTEST_RUN_TOGETHER = 5  # letters


@dataclass(slots=True)
class Token:
    start: int
    end: int
    text: str  # as typed
    key: str = ""  # in lower case and Latin digits
    tags: dict[str, str] = field(default_factory=dict)
    value: Any = None
    choices: tuple[str, ...] = ()  # of "3100 or 3700"

    def has(self, *tags: str) -> bool:
        # The reader's hottest line, and most callers ask for one tag.
        return tags[0] in self.tags if len(tags) == 1 else not self.tags.keys().isdisjoint(tags)

    def tag(self, *tags: str) -> None:
        self.tags.update(dict.fromkeys(tags, ""))


class Row:
    """Tokens in order. Looking past either end gives a full stop, so that no rule has to check its bounds."""

    def __init__(self, text: str, tokens: list[Token]) -> None:
        self.text = text
        self.tokens = tokens

    def __getitem__(self, at: int) -> Token:
        return self.tokens[at] if 0 <= at < len(self.tokens) else Token(-1, -1, "", "", {"stop": "", "edge": ""})

    def __iter__(self) -> Iterator[Token]:
        return iter(self.tokens)

    def __len__(self) -> int:
        return len(self.tokens)

    def touches(self, at: int) -> bool:
        """No space lies between this token and the one before."""
        return self[at - 1].end == self[at].start

    def skip(self, at: int, *tags: str, step: int = 1, most: int = 4) -> int:
        """The first place from here on whose token has none of these tags."""
        for _ in range(most):
            if not self[at].has(*tags):
                break
            at += step
        return at

    def join(self, first: int, stop: int, tags: str, value: Any = None) -> "Found":
        start, end = self[first].start, self[stop - 1].end
        text = self.text[start:end]
        return Token(start, end, text, text.lower(), dict.fromkeys(tags.split(), ""), value), stop

    def rewritten(self, *finders: "Callable[[Row, int], Found | None]") -> "Row":
        """Left to right, the first finder that knows a stretch of tokens puts one token in its place."""
        tokens, at = [], 0
        while at < len(self.tokens):
            found = next(filter(None, (find(self, at) for find in finders)), None)
            token, at = found or (self.tokens[at], at + 1)
            tokens.append(token)
        return Row(self.text, tokens)


Found = tuple[Token, int]  # a token, and the place after the tokens that it stands for


def words_of(text: str) -> list[str]:
    return [plain(word) for word in regex.findall(rf"{_LETTER}+", text)]


def cut(text: str, start: int, end: int, lexicon: Lexicon, roster: Roster) -> Iterator[Token]:
    while match := _TOKEN.search(text, start, end):
        kind = str(match.lastgroup)
        if kind == "mixed":
            kind, match = _mixed(match, end, lexicon, roster)
        typed, start = match[0], match.end()
        key = "'s" if kind == "word" and typed[0] in "'’" else _latin_digits(plain(typed))
        if kind == "mark":
            tags = {**(lexicon.meaning(typed) or {}), **dict.fromkeys(_MARKS.get(typed, "").split(), "")}
            yield Token(match.start(), start, typed, typed, tags or {"filler": ""})
        elif kind in ("dotted", "misheard"):  # "0700.000.512", and "3,OOO" with letters for its noughts
            yield Token(match.start(), start, typed, key.replace(".", "").replace("o", "0"), {"figure": "", kind: ""})
        elif kind == "word" and len(key) == len(typed) and (words := _run_together(key, lexicon, roster)):
            for first, stop in pairwise(accumulate(map(len, words), initial=match.start())):
                word = text[first:stop].lower()
                yield Token(first, stop, text[first:stop], "'s" if word == "s" else word, {kind: ""})
        elif key:
            yield Token(match.start(), start, typed, key, {kind: ""})


def _mixed(match: regex.Match[str], end: int, lexicon: Lexicon, roster: Roster) -> tuple[str, regex.Match[str]]:
    """Letters and digits run together are an id, a word ("2day"), a receipt code, or several tokens ("ksh500")."""
    text = match.string
    unbroken = regex.compile(r"[^-/]+").match(text, match.start(), match.end()) or match
    for whole in (match, unbroken):
        if roster.id_written(whole[0]) and not whole[0].isdigit():
            return "lettered_id", whole
    key = unbroken[0].lower()
    runs = _RUNS.findall(key)
    unknown = [run for run in runs if run.isalpha() and not _is_word(run, lexicon, roster)]
    if len(runs) > 1 and lexicon.meaning(key):
        return "word", unbroken
    if len(runs) > 1 and len(key) >= SHORTEST_CODE and (unknown or len(runs) > 3) and key[0].isalpha():
        return "code_like", unbroken
    if len(runs) == 2 and unknown == runs[:1] and len(runs[0]) <= 3:
        return "lettered_id", unbroken
    first = _LEADING_RUN.match(text, match.start(), end) or unbroken
    return first.lastgroup or "word", first


def _is_word(run: str, lexicon: Lexicon, roster: Roster) -> bool:
    return bool(lexicon.meaning(run)) or roster.has_name(run) or bool(_run_together(run, lexicon, roster))


def _run_together(word: str, lexicon: Lexicon, roster: Roster) -> list[str]:
    """The words of "nimelipaelfumoja", "lakshmine" or "davids". Empty for a word that means something as it stands."""
    if not SHORTEST_RUN_TOGETHER <= len(word) <= LONGEST_WORD or lexicon.meaning(word) or word in lexicon.everyday:
        return []
    ways: dict[int, list[str]] = {0: []}
    for start in range(len(word)):
        for stop in range(start + 1, len(word) + 1) if start in ways else ():
            part = word[start:stop]
            is_word = len(part) > 1 and not _RUN_TOGETHER.isdisjoint(lexicon.meaning(part) or ())
            if is_word or roster.has_name(part) or (part == "s" and roster.has_name(word[:start])):
                ways.setdefault(stop, [*ways[start], part])
    words = ways.get(len(word), [])
    has_a_scale = any({"scale", "leading_scale"} & (lexicon.meaning(part) or {}).keys() for part in words)
    is_a_typo = lexicon.mended(word) and not has_a_scale  # "miatano" is 500, and no slip for "mitano"
    is_chance = len(word) < 3 * len(words) or roster.called(word).ids or lexicon.sounded(word) or is_a_typo
    return [] if len(words) < 2 or is_chance else words


def _latin_digits(key: str) -> str:
    return key if key.isascii() else "".join(str(unicodedata.decimal(letter, letter)) for letter in key)


def with_meanings(row: Row, lexicon: Lexicon, roster: Roster) -> Row:
    """Tags every word and phrase. A word that no list and no name accounts for is tagged "unknown"."""

    def phrase(row: Row, at: int) -> Found | None:
        words: list[str] = []
        while len(words) < LONGEST_PHRASE and row[at + len(words)].has("word"):
            words.append(row[at + len(words)].key)
        found = lexicon.phrase(words) if len(words) > 1 else None
        if found is None or (roster.has_name(words[0]) and words[0] in lexicon.local.prefixes):  # "Ali paid"
            return None
        token, stop = row.join(at, at + found[0], "word phrase")
        token.tags.update(found[1])
        return token, stop

    kept = [token for at, token in enumerate(row) if not _is_ignored_mark(row, at, lexicon)]
    row = Row(row.text, kept).rewritten(phrase)
    for token in row:
        if token.tags.keys() == {"word"}:
            token.tags.update(_meaning(token.key, lexicon, roster))
            if token.text.istitle():
                token.tag("capitalised")
            if roster.has_name(token.key) and not token.has("unknown"):
                token.tag("on_roster")
    return row


def _meaning(word: str, lexicon: Lexicon, roster: Roster) -> dict[str, str]:
    meaning = lexicon.meaning(word)
    if meaning and "conjugated" in meaning and word in lexicon.everyday:
        return {"unknown": "", "everyday": ""}  # a noun may chance to parse as a verb
    if meaning and not (roster.has_name(word) and not lexicon.lists(word)):  # a name may chance to parse as a verb
        return dict(meaning)
    if roster.has_name(word) or len(word) > LONGEST_WORD:
        return {"unknown": ""}
    if (len(word) > 2 or is_devanagari(word) or word[-1] not in "aeiou") and (meaning := lexicon.sounded(word)):
        return {**meaning, "guessed": ""}
    if word in lexicon.everyday:
        return {"unknown": "", "everyday": ""}
    if not roster.called(word).ids and (meaning := lexicon.mended(word)):
        return {**meaning, "guessed": "", **({"misheard": ""} if "numeral" in meaning else {})}
    if not roster.nearly_called(word).ids and (meaning := lexicon.local.unknown_verb(word)):
        return dict(meaning)
    return {"unknown": ""}


def _is_ignored_mark(row: Row, at: int, lexicon: Lexicon) -> bool:
    """The hyphen of "m-pesa" or "fifty-two", or the dot of "Rs.", which ends no sentence, or the brackets of "(0)"."""
    before, mark, after = row[at - 1], row[at], row[at + 1]
    opens = at - 2 * (mark.key == ")")
    if row[opens].key == "(" and row[opens + 1].key[:1] == "0" and row[opens + 2].key == ")":
        return True
    if mark.key not in ("-", "/", ".") or not (before.has("word") and row.touches(at)):
        return False
    if mark.key != ".":
        return after.has("word") and row.touches(at + 1) and (mark.key == "-" or len(before.key) == 1)
    if len(before.key) == 1 and not row.touches(at - 1) and after.has("word"):
        return True  # an initial, or "a.m."
    meaning = lexicon.meaning(before.key) or {}
    if "currency" in meaning:
        return (after.has("figure") and len(before.key) <= 4 and not row[at - 2].has("figure")) or row.touches(at + 1)
    is_a_label = after.has("figure", "code_like", "lettered_id") and meaning.keys() & {"number", "code", "id", "label"}
    return "abbreviation" in meaning or bool(is_a_label)
