"""How a turn ends. The graph only says what is to be done; one transaction then does all of it, or none."""

from dataclasses import dataclass

from config.replies import Phrase
from graphs.context import TurnContext
from graphs.conversation.validation import Consent
from graphs.outcome import Outcome
from ledger.drafts import Draft
from ledger.proposals import Proposal, State


@dataclass(frozen=True, slots=True)
class Tell:
    person: str
    phrases: tuple[Phrase, ...]


@dataclass(frozen=True, slots=True)
class Propose:
    proposal: Proposal


@dataclass(frozen=True, slots=True)
class Decide:
    proposal: Proposal
    state: State


@dataclass(frozen=True, slots=True)
class Perform:
    drafts: tuple[Draft, ...]
    ctx: TurnContext
    consent: Consent | None


@dataclass(frozen=True, slots=True)
class Learn:
    """A request that the router did not understand, for an admin to review. A tap on a suggestion gives its label."""

    token: str  # of the suggestions
    text: str = ""  # with its entities masked
    label: str | None = None


Effect = Tell | Propose | Decide | Perform | Learn


@dataclass(frozen=True, slots=True)
class Conclusion:
    outcome: Outcome
    effects: tuple[Effect, ...]
    drafts: tuple[Draft, ...] = ()
    missing: tuple[str, ...] = ()


def reply_only(ctx: TurnContext, outcome: Outcome, *phrases: Phrase, after: tuple[Effect, ...] = ()) -> Conclusion:
    return Conclusion(outcome, (*after, Tell(ctx.sender.id, phrases)))
