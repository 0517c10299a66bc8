"""Moving a group's due date. No late fee falls for the days between."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from bot.actions.command import Command, always_a_card, days_ahead
from bot.clerk import Clerk
from bot.duties.groups import group_in
from config.commands.words import mentions
from config.replies import Phrase, say
from graphs.desk import Desk
from graphs.findings import Filled, Finding, Missing, Refused
from graphs.reading.note import Note
from ledger.drafts import Draft
from ledger.loan import Adjustment, Loan
from ledger.people import SUPERVISORS, Person
from ledger.proposals import Question
from ledger.store import books, people, rounds

LONGEST_MOVE = timedelta(days=31)


def _members(draft: Draft, desk: Desk) -> list[Person]:
    return rounds.members(desk.db, draft.details["branch"], draft.details["group"])


def _due_dates(draft: Draft, desk: Desk) -> list[date]:
    loans = rounds.open_loans_of(desk.db, _members(draft, desk))
    return sorted({row.due_on for loan in loans for row in loan.instalments})


def _moved(draft: Draft, desk: Desk) -> list[Loan]:
    first, to = date.fromisoformat(draft.details["from"]), draft.date or date.min
    loans = rounds.open_loans_of(desk.db, _members(draft, desk))
    return [loan for loan in loans if any(first <= row.due_on < to for row in loan.instalments)]


def days_are_known(draft: Draft, desk: Desk) -> Iterator[Finding]:
    """With no day to move from, it is the group's last due date before the new one."""
    group = draft.details["group"]
    if draft.date is None:
        yield Missing("date", say("group.to_which_day", group=group))
    elif "from" not in draft.details:
        earlier = [day for day in _due_dates(draft, desk) if desk.today <= day < draft.date]
        if earlier:
            yield Filled({"details": {**draft.details, "from": earlier[-1].isoformat()}})
        else:
            yield Refused(say("group.nothing_to_move", group=group))


def move_is_possible(draft: Draft, desk: Desk) -> Iterator[Finding]:
    assert draft.date is not None
    if not timedelta(0) < draft.date - date.fromisoformat(draft.details["from"]) <= LONGEST_MOVE:
        yield Refused(say("group.too_far", most=LONGEST_MOVE.days))
    elif not _moved(draft, desk):
        yield Refused(say("group.nothing_to_move", group=draft.details["group"]))


class MoveDueDate(Command):
    type = "move_due_date"
    roles = SUPERVISORS
    checks = (days_are_known,)
    rules = (move_is_possible, always_a_card)

    def hear(self, note: Note, desk: Desk) -> Sequence[Draft]:
        is_moving = mentions("group.move", note.text)
        if not desk.sender.is_staff or "?" in note.text or not (is_moving or mentions("group.holiday", note.text)):
            return []
        named = None if note.sums or mentions("group.not_so", note.text) else group_in(note.text, desk)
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

    def describe(self, draft: Draft, desk: Desk) -> Sequence[Phrase]:
        return [say("group.move_card", **_values(draft), count=len(_moved(draft, desk)))]

    def perform(self, draft: Draft, desk: Desk, clerk: Clerk) -> None:
        members = people.lock(clerk.conn, [member.id for member in _members(draft, desk)])
        holiday = Adjustment("holiday", date.fromisoformat(draft.details["from"]), moved_to=draft.date)
        moved = _moved(draft, desk)
        for loan in moved:
            _, entry = books.adjust(clerk.conn, loan, holiday, "holiday", desk.sender, clerk.now)
            clerk.record_posting(entry, loan.borrower, due_on=holiday.on, moved_to=holiday.moved_to)
        borrowers = dict.fromkeys(loan.borrower for loan in moved)
        theirs = dict.fromkeys(members[borrower].officer for borrower in borrowers)
        officers = [who for who in theirs if who and people.at_work_in(clerk.conn, draft.details["branch"], who)]
        for reader in dict.fromkeys((desk.sender.id, *officers, *borrowers)):
            clerk.tell(people.get(clerk.conn, reader), say("group.moved", **_values(draft)))


def _values(draft: Draft) -> dict[str, object]:
    return {"group": draft.details["group"], "old": draft.details["from"], "new": draft.date}


ACTIONS = (MoveDueDate,)
