"""Changing the due dates of a group's or a branch's loans at once, and undoing that."""

from collections.abc import Iterator, Sequence
from datetime import date

from bot.actions.base import Lock
from bot.actions.command import CommandAction, always_a_card, branch_is_theirs
from bot.core.unit_of_work import UnitOfWork
from bot.features.loans import adjusting
from bot.features.loans.loan_checks import a_supervisor_decides
from config.replies import Phrase, say, verbatim
from graphs.catalogue.arguments import Arguments, Branch, Group
from graphs.context import TurnContext
from graphs.findings import Filled, Finding, Refused
from ledger.drafts import Draft
from ledger.loan import Adjustment, Loan
from ledger.people import STAFF
from ledger.store.identity import people
from ledger.store.lending import groups, rounds
from ledger.store.lending.rounds import Round

MOST_LOANS = 5000  # in one change, which is one transaction
HOLIDAYS = ("holiday", "pushback")


class ScopeArguments(Arguments):
    group: Group = ""  # with none, the whole branch
    branch: Branch = ""


class UndoDatesArguments(ScopeArguments):
    change: int | None = None  # any one of its adjustments; 0 where it changed no loan
    weekday_before: str | None = None  # of a meeting day: the weekday's number, or nothing if none was set


def scope_of(draft: Draft, ctx: TurnContext) -> Round:
    asked = ScopeArguments.of(draft)
    return Round(asked.branch or ctx.sender.branch, group=asked.group or None)


def name_of(scope: Round) -> Phrase:
    return verbatim(scope.group) if scope.group else say("group.whole_branch", branch=scope.branch)


def loans_in(scope: Round, ctx: TurnContext) -> list[Loan]:
    numbers = rounds.open_loans(ctx.db, scope, MOST_LOANS + 1)
    return [loan for _, loan in rounds.with_borrowers(ctx.db, numbers)]


def locks_on(loans: Sequence[Loan]) -> Iterator[Lock]:
    return (Lock("person", loan.borrower) for loan in loans)


def is_not_too_large(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    if len(rounds.open_loans(ctx.db, scope_of(draft, ctx), MOST_LOANS + 1)) > MOST_LOANS:
        yield Refused(say("group.too_many_loans", most=f"{MOST_LOANS:,}"))


def change_dates(uow: UnitOfWork, loans: Sequence[Loan], change: Adjustment, scope: Round, ctx: TurnContext) -> Draft:
    """Gives the draft that undoes it."""
    number = 0
    for loan in loans:
        number = adjusting.adjust(uow, loan, change, change.kind, ctx.sender).adjustments[-1].id
    details = {"branch": scope.branch, "group": scope.group or "", "change": str(number)}
    return Draft(type=UndoDateChange.type, details=details)


def announce(uow: UnitOfWork, members: set[str], scope: Round, news: Phrase, ctx: TurnContext) -> None:
    """To the sender, the members and their officers."""
    readers = list(rounds.by_id(uow.conn, members).values())
    officers = (people.at_work_in(uow.conn, scope.branch, who) for who in dict.fromkeys(one.officer for one in readers))
    for reader in dict.fromkeys((ctx.sender, *filter(None, officers), *readers)):
        uow.tell(reader, news)


def _changes(draft: Draft, ctx: TurnContext) -> list[tuple[Loan, Adjustment]]:
    """Those that were made together with the one that is named, or else with the newest holiday."""
    named = UndoDatesArguments.of(draft).change
    made = [(loan, one) for loan in loans_in(scope_of(draft, ctx), ctx) for one in loan.adjustments if one.stands]
    fitting = (one for _, one in made if (one.kind in HOLIDAYS if named is None else one.id == named))
    meant = max(fitting, key=lambda one: one.id, default=None)
    return [(loan, one) for loan, one in made if meant and one == meant and one.made_at == meant.made_at]


def change_is_found(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    if found := _changes(draft, ctx):
        yield Filled({"details": draft.details | {"change": str(max(one.id for _, one in found))}})
    elif UndoDatesArguments.of(draft).weekday_before is None:
        yield Refused(say("group.nothing_to_undo", group=name_of(scope_of(draft, ctx))))


class UndoDateChange(CommandAction):
    type = "undo_date_change"
    arguments = UndoDatesArguments
    belongs_to_core = True
    roles = STAFF
    checks = (branch_is_theirs, is_not_too_large, change_is_found)
    rules = (always_a_card, a_supervisor_decides)

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        found, name = _changes(draft, ctx), name_of(scope_of(draft, ctx))
        return [say("group.undo_card", group=name, day=_first_day(found, ctx), count=len(found))]

    def locks(self, draft: Draft, ctx: TurnContext) -> Iterator[Lock]:
        return locks_on([loan for loan, _ in _changes(draft, ctx)])

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        scope, found, before = scope_of(draft, ctx), _changes(draft, ctx), UndoDatesArguments.of(draft).weekday_before
        for loan, change in found:
            adjusting.reverse(uow, loan, change, ctx.sender)
        if scope.group and before is not None:
            groups.change(uow.conn, scope.branch, scope.group, meeting_day=int(before) if before else None)
            uow.trail.record("meeting_day_reversal", branch=scope.branch, group=scope.group)
        news = say("group.undone", group=name_of(scope), day=_first_day(found, ctx))
        announce(uow, {loan.borrower for loan, _ in found}, scope, news, ctx)


def _first_day(found: list[tuple[Loan, Adjustment]], ctx: TurnContext) -> date:
    return found[0][1].on if found else ctx.today


ACTIONS = (UndoDateChange,)
