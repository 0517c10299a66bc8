"""What an action declares about itself, and the half of it that only reads."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import ClassVar

from config.replies import Phrase, has_phrase, say
from graphs import reading
from graphs.catalogue import arguments
from graphs.catalogue.request import Request
from graphs.context import TurnContext
from graphs.findings import Check
from graphs.reading.note import Note
from ledger.drafts import Draft
from ledger.people import EVERYONE, Person, Role
from ledger.proposals import LIFETIME, Question

ArgumentsModel = type[arguments.Arguments]


class ActionRules:
    """`bot.actions.base.Action` adds the half that writes."""

    type: ClassVar[str]
    description: ClassVar[str] = ""  # for the model and the manual; with none, only a button or other code starts it
    arguments: ClassVar[ArgumentsModel] = arguments.Arguments
    roles: ClassVar[frozenset[Role]] = EVERYONE
    menu: ClassVar[str | None] = None  # its command in the menus, described by the phrase `menu.<command>`
    menu_for: ClassVar[frozenset[Role]] = EVERYONE  # those of its roles whose menu has it
    moves_money: ClassVar[bool] = False
    belongs_to_core: ClassVar[bool] = False  # refused for the loans that a core banking system keeps
    is_harmless: ClassVar[bool] = False  # the router or a model may start it with no tap
    needs_certainty: ClassVar[bool] = False  # though harmless to the book, it gets a card unless plainly meant
    has_a_grammar: ClassVar[bool] = False  # the grammar reads its sums better than the router can judge them
    passes_words_on: ClassVar[bool] = False  # a person reads the whole message, so nothing in it is dropped
    safe_if_forged: ClassVar[bool] = False  # may come by SMS
    before_answers: ClassVar[bool] = False  # its exact commands are never an answer to an open question
    is_an_aside: ClassVar[bool] = False  # a bare figure or a "yes" that follows it may be about it
    totalled_with: ClassVar[str | None] = None  # another type of action, in a card's total
    card_lifetime: ClassVar[timedelta] = LIFETIME
    checks: ClassVar[Sequence[Check]] = ()  # complete the draft; each must bear with empty fields
    rules: ClassVar[Sequence[Check]] = ()  # weigh a complete draft against the book

    def drafts_for(self, request: Request) -> Sequence[Draft]:
        """The request, once it is known to mean this action. Only free text needs more than the shared code."""
        return [arguments.filled(Draft(type=self.type, quote=request.text), self.arguments, request)]

    def parse(self, note: Note, ctx: TurnContext) -> Sequence[Draft]:
        """For an action that adds to the grammar of money notes, where several sums and people must be paired."""
        return ()

    def hear(self, note: Note, ctx: TurnContext) -> Sequence[Draft]:
        """For a lender's own action that has no examples. It is tried before every reader."""
        return ()

    def overhear(self, note: Note, ctx: TurnContext) -> Sequence[Draft]:
        """The last try at a message in which no reader found anything definite."""
        return ()

    def takes_a_no(self, ctx: TurnContext) -> bool:
        """Whether a message that reads as a typed no is this action's command instead: a borrower's STOP."""
        return False

    def answer(self, note: Note, drafts: tuple[Draft, ...], question: Question) -> tuple[Draft, ...] | None:
        """Merge a typed answer, or give `None` if the note is no answer."""
        return reading.answer(note, drafts, question.index, question.field)

    def correct(self, note: Note, drafts: tuple[Draft, ...]) -> tuple[Draft, ...] | None:
        return reading.correct(note, drafts)

    def rework(self, drafts: tuple[Draft, ...], ctx: TurnContext) -> tuple[Draft, ...]:
        """All the message's drafts, once each is complete, for an action that stands for or changes others."""
        return drafts

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        """The draft's lines on a card."""
        return ()

    def prepare(self, draft: Draft, ctx: TurnContext) -> Draft:
        """Slow work, such as a model call, which may not run inside the transaction."""
        return draft

    def is_for(self, sender: Person) -> bool:
        """An officer may ask for what takes a supervisor, and is told so. A borrower cannot mean it at all."""
        return any((role != "borrower") == sender.is_staff for role in self.roles)

    def takes(self, argument: str) -> bool:
        return argument in arguments.declared(self.arguments)

    def label(self, variant: str = "") -> Phrase:
        """On its button."""
        key = f"action.{self.type}_{variant}"
        return say(key if has_phrase(key) else f"action.{self.type}")


Catalogue = Mapping[str, ActionRules]  # by type
