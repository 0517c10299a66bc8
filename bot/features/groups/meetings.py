"""A meeting in one message: "Tumaini all paid except Mary 300, Peter absent"."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

import regex

from bot.actions.command import CommandAction
from bot.core.unit_of_work import UnitOfWork
from bot.features.groups.meeting_parser import KNOWN, LEAVE_OUT, is_denied, read_meeting
from bot.features.groups.splits import SPLIT, total_of
from bot.features.savings.parser import DEPOSIT, REPAYMENT, entries
from config.commands.words import blanked, mentions, words, words_beside
from config.replies import say
from graphs import checks, reading
from graphs.catalogue.arguments import (
    Arguments,
    Branch,
    Day,
    Group,
)
from graphs.catalogue.groups import Named, among, group_in, group_like, member_ids
from graphs.context import TurnContext
from graphs.findings import Choice, Finding, Missing, Refused
from graphs.reading.note import Note
from ledger.drafts import Doubt, Draft
from ledger.people import STAFF
from ledger.proposals import Question
from ledger.store.lending import rounds


class LeaveOutArguments(Arguments):
    on_a_card: bool = False


class MeetingArguments(Arguments):
    group: Group = ""
    branch: Branch = ""
    date: Day = None
    each: Decimal | None = None  # what every member paid on their loan
    savings: Decimal | None = None
    fee: Decimal | None = None
    bare_sum: bool = False  # the draft's sum may be each member's or the total
    as_one: bool = False  # the group made one payment
    unsaid: str = ""  # what the note lacks


def is_not_on_an_open_card(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    if LeaveOutArguments.of(draft).on_a_card:
        yield Refused(say("group.still_on_the_card", borrower=ctx.borrower(draft)))


class LeaveOut(CommandAction):
    """Never performed: it is asked about like any draft, and then only tells the meeting whom to pass over."""

    type = LEAVE_OUT
    arguments = LeaveOutArguments
    roles = STAFF
    checks = (is_not_on_an_open_card, checks.borrower_is_theirs, checks.needs("borrower"))

    def parse(self, note: Note, ctx: TurnContext) -> Sequence[Draft]:
        """As in "sorry, Mary was absent", while the meeting's card still books her."""
        named = {one for span in note.of("borrower") for one in span.value}
        if not named or note.sums or not ctx.sender.is_staff or not mentions("group.absent", note.text):
            return []
        cards = [item.drafts for item in ctx.open_items[-1:] if item.kind == "card"]
        dues = [one for drafts in cards for one in drafts if any(flag.kind == "from_book" for flag in one.flags)]
        theirs = [draft.borrower for draft in dues if draft.borrower in named]
        if not theirs or reading.read_by_grammar(note).drafts:
            return []
        return [Draft(type=self.type, borrower=theirs[0], details={"on_a_card": "yes"})]

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        raise AssertionError("a member was left out of no meeting")


def nothing_is_unsaid(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """A card for everybody's full dues would be a guess, and an easy one to confirm."""
    if unsaid := MeetingArguments.of(draft).unsaid or ("" if MeetingArguments.of(draft).group else "group"):
        yield Refused(say(f"group.no_{unsaid}"))


def sum_is_each_or_all(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """As in "all paid 500"."""
    if "bare_sum" in draft.details:
        each, in_all = (Choice(say(f"group.{way}"), _bare_sum_as(way, draft)) for way in ("each", "in_all"))
        yield Missing("amount", say("group.each_or_all", amount=draft.amount), (each, in_all))


def _bare_sum_as(way: str, meeting: Draft) -> dict[str, object]:
    details = {name: value for name, value in meeting.details.items() if name != "bare_sum"}
    return (
        {"amount": None, "details": details | {"each": str(meeting.amount)}} if way == "each" else {"details": details}
    )


def nothing_is_due(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    yield Refused(say("group.nothing_due", group=draft.details["group"]))


class Meeting(CommandAction):
    """It becomes a repayment for each member, so it is still itself at the rules only if there is none."""

    type = "group_meeting"
    description = "A whole group paid at its meeting"
    arguments = MeetingArguments
    has_a_grammar = True
    roles = STAFF
    checks = (nothing_is_unsaid, sum_is_each_or_all, checks.needs(), checks.paid_on_a_past_day)
    rules = (nothing_is_due,)

    def parse(self, note: Note, ctx: TurnContext) -> Sequence[Draft]:
        if not ctx.sender.is_staff or "?" in note.text:
            return []
        all_paid = words("group.all_paid").search(note.text)
        verb = all_paid or _paid_as_one(note)
        if verb is None:
            return _members_by_name(note, ctx)
        if is_denied(note, verb):
            return []
        named = group_in(note.text, ctx) or (all_paid and group_like(note, ctx))
        if not named:
            is_a_meeting = all_paid and mentions("group.except", note.text[verb.end() :])
            is_a_meeting = is_a_meeting and all(span.start > verb.start() for span in note.of("borrower"))
            return [Draft(type=self.type, details={"unsaid": "group"})] if is_a_meeting else []
        if not (all_paid or _is_the_payer(named, note, verb)):
            return _members_by_name(note, ctx)
        details = {"branch": named.branch, "group": named.group} | ({} if all_paid else {"as_one": "yes"})
        rest = reading.preparse(blanked(note.text, [(named.start, named.end)]), note.scene)
        return read_meeting(Draft(type=self.type, details=details), rest, verb.span(), member_ids(named, ctx))

    def answer(self, note: Note, drafts: tuple[Draft, ...], question: Question) -> tuple[Draft, ...] | None:
        meeting, *exceptions = drafts
        ways = [way for way, said in (("each", "group.each"), ("in_all", "group.total")) if mentions(said, note.text)]
        if "bare_sum" not in meeting.details or len(ways) != 1 or note.of("borrower"):
            return super().answer(note, drafts, question)
        meeting = meeting.settled(amount=note.sums[0]) if note.sums else meeting
        return meeting.settled(**_bare_sum_as(ways[0], meeting)), *exceptions

    def rework(self, drafts: tuple[Draft, ...], ctx: TurnContext) -> tuple[Draft, ...]:
        meeting, *exceptions = drafts
        assert meeting.date is not None
        members = rounds.members(ctx.db, meeting.details["branch"], meeting.details["group"])
        excepted = {draft.borrower for draft in exceptions}
        loans = rounds.open_loans_of(ctx.db, members)
        common = Draft(type=REPAYMENT, date=meeting.date, flags=meeting.flags)
        theirs, paid = [loan for loan in loans if loan.borrower not in excepted and not loan.is_reported_dead], []
        if each_paid := meeting.details.get("each"):  # once a member, who is asked about if they have two loans
            paid = [
                common.settled(borrower=one, amount=each_paid)
                for one in dict.fromkeys(loan.borrower for loan in theirs)
            ]
        for loan in () if each_paid else theirs:
            if due := min(loan.position(meeting.date).due_now, ctx.position(loan).due_now):
                paid.append(common.settled(borrower=loan.borrower, loan=loan.id, amount=due.major).flagged("from_book"))
        payers = dict.fromkeys(draft.borrower for draft in paid)
        for kind in meeting.details.keys() & {"savings", "fee"}:
            each = common.settled(type=DEPOSIT, amount=meeting.details[kind], details={"kind": kind})
            paid += [each.settled(borrower=payer) for payer in payers]
        paid += [
            draft.settled(date=meeting.date) if draft.type == REPAYMENT and draft.date == ctx.today else draft
            for draft in exceptions
            if draft.type != LeaveOut.type
        ]
        if not total_of(paid):
            return drafts
        paid.sort(key=lambda draft: draft.type == "schedule_follow_up")
        passed_over = {loan.borrower for loan in loans} - {draft.borrower for draft in paid if draft.type == REPAYMENT}
        left_out = ", ".join(str(member) for member in members if member.id in passed_over)
        if left_out:
            paid[0] = paid[0].flagged("left_out", left_out)
        elif sum(draft.type in (REPAYMENT, DEPOSIT) for draft in paid) == 1:
            paid[0] = paid[0].flagged("from_book")  # a meeting always gets a card, as several entries do anyway
        if meeting.amount or meeting.reference:
            whole = meeting.amount or total_of(paid)
            if meeting.reference or "as_one" in meeting.details:
                paid.append(Draft(type=SPLIT, amount=whole, reference=meeting.reference))
            elif whole != total_of(paid):
                paid[0] = paid[0].settled(doubts=(Doubt(field="total", kind="total", said=str(whole)),))
        return tuple(paid)

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        raise AssertionError("a meeting was not turned into its repayments")


def _paid_as_one(note: Note) -> regex.Match[str] | None:
    """The verb of "Tumaini paid 7,150" or "Tumaini paid in full", where no member is named but as an exception."""
    verb = words("group.paid_as_one").search(note.text)
    excepting = words("group.except").search(note.text)
    heading = note.text[: excepting.start()] if excepting else note.text
    if not verb or any(span.start < len(heading) for span in note.of("borrower")):
        return None
    return verb if note.sums or mentions("group.in_full", heading) else None


def _is_the_payer(named: Named, note: Note, verb: regex.Match[str]) -> bool:
    """It is not in "Zawadi of Tumaini paid 500", and "Tumaini paid 500 for the hall" is no meeting."""
    heading = words("group.except").split(blanked(note.text, [(named.start, named.end)]))[0]
    return named.end <= verb.start() and not words_beside(heading, note.spans, *KNOWN, "group.in_full")


def _members_by_name(note: Note, ctx: TurnContext) -> Sequence[Draft]:
    """A list under a group's name is an ordinary list, but its "Mary" is the group's Mary."""
    people = note.of("borrower")
    is_in_doubt = note.sums and any(len(span.value) > 1 for span in people)
    heading = note.text[: people[0].start] if is_in_doubt else ""
    named = group_in(heading, ctx) if words_beside(heading, note.spans, *KNOWN) else None
    if named is None or not reading.read_by_grammar(note).sure:
        return []
    read, members = entries(note), member_ids(named, ctx)
    narrowed = tuple(among(members, draft, note) for draft in read)
    return narrowed if narrowed != read else []


ACTIONS = (Meeting, LeaveOut)
