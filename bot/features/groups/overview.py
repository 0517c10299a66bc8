"""A group at a glance: its members, their loans, savings and absences, and its meeting day."""

from bot.actions.command import CommandAction, branch_is_theirs
from bot.core.unit_of_work import UnitOfWork
from bot.features.groups.calendar import meeting_weekday
from bot.features.repayments.standing import freshness
from bot.features.savings.service import saved
from config.replies import Phrase, say
from graphs.catalogue.arguments import Arguments, Branch, Group
from graphs.context import TurnContext
from ledger.drafts import Draft
from ledger.money import Money
from ledger.people import STAFF, Person
from ledger.position import Position
from ledger.store.lending import groups, rounds

MOST_MEMBERS_LISTED = 40


class OverviewArguments(Arguments):
    group: Group
    branch: Branch = ""


class ShowGroup(CommandAction):
    type = "show_group"
    description = "One group at a glance: its members, their loans, savings and absences, and its meeting day"
    arguments = OverviewArguments
    roles = STAFF
    is_harmless = True
    checks = (branch_is_theirs,)

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        asked = OverviewArguments.of(draft)
        branch = asked.branch or ctx.sender.branch
        members = sorted(rounds.members(ctx.db, branch, asked.group), key=lambda one: one.name)
        loans = rounds.open_loans_of(ctx.db, members)
        positions = {one.id: [ctx.position(loan) for loan in loans if loan.borrower == one.id] for one in members}
        lines = [say("group.overview", group=asked.group, count=len(members))]
        if (weekday := meeting_weekday(ctx.db, branch, asked.group, loans)) is not None:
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
