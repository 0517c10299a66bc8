"""Which staff a complaint may be about. A doubtful match counts, since that only sends it one rank higher."""

import regex

from config.commands.words import wordings
from ledger.people import Person
from ledger.store.database import Reader
from ledger.store.identity import people

SHORTEST_NAME = 3  # letters of one part of a name


def named_in(db: Reader, words: str, writer: Person) -> list[str]:
    """By any part of their name. "The supervisor" is each of the branch's, unless the writer only asks for one."""
    said, by_rank = set(_words(words)), _speaks_of_a_supervisor(words)
    return [
        one.id
        for one in people.staff(db)
        if one.id != writer.id and one.works_in(writer.branch)
        if said & _names(one) or (by_rank and one.role == "supervisor")
    ]


def _names(staff: Person) -> set[str]:
    parts = _words(staff.name)
    return {part for part in parts if len(part) >= SHORTEST_NAME} or set(parts)


def _words(text: str) -> list[str]:
    return regex.findall(r"\w+", text.casefold())


def _speaks_of_a_supervisor(words: str) -> bool:
    """Not so in "let me talk to the manager", but so in "tell the manager to stop"."""
    rank, before, after, order = (
        wordings(f"handover.{name}") for name in ("supervisor", "before_addressee", "after_addressee", "order")
    )
    asked_for = rf"(?i){before}(?:\s+\w+){{0,2}}?\s+{rank}(?!\s+{order})|{rank}\s+{after}"
    return regex.search(rf"(?i){rank}", regex.sub(asked_for, " ", words)) is not None
