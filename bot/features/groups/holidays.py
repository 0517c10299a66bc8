"""Moving a group's due date. No late fee falls for the days between."""

import datetime as dt
from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from pydantic import Field

from bot.actions.base import Lock
from bot.actions.command import CommandAction, always_a_card, branch_is_theirs, days_ahead
from bot.core.unit_of_work import UnitOfWork
from config.commands.words import mentions
from config.replies import Phrase, say
from graphs.catalogue.arguments import (
    Arguments,
    Branch,
    ComingDay,
    Group,
)
from graphs.catalogue.request import Request
from graphs.context import TurnContext
from graphs.findings import Filled, Finding, Missing, Refused
from graphs.reading.note import Note
from ledger.drafts import Draft
from ledger.loan import Adjustment, Loan
from ledger.people import SUPERVISORS, Person
from ledger.proposals import Question
from ledger.store.identity import people
from ledger.store.lending import loan_events, rounds

LONGEST_MOVE = timedelta(days=31)


class MoveArguments(Arguments):
    group: Group
    branch: Branch = ""
    date: ComingDay = None
    first: dt.date | None = Field(None, alias="from")


def _members(draft: Draft, ctx: TurnContext) -> list[Person]:
    return rounds.members(ctx.db, MoveArguments.of(draft).branch or ctx.sender.branch, MoveArguments.of(draft).group)


def _due_dates(draft: Draft, ctx: TurnContext) -> list[date]:
    loans = rounds.open_loans_of(ctx.db, _members(draft, ctx))
    return sorted({row.due_on for loan in loans for row in loan.instalments})


def _moved(draft: Draft, ctx: TurnContext) -> list[Loan]:
    first, to = date.fromisoformat(draft.details["from"]), draft.date or date.min
    loans = rounds.open_loans_of(ctx.db, _members(draft, ctx))
    return [loan for loan in loans if any(first <= row.due_on < to for row in loan.instalments)]


def days_are_known(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """With no day to move from, it is the group's last due date before the new one."""
    group = MoveArguments.of(draft).group
    if draft.date is None:
        yield Missing("date", say("group.to_which_day", group=group))
    elif "from" not in draft.details:
        earlier = [day for day in _due_dates(draft, ctx) if ctx.today <= day < draft.date]
        if earlier:
            yield Filled({"details": {**draft.details, "from": earlier[-1].isoformat()}})
        else:
            yield Refused(say("group.nothing_to_move", group=group))


def move_is_possible(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    assert draft.date is not None
    if not timedelta(0) < draft.date - date.fromisoformat(draft.details["from"]) <= LONGEST_MOVE:
        yield Refused(say("group.too_far", most=LONGEST_MOVE.days))
    elif not _moved(draft, ctx):
        yield Refused(say("group.nothing_to_move", group=MoveArguments.of(draft).group))


class MoveDueDate(CommandAction):
    type = "move_due_date"
    description = "Move a group's due date, as for a holiday"
    arguments = MoveArguments
    roles = SUPERVISORS
    belongs_to_core = True
    checks = (branch_is_theirs, days_are_known)
    rules = (move_is_possible, always_a_card)

    def drafts_for(self, request: Request) -> Sequence[Draft]:
        """Of two days, the first is the old one. So is a holiday's only day."""
        (draft,) = super().drafts_for(request)
        days = sorted(days_ahead(request.note))
        is_a_holiday = len(days) == 1 and not mentions("group.move", request.text)
        if len(days) > 1 or is_a_holiday:
            return [
                draft.with_details(**{"from": days[0].isoformat()}).settled(date=None if is_a_holiday else days[-1])
            ]
        return [draft]

    def answer(self, note: Note, drafts: tuple[Draft, ...], question: Question) -> tuple[Draft, ...] | None:
        days = days_ahead(note)
        return (drafts[0].settled(date=days[-1]),) if days and not note.sums else None

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        return [say("group.move_card", **_values(draft), count=len(_moved(draft, ctx)))]

    def locks(self, draft: Draft, ctx: TurnContext) -> Iterator[Lock]:
        return (Lock("person", member.id) for member in _members(draft, ctx))

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        members = {member.id: member for member in _members(draft, ctx)}
        holiday = Adjustment("holiday", date.fromisoformat(draft.details["from"]), moved_to=draft.date)
        moved = _moved(draft, ctx)
        for loan in moved:
            _, entry = loan_events.adjust(uow.conn, loan, holiday, "holiday", ctx.sender, uow.now)
            uow.record_posting(entry, loan.borrower, due_on=holiday.on, moved_to=holiday.moved_to)
        borrowers = dict.fromkeys(loan.borrower for loan in moved)
        theirs = dict.fromkeys(members[borrower].officer for borrower in borrowers)
        officers = [
            who
            for who in theirs
            if who and people.at_work_in(uow.conn, MoveArguments.of(draft).branch or ctx.sender.branch, who)
        ]
        for reader in dict.fromkeys((ctx.sender.id, *officers, *borrowers)):
            uow.tell(people.get(uow.conn, reader), say("group.moved", **_values(draft)))


def _values(draft: Draft) -> dict[str, object]:
    return {"group": MoveArguments.of(draft).group, "old": draft.details["from"], "new": draft.date}


ACTIONS = (MoveDueDate,)
