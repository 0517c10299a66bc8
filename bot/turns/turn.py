"""One turn: read without writing, then commit everything at once. A turn that crashed simply runs again."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import structlog

from bot import registry
from bot.app import App
from bot.core.reception import sender_of, thread_of
from bot.core.unit_of_work import UnitOfWork
from bot.features.support import handovers
from bot.messages import Answer, Incoming, Media, OutgoingMessage
from bot.turns import admission, enrolment
from bot.turns.commit import carry_out
from config.replies import Phrase, say
from graphs.audit_trail import AuditTrail, Watcher
from graphs.context import Message, TurnContext
from graphs.conversation.effects import Conclusion
from graphs.conversation.state import Turn
from graphs.conversation.thread import run_turn
from ledger.people import Person
from ledger.store.checkpoints import HeldSaver
from ledger.store.database import OUTAGES, Conflict
from ledger.store.identity import accounts
from ledger.store.messaging import outbox
from ledger.store.messaging.queues import INBOX, Job, LeaseLost

MOST_RUNS = 5  # of a turn that keeps meeting conflicts
MOST_ATTEMPTS = 10  # of a message that keeps killing its process

Fetch = Callable[[Media, int], bytes]  # the file, up to so many bytes

log = structlog.get_logger()


def take_turn(app: App, job: Job, fetch: Fetch, watcher: Watcher | None = None) -> None:
    """Leaves the answer in the inbox row. If the database itself fails, it raises and the row waits for another try."""
    incoming = Incoming.model_validate(job.payload)
    if incoming.event is not None:
        with app.unit_of_work(incoming.channel, turn=job.id) as uow:
            registry.CALLBACKS[incoming.channel](incoming.event, uow)
            INBOX.finish(uow.conn, job, uow.now)
        return

    for _ in range(MOST_RUNS if job.attempts <= MOST_ATTEMPTS else 0):
        try:
            Run(app, job, incoming, fetch, watcher).complete()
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
    trail: AuditTrail = field(init=False)

    def __post_init__(self) -> None:
        self.sender = sender_of(self.app.db, self.incoming)
        self.trail = AuditTrail(self.watcher)

    def complete(self) -> None:
        if self.sender is None or enrolment.has_invite(self.incoming):
            self._enrol()
            return
        self._record_arrival()
        objection = admission.objection(self.app, self.job, self.incoming, self.sender)
        if objection is None:
            self._converse(self.sender)
        else:
            self._refuse(self.sender, objection)

    def apologise(self) -> None:
        """The failed run's transaction was rolled back, so it is safe to say that nothing was booked."""
        self._record_arrival()
        self.trail.record("error")
        with self._closing(Conclusion("refused", ())) as uow:
            if self.sender:
                uow.tell(self.sender, say("refuse.error"))

    def _enrol(self) -> None:
        incoming, is_flood = self.incoming, admission.flood_excess(self.app, self.job, self.incoming)
        with self.app.unit_of_work(self.job.lane, turn=self.job.id, trail=self.trail) as uow:
            person = None if is_flood else enrolment.enrol(uow, incoming, self.job.lane)
            if person and enrolment.asks_something(incoming):
                # Known by their number, they may have asked something already: the turn runs again, as theirs.
                INBOX.postpone(uow.conn, self.job, uow.now)
                return
            if person:
                uow.post(enrolment.welcome(person, incoming))
            elif self.sender:
                spent = say("common.invite_spent").render(self.sender.language)
                uow.post(OutgoingMessage(to=self.sender.id, text=spent, via=incoming.account))
            elif not is_flood:
                uow.post(enrolment.reply_to_stranger(incoming))
            self._finish(uow, Conclusion("none" if person else "refused", ()))

    def _refuse(self, sender: Person, phrases: list[Phrase]) -> None:
        with self._closing(Conclusion("refused", ())) as uow:
            if phrases:
                uow.tell(sender, *phrases)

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
            quoted=incoming.quoted,
            quoted_item=incoming.quoted_item,
            first_sent_at=incoming.first_sent_at,
        )
        ctx = TurnContext(app.db, app.settings, sender, thread_of(sender, incoming), message, app.clock(), self.trail)
        saver = HeldSaver(app.db, ctx.thread)

        def converse(ctx: TurnContext) -> Conclusion:
            turn = Turn(ctx, app.scene(sender, ctx.written_on), app.actions, app.extractor, app.rules, app.router)
            return handovers.relayed(ctx, run_turn(app.conversation, turn, saver))

        if incoming.media:
            from bot.turns import attachments  # it loads picture libraries

            conclusion = attachments.conclude(app, ctx, incoming.media, self.fetch, converse)
        else:
            conclusion = converse(ctx)
        with self._closing(conclusion) as uow:
            carry_out(app, conclusion.effects, sender, uow)
            saver.flush(uow.conn)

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
    def _closing(self, conclusion: Conclusion) -> Iterator[UnitOfWork]:
        account, sender = self.incoming.account, self.sender
        route = {"reply_via": account, "replies_directly": account is None}
        with self.app.unit_of_work(
            sender.id if sender else self.job.lane, turn=self.job.id, trail=self.trail, **route
        ) as uow:
            yield uow
            if account and sender:
                accounts.heard_from(uow.conn, account, uow.now)
                outbox.unpark(uow.conn, sender.id, uow.now)
            self._finish(uow, conclusion)

    def _finish(self, uow: UnitOfWork, conclusion: Conclusion) -> None:
        answer = Answer(
            outcome=conclusion.outcome,
            missing=conclusion.missing,
            corrections=self.trail.count("correction"),
            model_calls=self.trail.count("model_call"),
            actions=tuple(draft.public() for draft in conclusion.drafts),
            replies=tuple(outgoing.public() for outgoing in sorted(uow.messages, key=lambda one: one.to != uow.actor)),
        )
        self.trail.record(
            "outcome", outcome=answer.outcome, corrections=answer.corrections, model_calls=answer.model_calls
        )
        INBOX.finish(uow.conn, self.job, uow.now, answer.model_dump(mode="json"))
