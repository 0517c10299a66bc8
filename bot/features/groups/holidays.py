"""Moving a group's due date. No late fee falls for the days between."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from bot.actions.command import CommandAction, always_a_card, days_ahead
from bot.core.unit_of_work import UnitOfWork
from bot.features.groups.names import group_in
from config.commands.words import mentions
from config.replies import Phrase, say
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


def _members(draft: Draft, ctx: TurnContext) -> list[Person]:
    return rounds.members(ctx.db, draft.details["branch"], draft.details["group"])


def _due_dates(draft: Draft, ctx: TurnContext) -> list[date]:
    loans = rounds.open_loans_of(ctx.db, _members(draft, ctx))
    return sorted({row.due_on for loan in loans for row in loan.instalments})


def _moved(draft: Draft, ctx: TurnContext) -> list[Loan]:
    first, to = date.fromisoformat(draft.details["from"]), draft.date or date.min
    loans = rounds.open_loans_of(ctx.db, _members(draft, ctx))
    return [loan for loan in loans if any(first <= row.due_on < to for row in loan.instalments)]


def days_are_known(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """With no day to move from, it is the group's last due date before the new one."""
    group = draft.details["group"]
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
        yield Refused(say("group.nothing_to_move", group=draft.details["group"]))


class MoveDueDate(CommandAction):
    type = "move_due_date"
    roles = SUPERVISORS
    checks = (days_are_known,)
    rules = (move_is_possible, always_a_card)

    def hear(self, note: Note, ctx: TurnContext) -> Sequence[Draft]:
        is_moving = mentions("group.move", note.text)
        if not ctx.sender.is_staff or "?" in note.text or not (is_moving or mentions("group.holiday", note.text)):
            return []
        named = None if note.sums or mentions("group.not_so", note.text) else group_in(note.text, ctx)
        if named is None or any(not named.start <= span.start < named.end for span in note.of("borrower")):
            return []
        draft, days = Draft(type=self.type, details={"branch": named.branch, "group": named.group}), days_ahead(note)
        if len(days) > 1:
            return [draft.with_details(**{"from": min(days).isoformat()}).settled(date=max(days))]
        if days and not is_moving:
            return [draft.with_details(**{"from": days[0].isoformat()})]
        return [draft.settled(date=days[0] if days else None)]

    def answer(self, note: Note, drafts: tuple[Draft, ...], question: Question) -> tuple[Draft, ...] | None:
        days = days_ahead(note)
        return (drafts[0].settled(date=days[-1]),) if days and not note.sums else None

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        return [say("group.move_card", **_values(draft), count=len(_moved(draft, ctx)))]

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        members = people.lock(uow.conn, [member.id for member in _members(draft, ctx)])
        holiday = Adjustment("holiday", date.fromisoformat(draft.details["from"]), moved_to=draft.date)
        moved = _moved(draft, ctx)
        for loan in moved:
            _, entry = loan_events.adjust(uow.conn, loan, holiday, "holiday", ctx.sender, uow.now)
            uow.record_posting(entry, loan.borrower, due_on=holiday.on, moved_to=holiday.moved_to)
        borrowers = dict.fromkeys(loan.borrower for loan in moved)
        theirs = dict.fromkeys(members[borrower].officer for borrower in borrowers)
        officers = [who for who in theirs if who and people.at_work_in(uow.conn, draft.details["branch"], who)]
        for reader in dict.fromkeys((ctx.sender.id, *officers, *borrowers)):
            uow.tell(people.get(uow.conn, reader), say("group.moved", **_values(draft)))


def _values(draft: Draft) -> dict[str, object]:
    return {"group": draft.details["group"], "old": draft.details["from"], "new": draft.date}


ACTIONS = (MoveDueDate,)
