"""The day, code and currency that a note states, for a grammar that makes its own drafts."""

from collections.abc import Iterable

from graphs.reading.note import Note, Span
from ledger.drafts import Doubt, Draft


def with_day_and_code(draft: Draft, spans: Iterable[Span]) -> Draft:
    """The last of each counts. A day that does not exist is asked about, and never becomes today."""
    for span in spans:
        if span.kind in ("date", "reference"):
            draft = draft.settled(**{span.kind: span.value})
        if span.kind == "date" and span.value is None:
            draft = draft.settled(doubts=(*draft.doubts, Doubt(field="date", kind="invalid", said=span.text)))
    return draft


def currency_of(note: Note, sums: Iterable[Span]) -> str | None:
    """The one that these sums are given in, if they name any. A foreign one comes first."""
    tokens = [token for clause in note.clauses for token in clause.all("sum")]
    named = (
        token.value.currency for one in sums for token in tokens if token.start < one.end and one.start < token.end
    )
    return min(filter(None, named), key=lambda currency: currency == note.scene.country.currency, default=None)
