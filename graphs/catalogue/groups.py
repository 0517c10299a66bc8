"""Finding groups by their names in a message."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import regex
from rapidfuzz.distance import OSA

from config.commands.words import mentions, words
from graphs.context import TurnContext
from graphs.reading.note import Note
from graphs.reading.phonetics import plain, sound
from ledger.drafts import Draft
from ledger.people import Person
from ledger.store.identity import people
from ledger.store.lending import groups, rounds

SHORTEST_MISSPELT_GROUP = 5  # letters
_WORD = regex.compile(r"[\p{L}\p{M}]{3,}")


class Named(NamedTuple):
    branch: str
    group: str
    start: int
    end: int


def group_in(text: str, ctx: TurnContext) -> Named | None:
    """The longest name that fits."""
    return max(groups_in(text, ctx, centres=False), key=lambda one: one.end - one.start, default=None)


def groups_in(text: str, ctx: TurnContext, *, centres: bool = True) -> list[Named]:
    """In the text's order, and of one branch, the sender's first. "Tumaini B" is not taken for "Tumaini".

    A centre's name stands for each of its groups.
    """
    others = people.countries_of_branches(ctx.db) if ctx.sender.role == "admin" else {}
    folded, found = text.casefold(), list[Named]()
    for branch in dict.fromkeys((ctx.sender.branch, *others)):
        names = rounds.groups_of(ctx.db, branch)
        called = {name: [group] for name, group in _by_every_name(names).items()}
        if centres:
            called = _by_centre(names, groups.centres(ctx.db, branch), mentions("group.centre", text)) | called
        for name in sorted((name for name in called if name in folded), key=len, reverse=True):
            for match in re.finditer(rf"(?<!\w){re.escape(name)}(?!\w)", text, re.IGNORECASE):
                if not any(one.start < match.end() and match.start() < one.end for one in found):
                    found += [Named(branch, group, *match.span()) for group in called[name]]
        if found:
            break
    return sorted(found, key=lambda one: (one.start, one.group))


def _by_centre(names: list[str], centres: dict[str, str], is_said: bool) -> dict[str, list[str]]:
    """Where the book has no centre and the text speaks of one, "Rampur A" and "Rampur B" are the centre Rampur."""
    called = defaultdict[str, list[str]](list)
    for group in names:
        centre = centres.get(group) or (re.split(r"[\s/-]+", group)[0] if is_said else "")
        for name in {centre.casefold(), _short_name(centre)} if _short_name(centre) else ():
            called[name].append(group)
    return called


def group_called(name: str, names: Iterable[str | None]) -> str:
    """The one of these groups that goes by this name, in full or in short. Any other name is given back."""
    called = _by_every_name([group for group in set(names) if group])
    return called.get(name.strip().casefold()) or called.get(_short_name(name), name)


def members_among(borrowers: Sequence[Person], name: str) -> list[Person]:
    group = group_called(name, (one.group_name for one in borrowers)).casefold()
    return [one for one in borrowers if (one.group_name or "").casefold() == group]


def _by_every_name(names: list[str]) -> dict[str, str]:
    """Nobody types "Tumaini Women Group" in full. A short name counts where only one group has it."""
    short = {group: _short_name(group) for group in names}
    bearers = Counter(short.values())
    called = {name: group for group, name in short.items() if name and bearers[name] == 1}
    return called | {group.casefold(): group for group in names if group}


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
