"""A meeting in one message: "Tumaini all paid except Mary 300, Peter absent"."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import pairwise

from bot.actions.command import Command, blanked, borrower_fields, other_words
from bot.actions.groups.extras import DEPOSIT, REPAYMENT, entries, extras_in
from bot.actions.groups.splits import SPLIT, total_of
from bot.clerk import Clerk
from bot.duties.groups import among, group_in, member_ids
from config.commands.words import mentions, wordings, words
from config.replies import say
from graphs import checks, reading
from graphs.desk import Desk
from graphs.findings import Finding, Refused
from graphs.reading.note import Note
from ledger.drafts import Doubt, Draft
from ledger.people import STAFF
from ledger.store import rounds

_PAUSE = re.compile(rf"[;\n]|[,.](?!\d)|{wordings('group.and')}", re.IGNORECASE)
_KNOWN = ("group.all_paid", "group.except", "group.and", "group.around", "group.absent", "group.total", "group.each")


class LeaveOut(Command):
    """Never performed: it is asked about like any draft, and then only tells the meeting whom to pass over."""

    type = "leave_out"
    roles = STAFF
    checks = (checks.borrower_is_theirs, checks.needs("borrower"))

    def perform(self, draft: Draft, desk: Desk, clerk: Clerk) -> None:
        raise AssertionError("a member was left out of no meeting")


def nothing_is_due(draft: Draft, desk: Desk) -> Iterator[Finding]:
    yield Refused(say("group.nothing_due", group=draft.details["group"]))


class Meeting(Command):
    """It becomes a repayment for each member, so it is still itself at the rules only if there is none."""

    type = "group_meeting"
    roles = STAFF
    checks = (checks.needs(), checks.paid_on_a_past_day)
    rules = (nothing_is_due,)

    def hear(self, note: Note, desk: Desk) -> Sequence[Draft]:
        all_paid = words("group.all_paid").search(note.text) if desk.sender.is_staff and "?" not in note.text else None
        if not all_paid or mentions("group.not_so", _PAUSE.split(note.text[: all_paid.start()])[-1]):
            return []
        named = group_in(note.text, desk)
        if named is None:
            return []
        note = reading.preparse(blanked(note.text, [(named.start, named.end)]), note.scene)
        excepting = [found.start() for found in words("group.except").finditer(note.text, all_paid.end())]
        cut = min([*excepting, *(span.start for span in note.of("borrower")), len(note.text)])
        cut = min([cut, *(found.end() for found in _PAUSE.finditer(note.text, all_paid.end()) if found[0] in ",;.\n")])
        meeting = Draft(type=self.type, details={"branch": named.branch, "group": named.group})
        meeting = _with_heading(meeting, reading.preparse(note.text[:cut], note.scene))
        members, exceptions = member_ids(named, desk), list[Draft]()
        for piece in _pieces(note, cut):
            if piece.of("borrower") or _names_a_stranger(piece, is_first=bool(excepting) and not exceptions):
                exceptions += [among(members, draft, piece) for draft in _exception(piece)]
            else:
                meeting = _with_heading(meeting, piece, is_last=True)
        return [meeting, *exceptions]

    def rework(self, drafts: tuple[Draft, ...], desk: Desk) -> tuple[Draft, ...]:
        meeting, *exceptions = drafts
        assert meeting.date is not None
        members = rounds.members(desk.db, meeting.details["branch"], meeting.details["group"])
        excepted = {draft.borrower for draft in exceptions}
        loans = rounds.open_loans_of(desk.db, members)
        common = Draft(type=REPAYMENT, date=meeting.date, flags=meeting.flags)
        paid = []
        for loan in (loan for loan in loans if loan.borrower not in excepted):
            due = min(loan.position(meeting.date).due_now, desk.position(loan).due_now)
            if "each" in meeting.details:
                paid.append(common.settled(borrower=loan.borrower, loan=loan.id, amount=meeting.details["each"]))
            elif due:
                paid.append(common.settled(borrower=loan.borrower, loan=loan.id, amount=due.major).flagged("from_book"))
        payers = dict.fromkeys(draft.borrower for draft in paid)
        for kind in meeting.details.keys() & {"savings", "fee"}:
            each = common.settled(type=DEPOSIT, amount=meeting.details[kind], details={"kind": kind})
            paid += [each.settled(borrower=payer) for payer in payers]
        paid += [
            draft.settled(date=meeting.date) if draft.type == REPAYMENT and draft.date == desk.today else draft
            for draft in exceptions
            if draft.type != LeaveOut.type
        ]
        if not total_of(paid):
            return drafts
        paid.sort(key=lambda draft: draft.type == "schedule_follow_up")
        passed_over = {loan.borrower for loan in loans} - {draft.borrower for draft in paid if draft.type == REPAYMENT}
        left_out = ", ".join(str(member) for member in members if member.id in passed_over)
        paid[0] = paid[0].flagged("left_out", left_out) if left_out else paid[0].flagged("from_book")
        if meeting.amount or meeting.reference:
            whole = meeting.amount or total_of(paid)
            if meeting.reference:
                paid.append(Draft(type=SPLIT, amount=whole, reference=meeting.reference))
            elif whole != total_of(paid):
                paid[0] = paid[0].settled(doubts=(Doubt(field="total", kind="total", said=str(whole)),))
        return tuple(paid)

    def perform(self, draft: Draft, desk: Desk, clerk: Clerk) -> None:
        raise AssertionError("a meeting was not turned into its repayments")


def _with_heading(meeting: Draft, words: Note, is_last: bool = False) -> Draft:
    """What holds for everybody: the day, a code, the total, and a sum or savings from each."""
    extras = [extra for extra in extras_in(words) if extra.sum and extra.sum.value]
    meeting = meeting.with_details(**{extra.kind: str(extra.sum and extra.sum.value) for extra in extras})
    words = reading.preparse(blanked(words.text, ((extra.start, extra.end) for extra in extras)), words.scene)
    meeting = meeting.settled(**{span.kind: span.value for span in words.spans if span.kind in ("date", "reference")})
    if words.sums and mentions("group.each", words.text) and not is_last:
        meeting = meeting.with_details(each=str(words.sums[0]))
    elif words.sums:
        meeting = meeting.settled(amount=Decimal(words.sums[-1]))
    return meeting.flagged("unsure") if other_words(words.text, words.spans, *_KNOWN) else meeting


def _pieces(note: Note, start: int) -> Iterator[Note]:
    """One for each person. Savings stay with the name before them, and so does a sum that names nobody."""
    named = [span for span in note.of("borrower") if span.start >= start]
    # An id beside its own name starts no new piece.
    firsts = [
        this.start
        for last, this in pairwise([None, *named])
        if this
        and not (last and set(last.value) & set(this.value) and not note.text[last.end : this.start].strip(" ("))
    ]
    pauses = [found.start() for found in _PAUSE.finditer(note.text, start)]
    cuts = sorted({start, *pauses, len(note.text)})
    cuts = sorted(
        {*cuts, *(at for left, right in pairwise(cuts) for at in [one for one in firsts if left <= one < right][1:])}
    )
    texts: list[str] = []
    for text in (note.text[left:right] for left, right in pairwise(cuts)):
        piece = reading.preparse(text, note.scene)
        is_its_own = piece.of("borrower") or mentions("group.total", text) or _names_a_stranger(piece, is_first=False)
        if texts and not is_its_own and not mentions("group.each", text):
            texts[-1] += text
        else:
            texts.append(text)
    for text in texts:
        yield reading.preparse(words("group.except").sub(" ", text).strip(" ,.;\n"), note.scene)


def _unknown_words(piece: Note) -> list[str]:
    return other_words(piece.text, piece.spans, *_KNOWN, "savings.savings", "savings.fee", "savings.part_of")


def _names_a_stranger(piece: Note, is_first: bool) -> bool:
    """Somebody whom the book does not know must be asked about, or the member who was meant would be booked."""
    unknown = _unknown_words(piece)
    is_an_exception = is_first or piece.sums or mentions("group.absent", piece.text)
    return bool(unknown) and bool(is_an_exception or (len(unknown) == 1 and unknown[0].istitle()))


def _exception(piece: Note) -> Sequence[Draft]:
    who = borrower_fields(piece.spans) or {
        "doubts": (Doubt(field="borrower", kind="unknown", said=" ".join(_unknown_words(piece))),)
    }
    unread = Draft(type=REPAYMENT, quote=piece.text, **who)
    if mentions("group.short", piece.text):
        return [unread]
    if not piece.of("borrower"):
        return [unread.settled(amount=piece.sums[0]) if piece.sums else unread.settled(type=LeaveOut.type)]
    read = [
        draft
        for draft in entries(piece)
        if draft.type == "schedule_follow_up" or (draft.type in (REPAYMENT, DEPOSIT) and any(piece.sums))
    ]
    is_absent = mentions("group.absent", piece.text) or not (any(piece.sums) or mentions("group.paid", piece.text))
    return read or [unread.settled(type=LeaveOut.type) if is_absent else unread]


ACTIONS = (Meeting, LeaveOut)
