"""The writing side of one transaction: it posts, proposes, writes messages and keeps the audit trail."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Connection

from bot.messages import Attachment, Button, OutgoingMessage, Purpose
from config.compatibility import formerly
from config.replies import Phrase, render, say
from config.settings import Settings
from graphs.audit_trail import AuditTrail
from ledger.drafts import Draft
from ledger.journal import Entry
from ledger.money import Money
from ledger.people import Person
from ledger.proposals import LIFETIME, Option, Proposal, State
from ledger.store import proposals
from ledger.store.auditing import audit
from ledger.store.identity import people
from ledger.store.identity.accounts import ChatAccount
from ledger.store.lending import loans
from ledger.store.messaging import outbox

MESSAGE_KIND = "letter"  # the outbox's kind for a message to a person


@dataclass
class UnitOfWork:
    conn: Connection
    settings: Settings
    now: datetime
    actor: str  # a person's id, a gateway's name, "cli" or "clock"
    turn: int | None = None
    reply_via: ChatAccount | None = None  # the actor's own way back
    replies_directly: bool = False  # the actor is waiting for the answer, at the terminal or on the API
    trail: AuditTrail = field(default_factory=AuditTrail)
    messages: list[OutgoingMessage] = field(default_factory=list)
    proposed: list[Proposal] = field(default_factory=list)
    _retired: list[str] = field(default_factory=list)

    @property
    def letters(self) -> list[OutgoingMessage]:
        """The released name of `messages`."""
        return self.messages

    def tell(
        self,
        person: Person,
        *phrases: Phrase,
        buttons: Sequence[tuple[Phrase, str]] = (),
        file: Attachment | None = None,
        purpose: Purpose = "notice",
        apart: bool = False,
        renews_menu: bool = False,
    ) -> None:
        is_reply = person.id == self.actor
        outgoing = OutgoingMessage(
            to=person.id,
            text=render(phrases, person.language),
            buttons=tuple(Button(label=label.render(person.language), data=data) for label, data in buttons),
            file=file,
            purpose="reply" if is_reply else purpose,
            via=self.reply_via if is_reply else None,
            menu_for=person.role if renews_menu else None,
        )
        if apart:
            self.messages.append(outgoing)
        else:
            self.post(outgoing)

    def tell_admins(self, *phrases: Phrase) -> None:
        for admin in people.admins(self.conn):
            self.tell(admin, *phrases)

    def tell_supervisors(self, branch: str, *phrases: Phrase) -> None:
        for supervisor in people.supervisors(self.conn, branch):
            self.tell(supervisor, *phrases)

    @formerly(letter="outgoing")
    def post(self, outgoing: OutgoingMessage) -> None:
        """Joined to this turn's last message to the same person where it can be, since each message costs money."""
        last = max((place for place, earlier in enumerate(self.messages) if earlier.to == outgoing.to), default=None)
        if last is not None and (joined := _joined(self.messages[last], outgoing)):
            self.messages[last] = joined
        else:
            self.messages.append(outgoing)

    def propose(self, proposal: Proposal) -> None:
        """Store it, and show it to whoever may decide it."""
        proposals.add(self.conn, proposal)
        self.proposed.append(proposal)
        self.trail.record(
            proposal.kind,
            borrower=next((draft.borrower for draft in proposal.drafts), None),
            proposal=proposal.token[:6],
            topic=proposal.topic or (proposal.question and proposal.question.field),
            actions=[draft.public() for draft in proposal.drafts],
        )
        for decider in self.deciders_of(proposal):
            self.tell(decider, *proposal.text, buttons=proposal.buttons())

    def deciders_of(self, proposal: Proposal) -> list[Person]:
        if proposal.decider:
            return [people.get(self.conn, proposal.decider)]
        return people.supervisors(self.conn, proposal.branch, but=proposal.kept_from)

    def request(
        self,
        topic: str,
        owner: Person,
        text: Sequence[Phrase],
        options: Sequence[Option],
        *,
        subject: object = "",
        decider: str | None = None,
        barred: str | None = None,
        also_barred: tuple[str, ...] = (),
    ) -> Proposal:
        """Put somebody's matter to `decider`, or else to the branch's supervisors. It waits until it is decided."""
        request = Proposal(
            kind="request",
            topic=topic,
            subject=str(subject),
            owner=owner.id,
            decider=decider,
            barred=barred,
            also_barred=also_barred,
            branch=owner.branch,
            thread=owner.id,
            shown_at=self.now,
            expires_at=None,
            text=tuple(text),
            drafts=options[0].drafts,
            options=tuple(options),
        )
        self.propose(request)
        return request

    def offer(self, person: Person, *options: Option) -> list[tuple[Phrase, str]]:
        """Buttons for `tell`. A tap sends an option's drafts through the checks, as if they had been typed."""
        offer = Proposal(
            kind="offer",
            owner=person.id,
            decider=person.id,
            branch=person.branch,
            thread=person.id,
            shown_at=self.now,
            expires_at=self.now + LIFETIME,
            options=options,
        )
        proposals.add(self.conn, offer)
        return offer.buttons()

    def offer_undo(self, person: Person, drafts: Sequence[Draft]) -> None:
        self.tell(person, buttons=self.offer(person, Option(label=say("common.undo"), drafts=tuple(drafts))))

    def decide(self, proposal: Proposal, state: State) -> None:
        proposals.decide(self.conn, proposal, state, self.actor, self.now)
        self._retired.append(proposal.token)
        self.trail.record("decision", kind=proposal.kind, proposal=proposal.token[:6], state=state)

    def record_posting(self, entry: Entry, borrower: str | None = None, **detail: object) -> None:
        lines = {
            f"{account.name} {account.holder}".strip(): str(Money(minor, entry.currency).major)
            for account, minor in entry.lines.items()
        }
        if entry.loan:
            detail |= {"loan": entry.loan, "loan_id": loans.loan_id_of(self.conn, entry.loan)}
        self.trail.record(
            "posting",
            borrower=borrower,
            text=None,
            kind=entry.kind,
            source=entry.source,
            date=entry.on,
            **detail,
            lines=lines,
        )

    def send_later(
        self, kind: str, lane: str, payload: dict[str, Any], *, pool: str | None = None, after: timedelta = timedelta(0)
    ) -> None:
        """A task for the outbox, since no transaction spans a network call. Its pool is its kind unless given."""
        outbox.add(self.conn, kind, lane, payload, self.turn, self.now, pool=pool, after=after)

    def finish(self) -> None:
        for outgoing in self.messages:
            labels = [button.label for button in outgoing.buttons]
            self.trail.record("reply", text=outgoing.text, to=outgoing.to, buttons=labels)
            if outgoing.to == self.actor and self.replies_directly:
                continue
            retired = {"retired": tuple(self._retired)} if self._retired else {}
            payload = outgoing.model_copy(update=retired).model_dump(mode="json", exclude_defaults=True)
            lane, pool = outgoing.to or ":".join(outgoing.via or ()), _pool_of(outgoing)
            if outgoing.via:
                outbox.move_to_pool(self.conn, lane, pool)
            self.send_later(MESSAGE_KIND, lane, payload, pool=pool)
        audit.append(self.conn, self.trail.events, self.actor, self.turn, self.now, for_admins=self.trail.is_for_admins)


def _pool_of(outgoing: OutgoingMessage) -> str:
    """So that a reply waits neither for reminders nor for another channel's replies."""
    return f"reply {outgoing.via.channel}" if outgoing.via else outgoing.purpose


def _joined(first: OutgoingMessage, second: OutgoingMessage) -> OutgoingMessage | None:
    """Two sets of buttons stay apart, so that each sits under its own words."""
    if (first.buttons and second.buttons) or (first.file and second.file) or first.purpose != second.purpose:
        return None
    if first.signs_in or second.signs_in:
        return None
    text = "\n".join(filter(None, (first.text, second.text)))
    return first.model_copy(
        update={"text": text, "buttons": first.buttons or second.buttons, "file": first.file or second.file}
    )
