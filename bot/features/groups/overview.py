"""A group at a glance: its members, their loans, savings and absences, and its meeting day."""

from collections.abc import Sequence

from bot.actions.command import CommandAction, branch_is_theirs
from bot.core.unit_of_work import UnitOfWork
from bot.features.groups.calendar import meeting_weekday
from bot.features.repayments.standing import freshness
from bot.features.savings.service import saved
from config.commands.words import words_beside
from config.replies import Phrase, say
from graphs.catalogue.arguments import Arguments, Branch, Group
from graphs.catalogue.groups import group_in
from graphs.context import TurnContext
from graphs.reading.note import Note
from ledger.drafts import Draft
from ledger.money import Money
from ledger.people import STAFF, Person
from ledger.position import Position
from ledger.store.lending import groups, rounds

MOST_MEMBERS_LISTED = 40
LONGEST_REQUEST = 12  # words
_OF_A_GROUP = ("group.about", "group.kind", "group.meeting", "savings.account")


class OverviewArguments(Arguments):
    group: Group
    branch: Branch


class ShowGroup(CommandAction):
    type = "show_group"
    arguments = OverviewArguments
    roles = STAFF
    is_harmless = True
    before_answers = False  # a group's name also answers "Which group?"
    checks = (branch_is_theirs,)

    def hear(self, note: Note, ctx: TurnContext) -> Sequence[Draft]:
        """A group's name, alone or with no words but those that ask about a group."""
        may_be = ctx.sender.is_staff and not note.spans and len(note.text.split()) <= LONGEST_REQUEST
        named = group_in(note.text, ctx) if may_be else None
        if named is None or words_beside(note.text, [named], *_OF_A_GROUP):
            return []
        return [Draft(type=self.type, details={"group": named.group, "branch": named.branch})]

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        asked = OverviewArguments.of(draft)
        members = sorted(rounds.members(ctx.db, asked.branch, asked.group), key=lambda one: one.name)
        loans = rounds.open_loans_of(ctx.db, members)
        positions = {one.id: [ctx.position(loan) for loan in loans if loan.borrower == one.id] for one in members}
        lines = [say("group.overview", group=asked.group, count=len(members))]
        if (weekday := meeting_weekday(ctx.db, asked.branch, asked.group, loans)) is not None:
            lines.append(say("group.meets", weekday=say(f"group.weekday_{weekday}")))
        for member in members[:MOST_MEMBERS_LISTED]:
            lines.append(say("group.member", borrower=member, sums=_sums([member], positions[member.id], ctx)))
            if days := groups.absences_of(ctx.db, member.id):
                lines.append(say("group.absences", count=len(days), day=days[-1]))
        if more := members[MOST_MEMBERS_LISTED:]:
            lines.append(say("group.more_members", count=len(more)))
        every = [position for theirs in positions.values() for position in theirs]
        uow.tell(ctx.sender, *lines, say("group.together", sums=_sums(members, every, ctx)), *freshness(every))


def _sums(members: list[Person], positions: list[Position], ctx: TurnContext) -> Phrase:
    nothing = Money(0, members[0].country.currency)
    balance = sum((one.outstanding for one in positions), nothing)
    arrears = sum((one.arrears for one in positions), nothing)
    savings = sum((saved(ctx.db, one) for one in members), nothing)
    return say("group.sums_late" if arrears else "group.sums", balance=balance, arrears=arrears, savings=savings)


ACTIONS = (ShowGroup,)
