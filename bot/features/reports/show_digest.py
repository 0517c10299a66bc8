"""The digest, on asking."""

from bot.actions.command import CommandAction, branch_is_theirs
from bot.core.unit_of_work import UnitOfWork
from bot.features.reports.digest import Digest, since_the_last
from config.replies import render, verbatim
from graphs.catalogue.arguments import (
    Arguments,
    Branch,
)
from graphs.context import TurnContext
from ledger.drafts import Draft
from ledger.people import SUPERVISORS
from ledger.store.identity import people


class DigestArguments(Arguments):
    branch: Branch = ""
    text: str = ""  # made before the transaction


class ShowDigest(CommandAction):
    type = "show_digest"
    description = "The branch's day in brief"
    arguments = DigestArguments
    is_harmless = True
    checks = (branch_is_theirs,)
    roles = SUPERVISORS
    menu = "digest"

    def prepare(self, draft: Draft, ctx: TurnContext) -> Draft:
        """It folds every loan that is due, which is too long to hold the book for."""
        branch = DigestArguments.of(draft).branch or ctx.sender.branch
        country = people.country_of_branch(ctx.db, branch)
        today = country.day_of(ctx.now)
        digest = Digest(ctx.db, branch, country, today, since_the_last(ctx.db, branch, country, today), ctx.now)
        return draft.with_details(text=render(digest.lines(), ctx.sender.language))

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        uow.tell(ctx.sender, verbatim(DigestArguments.of(draft).text))


ACTIONS = (ShowDigest,)
