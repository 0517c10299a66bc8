"""The words that say that a whole group paid, such as "everyone has cleared" or "the rest paid"."""

import regex

from config.commands.words import wordings, words, words_beside
from graphs.reading.note import Note

_BETWEEN = "|".join(map(wordings, ("group.of_them", "group.kind", "group.everyone", "command.filler")))
_THEN_PAID = rf"(?:\s+(?:{_BETWEEN})){{0,5}}\s+{wordings('group.settled')}"
THE_REST_PAID = regex.compile(rf"{wordings('group.the_rest')}{_THEN_PAID}", regex.IGNORECASE)
ALL_PAID = regex.compile(
    rf"{THE_REST_PAID.pattern}|{wordings('group.all_paid')}|{wordings('group.everyone')}{_THEN_PAID}", regex.IGNORECASE
)


def without_verbs(heading: str) -> str:
    """The "has" of "everyone has saved 100" would be read as that of "Grace has 100 in savings"."""
    return words("group.of_them").sub(" ", ALL_PAID.sub(";", heading))


def only_some_did_not_pay(note: Note) -> bool:
    """As in "only Peter did not pay", which says that the others did."""
    only = words("group.only").search(note.text)
    unpaid = only and words("group.unpaid").search(note.text, only.end())
    if not (only and unpaid):
        return False
    named = [span for span in note.of("borrower") if only.end() <= span.start < unpaid.start()]
    between = " " * only.end() + note.text[only.end() : unpaid.start()]
    return bool(named) and not words_beside(between, named, "group.and")
