"""A correction of what is booked already. Read as a note of its own, it would book the money a second time."""

from collections.abc import Iterator
from datetime import timedelta

from graphs import reading
from graphs.desk import Desk
from graphs.reading.note import Note
from ledger.drafts import Draft
from ledger.loan import Repayment
from ledger.money import Money
from ledger.store import loans

AMENDED_WITHIN = timedelta(hours=12)
MOST_LOOKED_AT = 200


def amendment(note: Note, desk: Desk, just_booked: bool) -> tuple[Draft, ...]:
    """The reversal of the sender's own entry and the right one in its place, which go on one card."""
    sums = set(note.sums)
    for borrower, paid in _entries_meant(note, desk, just_booked):
        corrects_itself = len(sums) > 1 and paid.amount.major not in sums  # "3000, no sorry, 3500"
        if corrects_itself:
            continue
        if corrected := reading.correct(note, (_as_it_was_read(borrower, paid),)):
            reversal = Draft(type="reverse_repayment", borrower=borrower, details={"receipt": str(paid.id)})
            return reversal, *(draft.settled(quote=note.text) for draft in corrected)
    return ()


def _entries_meant(note: Note, desk: Desk, just_booked: bool) -> Iterator[tuple[str, Repayment]]:
    """Those of the borrowers whom the note names, newest first, and else the one that was just made."""
    recent = loans.booked_by(desk.db, desk.sender.id, MOST_LOOKED_AT, since=desk.now - AMENDED_WITHIN)
    named = named_in(note)
    yield from ((borrower, paid) for borrower, paid in recent if borrower in named)
    if just_booked and recent:
        yield recent[0]


def named_in(note: Note) -> set[str]:
    return {borrower for span in note.of("borrower") for borrower in span.value or ()}


def _as_it_was_read(borrower: str, paid: Repayment) -> Draft:
    return Draft(
        type="record_repayment",
        borrower=borrower,
        loan=paid.loan,
        amount=paid.amount.major,
        advance=Money(paid.advance, paid.amount.currency).major or None,
        currency=paid.amount.currency,
        date=paid.on,
        reference=paid.reference,
    )
