"""The digest, on asking."""

from collections.abc import Sequence

from bot.actions.command import Command
from bot.clerk import Clerk
from bot.duties.digest import Digest, since_the_last
from config.commands import heard, heard_all
from config.countries import COUNTRIES
from config.replies import render, verbatim
from graphs.desk import Desk
from graphs.reading.note import Note
from ledger.drafts import Draft
from ledger.people import SUPERVISORS
from ledger.store import people


class ShowDigest(Command):
    type = "show_digest"
    roles = SUPERVISORS
    menu = "digest"

    def hear(self, note: Note, desk: Desk) -> Sequence[Draft]:
        if desk.sender.is_staff and heard("digest.digest", note.text) is not None:
            return [Draft(type=self.type, details={"branch": desk.sender.branch})]
        named = {slots["branch"].casefold() for slots in heard_all("digest.of_branch", note.text)}
        branches = people.countries_of_branches(desk.db) if named else {}
        theirs = [branch for branch in branches if branch.casefold() in named and desk.sender.works_in(branch)]
        return [Draft(type=self.type, details={"branch": branch}) for branch in theirs[:1]]

    def prepare(self, draft: Draft, desk: Desk) -> Draft:
        """It folds every loan that is due, which is too long to hold the book for."""
        branch = draft.details["branch"]
        country = COUNTRIES[people.countries_of_branches(desk.db)[branch]]
        today = country.day_of(desk.now)
        digest = Digest(desk.db, branch, country, today, since_the_last(desk.db, branch, country, today), desk.now)
        return draft.with_details(text=render(digest.lines(), desk.sender.language))

    def perform(self, draft: Draft, desk: Desk, clerk: Clerk) -> None:
        clerk.tell(desk.sender, verbatim(draft.details["text"]))


ACTIONS = (ShowDigest,)
