"""The sender wants a person, or the bot has run out of questions."""

from bot.actions.base import Action
from bot.clerk import Clerk
from config.replies import say
from graphs.desk import Desk
from ledger.drafts import Draft
from ledger.proposals import Option


class RequestHuman(Action):
    type = "request_human"
    safe_if_forged = True

    def perform(self, draft: Draft, desk: Desk, clerk: Clerk) -> None:
        text = [say("handover.request", who=desk.sender, words=draft.quote or desk.message.text)]
        request = clerk.request("handover", desk.sender, text, [Option(label=say("handover.close"))])
        clerk.tell(desk.sender, say("handover.passed_on" if clerk.deciders_of(request) else "handover.nobody"))


ACTIONS = (RequestHuman,)
