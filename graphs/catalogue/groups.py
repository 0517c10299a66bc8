"""Finding a group by its name in a message."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import regex
from rapidfuzz.distance import OSA

from config.commands.words import words
from graphs.context import TurnContext
from graphs.reading.note import Note
from graphs.reading.phonetics import plain, sound
from ledger.drafts import Draft
from ledger.people import Person
from ledger.store.identity import people
from ledger.store.lending import rounds

SHORTEST_MISSPELT_GROUP = 5  # letters
_WORD = regex.compile(r"[\p{L}\p{M}]{3,}")


class Named(NamedTuple):
    branch: str
    group: str
    start: int
    end: int


def group_in(text: str, ctx: TurnContext) -> Named | None:
    """The longest name that fits, so that "Tumaini B" is not taken for "Tumaini". The sender's branch is first."""
    others = people.countries_of_branches(ctx.db) if ctx.sender.role == "admin" else {}
    folded = text.casefold()
    for branch in dict.fromkeys((ctx.sender.branch, *others)):
        called = _by_every_name(rounds.groups_of(ctx.db, branch))
        for name in sorted((name for name in called if name in folded), key=len, reverse=True):
            if found := re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text, re.IGNORECASE):
                return Named(branch, called[name], *found.span())
    return None


def group_called(name: str, groups: Iterable[str | None]) -> str:
    """The one of these groups that goes by this name, in full or in short. Any other name is given back."""
    called = _by_every_name([group for group in set(groups) if group])
    return called.get(name.strip().casefold()) or called.get(_short_name(name), name)


def members_among(borrowers: Sequence[Person], name: str) -> list[Person]:
    group = group_called(name, (one.group_name for one in borrowers)).casefold()
    return [one for one in borrowers if (one.group_name or "").casefold() == group]


def _by_every_name(groups: list[str]) -> dict[str, str]:
    """Nobody types "Tumaini Women Group" in full. A short name counts where only one group has it."""
    short = {group: _short_name(group) for group in groups}
    bearers = Counter(short.values())
    called = {name: group for group, name in short.items() if name and bearers[name] == 1}
    return called | {group.casefold(): group for group in groups if group}


@lru_cache(maxsize=4096)
def _short_name(group: str) -> str:
    return " ".join(words("group.kind").sub(" ", group).casefold().split())


def group_like(note: Note, ctx: TurnContext) -> Named | None:
    """The one group whose name is in the note as it sounds, in another script or with a slip. Only for a card."""
    text, branch = note.text, ctx.sender.branch
    free = [word for word in _WORD.finditer(text) if not any(one.start <= word.start() < one.end for one in note.spans)]
    fitting = [
        Named(branch, group, *word.span())
        for group in rounds.groups_of(ctx.db, branch)
        for word in free
        if _sounds_like(word[0], _short_name(group) or group)
    ]
    return fitting[0] if len(fitting) == 1 else None


def _sounds_like(word: str, group: str) -> bool:
    slips = 1 if len(group) >= SHORTEST_MISSPELT_GROUP else 0
    return OSA.distance(sound(plain(word)), sound(plain(group))) <= slips


def among(members: Collection[str], draft: Draft, note: Note) -> Draft:
    """In a group's note, "Mary" is the group's Mary."""
    doubt = draft.doubt_about("borrower")
    if doubt is None or doubt.kind != "ambiguous":
        return draft
    # A doubt lists only the first few of those who bear a name, and its span lists them all.
    bearers = {one for span in note.of("borrower") if span.text == doubt.said for one in span.value}
    fitting = tuple(one for one in members if one in bearers or one in doubt.choices)
    if len(fitting) == 1:
        return draft.settled(borrower=fitting[0])
    narrowed = doubt.model_copy(update={"choices": fitting or doubt.choices})
    return draft.settled(doubts=tuple(narrowed if one == doubt else one for one in draft.doubts))


def member_ids(named: Named | None, ctx: TurnContext) -> list[str]:
    return [member.id for member in rounds.members(ctx.db, named.branch, named.group)] if named else []
