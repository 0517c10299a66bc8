"""A correction of what is booked already. Read as a note of its own, it would book the money a second time."""

from collections.abc import Iterable, Iterator
from datetime import timedelta

from config.commands.words import mentions
from graphs import reading
from graphs.context import TurnContext
from graphs.conversation.quoting import quoted_receipt, reversal_of
from graphs.reading.note import Note
from ledger.drafts import Draft
from ledger.journal import BRANCH, CASH, gateway
from ledger.loan import FRESH_FOR, Repayment
from ledger.money import Money
from ledger.store.lending import loans

AMENDED_WITHIN = timedelta(hours=12)
JUST_NOW = timedelta(minutes=10)
MOST_LOOKED_AT = 200
_RECEIVED_INTO = (CASH, BRANCH.name, gateway("").name)


def amendment(note: Note, ctx: TurnContext, just_booked: bool) -> tuple[Draft, ...]:
    sums = set(note.sums)
    for borrower, paid in _entries_meant(note, ctx, just_booked):
        is_of_another_sum = len(sums) > 1 and paid.amount.major not in sums
        if not is_of_another_sum and (drafts := in_place_of(borrower, paid, note, ctx)):
            return drafts
    return ()


def in_place_of(borrower: str, paid: Repayment, correction: Note, ctx: TurnContext) -> tuple[Draft, ...]:
    corrected = reading.correct(correction, (as_it_was_read(borrower, paid),))
    return in_its_place(borrower, paid, corrected, ctx) if corrected else ()


def in_its_place(borrower: str, paid: Repayment, corrected: Iterable[Draft], ctx: TurnContext) -> tuple[Draft, ...]:
    """The entry's reversal and the right one, which go on one card. The cash stays where it was.

    One that savings, a top-up or an insurer paid is only reversed: booked again, it would be money that nobody brought.
    """
    if paid.held_in.name not in _RECEIVED_INTO or paid.purpose == "insurance":
        return (reversal_of(borrower, paid),)
    collector = paid.held_in.holder if paid.held_in.name == CASH else ""
    details = {} if collector == ctx.sender.id else {"collector": collector}
    purpose = {} if paid.purpose == "instalments" else {"purpose": paid.purpose}
    again = (
        draft.settled(quote=ctx.message.text, details=details | (purpose if draft.borrower == borrower else {}))
        for draft in corrected
    )
    return reversal_of(borrower, paid), *again


def _entries_meant(note: Note, ctx: TurnContext, just_booked: bool) -> Iterator[tuple[str, Repayment]]:
    """The one that it quotes; or by whom it names, then by a sum that it gives, and else the one just made."""
    if quoted := quoted_receipt(ctx):
        yield quoted
        return
    recent = loans.booked_by(ctx.db, ctx.sender.id, MOST_LOOKED_AT, since=ctx.now - AMENDED_WITHIN)
    named, sums = named_in(note), set(note.sums)
    yield from ((borrower, paid) for borrower, paid in recent if borrower in named)
    for borrower in sorted(named) if len(sums) > 1 and not reading.corrects_itself(note) else ():
        yield from ((borrower, paid) for paid in fresh_entries(borrower, ctx) if paid.amount.major in sums)
    if just_booked and mentions("memory.first", ctx.message.text):
        yield from entries_just_made(ctx)[:1]
    elif just_booked and not mentions("card.another_entry", ctx.message.text):
        yield from [(borrower, paid) for borrower, paid in recent if paid.amount.major in sums][:1]
        yield from recent[:1]


def entries_just_made(ctx: TurnContext) -> list[tuple[str, Repayment]]:
    """The oldest first."""
    return loans.booked_by(ctx.db, ctx.sender.id, MOST_LOOKED_AT, since=ctx.now - JUST_NOW)[::-1]


def fresh_entries(borrower: str, ctx: TurnContext, within: timedelta = FRESH_FOR) -> list[Repayment]:
    """Those that rest on some staff member's word, newest first."""
    person = ctx.person(borrower)
    theirs = loans.of_borrower(ctx.db, borrower) if person and ctx.sender.may_see(person) else []
    standing = (paid for loan in theirs for paid in loan.repayments if paid.stands and paid.held_in.name == CASH)
    return sorted((paid for paid in standing if ctx.now - paid.booked_at <= within), key=lambda paid: -paid.id)


def named_in(note: Note) -> set[str]:
    return {borrower for span in note.of("borrower") for borrower in span.value or ()}


def as_it_was_read(borrower: str, paid: Repayment) -> Draft:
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
