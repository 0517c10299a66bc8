"""What staff do in a hand-over: read it, answer it and close it."""

from collections.abc import Iterator, Sequence

from bot.actions.base import Action
from bot.core.unit_of_work import UnitOfWork
from bot.features.policy.saving import offer_to_save
from bot.features.support import handovers
from config.commands.words import after
from config.replies import Phrase, say, verbatim
from graphs import checks
from graphs.catalogue.arguments import Arguments, Somebody
from graphs.catalogue.request import Request
from graphs.context import TurnContext
from graphs.findings import Choice, Finding, Missing, Refused
from graphs.reading.note import Note
from ledger.drafts import Draft
from ledger.people import SUPERVISORS, Person
from ledger.proposals import Option, Proposal
from ledger.store.auditing import conversations


class HandoverArguments(Arguments):
    person: Somebody = ""
    typed: bool = False  # it came in words, and by no request's button
    complaint: str = ""  # the number of the one that a button closes


def closing(person: Person, label: Phrase, *first: Draft, **details: str) -> Option:
    """A request's button, which runs these drafts and then closes it."""
    return Option(label=label, drafts=(*first, Draft(type=CloseHandover.type, details={"person": person.id} | details)))


def _with_the_sender(ctx: TurnContext) -> dict[str, Person]:
    """Whose hand-overs and disputes the sender may attend to."""
    owners = (ctx.person(one.owner) for one in handovers.open_for(ctx.db, ctx.sender, ctx.now))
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
    """Each command names the person."""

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

    def theirs(self, draft: Draft, ctx: TurnContext) -> list[Proposal]:
        """That person's hand-overs that the sender may attend to, the gravest first."""
        return [one for one in handovers.open_of(ctx.db, self.person(draft, ctx)) if one.may_be_decided_by(ctx.sender)]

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
        """What follows "tell Mary" may be about her and not to her, so it gets a card."""
        told = after("handover.tell", request.text)
        addressed = _addressed(told or after("handover.reply", request.text) or "", request.ctx)
        draft = Draft(type=self.type, quote=addressed.pop("words"), details=addressed)
        if told is None:
            return [draft]
        return [draft.flagged("routed")] if "person" in addressed else []

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        return [say("handover.answer_card", who=self.person(draft, ctx), words=draft.quote)] if draft.quote else []

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        person = self.person(draft, ctx)
        if not draft.quote:
            uow.tell(ctx.sender, handovers.how_to_answer(person))
            return
        handover = self.theirs(draft, ctx)[0]
        handovers.answer(uow, handover, ctx.sender, draft.quote)
        uow.tell(ctx.sender, say("handover.answered", who=person), buttons=handover.buttons()[-1:])
        offer_to_save(uow, ctx.sender, person, draft.quote)


class ShowConversation(Attending):
    type = "show_conversation"
    description = "Show what somebody in a hand-over wrote"
    is_harmless = True

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        person, theirs = self.person(draft, ctx), self.theirs(draft, ctx)
        handovers.hide_from_the_accused(ctx.db, ctx.trail, theirs)
        lines = handovers.as_phrases(conversations.of(ctx.db, min(theirs, key=lambda one: one.shown_at)), person)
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

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        return [say("handover.close_card", who=self.person(draft, ctx))]

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        person, given = self.person(draft, ctx), HandoverArguments.of(draft)
        if given.typed:
            for handover in self.theirs(draft, ctx):
                handovers.close(uow, handover, ctx.sender)
        else:
            handovers.tell_closed(uow, person, ctx.sender, given.complaint)
        uow.tell(ctx.sender, say("handover.you_closed", who=person))


ACTIONS = (AnswerPerson, ShowConversation, CloseHandover)
