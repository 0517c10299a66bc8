"""Setting the weekday on which a group meets."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta

import regex

from bot.actions.base import Lock
from bot.actions.command import CommandAction, always_a_card, branch_is_theirs, days_ahead
from bot.core.unit_of_work import UnitOfWork
from bot.features.groups import date_changes
from bot.features.groups.calendar import BY_WEEKS
from bot.features.groups.date_changes import scope_of
from bot.features.loans.loan_checks import a_supervisor_decides
from config.replies import Phrase, say
from graphs import reading
from graphs.catalogue.arguments import Arguments, Branch, Group
from graphs.catalogue.groups import groups_in
from graphs.catalogue.request import Request
from graphs.context import TurnContext
from graphs.findings import Choice, Finding, Missing
from graphs.reading.note import Note
from ledger.drafts import Draft
from ledger.loan import Adjustment, Loan
from ledger.people import STAFF
from ledger.proposals import Question
from ledger.store.lending import groups, rounds

_PLURAL = regex.compile(r"(?<=\wday)s\b", regex.IGNORECASE)  # of "Tuesdays"


class MeetingDayArguments(Arguments):
    group: Group
    branch: Branch = ""
    weekday: int | None = None  # Monday is 0


def _with_weekday(draft: Draft, note: Note) -> Draft:
    """Of "from Monday to Thursday" nothing is taken, and it is asked for."""
    days = days_ahead(reading.preparse(_PLURAL.sub(" ", note.text), note.scene))
    named = {day.weekday() for day in days}
    return draft.with_details(weekday=str(named.pop())) if len(named) == 1 else draft


def weekday_is_given(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    asked = MeetingDayArguments.of(draft)
    if asked.weekday is None:
        days = (Choice(_name(day), {"details": draft.details | {"weekday": str(day)}}) for day in range(7))
        yield Missing("weekday", say("group.which_weekday", group=asked.group), tuple(days))


def _name(weekday: int) -> Phrase:
    return say(f"group.weekday_{weekday}")


def _change(draft: Draft, ctx: TurnContext) -> Adjustment:
    """From tomorrow, so that what is due today stays due."""
    first, weekday = ctx.sender.day_of(ctx.now) + timedelta(days=1), MeetingDayArguments.of(draft).weekday or 0
    return Adjustment("meeting_day", first, moved_to=first + timedelta(days=(weekday - first.weekday()) % 7))


def _moved(draft: Draft, ctx: TurnContext) -> list[Loan]:
    first, weekday = _change(draft, ctx).on, MeetingDayArguments.of(draft).weekday

    def is_elsewhere(day: date) -> bool:
        return day >= first and day.weekday() != weekday

    by_weeks = (loan for loan in date_changes.loans_in(scope_of(draft, ctx), ctx) if loan.terms.frequency in BY_WEEKS)
    return [loan for loan in by_weeks if any(is_elsewhere(row.due_on) for row in loan.instalments)]


class SetMeetingDay(CommandAction):
    type = "set_meeting_day"
    description = "Set the weekday on which a group meets from now on"
    arguments = MeetingDayArguments
    belongs_to_core = True
    roles = STAFF
    checks = (branch_is_theirs, weekday_is_given)
    rules = (always_a_card, a_supervisor_decides)

    def drafts_for(self, request: Request) -> Sequence[Draft]:
        draft = _with_weekday(Draft(type=self.type), request.note)
        named = dict.fromkeys(one[:2] for one in groups_in(request.text, request.ctx))
        return [draft.with_details(branch=branch, group=group) for branch, group in named] or [draft]

    def answer(self, note: Note, drafts: tuple[Draft, ...], question: Question) -> tuple[Draft, ...] | None:
        answered = tuple(_with_weekday(draft, note) for draft in drafts)
        return answered if answered != drafts and not note.sums else None

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        asked = MeetingDayArguments.of(draft)
        return [
            say("group.day_card", group=asked.group, weekday=_name(asked.weekday or 0), count=len(_moved(draft, ctx)))
        ]

    def locks(self, draft: Draft, ctx: TurnContext) -> Iterator[Lock]:
        return date_changes.locks_on(_moved(draft, ctx))

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> Draft:
        asked, scope = MeetingDayArguments.of(draft), scope_of(draft, ctx)
        before = groups.meeting_day(uow.conn, scope.branch, asked.group)
        undo = date_changes.change_dates(uow, _moved(draft, ctx), _change(draft, ctx), scope, ctx)
        groups.change(uow.conn, scope.branch, asked.group, meeting_day=asked.weekday)
        uow.trail.record("meeting_day_set", branch=scope.branch, group=asked.group, weekday=asked.weekday)
        members = {member.id for member in rounds.members(uow.conn, scope.branch, asked.group)}
        news = say("group.day_set", group=asked.group, weekday=_name(asked.weekday or 0))
        date_changes.announce(uow, members, scope, news, ctx)
        return undo.with_details(weekday_before="" if before is None else str(before))


ACTIONS = (SetMeetingDay,)
