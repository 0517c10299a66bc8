"""What a word means among its neighbours, by the rules in each language's `context.toml`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from graphs.reading.lexicon import declared, language_files
from graphs.reading.patterns import Labels, Patterns, State, first_labels, is_complete, labels_of, pieces_of
from graphs.reading.tokens import Row

# When a rule applies: before numbers and names are found, before numbers are told apart, or after both.
Stage = Literal["spelling", "words", "facts"]

REACH = 12  # tokens that a rule may look at on either side


class _Window:
    """A pattern of the form "before {words} after"."""

    def __init__(self, text: str, forwards: Patterns, backwards: Patterns) -> None:
        before, _, rest = text.partition("{")
        words, _, after = rest.partition("}")
        self._forwards, self._backwards = forwards, backwards
        self._before, self._after = backwards.start(before), forwards.start(after)
        self.words = forwards.start(words or "_")

    def length_at(self, labels: Sequence[Labels], at: int) -> int:
        """How many tokens from here on the words take, at most. 0 if they or their neighbours do not fit."""
        state, longest = self.words, 0
        for stop in range(at + 1, min(len(labels), at + REACH)):
            if not (state := self._forwards.after(state, labels[stop - 1])):
                break
            if is_complete(state) and _opens(self._forwards, self._after, labels[stop : stop + REACH]):
                longest = stop - at
        return longest and longest * _opens(self._backwards, self._before, reversed(labels[max(0, at - REACH) : at]))


@dataclass(frozen=True, slots=True)
class _Rule:
    heads: Labels
    window: _Window
    unless: _Window | None
    tags: dict[str, str]
    keeps_others: bool
    drops: frozenset[str]


def apply_rules(row: Row, language: str, stage: Stage) -> None:
    """Left to right, each token meets the rules in their order, as the rules before have left it."""
    labels = [labels_of(row[at]) for at in range(-1, len(row) + 1)]
    for at in range(1, len(row) + 1):
        for rule in _rules(language, stage):
            if rule.heads.isdisjoint(labels[at]) or (rule.unless and rule.unless.length_at(labels, at)):
                continue
            for place in range(at, at + rule.window.length_at(labels, at)):
                token = row[place - 1]
                kept = token.tags.keys() - rule.drops if rule.keeps_others else token.tags.keys() & {"word", "phrase"}
                token.tags = {tag: value for tag, value in token.tags.items() if tag in kept} | rule.tags
                labels[place] = labels_of(token)


def _opens(patterns: Patterns, state: State, tokens: Iterable[Labels]) -> bool:
    for labels in tokens:
        if not state or is_complete(state):
            break
        state = patterns.after(state, labels)
    return is_complete(state)


@cache
def _rules(language: str, stage: Stage) -> list[_Rule]:
    sources = language_files("context", language)
    both_ways = Patterns(pieces_of(sources)), Patterns(pieces_of(sources), backwards=True)

    def rule(text: str, *, becomes: str = "", adds: str = "", drops: str = "", unless: str = "", example: str) -> _Rule:
        window = _Window(text, *both_ways)
        tags = {tag: value for tag, _, value in (written.partition("=") for written in f"{becomes} {adds}".split())}
        exception = _Window(unless, *both_ways) if unless else None
        declared(tags)
        return _Rule(first_labels(window.words), window, exception, tags, not becomes, declared(drops.split()))

    written: list[tuple[str, Any]] = [item for source in reversed(sources) for item in source.get(stage, {}).items()]
    return [rule(text, **change) for text, change in written]
