"""Members who paid nothing at a meeting, and the record of those who were not there."""

from collections.abc import Iterator, Sequence
from datetime import date

from bot.actions.command import CommandAction, always_a_card, borrower_fields
from bot.core.unit_of_work import UnitOfWork
from bot.features.groups.meeting_parser import KNOWN, LEAVE_OUT
from config.commands.words import mentions, words_beside
from config.replies import Phrase, say
from graphs import checks, reading
from graphs.catalogue.arguments import Arguments
from graphs.catalogue.groups import among, group_in, member_ids
from graphs.catalogue.stated import with_day_and_code
from graphs.context import TurnContext
from graphs.findings import Finding, Refused
from graphs.reading.note import Note
from ledger.drafts import Draft
from ledger.people import STAFF, Person
from ledger.store.lending import groups

_FROM_BOOK = ("from_book", "as_before")


class LeaveOutArguments(Arguments):
    absent: bool = False
    of_savings: bool = False  # they paid their dues, and saved nothing
    on_a_card: bool = False


class AbsenceArguments(Arguments):
    members: str  # their ids, on a line each
    taken_back: bool = False


def is_not_on_an_open_card(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    if LeaveOutArguments.of(draft).on_a_card:
        # Only the newest open item can be corrected.
        is_newest = any(one.borrower == draft.borrower for item in ctx.open_items[-1:] for one in item.drafts)
        key = "group.take_off_the_card" if is_newest else "group.still_on_the_card"
        yield Refused(say(key, borrower=ctx.borrower(draft), id=draft.borrower))


def absences_among(drafts: Sequence[Draft], day: date | None) -> list[Draft]:
    absent = [str(one.borrower) for one in drafts if one.type == LEAVE_OUT and LeaveOutArguments.of(one).absent]
    members = "\n".join(dict.fromkeys(absent))
    return [Draft(type=RecordAbsence.type, date=day, details={"members": members})] if absent else []


class LeaveOut(CommandAction):
    """Never performed: it is asked about like any draft, and then tells a meeting whom to pass over."""

    type = LEAVE_OUT
    arguments = LeaveOutArguments
    roles = STAFF
    checks = (is_not_on_an_open_card, checks.borrower_is_theirs, checks.needs("borrower"))

    def parse(self, note: Note, ctx: TurnContext) -> Sequence[Draft]:
        is_absence = mentions("group.absent", note.text)
        if note.sums or not (note.of("borrower") and ctx.sender.is_staff):
            return []
        if not (is_absence or mentions("group.unpaid", note.text)):
            return []
        return self._still_on_a_card(note, ctx) or (self._missed_a_meeting(note, ctx) if is_absence else [])

    def _still_on_a_card(self, note: Note, ctx: TurnContext) -> list[Draft]:
        """As in "sorry, Mary was absent", while the meeting's card still books her."""
        named = {one for span in note.of("borrower") for one in span.value}
        cards = [item.drafts for item in ctx.open_items if item.kind == "card"]
        dues = [one for drafts in cards for one in drafts if any(flag.kind in _FROM_BOOK for flag in one.flags)]
        theirs = [draft.borrower for draft in dues if draft.borrower in named]
        if not theirs or reading.read_by_grammar(note).drafts:
            return []
        return [Draft(type=self.type, borrower=theirs[0], details={"on_a_card": "yes"})]

    def _missed_a_meeting(self, note: Note, ctx: TurnContext) -> list[Draft]:
        """As in "Peter and Mary were absent from the Tumaini meeting", and nothing more."""
        group = group_in(note.text, ctx)
        is_of_a_meeting = group or mentions("group.meeting", note.text)
        if (
            not is_of_a_meeting
            or "?" in note.text
            or words_beside(note.text, [*note.spans, *filter(None, [group])], *KNOWN)
        ):
            return []
        named = [span for span in note.of("borrower") if not (group and group.start <= span.start < group.end)]
        absent = [Draft(type=self.type, details={"absent": "yes"}, **borrower_fields([one])) for one in named]
        absent[:1] = [with_day_and_code(first, note.of("date")[:1]) for first in absent[:1]]
        return [among(member_ids(group, ctx), draft, note) for draft in absent]

    def rework(self, drafts: tuple[Draft, ...], ctx: TurnContext) -> tuple[Draft, ...]:
        """Only where there is no meeting, which would have taken these."""
        if drafts[0].type != self.type:
            return drafts
        return *absences_among(drafts, drafts[0].date), *(draft for draft in drafts if draft.type != self.type)

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        raise AssertionError("a member was left out of no meeting")


def _absentees(draft: Draft, ctx: TurnContext) -> list[Person]:
    return [ctx.borrower(draft.settled(borrower=one)) for one in AbsenceArguments.of(draft).members.splitlines()]


class RecordAbsence(CommandAction):
    """Also its own undoing."""

    type = "record_absence"
    arguments = AbsenceArguments
    roles = STAFF
    safe_if_forged = True
    checks = (checks.needs(), checks.paid_on_a_past_day)
    rules = (always_a_card,)

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        key = "group.present_card" if AbsenceArguments.of(draft).taken_back else "group.absent_card"
        return [say(key, members=", ".join(map(str, _absentees(draft, ctx))), day=draft.date)]

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> Draft | None:
        assert draft.date is not None
        is_absent = not AbsenceArguments.of(draft).taken_back
        for member in _absentees(draft, ctx):
            (groups.mark_absent if is_absent else groups.mark_present)(uow.conn, member.id, draft.date)
            uow.trail.record("absence" if is_absent else "absence_reversal", borrower=member.id, date=draft.date)
            for reader in (ctx.sender, member):
                uow.tell(reader, say("group.absent" if is_absent else "group.present", borrower=member, day=draft.date))
        return draft.settled(flags=()).with_details(taken_back="yes") if is_absent else None


ACTIONS = (LeaveOut, RecordAbsence)
