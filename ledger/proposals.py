"""Anything that waits for a tap: frozen drafts, who may decide them, and until when."""

import secrets
from datetime import datetime, timedelta
from typing import Literal

from pydantic import Field

from config.replies import Phrase
from ledger.drafts import Draft, Frozen
from ledger.people import Person

LIFETIME = timedelta(days=3)
MOST_OPEN = 100  # cards and questions in one conversation
HANDOVER, COMPLAINT, DISPUTE = "handover", "complaint", "dispute"  # the topics of requests that a person attends to

Kind = Literal[
    "card",  # the sender confirms their own actions
    "question",  # the sender supplies what is missing
    "approval",  # a supervisor lets the sender's actions run
    "request",  # someone else is asked to act, as themselves: a claim, a hand-over
    "offer",  # a button that starts something, such as Undo
]
State = Literal["open", "accepted", "declined", "replaced", "expired", "voided"]


class Option(Frozen):
    """A button, and the drafts that it sets going. One with none declines."""

    label: Phrase
    drafts: tuple[Draft, ...] = ()


class Question(Frozen):
    index: int  # of the draft that it is about
    field: str
    number: int = 1  # how many times in a row this has been asked


class Proposal(Frozen):
    token: str = Field(default_factory=lambda: secrets.token_urlsafe(12))
    kind: Kind
    topic: str = ""  # what a request is about: "claim", "handover"
    subject: str = ""  # which one, so that its owner can find it again
    owner: str  # whose matter it is
    decider: str | None  # with none, any supervisor of the branch but those whom it is `kept_from`
    barred: str | None = None
    also_barred: tuple[str, ...] = ()
    branch: str
    thread: str
    state: State = "open"
    shown_at: datetime
    expires_at: datetime | None
    text: tuple[Phrase, ...] = ()
    drafts: tuple[Draft, ...] = ()
    options: tuple[Option, ...]
    question: Question | None = None
    request: str | None = None  # the token of a request that this card or question grew out of
    warned: tuple[str, ...] = ()  # the warnings that the card showed
    is_escalated: bool = False  # it was left too long, and the admins were told

    @property
    def kept_from(self) -> tuple[str, ...]:
        """Its owner, and then whomever it is about."""
        return tuple(dict.fromkeys(filter(None, (self.owner, self.barred, *self.also_barred))))

    def may_be_decided_by(self, person: Person) -> bool:
        if self.decider is not None:
            return person.id == self.decider
        return person.supervises and person.works_in(self.branch) and person.id not in self.kept_from

    def may_be_chosen_by(self, person: Person, option: Option) -> bool:
        """Whoever asked for an approval can take it back."""
        withdraws = self.kind == "approval" and person.id == self.owner and not option.drafts
        return withdraws or self.may_be_decided_by(person)

    @property
    def matter(self) -> tuple[Phrase, ...]:
        """Its text, less the line that tells a supervisor who is asking."""
        return self.text[1:] if self.kind == "approval" else self.text

    def has_expired(self, now: datetime) -> bool:
        return self.expires_at is not None and now >= self.expires_at

    def buttons(self) -> list[tuple[Phrase, str]]:
        return [(option.label, f"{self.token}:{number}") for number, option in enumerate(self.options)]

    def option_of(self, button: str) -> Option | None:
        return next(
            (option for option, (_, data) in zip(self.options, self.buttons(), strict=True) if data == button), None
        )


def token_of(button: str) -> str:
    return button.partition(":")[0]
