"""A correction of what is booked already. Read as a note of its own, it would book the money a second time."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta

from graphs import reading
from graphs.desk import Desk
from graphs.reading.note import Note, Reading
from ledger.drafts import Draft
from ledger.journal import CASH
from ledger.loan import FRESH_FOR, Repayment
from ledger.money import Money
from ledger.store import loans

AMENDED_WITHIN = timedelta(hours=12)
MOST_LOOKED_AT = 200


def amendment(note: Note, desk: Desk, just_booked: bool) -> tuple[Draft, ...]:
    """The reversal of an entry and the right one in its place, which go on one card."""
    sums = set(note.sums)
    for borrower, paid in _entries_meant(note, desk, just_booked):
        if len(sums) > 1 and paid.amount.major not in sums:
            continue
        if corrected := reading.correct(note, (_as_it_was_read(borrower, paid),)):
            reversal = Draft(type="reverse_repayment", borrower=borrower, details={"receipt": str(paid.id)})
            holder = paid.held_in.holder if paid.held_in.name == CASH else desk.sender.id
            details = {} if holder == desk.sender.id else {"collector": holder}
            return reversal, *(draft.settled(quote=note.text, details=details) for draft in corrected)
    return ()


def with_warnings(rules: Reading, note: Note, desk: Desk) -> Reading:
    """A second thought that fits no entry may still be about one, so the card names the last."""

    def warned(draft: Draft) -> Draft:
        theirs = _fresh_entries(draft.borrower, desk) if draft.type == "record_repayment" and draft.borrower else []
        is_recent = theirs and desk.now - theirs[0].booked_at <= AMENDED_WITHIN
        return draft.flagged("earlier_stands", str(theirs[0].id)) if is_recent else draft

    may_amend = reading.is_a_second_thought(note) and not reading.corrects_itself(note)
    return replace(rules, drafts=tuple(map(warned, rules.drafts))) if may_amend else rules


def _entries_meant(note: Note, desk: Desk, just_booked: bool) -> Iterator[tuple[str, Repayment]]:
    """The sender's own for whomever the note names, then anybody's whose sum it gives, then the one just made."""
    recent = loans.booked_by(desk.db, desk.sender.id, MOST_LOOKED_AT, since=desk.now - AMENDED_WITHIN)
    named = named_in(note)
    yield from ((borrower, paid) for borrower, paid in recent if borrower in named)
    gives_an_old_sum = len(set(note.sums)) > 1 and not reading.corrects_itself(note)
    for borrower in sorted(named) if gives_an_old_sum else ():
        yield from ((borrower, paid) for paid in _fresh_entries(borrower, desk) if paid.amount.major in note.sums)
    if just_booked and recent:
        yield recent[0]


def _fresh_entries(borrower: str, desk: Desk) -> list[Repayment]:
    """Those that rest on some staff member's word, newest first."""
    person = desk.person(borrower)
    theirs = loans.of_borrower(desk.db, borrower) if person and desk.sender.may_see(person) else []
    standing = (paid for loan in theirs for paid in loan.repayments if paid.stands and paid.held_in.name == CASH)
    return sorted((paid for paid in standing if desk.now - paid.booked_at <= FRESH_FOR), key=lambda paid: -paid.id)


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
