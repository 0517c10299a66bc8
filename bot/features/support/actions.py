"""Matters for a person: a call for help, a disputed receipt, and the staff's answers through the bot."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Literal

from bot.actions.base import Action
from bot.core.unit_of_work import UnitOfWork
from bot.features.policy.saving import offer_to_save
from bot.features.repayments.reversals import receipts_of
from bot.features.support import handovers
from config.commands import heard
from config.commands.words import after, mentions
from config.replies import Phrase, say, verbatim
from graphs import checks
from graphs.catalogue.arguments import Arguments, Somebody, Variant
from graphs.catalogue.request import Request
from graphs.context import TurnContext
from graphs.conversation.quoting import quoted_receipt, receipt_number_in
from graphs.findings import Choice, Finding, Missing, Refused
from graphs.reading.note import Note
from ledger.deposits import Deposit
from ledger.drafts import Draft
from ledger.loan import FRESH_FOR, Repayment
from ledger.people import BORROWERS, SUPERVISORS, Person
from ledger.proposals import MOST_OPEN, Option, Proposal
from ledger.store import proposals
from ledger.store.lending import deposits

LINES_WITH_A_REQUEST = 6
LINES_ON_ASKING = 20


class RequestArguments(Arguments):
    kind: Annotated[Literal["request", "complaint"], Variant] = "request"


class DisputeArguments(Arguments):
    receipt: str = ""


class HandoverArguments(Arguments):
    person: Somebody = ""
    typed: bool = False  # it came in words, and by no request's button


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
        sender, words = ctx.sender, draft.quote or ctx.message.text
        request = next((one for one in handovers.open_of(ctx.db, sender) if one.topic == handovers.HANDOVER), None)
        if request:
            for supervisor in uow.deciders_of(request):
                uow.tell(supervisor, *handovers.more_from(sender, words), buttons=request.buttons())
        else:
            text = [say("handover.request", who=sender, words=handovers.shortened(words)), *_background(ctx)]
            request = uow.request(handovers.HANDOVER, sender, text, [_closing(sender, say("handover.close"))])
        _tell_who_has_it(uow, sender, request, say("handover.passed_on"))


def _background(ctx: TurnContext) -> list[Phrase]:
    lines = handovers.conversation(ctx.db, ctx.sender, LINES_WITH_A_REQUEST)
    return [*([say("handover.before_that"), *lines] if lines else []), handovers.how_to_answer(ctx.sender)]


def _closing(person: Person, label: Phrase, *first: Draft) -> Option:
    return Option(label=label, drafts=(*first, Draft(type=CloseHandover.type, details={"person": person.id})))


def _tell_who_has_it(uow: UnitOfWork, person: Person, request: Proposal, passed_on: Phrase) -> None:
    uow.tell(person, passed_on if uow.deciders_of(request) else say("handover.nobody"))


def _disputed(draft: Draft, ctx: TurnContext) -> Repayment | None:
    """The receipt that they name, or else the last that they were told of, unless that was for savings or a fee."""
    theirs = receipts_of(ctx.sender, ctx)
    if number := DisputeArguments.of(draft).receipt:
        return next((paid for paid in theirs if str(paid.id) == number), None)
    told: list[Repayment | Deposit] = [*deposits.of_borrower(ctx.db, ctx.sender.id), *theirs]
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
        return [draft if _disputed(draft, request.ctx) else Draft(type=RequestHuman.type, quote=request.text)]

    def parse(self, note: Note, ctx: TurnContext) -> Sequence[Draft]:
        paid = None if ctx.sender.is_staff else _contradicted(note, ctx)
        return [Draft(type=self.type, details={"receipt": str(paid.id)}, quote=note.text)] if paid else []

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        borrower, paid = ctx.sender, _disputed(draft, ctx)
        assert paid is not None
        passed_on = say("handover.dispute_passed_on", number=paid.id, amount=paid.amount)
        if any(one.subject == str(paid.id) for one in handovers.open_of(ctx.db, borrower)):
            uow.tell(borrower, passed_on)
            return
        values = {"who": borrower, "number": paid.id, "amount": paid.amount, "day": paid.on, "by": paid.booked_by}
        text = [say("handover.dispute" if paid.stands else "handover.dispute_of_reversal", **values)]
        if draft.quote:
            text.append(say("handover.they_said", name=borrower.name, words=handovers.shortened(draft.quote)))
        options = [_closing(borrower, say("handover.close"))]
        if paid.stands:
            reversal = Draft(type="reverse_repayment", borrower=borrower.id, details={"receipt": str(paid.id)})
            options.insert(0, _closing(borrower, say("handover.reverse"), reversal))
        accused = ctx.person(paid.reversed_by or paid.booked_by)
        text += _background(ctx)
        request = uow.request(
            handovers.DISPUTE, borrower, text, options, subject=paid.id, barred=accused.id if accused else None
        )
        _tell_who_has_it(uow, borrower, request, passed_on)


def _with_the_sender(ctx: TurnContext) -> dict[str, Person]:
    """Whose hand-overs and disputes the sender may attend to."""
    waiting = proposals.waiting_for(ctx.db, ctx.sender, ctx.now, limit=MOST_OPEN * 10)
    owners = (ctx.person(one.owner) for one in waiting if one.topic in handovers.TOPICS)
    return {owner.id: owner for owner in owners if owner}


def _addressed(text: str, ctx: TurnContext) -> dict[str, str]:
    """Whom a message opens with, by id or by name, and the rest of it."""
    calls = [
        (call, person.id)
        for person in _with_the_sender(ctx).values()
        for call in dict.fromkeys((person.id, person.name, person.name.split()[0]))
        if text.casefold().startswith(call.casefold()) and not text[len(call) : len(call) + 1].isalnum()
    ]
    longest = max((len(call) for call, _ in calls), default=0)
    fitting = [person for call, person in calls if len(call) == longest]
    if len(fitting) != 1:
        return {"words": text}
    return {"person": fitting[0], "words": text[longest:].lstrip(" \t\n:,-")}


def person_is_in_a_handover(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    waiting, named = _with_the_sender(ctx), HandoverArguments.of(draft).person
    if named in waiting:
        return
    if not waiting or named:
        yield Refused(say("handover.none_open"))
        return
    choices = [Choice(verbatim(one), {"details": {**draft.details, "person": one.id}}) for one in waiting.values()]
    yield Missing("person", say("handover.whose"), tuple(choices[: checks.MOST_CHOICES]))


class Attending(Action):
    """What staff do in a hand-over. Each command names the person."""

    arguments = HandoverArguments
    roles = SUPERVISORS
    before_answers = True
    checks = (person_is_in_a_handover,)

    def correct(self, note: Note, drafts: tuple[Draft, ...]) -> tuple[Draft, ...] | None:
        return None

    def person(self, draft: Draft, ctx: TurnContext) -> Person:
        person = ctx.person(HandoverArguments.of(draft).person)
        assert person is not None
        return person

    def drafts_for(self, request: Request) -> Sequence[Draft]:
        """Of two namesakes, it is the one who is waiting."""
        named = [
            *(one.value for one in request.of("officer")),
            *(id for one in request.of("borrower") for id in one.value),
        ]
        waiting = [one for one in named if one in _with_the_sender(request.ctx)] or named[:1]
        return [Draft(type=self.type, details={"person": waiting[0]} if len(waiting) == 1 else {})]


class AnswerPerson(Attending):
    type = "answer_person"
    description = "A supervisor writes to somebody in a hand-over: reply, their name, and the words"
    passes_words_on = True

    def drafts_for(self, request: Request) -> Sequence[Draft]:
        addressed = _addressed(after("handover.reply", request.text) or "", request.ctx)
        return [Draft(type=self.type, quote=addressed.pop("words"), details=addressed)]

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        person = self.person(draft, ctx)
        if not draft.quote:
            uow.tell(ctx.sender, handovers.how_to_answer(person))
            return
        uow.tell(person, say("handover.answer", who=ctx.sender, words=draft.quote))
        closing = [one.buttons()[-1] for one in handovers.open_of(ctx.db, person) if one.may_be_decided_by(ctx.sender)]
        uow.tell(ctx.sender, say("handover.answered", who=person), buttons=closing[:1])
        offer_to_save(uow, ctx.sender, person, draft.quote)


class ShowConversation(Attending):
    type = "show_conversation"
    description = "Show what somebody in a hand-over wrote"
    is_harmless = True

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        person = self.person(draft, ctx)
        lines = handovers.conversation(ctx.db, person, LINES_ON_ASKING)
        uow.tell(ctx.sender, *lines, handovers.how_to_answer(person))


def typed_close_names_somebody(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """A tap has closed its own request by the time that this is checked again."""
    if HandoverArguments.of(draft).typed:
        yield from person_is_in_a_handover(draft, ctx)


class CloseHandover(Attending):
    type = "close_handover"
    description = "Close a hand-over or a complaint"
    checks = (typed_close_names_somebody,)

    def drafts_for(self, request: Request) -> Sequence[Draft]:
        return [draft.with_details(typed="yes") for draft in super().drafts_for(request)]

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        person = self.person(draft, ctx)
        for request in handovers.open_of(ctx.db, person) if HandoverArguments.of(draft).typed else ():
            if request.may_be_decided_by(ctx.sender):
                uow.decide(request, "accepted")
        uow.tell(person, say("handover.closed", who=ctx.sender))
        uow.tell(ctx.sender, say("handover.you_closed", who=person))


ACTIONS = (RequestHuman, DisputeReceipt, AnswerPerson, ShowConversation, CloseHandover)
