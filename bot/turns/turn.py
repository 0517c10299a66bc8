"""One turn: read without writing, then commit everything at once. A turn that crashed simply runs again."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import structlog

from bot import registry
from bot.app import App
from bot.clerk import Clerk
from bot.duties import handovers
from bot.messages import Answer, Incoming, Letter, Media
from bot.turns import door, enrolment
from bot.turns.commit import carry_out
from bot.turns.reception import sender_of, thread_of
from config.replies import Phrase, say
from graphs.conversation.commands import Conclusion
from graphs.conversation.state import Turn
from graphs.conversation.thread import run_turn
from graphs.desk import Desk, Message
from graphs.trail import Trail, Watcher
from ledger.people import Person
from ledger.store import accounts, outbox
from ledger.store.checkpoints import HeldSaver
from ledger.store.database import OUTAGES, Conflict
from ledger.store.queues import INBOX, Job, LeaseLost

MOST_RUNS = 5  # of a turn that keeps meeting conflicts
MOST_ATTEMPTS = 10  # of a message that keeps killing its process

Fetch = Callable[[Media, int], bytes]  # the file, up to so many bytes

log = structlog.get_logger()


def take_turn(app: App, job: Job, fetch: Fetch, watcher: Watcher | None = None) -> None:
    """Leaves the answer in the inbox row. If the database itself fails, it raises and the row waits for another try."""
    incoming = Incoming.model_validate(job.payload)
    if incoming.event is not None:
        with app.clerk(incoming.channel, turn=job.id) as clerk:
            registry.CALLBACKS[incoming.channel](incoming.event, clerk)
            INBOX.finish(clerk.conn, job, clerk.now)
        return

    for _ in range(MOST_RUNS if job.attempts <= MOST_ATTEMPTS else 0):
        try:
            Run(app, job, incoming, fetch, watcher).to_its_end()
            return
        except (LeaseLost, *OUTAGES):
            raise
        except Conflict:
            continue
        except Exception:
            log.exception("turn failed", turn=job.id)
            break
    Run(app, job, incoming, fetch, watcher).apologise()


@dataclass
class Run:
    app: App
    job: Job
    incoming: Incoming
    fetch: Fetch
    watcher: Watcher | None
    sender: Person | None = field(init=False)
    trail: Trail = field(init=False)

    def __post_init__(self) -> None:
        self.sender = sender_of(self.app.db, self.incoming)
        self.trail = Trail(self.watcher)

    def to_its_end(self) -> None:
        if self.sender is None or enrolment.has_invite(self.incoming):
            self._meet()
            return
        self._record_arrival()
        objection = door.objection(self.app, self.job, self.incoming, self.sender)
        if objection is None:
            self._converse(self.sender)
        else:
            self._turn_back(self.sender, objection)

    def apologise(self) -> None:
        """The failed run's transaction was rolled back, so it is safe to say that nothing was booked."""
        self._record_arrival()
        self.trail.record("error")
        with self._closing(Conclusion("refused", ())) as clerk:
            if self.sender:
                clerk.tell(self.sender, say("refuse.error"))

    def _meet(self) -> None:
        incoming, is_flood = self.incoming, door.flood_excess(self.app, self.job, self.incoming)
        with self.app.clerk(self.job.lane, turn=self.job.id, trail=self.trail) as clerk:
            person = None if is_flood else enrolment.enrol(clerk, incoming, self.job.lane)
            if person and enrolment.asks_something(incoming):
                # Known by their number, they may have asked something already: the turn runs again, as theirs.
                INBOX.postpone(clerk.conn, self.job, clerk.now)
                return
            if person:
                clerk.post(enrolment.welcome(person, incoming))
            elif self.sender:
                spent = say("common.invite_spent").render(self.sender.language)
                clerk.post(Letter(to=self.sender.id, text=spent, via=incoming.account))
            elif not is_flood:
                clerk.post(enrolment.turn_away(incoming))
            self._finish(clerk, Conclusion("none" if person else "refused", ()))

    def _turn_back(self, sender: Person, phrases: list[Phrase]) -> None:
        with self._closing(Conclusion("refused", ())) as clerk:
            if phrases:
                clerk.tell(sender, *phrases)

    def _converse(self, sender: Person) -> None:
        app, incoming = self.app, self.incoming
        message = Message(
            sent_at=incoming.sent_at,
            received_at=self.job.queued_at,
            text=incoming.text,
            button=incoming.button,
            origin="forward" if incoming.forwarded else "typed",
            forgeable=incoming.forgeable,
            about=incoming.about,
        )
        desk = Desk(app.db, app.settings, sender, thread_of(sender, incoming), message, app.clock(), self.trail)
        saver = HeldSaver(app.db, desk.thread)

        def converse(desk: Desk) -> Conclusion:
            turn = Turn(desk, app.scene(sender, desk.today), app.actions, app.pointer, app.rules)
            return handovers.relayed(desk, run_turn(app.conversation, turn, saver))

        if incoming.media:
            from bot.turns import attachments  # it loads picture libraries

            conclusion = attachments.conclude(app, desk, incoming.media, self.fetch, converse)
        else:
            conclusion = converse(desk)
        with self._closing(conclusion) as clerk:
            carry_out(app, conclusion.commands, sender, clerk)
            saver.flush(clerk.conn)

    def _record_arrival(self) -> None:
        incoming = self.incoming
        if incoming.button is not None:
            self.trail.record("tap", channel=incoming.channel, proposal=incoming.button[:6])
        elif self.sender:
            media = incoming.media and incoming.media.kind
            self.trail.record(
                "message", text=incoming.text, channel=incoming.channel, sent_at=incoming.sent_at, media=media
            )

    @contextmanager
    def _closing(self, conclusion: Conclusion) -> Iterator[Clerk]:
        account, sender = self.incoming.account, self.sender
        route = {"reply_via": account, "replies_directly": account is None}
        with self.app.clerk(
            sender.id if sender else self.job.lane, turn=self.job.id, trail=self.trail, **route
        ) as clerk:
            yield clerk
            if account and sender:
                accounts.heard_from(clerk.conn, account, clerk.now)
                outbox.unpark(clerk.conn, sender.id, clerk.now)
            self._finish(clerk, conclusion)

    def _finish(self, clerk: Clerk, conclusion: Conclusion) -> None:
        answer = Answer(
            outcome=conclusion.outcome,
            missing=conclusion.missing,
            corrections=self.trail.count("correction"),
            model_calls=self.trail.count("model_call"),
            actions=tuple(draft.public() for draft in conclusion.drafts),
            replies=tuple(letter.public() for letter in sorted(clerk.letters, key=lambda one: one.to != clerk.actor)),
        )
        self.trail.record(
            "outcome", outcome=answer.outcome, corrections=answer.corrections, model_calls=answer.model_calls
        )
        INBOX.finish(clerk.conn, self.job, clerk.now, answer.model_dump(mode="json"))
