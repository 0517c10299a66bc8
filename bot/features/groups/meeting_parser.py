"""Reading a meeting: what holds for everybody, and then an exception for each person who is named."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import pairwise

import regex

from bot.actions.command import borrower_fields
from bot.features.savings.parser import DEPOSIT, REPAYMENT, entries, extras_in
from config.commands.words import blanked, mentions, wordings, words, words_beside
from graphs import reading
from graphs.catalogue.groups import among
from graphs.reading.note import Note
from ledger.drafts import Doubt, Draft

LEAVE_OUT = "leave_out"
_PAUSE = regex.compile(rf"[;\n]|[,.](?!\d)|{wordings('group.and')}", regex.IGNORECASE)
KNOWN = ("group.all_paid", "group.except", "group.and", "group.around", "group.absent", "group.total", "group.each")
_SAID = ("group.in_full", "group.some_day")
_NOT_THE_DUES = ("group.in_part", "group.short", "savings.savings", "savings.fee")


def is_denied(note: Note, verb: regex.Match[str]) -> bool:
    return mentions("group.not_so", _PAUSE.split(note.text[: verb.start()])[-1])


def read_meeting(meeting: Draft, note: Note, verb: tuple[int, int], members: list[str]) -> list[Draft]:
    """`note` is without the group's name, and `verb` is where it says that they paid."""
    note, start = _exceptions_last(note, *verb)
    excepting = [found.start() for found in words("group.except").finditer(note.text, start)]
    pauses = [found.end() for found in _PAUSE.finditer(note.text, start) if found[0] in ",;.\n"]
    cut = min([*excepting, *pauses, *(span.start for span in note.of("borrower")), len(note.text)])
    meeting = _with_heading(meeting, reading.preparse(note.text[:cut], note.scene))
    exceptions = list[Draft]()
    for piece in _pieces(note, cut):
        is_first = bool(excepting) and not exceptions
        if piece.of("borrower") or _names_a_stranger(piece, is_first):
            read = [among(members, draft, piece) for draft in _exception(piece)]
            exceptions = _with_the_same_sum(exceptions, read[0], piece) + read
        else:
            meeting = _with_heading(meeting, piece, is_last=True)
    if excepting and not exceptions:
        meeting = meeting.with_details(unsaid="names")  # "all paid except two"
    return [meeting, *exceptions]


def _exceptions_last(note: Note, start: int, end: int) -> tuple[Note, int]:
    """Hindi names them first, as in "Sunita ko chhodkar sabne diya". Also gives where the verb now ends."""
    excepting = words("group.except").search(note.text, 0, start)
    if not excepting and not any(span.start < start for span in note.of("borrower")):
        return note, end
    days = [span for span in note.of("date") if span.end <= start][:1]
    days = [day for day in days if not words_beside(note.text[: day.start], (), *KNOWN)]
    heading = "".join(f"{day.text} " for day in days) + note.text[start:end]
    first = words("group.except").sub(" ", note.text[days[0].end if days else 0 : start])
    joint = excepting[0] if excepting else ","
    return reading.preparse(f"{heading}{note.text[end:]} {joint} {first}", note.scene), len(heading)


def _with_the_same_sum(earlier: list[Draft], last: Draft, piece: Note) -> list[Draft]:
    """In "Mary and Peter 500 each", Mary's bare name is no absence."""
    shared = list(earlier)
    for at in reversed(range(len(shared) if last.amount and mentions("group.each", piece.text) else 0)):
        if (
            shared[at].type != LEAVE_OUT
            or mentions("group.absent", shared[at].quote)
            or "0" in shared[at].quote.split()
        ):
            break
        shared[at] = shared[at].settled(type=REPAYMENT, amount=last.amount)
    return shared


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
        if not (is_last or "as_one" in meeting.details or meeting.reference or mentions("group.total", words.text)):
            meeting = meeting.with_details(bare_sum="yes")
    if mentions("group.some_day", words.text):
        meeting = meeting.settled(doubts=(Doubt(field="date", kind="ambiguous"),))
    is_not_the_dues = any(mentions(key, words.text) for key in _NOT_THE_DUES)
    if is_not_the_dues and "each" not in meeting.details:
        meeting = meeting.with_details(unsaid="sums")
    return meeting.flagged("unsure") if words_beside(words.text, words.spans, *KNOWN, *_SAID) else meeting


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
    return words_beside(piece.text, piece.spans, *KNOWN, "savings.savings", "savings.fee", "savings.part_of")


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
        return [unread.settled(amount=piece.sums[0]) if piece.sums else unread.settled(type=LEAVE_OUT)]
    read = [
        draft
        for draft in entries(reading.preparse(words("group.each").sub(" ", piece.text), piece.scene))
        if draft.type == "schedule_follow_up" or (draft.type in (REPAYMENT, DEPOSIT) and any(piece.sums))
    ]
    is_absent = mentions("group.absent", piece.text) or not (any(piece.sums) or mentions("group.paid", piece.text))
    return read or [unread.settled(type=LEAVE_OUT) if is_absent else unread]
