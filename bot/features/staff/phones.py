"""Changing a borrower's number. Receipts and payouts go to it, so it takes a supervisor, and the old one is told."""

from collections.abc import Iterator, Sequence

from bot.actions.command import CommandAction, always_a_card
from bot.core.unit_of_work import UnitOfWork
from bot.messages import OutgoingMessage
from config.replies import Phrase, say
from graphs import checks
from graphs.catalogue.arguments import Arguments, Borrower, Phone
from graphs.catalogue.request import Request
from graphs.context import TurnContext
from graphs.findings import Caution, Finding, Missing, NeedsApproval, Refused
from graphs.reading.note import Note
from ledger.drafts import Draft
from ledger.people import Person
from ledger.proposals import Question
from ledger.store.identity import accounts, credentials, people
from ledger.store.identity.accounts import ChatAccount

SMS = "sms"


class PhoneArguments(Arguments):
    borrower: Borrower
    target: Phone


def number_is_new(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    borrower = checks.known_borrower(draft, ctx)
    if draft.target is None:
        yield Missing("target", say("phone.which"))
    elif borrower and borrower.phone == draft.target:
        yield Refused(say("phone.same", borrower=borrower, phone=draft.target))


def number_is_shared(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """A borrower is not told whose numbers the lender knows."""
    others = [one for one in people.borrowers_with_phone(ctx.db, str(draft.target)) if one.id != draft.borrower]
    if others and ctx.sender.is_staff:
        yield Caution("shared phone", say("phone.shared", phone=draft.target))


def needs_a_supervisor(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    if not ctx.sender.supervises:
        yield NeedsApproval(say("phone.needs_supervisor"))


class ChangePhone(CommandAction):
    type = "change_phone"
    description = "A borrower has a new phone number"
    arguments = PhoneArguments
    checks = (checks.borrower_is_theirs, checks.needs("borrower"), number_is_new)
    rules = (always_a_card, number_is_shared, needs_a_supervisor)

    def drafts_for(self, request: Request) -> Sequence[Draft]:
        """Where both numbers are given, the old one may stand on either side of the new."""
        (draft,) = super().drafts_for(request)
        doubt, owner = draft.doubt_about("target"), checks.known_borrower(draft, request.ctx) or request.ctx.sender
        others = [number for number in doubt.choices if number != owner.phone] if doubt else []
        return [draft.settled(target=others[-1]) if others else draft]

    def answer(self, note: Note, drafts: tuple[Draft, ...], question: Question) -> tuple[Draft, ...] | None:
        if question.field != "target":
            return super().answer(note, drafts, question)
        numbers = note.of("phone")
        return (drafts[0].settled(target=numbers[-1].value),) if numbers and not note.sums else None

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        borrower = ctx.borrower(draft)
        return [say("phone.card", borrower=borrower, old=borrower.phone or "-", new=draft.target)]

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        borrower, by = ctx.borrower(draft), ctx.approver or ctx.sender
        _warn_the_old_phone(
            uow, borrower, say("phone.old_number", name=borrower.name, end=str(draft.target)[-3:], by=by)
        )
        accounts.unlink_all(uow.conn, borrower.id)
        credentials.revoke_all(uow.conn, borrower.id)
        people.change(uow.conn, borrower, phone=draft.target)
        uow.trail.record("phone_changed", borrower=borrower.id, text=f"{borrower.phone} > {draft.target}", by=by.id)
        for person in dict.fromkeys((ctx.sender, borrower)):
            uow.tell(person, say("phone.changed", borrower=borrower, new=draft.target))


def _warn_the_old_phone(uow: UnitOfWork, borrower: Person, warning: Phrase) -> None:
    """Addressed to nobody, since delivery would not take a message for the borrower to an unlinked account."""
    ways = accounts.reachable(uow.conn, borrower.id) + ([ChatAccount(SMS, borrower.phone)] if borrower.phone else [])
    for way in dict.fromkeys(ways):
        uow.messages.append(OutgoingMessage(to=None, text=warning.render(borrower.language), via=way, purpose="notice"))


ACTIONS = (ChangePhone,)
