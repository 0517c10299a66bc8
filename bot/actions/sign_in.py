"""A member of staff asks for a link to the console."""

from collections.abc import Sequence

from bot.access import LINK_MINUTES
from bot.actions.base import Action
from bot.clerk import Clerk
from bot.messages import Letter
from config.commands import heard
from config.replies import say
from graphs.desk import Desk
from graphs.reading.note import Note
from ledger.drafts import Draft
from ledger.people import STAFF


class SignIn(Action):
    type = "sign_in"
    menu = "console"
    roles = STAFF

    def hear(self, note: Note, desk: Desk) -> Sequence[Draft]:
        return [Draft(type=self.type)] if heard("console.sign_in", note.text) is not None else []

    def perform(self, draft: Draft, desk: Desk, clerk: Clerk) -> None:
        sender = desk.sender
        if clerk.reply_via is None:
            clerk.tell(sender, say("console.only_in_chat", who=sender.id))
        elif desk.settings.web.public_url is None:
            clerk.tell(sender, say("console.no_address", who=sender.id))
        else:
            text = say("console.link", minutes=LINK_MINUTES).render(sender.language)
            clerk.post(Letter(to=sender.id, text=text, via=clerk.reply_via, signs_in=True))


ACTIONS = (SignIn,)
