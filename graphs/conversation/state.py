"""What the nodes share. Only `Memory` is checkpointed, so nothing of one turn can leak into the next."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Annotated, Literal, TypedDict

from langgraph.channels import UntrackedValue

from graphs.catalogue.action import Catalogue
from graphs.catalogue.request import Request
from graphs.checks import known_borrower
from graphs.context import TurnContext
from graphs.conversation.effects import Conclusion, Learn
from graphs.conversation.offers import Offer
from graphs.conversation.validation import Consent, Validation
from graphs.findings import Misread
from graphs.model.client import Attempt, Extractor
from graphs.reading.note import Note, ParseContext, Reading, Remark
from graphs.reading.router import Guess, Router
from ledger.drafts import Draft
from ledger.proposals import Proposal


@dataclass(frozen=True, slots=True)
class Turn:
    """The graph's context: who is writing and when, and what is needed to read them."""

    ctx: TurnContext
    scene: ParseContext
    actions: Catalogue
    model: Extractor | None
    rules: Callable[[Note], Reading]
    router: Callable[[], Router]  # loaded when it is first wanted

    def grammar(self, note: Note) -> Reading:
        """The reader's grammar of money notes, and what actions add to it."""
        parsed = next(filter(None, (action.parse(note, self.ctx) for action in self.actions.values())), ())
        return Reading(tuple(parsed), sure=False) if parsed else self.rules(note)

    def with_words(self, said: "Said") -> "Turn":
        return replace(self, ctx=replace(self.ctx, message=replace(self.ctx.message, **said)))


@dataclass(frozen=True, slots=True)
class Case:
    """Drafts on their way to a conclusion, and on whose word they would run."""

    drafts: tuple[Draft, ...]
    ctx: TurnContext  # the sender's; for an approval, that of whoever asked for it
    consent: Consent | None = None
    request: Proposal | None = None  # somebody's request, which acting on these drafts will settle
    read: tuple[Draft, ...] = ()  # the drafts as they were read, before any check or rework

    @property
    def branches(self) -> list[str]:
        """Whose supervisors it concerns. An admin may act for borrowers of any branch."""
        people = [known_borrower(draft, self.ctx) or self.ctx.sender for draft in self.drafts] or [self.ctx.sender]
        return list(dict.fromkeys(person.branch for person in people))


Aside = Literal["remark", "regret"]  # a promise or words that the bot did not act on; or "oops"


class Memory(TypedDict, total=False):
    paused_on: str | None  # the token of the newest open card or question
    is_overtaken: bool  # something else was booked or closed since, so "make it 4500" may be about that
    just_booked: bool  # the last thing that was done with money was to book one repayment
    aside: Aside | None  # what the last message was, if the next one may lean on it
    last_heard_at: datetime
    focus: str | None  # the draft that was last spoken of, as JSON
    focus_at: datetime
    offered: list[str] | None  # the buttons of the menu or the suggestions just shown, which a typed number picks from


class Said(TypedDict):
    """What the sender typed or tapped. It starts a thread, or resumes a paused one."""

    text: str
    button: str | None


class State(Memory, total=False):
    turn: Annotated[Turn, UntrackedValue]  # the graph's context, with what was said filled in
    note: Annotated[Note, UntrackedValue]
    request: Annotated[Request, UntrackedValue]
    guesses: Annotated[Sequence[Guess], UntrackedValue]
    offer: Annotated[Offer | None, UntrackedValue]
    lesson: Annotated[Learn | None, UntrackedValue]
    reading: Annotated[Reading, UntrackedValue]
    attempts: Annotated[tuple[Attempt, ...], UntrackedValue]
    misreads: Annotated[list[Misread], UntrackedValue]
    case: Annotated[Case, UntrackedValue]
    validation: Annotated[Validation, UntrackedValue]
    conclusion: Annotated[Conclusion, UntrackedValue]
    newest: Annotated[Proposal | None, UntrackedValue]


def remark_in(state: State) -> Remark:
    """What kind of message the rules took it for, if they read it."""
    return state["reading"].remark if "reading" in state else "other"
