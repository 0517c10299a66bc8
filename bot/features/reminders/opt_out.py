"""STOP and START."""

from collections.abc import Sequence

from bot.actions.command import CommandAction
from bot.core.unit_of_work import UnitOfWork
from config.commands import heard
from config.replies import say
from graphs.context import TurnContext
from graphs.reading.note import Note
from ledger.drafts import Draft
from ledger.people import BORROWERS
from ledger.store.lending import reminders


class StopReminders(CommandAction):
    type = "stop_reminders"
    roles = BORROWERS
    safe_if_forged = True

    def takes_a_no(self, ctx: TurnContext) -> bool:
        return not ctx.sender.is_staff and heard("follow_up.stop", ctx.message.text) is not None

    def hear(self, note: Note, ctx: TurnContext) -> Sequence[Draft]:
        return [Draft(type=self.type)] if self.takes_a_no(ctx) else []

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        reminders.stop(uow.conn, ctx.sender.id)
        uow.trail.record("reminders_stopped", borrower=ctx.sender.id)
        uow.tell(ctx.sender, say("follow_up.stopped"))


class StartReminders(CommandAction):
    type = "start_reminders"
    roles = BORROWERS
    safe_if_forged = True

    def hear(self, note: Note, ctx: TurnContext) -> Sequence[Draft]:
        """Telegram sends /start by itself when a chat is opened, so that is no consent."""
        is_asked = not note.text.startswith("/") and heard("follow_up.start", note.text) is not None
        return [Draft(type=self.type)] if is_asked and not ctx.sender.is_staff else []

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        reminders.resume(uow.conn, ctx.sender.id)
        uow.trail.record("reminders_started", borrower=ctx.sender.id)
        uow.tell(ctx.sender, say("follow_up.started"))


ACTIONS = (StopReminders, StartReminders)
