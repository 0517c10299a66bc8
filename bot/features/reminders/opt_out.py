"""STOP and START."""

from collections.abc import Sequence

from bot.actions.command import CommandAction
from bot.core.unit_of_work import UnitOfWork
from config.commands import heard
from config.replies import say
from graphs.catalogue.request import Request
from graphs.context import TurnContext
from ledger.drafts import Draft
from ledger.people import BORROWERS
from ledger.store.lending import reminders


class StopReminders(CommandAction):
    type = "stop_reminders"
    description = "A borrower wants no more reminders"
    is_harmless = True
    roles = BORROWERS
    safe_if_forged = True

    def takes_a_no(self, ctx: TurnContext) -> bool:
        return not ctx.sender.is_staff and heard("exact.stop_reminders", ctx.message.text) is not None

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        reminders.stop(uow.conn, ctx.sender.id)
        uow.trail.record("reminders_stopped", borrower=ctx.sender.id)
        uow.tell(ctx.sender, say("follow_up.stopped"))


class StartReminders(CommandAction):
    type = "start_reminders"
    description = "A borrower wants reminders again"
    is_harmless = True
    roles = BORROWERS
    safe_if_forged = True

    def drafts_for(self, request: Request) -> Sequence[Draft]:
        """Telegram sends /start by itself when a chat is opened, so that is no consent."""
        return [] if request.text.startswith("/") else super().drafts_for(request)

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        reminders.resume(uow.conn, ctx.sender.id)
        uow.trail.record("reminders_started", borrower=ctx.sender.id)
        uow.tell(ctx.sender, say("follow_up.started"))


ACTIONS = (StopReminders, StartReminders)
