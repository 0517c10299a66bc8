"""The digest, on asking."""

from collections.abc import Sequence

from bot.actions.command import CommandAction
from bot.core.unit_of_work import UnitOfWork
from bot.features.reports.digest import Digest, since_the_last
from config.commands import heard, heard_all
from config.countries import COUNTRIES
from config.replies import render, verbatim
from graphs.context import TurnContext
from graphs.reading.note import Note
from ledger.drafts import Draft
from ledger.people import SUPERVISORS
from ledger.store.identity import people


class ShowDigest(CommandAction):
    type = "show_digest"
    roles = SUPERVISORS
    menu = "digest"

    def hear(self, note: Note, ctx: TurnContext) -> Sequence[Draft]:
        if ctx.sender.is_staff and heard("digest.digest", note.text) is not None:
            return [Draft(type=self.type, details={"branch": ctx.sender.branch})]
        named = {slots["branch"].casefold() for slots in heard_all("digest.of_branch", note.text)}
        branches = people.countries_of_branches(ctx.db) if named else {}
        theirs = [branch for branch in branches if branch.casefold() in named and ctx.sender.works_in(branch)]
        return [Draft(type=self.type, details={"branch": branch}) for branch in theirs[:1]]

    def prepare(self, draft: Draft, ctx: TurnContext) -> Draft:
        """It folds every loan that is due, which is too long to hold the book for."""
        branch = draft.details["branch"]
        country = COUNTRIES[people.countries_of_branches(ctx.db)[branch]]
        today = country.day_of(ctx.now)
        digest = Digest(ctx.db, branch, country, today, since_the_last(ctx.db, branch, country, today), ctx.now)
        return draft.with_details(text=render(digest.lines(), ctx.sender.language))

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        uow.tell(ctx.sender, verbatim(draft.details["text"]))


ACTIONS = (ShowDigest,)
