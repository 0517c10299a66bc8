"""Matters for a person: a call for help, a complaint, and a disputed receipt."""

from collections.abc import Sequence
from typing import Annotated, Literal

from bot.actions.base import Action
from bot.core.unit_of_work import UnitOfWork
from bot.features.repayments.reversals import receipts_of
from bot.features.support import accused, attending, handovers
from config.commands import heard
from config.commands.words import mentions
from config.replies import Phrase, say
from graphs.catalogue.arguments import Arguments, Variant
from graphs.catalogue.request import Request
from graphs.context import TurnContext
from graphs.conversation.complaints import CLAIMS, complaint_of
from graphs.conversation.quoting import quoted_receipt, receipt_number_in
from graphs.reading.note import Note
from ledger.deposits import Deposit
from ledger.drafts import Draft
from ledger.loan import FRESH_FOR, Repayment
from ledger.people import BORROWERS
from ledger.proposals import COMPLAINT, DISPUTE, HANDOVER, Option, Proposal
from ledger.store import numbering
from ledger.store.auditing import conversations
from ledger.store.lending import deposits
from ledger.store.lending.imports import IMPORTER

LINES_WITH_A_REQUEST = 6


class RequestArguments(Arguments):
    kind: Annotated[Literal["request", "complaint"], Variant] = "request"


class DisputeArguments(Arguments):
    receipt: str = ""


class RequestHuman(Action):
    type = "request_human"
    description = "The sender wants a person, or has a complaint"
    arguments = RequestArguments
    is_harmless = True
    passes_words_on = True
    menu = "person"
    menu_for = BORROWERS
    is_an_aside = True
    safe_if_forged = True

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        sender, words, is_a_complaint = ctx.sender, _words(draft, ctx), RequestArguments.of(draft).kind == "complaint"
        theirs = handovers.open_of(ctx.db, sender)
        if is_a_complaint and not any(one.topic == COMPLAINT for one in theirs):
            _complain(words, ctx, uow)
        elif theirs:
            _add(words, theirs[0], ctx, uow, accuses=is_a_complaint)
        else:
            text = [say("handover.request", who=sender, words=handovers.on_one_line(words)), *_background(ctx)]
            request = uow.request(HANDOVER, sender, text, [attending.closing(sender, say("handover.close"))])
            _tell_who_has_it(uow, ctx, request, say("handover.passed_on"))


def _words(draft: Draft, ctx: TurnContext) -> str:
    """The whole message, though a reader may have quoted a part. After a tap there is only the quote."""
    return ctx.message.text if draft.quote in ctx.message.text else draft.quote


def _complain(words: str, ctx: TurnContext, uow: UnitOfWork) -> None:
    """It takes the place of a plain call for a person."""
    sender, number = ctx.sender, numbering.draw(uow.conn, numbering.COMPLAINTS)
    for plain in (one for one in handovers.open_of(ctx.db, sender) if one.topic == HANDOVER):
        uow.decide(plain, "replaced")
    text = [say("handover.complaint", number=number, who=sender, words=handovers.on_one_line(words))]
    options = [attending.closing(sender, say("handover.close"), complaint=str(number))]
    request = _open(COMPLAINT, number, text, options, sender.officer, words, ctx, uow)
    uow.tell(sender, say("handover.complaint_number", number=number))
    _tell_who_has_it(uow, ctx, request, say("handover.complaint_passed_on"))


def _open(
    topic: str,
    subject: int,
    text: Sequence[Phrase],
    options: Sequence[Option],
    about: str | None,
    words: str,
    ctx: TurnContext,
    uow: UnitOfWork,
) -> Proposal:
    """A complaint or a dispute, kept from whom it is `about`, whom it names, and whom their others are kept from."""
    sender = ctx.sender
    earlier = [who for one in handovers.open_of(ctx.db, sender) for who in one.kept_from[1:]]
    barred = tuple(dict.fromkeys(filter(None, (about, *accused.named_in(ctx.db, words, sender), *earlier))))
    handovers.keep_from(uow, sender, barred)
    request = uow.request(
        topic, sender, [*text, *_background(ctx)], options, subject=subject, barred=about, also_barred=barred
    )
    handovers.hide_from_the_accused(ctx.db, ctx.trail, [request])
    # An open question about a claim would take their explanation for its answer, and send it to their officer.
    if claims := [item for item in ctx.open_items if item.drafts[0].type in CLAIMS]:
        uow.tell(sender, say("handover.claim_dropped"))
    for item in claims:
        uow.decide(item, "voided")
    return request


def _add(words: str, handover: Proposal, ctx: TurnContext, uow: UnitOfWork, *, accuses: bool) -> None:
    """More words for what is open. Once somebody has answered, their name alone is only a form of address."""
    sender = ctx.sender
    named = accused.named_in(ctx.db, words, sender) if handover.topic != HANDOVER else []
    if named and not accuses:
        answered = {line.by for line in conversations.of(ctx.db, handover, lines_before=0)}
        named = [] if answered - {None, sender.id} else named
    theirs = handovers.keep_from(uow, sender, named)
    handovers.hide_from_the_accused(ctx.db, ctx.trail, theirs)
    readers = {reader: one for one in reversed(theirs) for reader in handovers.attendants(ctx.db, one)}
    for reader, one in readers.items() if words else ():
        uow.tell(reader, *handovers.more_from(sender, words), buttons=one.buttons()[-1:])
    if handover.topic == COMPLAINT:
        uow.tell(sender, say("handover.added_to_complaint", number=handover.subject))
    uow.tell(sender, say(("handover.relayed" if words else "handover.passed_on") if readers else "handover.nobody"))


def _background(ctx: TurnContext) -> list[Phrase]:
    lines = handovers.as_phrases(conversations.last(ctx.db, ctx.sender.id, LINES_WITH_A_REQUEST), ctx.sender)
    return [*([say("handover.before_that"), *lines] if lines else []), handovers.how_to_answer(ctx.sender)]


def _tell_who_has_it(uow: UnitOfWork, ctx: TurnContext, request: Proposal, passed_on: Phrase) -> None:
    uow.tell(ctx.sender, passed_on if uow.deciders_of(request) else say("handover.nobody"))


def _disputed(draft: Draft, ctx: TurnContext) -> Repayment | None:
    """The receipt that they name, or else the last that they were told of, unless that was for savings or a fee."""
    theirs = receipts_of(ctx.sender, ctx)
    if number := DisputeArguments.of(draft).receipt:
        return next((paid for paid in theirs if str(paid.id) == number), None)
    told: list[Repayment | Deposit] = [*deposits.of_borrower(ctx.db, ctx.sender.id)]
    told += (paid for paid in theirs if paid.booked_by != IMPORTER or not paid.stands)  # an import sends no receipt
    last = max(told, key=lambda one: (one.reversed_at or one.booked_at, one.id), default=None)
    return last if isinstance(last, Repayment) else None


def _contradicted(note: Note, ctx: TurnContext) -> Repayment | None:
    """As in "I paid 1000, not 500". As a claim it would go to the very officer who booked the 500."""
    if len(set(note.sums)) != 2 or not mentions("handover.not_that_sum", note.text) or ctx.open_items:
        return None
    paid = _disputed(Draft(type=DisputeReceipt.type), ctx)
    is_fresh = paid and paid.stands and ctx.now - paid.booked_at <= FRESH_FOR
    return paid if paid and is_fresh and paid.amount.major in note.sums else None


class DisputeReceipt(Action):
    """It goes to a supervisor, and never to whoever made the entry or the reversal."""

    type = "dispute_receipt"
    description = "A borrower says that a receipt is wrong, or that a payment is missing"
    arguments = DisputeArguments
    is_harmless = True
    passes_words_on = True
    roles = BORROWERS
    safe_if_forged = True

    def takes_a_no(self, ctx: TurnContext) -> bool:
        is_disputing = not ctx.sender.is_staff and heard("exact.dispute_receipt", ctx.message.text) is not None
        return is_disputing and not ctx.open_items

    def drafts_for(self, request: Request) -> Sequence[Draft]:
        quoted = quoted_receipt(request.ctx)
        number = receipt_number_in(request.text) or (quoted and str(quoted[1].id))
        draft = Draft(type=self.type, details={"receipt": number} if number else {}, quote=request.text)
        return [draft if _disputed(draft, request.ctx) else complaint_of(request.text)]

    def parse(self, note: Note, ctx: TurnContext) -> Sequence[Draft]:
        paid = None if ctx.sender.is_staff else _contradicted(note, ctx)
        return [Draft(type=self.type, details={"receipt": str(paid.id)}, quote=note.text)] if paid else []

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        borrower, paid = ctx.sender, _disputed(draft, ctx)
        assert paid is not None
        passed_on = say("handover.dispute_passed_on", number=paid.id, amount=paid.amount)
        words = _words(draft, ctx)
        for earlier in handovers.open_of(ctx.db, borrower):
            if (earlier.topic, earlier.subject) == (DISPUTE, str(paid.id)):
                _add(words, earlier, ctx, uow, accuses=False)
                return
        values = {"who": borrower, "number": paid.id, "amount": paid.amount, "day": paid.on, "by": paid.booked_by}
        text = [say("handover.dispute" if paid.stands else "handover.dispute_of_reversal", **values)]
        if words:
            text.append(say("handover.they_said", name=borrower.name, words=handovers.on_one_line(words)))
        options = [attending.closing(borrower, say("handover.close"))]
        if paid.stands:
            reversal = Draft(type="reverse_repayment", borrower=borrower.id, details={"receipt": str(paid.id)})
            options.insert(0, attending.closing(borrower, say("handover.reverse"), reversal))
        about = ctx.person(paid.reversed_by or paid.booked_by)
        request = _open(DISPUTE, paid.id, text, options, about.id if about else None, words, ctx, uow)
        _tell_who_has_it(uow, ctx, request, passed_on)


ACTIONS = (RequestHuman, DisputeReceipt, *attending.ACTIONS)
