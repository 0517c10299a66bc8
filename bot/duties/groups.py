"""Finding a group by its name in a message."""

import re
from collections.abc import Collection
from typing import NamedTuple

from rapidfuzz.distance import OSA

from graphs.desk import Desk
from graphs.reading.note import Note
from graphs.reading.sounds import plain, sound
from ledger.drafts import Draft
from ledger.store import people, rounds

SHORTEST_MISSPELT_GROUP = 5  # letters
_WORD = re.compile(r"(?:[^\W\d_]|[\u0900-\u0963]){3,}")


class Named(NamedTuple):
    branch: str
    group: str
    start: int
    end: int


def group_in(text: str, desk: Desk) -> Named | None:
    """The longest name that fits, so that "Tumaini B" is not taken for "Tumaini". The sender's branch is first."""
    others = people.countries_of_branches(desk.db) if desk.sender.role == "admin" else {}
    folded = text.casefold()
    for branch in dict.fromkeys((desk.sender.branch, *others)):
        likely = [group for group in rounds.groups_of(desk.db, branch) if group and group.casefold() in folded]
        for group in sorted(likely, key=len, reverse=True):
            if found := re.search(rf"(?<!\w){re.escape(group)}(?!\w)", text, re.IGNORECASE):
                return Named(branch, group, *found.span())
    return None


def group_like(note: Note, desk: Desk) -> Named | None:
    """The one group whose name is in the note as it sounds, in another script or with a slip. Only for a card."""
    text, branch = note.text, desk.sender.branch
    free = [word for word in _WORD.finditer(text) if not any(one.start <= word.start() < one.end for one in note.spans)]
    fitting = [
        Named(branch, group, *word.span())
        for group in rounds.groups_of(desk.db, branch)
        for word in free
        if _sounds_like(word[0], group)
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


def member_ids(named: Named | None, desk: Desk) -> list[str]:
    return [member.id for member in rounds.members(desk.db, named.branch, named.group)] if named else []
