"""What a check can see: who is asking, when, and the book, for reading only."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property
from typing import Literal

from config.settings import Settings
from graphs.audit_trail import AuditTrail
from ledger.drafts import Draft
from ledger.loan import Loan
from ledger.people import Person
from ledger.position import Position
from ledger.proposals import Proposal
from ledger.store import proposals
from ledger.store.database import Reader
from ledger.store.identity import people
from ledger.store.lending import loans

Origin = Literal["typed", "voice", "photo", "forward"]


@dataclass(frozen=True, slots=True)
class Message:
    """What a person sent, with nothing left to tell which channel it came by."""

    sent_at: datetime
    received_at: datetime
    text: str = ""
    button: str | None = None
    origin: Origin = "typed"
    forgeable: bool = False
    about: str | None = None  # the borrower that a calling system says it concerns
    quoted: str | None = None  # the text of the bot's message that it replies to
    first_sent_at: datetime | None = None  # of a forward
    quoted_item: str | None = None  # the token of the card or question in `quoted`, since two can have one text

    def could_answer(self, item: Proposal) -> bool:
        """Nobody answers what they have not seen. Chat apps give the time of sending in whole seconds."""
        return self.received_at >= item.shown_at and self.sent_at >= item.shown_at.replace(microsecond=0)


@dataclass
class TurnContext:
    db: Reader
    settings: Settings
    sender: Person
    thread: str
    message: Message
    now: datetime
    trail: AuditTrail
    approver: Person | None = None
    answering: Proposal | None = None  # what this turn closes
    batch: tuple[Draft, ...] = ()  # all the message's drafts, once each is complete
    _people: dict[str, Person | None] = field(default_factory=dict, init=False)
    _loans: dict[int, Loan] = field(default_factory=dict, init=False)

    @property
    def today(self) -> date:
        return self.sender.day_of(self.message.sent_at)

    @property
    def written_on(self) -> date:
        """The day that the message's own "today" means."""
        return min(self.today, self.sender.day_of(self.message.first_sent_at or self.message.sent_at))

    @cached_property
    def open_proposals(self) -> list[Proposal]:
        """The sender's other cards, questions and approvals, in all of their conversations."""
        closing = self.answering and self.answering.token
        return [item for item in proposals.open_of(self.db, self.sender.id, self.now) if item.token != closing]

    @property
    def open_items(self) -> list[Proposal]:
        """The cards and questions of this conversation, oldest first."""
        return [item for item in self.open_proposals if item.thread == self.thread and item.kind != "approval"]

    def person(self, who: str) -> Person | None:
        if who not in self._people:
            self._people[who] = people.find(self.db, who)
        return self._people[who]

    def borrower(self, draft: Draft) -> Person:
        borrower = self.person(draft.borrower or "")
        assert borrower is not None, "the draft's borrower has not been checked"
        return borrower

    def loans_of(self, borrower: str) -> list[Loan]:
        """Their open loans, or else their last."""
        found = loans.current(self.db, borrower)
        self._loans |= {loan.id: loan for loan in found}
        return found

    def loan(self, draft: Draft) -> Loan:
        assert draft.loan is not None, "the draft's loan has not been chosen"
        if draft.loan not in self._loans:
            self._loans[draft.loan] = loans.get(self.db, draft.loan)
        return self._loans[draft.loan]

    def position(self, loan: Loan) -> Position:
        return loan.latest(max(self.today, self.sender.day_of(self.now)))

    def remember(self, known: Mapping[str, Person]) -> None:
        self._people |= known

    def forget(self) -> None:
        """After a write, what was read before it is stale."""
        self._people.clear()
        self._loans.clear()
