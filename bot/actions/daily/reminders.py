"""STOP and START."""

from collections.abc import Sequence

from bot.actions.command import Command
from bot.clerk import Clerk
from config.commands import heard
from config.replies import say
from graphs.desk import Desk
from graphs.reading.note import Note
from ledger.drafts import Draft
from ledger.people import BORROWERS
from ledger.store import reminders


class StopReminders(Command):
    type = "stop_reminders"
    roles = BORROWERS
    safe_if_forged = True

    def takes_a_no(self, desk: Desk) -> bool:
        return not desk.sender.is_staff and heard("follow_up.stop", desk.message.text) is not None

    def hear(self, note: Note, desk: Desk) -> Sequence[Draft]:
        return [Draft(type=self.type)] if self.takes_a_no(desk) else []

    def perform(self, draft: Draft, desk: Desk, clerk: Clerk) -> None:
        reminders.stop(clerk.conn, desk.sender.id)
        clerk.trail.record("reminders_stopped", borrower=desk.sender.id)
        clerk.tell(desk.sender, say("follow_up.stopped"))


class StartReminders(Command):
    type = "start_reminders"
    roles = BORROWERS
    safe_if_forged = True

    def hear(self, note: Note, desk: Desk) -> Sequence[Draft]:
        """Telegram sends /start by itself when a chat is opened, so that is no consent."""
        is_asked = not note.text.startswith("/") and heard("follow_up.start", note.text) is not None
        return [Draft(type=self.type)] if is_asked and not desk.sender.is_staff else []

    def perform(self, draft: Draft, desk: Desk, clerk: Clerk) -> None:
        reminders.resume(clerk.conn, desk.sender.id)
        clerk.trail.record("reminders_started", borrower=desk.sender.id)
        clerk.tell(desk.sender, say("follow_up.started"))


ACTIONS = (StopReminders, StartReminders)
