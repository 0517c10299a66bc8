"""Declining a request for approval with a reason, or giving the reason afterwards."""

from collections.abc import Iterator, Sequence

from bot.actions.base import Lock
from bot.actions.command import CommandAction
from bot.core.unit_of_work import UnitOfWork
from config.commands.words import after
from config.replies import say
from graphs import checks
from graphs.catalogue.arguments import Arguments, Text
from graphs.catalogue.request import Request
from graphs.context import TurnContext
from graphs.conversation.nodes.decide import DECLINE, news_of_a_decline
from graphs.conversation.quoting import quotes
from graphs.findings import Choice, Filled, Finding, Missing, Refused
from ledger.drafts import Draft
from ledger.people import SUPERVISORS
from ledger.proposals import MOST_OPEN, Proposal
from ledger.store import proposals
from ledger.store.identity import people


class DeclineArguments(Arguments):
    reason: Text
    approval: str = ""  # its token
    is_declined: bool = False  # by the sender's tap, so that only the reason is left to give


def approval_is_found(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """The one that is quoted, or the only one that waits."""
    if "is_declined" in draft.details:
        return
    waiting = [one for one in proposals.waiting_for(ctx.db, ctx.sender, ctx.now, MOST_OPEN) if one.kind == "approval"]
    if token := draft.details.get("approval"):
        waiting = [one for one in waiting if one.token == token]
    else:
        waiting = [
            one for one in waiting if (quotes(one, ctx) if ctx.message.quoted else ctx.message.could_answer(one))
        ]
    choices = [Choice(one.matter[0], {"details": {**draft.details, "approval": one.token}}) for one in waiting]
    if not choices:
        yield Refused(say("card.nothing_open"))
    elif len(choices) == 1:
        yield Filled(choices[0].fields)
    else:
        yield Missing("approval", say("card.decline_which"), tuple(choices[-checks.MOST_CHOICES :]))


def _approval(draft: Draft, ctx: TurnContext) -> Proposal:
    approval = proposals.find(ctx.db, DeclineArguments.of(draft).approval)
    assert approval is not None
    return approval


class DeclineRequest(CommandAction):
    type = DECLINE
    arguments = DeclineArguments
    roles = SUPERVISORS
    passes_words_on = True
    checks = (approval_is_found,)

    def drafts_for(self, request: Request) -> Sequence[Draft]:
        return [Draft(type=self.type, details={"reason": after("card.decline", request.text) or request.text})]

    def locks(self, draft: Draft, ctx: TurnContext) -> Iterator[Lock]:
        yield Lock("person", _approval(draft, ctx).owner)

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        approval, given = _approval(draft, ctx), DeclineArguments.of(draft)
        if not given.is_declined:
            uow.decide(approval, "declined")
        asker = people.get(uow.conn, approval.owner)
        uow.tell(asker, *news_of_a_decline(approval, ctx.sender, given.reason))
        uow.tell(ctx.sender, say("card.you_declined", who=asker), *approval.matter[:1])


ACTIONS = (DeclineRequest,)
