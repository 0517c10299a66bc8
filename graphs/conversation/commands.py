"""How a turn ends. The graph only says what is to be done; one transaction then does all of it, or none."""

from dataclasses import dataclass

from config.replies import Phrase
from graphs.desk import Desk
from graphs.outcome import Outcome
from graphs.vetting import Consent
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
    desk: Desk
    consent: Consent | None


Command = Tell | Propose | Decide | Perform


@dataclass(frozen=True, slots=True)
class Conclusion:
    outcome: Outcome
    commands: tuple[Command, ...]
    drafts: tuple[Draft, ...] = ()
    missing: tuple[str, ...] = ()


def telling(desk: Desk, outcome: Outcome, *phrases: Phrase, after: tuple[Command, ...] = ()) -> Conclusion:
    return Conclusion(outcome, (*after, Tell(desk.sender.id, phrases)))
