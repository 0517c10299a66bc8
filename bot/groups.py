"""Finding a group by its name in a message."""

import re
from typing import NamedTuple

from graphs.desk import Desk
from ledger.store import people, rounds


class Named(NamedTuple):
    branch: str
    group: str
    start: int
    end: int


def group_in(text: str, desk: Desk) -> Named | None:
    """The longest name that fits, so that "Tumaini B" is not taken for "Tumaini". The sender's own branch goes first."""
    others = people.countries_of_branches(desk.db) if desk.sender.role == "admin" else {}
    folded = text.casefold()
    for branch in dict.fromkeys((desk.sender.branch, *others)):
        likely = [group for group in rounds.groups_of(desk.db, branch) if group and group.casefold() in folded]
        for group in sorted(likely, key=len, reverse=True):
            if found := re.search(rf"(?<!\w){re.escape(group)}(?!\w)", text, re.IGNORECASE):
                return Named(branch, group, *found.span())
    return None
