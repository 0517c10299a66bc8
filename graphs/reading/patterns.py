"""Patterns over tokens, the notation of each language's shapes and context rules. docs/reading.md describes it.

A pattern is matched one token at a time, by keeping the set of what may still follow. Nothing backtracks, so the time
is linear in the length of the message.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from graphs.reading.lexicon import declared
from graphs.reading.phonetics import is_devanagari, loose_sound, plain
from graphs.reading.tokens import Token

Labels = frozenset[str]  # all that a pattern can ask of a token: its tags, its word and how the word sounds

_SYMBOL = re.compile(r"[()\[\]|*]|[^\s()\[\]|*]+")
_CLOSING = {"(": ")", "[": "]"}
_ANY_TOKEN = "_"


@dataclass(frozen=True, slots=True, eq=False)
class _Test:
    heads: Labels  # the token needs one of these
    needs: Labels
    refuses: Labels
    may_be_empty = False


@dataclass(frozen=True, slots=True, eq=False)
class _Choice:
    options: tuple["_Rest", ...]
    heads: Labels  # of its first token
    may_be_empty: bool
    repeats: bool


_Rest = tuple[_Test | _Choice, ...]  # what is still to be matched
State = frozenset[_Rest]  # empty once the tokens so far cannot fit


def labels_of(token: Token) -> Labels:
    by_sound = token.has("guessed") or is_devanagari(token.key)
    word = token.key.replace(" ", "_")
    return frozenset((_ANY_TOKEN, *token.tags, f"={word}", f"~{loose_sound(word)}" if by_sound else _ANY_TOKEN))


def pieces_of(sources: Iterable[Mapping[str, Any]]) -> dict[str, list[str]]:
    """The options of each piece, from all these files. A table of shapes is a piece too."""
    pieces: dict[str, list[str]] = defaultdict(list)
    for source in sources:
        for name, options in (*source["pieces"].items(), *source.get("shapes", {}).items()):
            pieces[name] += [options] if isinstance(options, str) else options
    return pieces


class Patterns:
    """Patterns that share their named pieces. Those that are read `backwards` take their tokens from right to left."""

    def __init__(self, pieces: Mapping[str, Sequence[str]], *, backwards: bool = False) -> None:
        self._backwards = backwards
        self._vocabulary: set[str] = set()
        self._sources = pieces
        self._pieces: dict[str, _Choice] = {}
        for name in pieces:
            self._piece(name)

    def start(self, pattern: str) -> State:
        try:
            return frozenset(self._options(iter(_SYMBOL.findall(pattern)), closing=""))
        except ValueError as error:
            raise ValueError(f"{error}, in the pattern {pattern!r}") from None

    def after(self, state: State, labels: Labels) -> State:
        return _after(state, labels & self._vocabulary)  # so that words which no pattern names share a cached step

    def _options(self, symbols: Iterator[str], closing: str) -> tuple[_Rest, ...]:
        options: list[list[_Test | _Choice]] = [[]]
        while (symbol := next(symbols, "")) != closing:
            if symbol in ("", ")", "]") or (symbol == "*" and not options[-1]):
                raise ValueError(f"{symbol or 'the end'} is out of place")
            if symbol == "|":
                options.append([])
            elif symbol == "*":
                options[-1][-1] = _choice(((options[-1][-1],),), optional=True, repeats=True)
            elif symbol in _CLOSING:
                options[-1].append(_choice(self._options(symbols, _CLOSING[symbol]), optional=symbol == "["))
            else:
                options[-1].append(self._piece(symbol.strip("<>")) if symbol[0] == "<" else self._test(symbol))
        return tuple(tuple(option[::-1] if self._backwards else option) for option in options)

    def _piece(self, name: str) -> _Choice:
        if name not in self._sources:
            raise ValueError(f"<{name}> is not declared")
        if name not in self._pieces:
            self._pieces[name] = _choice(tuple(rest for text in self._sources[name] for rest in self.start(text)))
        return self._pieces[name]

    def _test(self, symbol: str) -> _Test:
        head, *more = re.split(r"(?<=.)(?=[+-])", symbol)
        needs, refuses = (declared(tag[1:] for tag in more if tag[0] == sign) for sign in "+-")
        if head[0] == "#" or head.isupper():
            heads = declared([head.removeprefix("#")])
        else:
            word = head if head == "'s" else plain(head)
            heads = frozenset([head] if head == _ANY_TOKEN else [f"={word}", f"~{loose_sound(word)}"])
        self._vocabulary.update(heads, needs, refuses)
        return _Test(heads, needs, refuses)


@lru_cache(maxsize=20_000)
def is_complete(state: State) -> bool:
    return any(all(item.may_be_empty for item in rest) for rest in state)


def first_labels(options: Iterable[_Rest]) -> Labels:
    """The first token cannot fit without one of these."""
    return frozenset(head for rest in options for _, item in _openers(rest) for head in item.heads)


def _choice(options: tuple[_Rest, ...], *, optional: bool = False, repeats: bool = False) -> _Choice:
    return _Choice(options, first_labels(options), optional or is_complete(frozenset(options)), repeats)


def _openers(rest: _Rest) -> Iterator[tuple[int, _Test | _Choice]]:
    """The items that the next token may belong to."""
    for at, item in enumerate(rest):
        yield at, item
        if not item.may_be_empty:
            return


@lru_cache(maxsize=50_000)
def _after(options: State | tuple[_Rest, ...], labels: Labels) -> State:
    onward = set()
    for rest in options:
        for at, item in _openers(rest):
            if item.heads.isdisjoint(labels):
                continue
            if isinstance(item, _Choice):
                onward |= {left + rest[at if item.repeats else at + 1 :] for left in _after(item.options, labels)}
            elif item.needs <= labels and item.refuses.isdisjoint(labels):
                onward.add(rest[at + 1 :])
    return frozenset(onward)
