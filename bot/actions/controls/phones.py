"""Changing a borrower's number. Receipts and payouts go to it, so it takes a supervisor, and the old one is told."""

from collections.abc import Iterator, Sequence

from bot.actions.command import Command, always_a_card, borrower_fields, other_words, with_ids
from bot.clerk import Clerk
from bot.messages import Letter
from config.commands.words import mentions
from config.replies import Phrase, say
from graphs import checks
from graphs.desk import Desk
from graphs.findings import Caution, Finding, Missing, NeedsApproval, Refused
from graphs.reading.note import Note
from ledger.drafts import Draft
from ledger.people import Person
from ledger.proposals import Question
from ledger.store import accounts, passes, people
from ledger.store.accounts import ChatAccount

SMS = "sms"


def number_is_new(draft: Draft, desk: Desk) -> Iterator[Finding]:
    borrower = checks.known_borrower(draft, desk)
    if draft.target is None:
        yield Missing("target", say("phone.which"))
    elif borrower and borrower.phone == draft.target:
        yield Refused(say("phone.same", borrower=borrower, phone=draft.target))


def number_is_shared(draft: Draft, desk: Desk) -> Iterator[Finding]:
    """A borrower is not told whose numbers the lender knows."""
    others = [one for one in people.borrowers_with_phone(desk.db, str(draft.target)) if one.id != draft.borrower]
    if others and desk.sender.is_staff:
        yield Caution("shared phone", say("phone.shared", phone=draft.target))


def needs_a_supervisor(draft: Draft, desk: Desk) -> Iterator[Finding]:
    if not desk.sender.supervises:
        yield NeedsApproval(say("phone.needs_supervisor"))


class ChangePhone(Command):
    type = "change_phone"
    checks = (checks.borrower_is_theirs, checks.needs("borrower"), number_is_new)
    rules = (always_a_card, number_is_shared, needs_a_supervisor)

    def hear(self, note: Note, desk: Desk) -> Sequence[Draft]:
        if not (mentions("phone.phone", note.text) and mentions("phone.change", note.text)) or "?" in note.text:
            return []
        spans = with_ids(note)
        if any(span.kind == "sum" for span in spans) or other_words(
            note.text, spans, "phone.phone", "phone.change", "phone.around"
        ):
            return []
        draft = Draft(type=self.type, **borrower_fields(spans))
        owner = checks.known_borrower(draft, desk) or desk.sender
        # Where both are given, the old one may stand on either side of the new.
        numbers = sorted((span.value for span in note.of("phone")), key=lambda number: number != owner.phone)
        return [draft.settled(target=numbers[-1] if numbers else None)]

    def answer(self, note: Note, drafts: tuple[Draft, ...], question: Question) -> tuple[Draft, ...] | None:
        if question.field != "target":
            return super().answer(note, drafts, question)
        numbers = note.of("phone")
        return (drafts[0].settled(target=numbers[-1].value),) if numbers and not note.sums else None

    def describe(self, draft: Draft, desk: Desk) -> Sequence[Phrase]:
        borrower = desk.borrower(draft)
        return [say("phone.card", borrower=borrower, old=borrower.phone or "-", new=draft.target)]

    def perform(self, draft: Draft, desk: Desk, clerk: Clerk) -> None:
        borrower, by = desk.borrower(draft), desk.approver or desk.sender
        _warn_the_old_phone(
            clerk, borrower, say("phone.old_number", name=borrower.name, end=str(draft.target)[-3:], by=by)
        )
        accounts.unlink_all(clerk.conn, borrower.id)
        passes.revoke_all(clerk.conn, borrower.id)
        people.change(clerk.conn, borrower, phone=draft.target)
        clerk.trail.record("phone_changed", borrower=borrower.id, text=f"{borrower.phone} > {draft.target}", by=by.id)
        for person in dict.fromkeys((desk.sender, borrower)):
            clerk.tell(person, say("phone.changed", borrower=borrower, new=draft.target))


def _warn_the_old_phone(clerk: Clerk, borrower: Person, warning: Phrase) -> None:
    """Addressed to nobody, since the courier would not take a letter for the borrower to an unlinked account."""
    ways = accounts.reachable(clerk.conn, borrower.id) + ([ChatAccount(SMS, borrower.phone)] if borrower.phone else [])
    for way in dict.fromkeys(ways):
        clerk.letters.append(Letter(to=None, text=warning.render(borrower.language), via=way, purpose="notice"))


ACTIONS = (ChangePhone,)
