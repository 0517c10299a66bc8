"""Money moves with no tap only if the whole message fits the shapes in its language's `shapes.toml`.

They list what is safe, so wording that nobody foresaw gets a card.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache

import regex

from graphs.reading.lexicon import language_files
from graphs.reading.note import Note
from graphs.reading.patterns import Labels, Patterns, State, is_complete, labels_of, pieces_of
from graphs.reading.tokens import Token, words_of

Slots = Mapping[int, set[str]]  # what the reading made of each token, by its place in `Note.tokens`
_Way = tuple[int, tuple[int, ...]]  # its cost, and the places that it leaves out

MOST_QUOTED = 30  # tokens; sums are quoted however many there are
WAYS_TRIED = 6  # of leaving words out, at each token
COST_OF_A_FACT = 3  # against 1 for leaving out a word that the reading did not use

# Characters that can make a message look unlike what is read. Joiners are ordinary in a word or an emoji.
_HIDDEN = regex.compile(r"(?V1)[[\p{Cf}\p{Cc}\p{Co}]--[\s\u200c\u200d]]|(?<=\d)[\p{M}\u200c\u200d]")


def misfits(note: Note, outline: str, slots: Slots) -> Sequence[int] | None:
    """The places of the fewest tokens without which the note fits, or None if it has no such shape at all."""
    patterns, start = _shapes(note.language), _outline(note.language, outline)
    labels = [labels_of(token) | slots.get(at, set()) for at, token in enumerate(note.tokens)]
    state = start
    for token, its_labels in zip(note.tokens, labels, strict=True):
        state = _after(patterns, state, token, its_labels)
    if is_complete(state):
        return ()
    ways: dict[State, _Way] = {start: (0, ())}
    for at, token in enumerate(note.tokens):
        cost = COST_OF_A_FACT if at in slots or token.has("pay") else 1
        onward = [(_after(patterns, state, token, labels[at]), way) for state, way in ways.items()]
        onward += [(state, (so_far + cost, (*left_out, at))) for state, (so_far, left_out) in ways.items()]
        ways = _cheapest(onward)
    return next((left_out for state, (_, left_out) in ways.items() if is_complete(state)), None)


def _cheapest(onward: list[tuple[State, _Way]]) -> dict[State, _Way]:
    """The few best ways to go on, and the best of those that could stop here."""
    ways: dict[State, _Way] = {}
    for state, way in sorted(onward, key=lambda step: step[1][0]):
        if state and (len(ways) < WAYS_TRIED or (is_complete(state) and not any(map(is_complete, ways)))):
            ways.setdefault(state, way)
    return ways


def stretches(places: Sequence[int], slots: Slots) -> list[list[int]]:
    """Places that have nothing between them that the reading used are quoted as one."""
    runs: list[list[int]] = []
    for at in places:
        if runs and not any(between in slots for between in range(runs[-1][-1] + 1, at)):
            runs[-1] += range(runs[-1][-1] + 1, at + 1)
        else:
            runs.append([at])
    return runs


def quoted(note: Note, places: Sequence[int]) -> str:
    """The sender's words at these places, with each hidden character of the message spelt out."""
    places = sorted(set(places))
    kept = {at for count, at in enumerate(places) if count < MOST_QUOTED or note.tokens[at].has("sum")}
    words = " … ".join(_HIDDEN.sub("", quote) for quote in _quotes(note, kept))
    hidden = dict.fromkeys(f"U+{ord(character):04X}" for character in _HIDDEN.findall(note.text))
    return " ".join([*words.split(), *list(hidden)[:MOST_QUOTED]])


def _quotes(note: Note, places: set[int]) -> Iterator[str]:
    for first in sorted(at for at in places if at - 1 not in places):
        last = first
        while last + 1 in places:
            last += 1
        yield note.tokens[first].text if first == last else note.text[note.tokens[first].start : note.tokens[last].end]


def _after(patterns: Patterns, state: State, token: Token, labels: Labels) -> State:
    """A phrase of the word lists may be matched whole, or word by word."""
    whole = patterns.after(state, labels)
    if not token.has("phrase"):
        return whole
    for word in words_of(token.text):
        state = patterns.after(state, labels_of(Token(token.start, token.end, word, word)))
    return whole | state


@cache
def _outline(language: str, outline: str) -> State:
    return _shapes(language).start(outline)


@cache
def _shapes(language: str) -> Patterns:
    return Patterns(pieces_of(language_files("shapes", language)))
