"""Buttons that start an action: the menu, and "Did you mean". They do not pause the thread."""

from collections.abc import Sequence
from typing import NamedTuple

from config.replies import Phrase
from graphs.catalogue.action import Catalogue
from graphs.context import TurnContext
from ledger.drafts import Draft
from ledger.proposals import LIFETIME, Option, Proposal

MENU, SUGGESTION, BESIDE = "menu", "suggestion", "beside"


class Offer(NamedTuple):
    topic: str
    text: Sequence[Phrase]
    options: Sequence[Option]
    subject: str = ""

    def to(self, ctx: TurnContext) -> Proposal:
        return Proposal(
            kind="offer",
            topic=self.topic,
            subject=self.subject,
            owner=ctx.sender.id,
            decider=ctx.sender.id,
            branch=ctx.sender.branch,
            thread=ctx.thread,
            shown_at=ctx.now,
            expires_at=ctx.now + LIFETIME,
            text=tuple(self.text),
            options=tuple(self.options),
        )


def menu(actions: Catalogue, ctx: TurnContext) -> Offer:
    listed = (
        action for action in actions.values() if action.menu and ctx.sender.role in action.roles & action.menu_for
    )
    options = [
        Option(label=action.label(), drafts=(Draft(type=action.type),))
        for action in listed
        if action.description and action.menu != "help" and (action.safe_if_forged or not ctx.message.forgeable)
    ]
    return Offer(MENU, (), options)
