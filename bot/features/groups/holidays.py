"""A holiday of a group or a branch. No late fee falls for its days."""

import datetime as dt
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta

from pydantic import Field

from bot.actions.base import Lock
from bot.actions.command import CommandAction, always_a_card, branch_is_theirs, days_ahead
from bot.core.unit_of_work import UnitOfWork
from bot.features.groups import date_changes
from bot.features.groups.date_changes import ScopeArguments, is_not_too_large, name_of, scope_of
from config.commands.words import mentions, words
from config.replies import Phrase, say, verbatim
from graphs import checks
from graphs.catalogue.arguments import ComingDay
from graphs.catalogue.groups import group_like, groups_in
from graphs.catalogue.periods import Period
from graphs.catalogue.request import Request
from graphs.context import TurnContext
from graphs.findings import Caution, Choice, Filled, Finding, Missing, Refused
from graphs.reading.note import Note
from ledger.drafts import Draft
from ledger.loan import Adjustment, Loan
from ledger.people import SUPERVISORS
from ledger.proposals import Question
from ledger.store.lending import rounds

LONGEST_MOVE = timedelta(days=31)
A_DAY = timedelta(days=1)


class MoveArguments(ScopeArguments):
    date: ComingDay = None  # the first day after the holiday
    first: dt.date | None = Field(None, alias="from")
    last: dt.date | None = None  # of a holiday that was given by its days
    whole_branch: bool = False
    push_back: bool = False  # every later instalment moves too, so that none is doubled


def _change(draft: Draft) -> Adjustment:
    asked = MoveArguments.of(draft)
    assert asked.first is not None
    return Adjustment("pushback" if asked.push_back else "holiday", asked.first, moved_to=asked.date)


def _moved(draft: Draft, ctx: TurnContext) -> list[Loan]:
    first, to = _change(draft).on, draft.date or date.min
    loans = date_changes.loans_in(scope_of(draft, ctx), ctx)
    return [loan for loan in loans if any(first <= row.due_on < to for row in loan.instalments)]


def scope_is_known(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    asked = MoveArguments.of(draft)
    if not (asked.group or asked.whole_branch):
        scope = scope_of(draft, ctx)
        names = sorted(rounds.groups_of(ctx.db, scope.branch))[: checks.MOST_CHOICES - 1]
        choices = [Choice(verbatim(name), {"details": draft.details | {"group": name}}) for name in names]
        whole = Choice(say("group.all_groups"), {"details": draft.details | {"whole_branch": "yes"}})
        yield Missing("group", say("ask.group"), (*choices, whole))


def days_are_known(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """With no day to move from, it is the group's last due date before the new one, or else its next."""
    asked, scope = MoveArguments.of(draft), scope_of(draft, ctx)
    if not (asked.group or asked.whole_branch):
        return
    first = asked.first
    if first is None:
        loans = date_changes.loans_in(scope, ctx)
        days = {
            row.due_on
            for loan in loans
            for row in loan.instalments
            if ctx.today <= row.due_on < (asked.date or date.max)
        }
        if not days:
            yield Refused(say("group.nothing_to_move", group=name_of(scope)))
            return
        first = max(days) if asked.date and asked.group else min(days)
        draft = draft.with_details(**{"from": first.isoformat()})
        yield Filled({"details": draft.details})
    after = (asked.last or first) + A_DAY
    if asked.date is None and asked.push_back:
        yield Filled({"date": after})
    elif asked.date is None:
        push = Choice(say("group.push_back"), {"details": draft.details | {"push_back": "yes"}})
        next_day = Choice(say("common.day", day=after), {"date": after})
        yield Missing("date", say("group.to_which_day", group=name_of(scope)), (next_day, push))


def move_is_possible(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    assert draft.date is not None
    change = _change(draft)
    if not timedelta(0) < draft.date - change.on <= LONGEST_MOVE:
        yield Refused(say("group.too_far", most=LONGEST_MOVE.days))
        return
    moved = _moved(draft, ctx)
    if not moved:
        yield Refused(say("group.nothing_to_move", group=name_of(scope_of(draft, ctx))))
    after = (replace(loan, adjustments=(*loan.adjustments, change)) for loan in moved)
    if any(sum(row.due_on == draft.date for row in loan.instalments) > 1 for loan in after):
        yield Caution("doubled", say("group.doubled", day=draft.date))


class MoveDueDate(CommandAction):
    type = "move_due_date"
    description = "Move a due date of a group or the whole branch, or push the schedule back, as for a holiday"
    arguments = MoveArguments
    belongs_to_core = True
    roles = SUPERVISORS
    checks = (branch_is_theirs, is_not_too_large, scope_is_known, days_are_known)
    rules = (move_is_possible, always_a_card)

    def drafts_for(self, request: Request) -> Sequence[Draft]:
        ctx, draft = request.ctx, _with_days(Draft(type=self.type), request)
        named = groups_in(request.text, ctx) or filter(None, [group_like(request.note, ctx)])
        if each := [
            draft.with_details(branch=at, group=group) for at, group in dict.fromkeys(one[:2] for one in named)
        ]:
            return each
        if branches := request.of("branch"):
            return [draft.with_details(branch=branches[0].value, whole_branch="yes")]
        is_for_all = mentions("group.everybody", request.text) or not mentions("group.move", request.text)
        return [draft.with_details(whole_branch="yes") if is_for_all else draft]

    def answer(self, note: Note, drafts: tuple[Draft, ...], question: Question) -> tuple[Draft, ...] | None:
        if mentions("group.push_back", note.text):
            return tuple(draft.with_details(push_back="yes") for draft in drafts)
        days = days_ahead(note)
        return tuple(draft.settled(date=days[-1]) for draft in drafts) if days and not note.sums else None

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        key = "group.push_card" if MoveArguments.of(draft).push_back else "group.move_card"
        return [say(key, **_values(draft, ctx), count=len(_moved(draft, ctx)))]

    def locks(self, draft: Draft, ctx: TurnContext) -> Iterator[Lock]:
        return date_changes.locks_on(_moved(draft, ctx))

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> Draft:
        scope, moved = scope_of(draft, ctx), _moved(draft, ctx)
        news = say("group.pushed" if MoveArguments.of(draft).push_back else "group.moved", **_values(draft, ctx))
        date_changes.announce(uow, {loan.borrower for loan in moved}, scope, news, ctx)
        return date_changes.change_dates(uow, moved, _change(draft), scope, ctx)


def _with_days(draft: Draft, request: Request) -> Draft:
    """In a move, the last day that is named is the new one. Otherwise the days are the holiday's own."""
    days, pushes = sorted(set(days_ahead(request.note))), mentions("group.push_back", request.text)
    is_a_move = mentions("group.move", words("group.push_back").sub(" ", request.text))
    draft = draft.with_details(push_back="yes") if pushes else draft
    if not days and (periods := request.of("coming_period")):
        first, last = periods[0].value
        return draft.with_details(**{"from": str(max(first, request.ctx.today)), "last": str(last)})
    # "Friday is a holiday, shift the dues" names its day before the verb, and "move it to Friday" after.
    verb, named = words("group.move").search(request.text), request.of("coming_day")
    is_named_first = verb and named and named[0].end <= verb.start() and mentions("group.holiday", request.text)
    if days and ((len(days) == 1 and (is_named_first or not is_a_move)) or (pushes and not is_a_move)):
        return draft.with_details(**{"from": str(days[0]), "last": str(days[-1])})
    draft = draft.with_details(**{"from": str(days[0])}) if len(days) > 1 else draft
    return draft.settled(date=days[-1]) if days else draft


def _values(draft: Draft, ctx: TurnContext) -> dict[str, object]:
    first, after = _change(draft).on, draft.date or date.max
    return {
        "group": name_of(scope_of(draft, ctx)),
        "old": first,
        "new": after,
        "days": Period(first, after - A_DAY).phrase,
    }


ACTIONS = (MoveDueDate,)
