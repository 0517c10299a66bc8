"""A member of staff asks for a link to the console."""

from bot.actions.base import Action
from bot.core.unit_of_work import UnitOfWork
from bot.features.staff.access import LINK_MINUTES
from bot.messages import OutgoingMessage
from config.replies import say
from graphs.context import TurnContext
from ledger.drafts import Draft
from ledger.people import STAFF


class SignIn(Action):
    type = "sign_in"
    description = "A link to the web console"
    is_harmless = True
    menu = "console"
    roles = STAFF

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        sender = ctx.sender
        if uow.reply_via is None:
            uow.tell(sender, say("console.only_in_chat", who=sender.id))
        elif ctx.settings.web.public_url is None:
            uow.tell(sender, say("console.no_address", who=sender.id))
        else:
            text = say("console.link", minutes=LINK_MINUTES).render(sender.language)
            uow.post(OutgoingMessage(to=sender.id, text=text, via=uow.reply_via, signs_in=True))


ACTIONS = (SignIn,)
