"""Reading a meeting: what holds for everybody, and then an exception for each person who is named."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import pairwise

import regex

from bot.actions.command import borrower_fields, every_sum
from bot.features.groups.meeting_verbs import ALL_PAID, THE_REST_PAID, without_verbs
from bot.features.savings.parser import DEPOSIT, PAUSE, REPAYMENT, entries, extras_in, understanding
from config.commands.words import blanked, mentions, wordings, words, words_beside
from graphs import reading
from graphs.catalogue.groups import among
from graphs.catalogue.stated import currency_of, with_day_and_code
from graphs.reading.note import Note
from ledger.drafts import Doubt, Draft

LEAVE_OUT, PROMISE = "leave_out", "schedule_follow_up"
OWN_DAY = "own_day"  # in an exception's details: its day was said, and so is not the meeting's
JOINT = regex.compile(rf"{PAUSE.pattern}|{wordings('group.and')}", regex.IGNORECASE)
KNOWN = tuple(f"group.{key}" for key in ("all_paid", "except", "and", "around", "absent", "unpaid", "total", "each"))
_SAID = ("group.in_full", "group.some_day", "group.kind", "group.everyone", "savings.put_in", "savings.other")
_NOT_THE_DUES = ("group.in_part", "group.short", "savings.savings", "savings.fee")


def read_meeting(meeting: Draft, note: Note, verb: tuple[int, int], members: list[str]) -> list[Draft]:
    """`note` is without the groups' names, and `verb` is where it says that they paid."""
    note, start = _exceptions_last(note, *verb)
    excepting = [found.start() for found in words("group.except").finditer(note.text, start)]
    pauses = [found.start() for found in PAUSE.finditer(note.text, start)]
    cut = min([*excepting, *pauses, *(span.start for span in note.of("borrower")), len(note.text)])
    meeting = with_heading(meeting, reading.preparse(note.text[:cut], note.scene))
    exceptions, unread, is_excepted = list[Draft](), list[str](), False
    for text in _with_shared_words(list(_pieces(note, cut)), note):
        is_excepted |= mentions("group.except", text)
        piece = reading.preparse(words("group.except").sub(" ", text).strip(" ,.;\n"), note.scene)
        if piece.of("borrower") or _names_a_stranger(piece, is_first=is_excepted and not exceptions):
            read = read_exception(piece, is_excepted)
            exceptions += [among(members, draft, piece) for draft in read]
            if not is_excepted and _is_left_out_on_a_guess(read, piece):
                unread.append(piece.text)
        else:
            meeting = with_heading(meeting, piece, is_last=True)
    if excepting and not exceptions:
        meeting = meeting.with_details(unsaid="names")  # "all paid except two"
    return [meeting.flagged("not_understood", " ".join(unread)) if unread else meeting, *exceptions]


def _is_left_out_on_a_guess(read: Sequence[Draft], piece: Note) -> bool:
    """As in "all paid, Grace covered for Peter"."""
    is_said = any(mentions(f"group.{key}", piece.text) for key in ("absent", "unpaid", "no_savings"))
    return [draft.type for draft in read] == [LEAVE_OUT] and not is_said


def as_savings(exception: Draft) -> Draft:
    """Where everybody only saved, the 50 of "except Mary 50" is savings too."""
    is_plain = exception.type == REPAYMENT and not mentions("savings.loan", exception.quote)
    return exception.settled(type=DEPOSIT).with_details(kind="savings") if is_plain else exception


def _exceptions_last(note: Note, start: int, end: int) -> tuple[Note, int]:
    """As in "Mary 300, the rest paid" or "Sunita ko chhodkar sabne diya". Also gives where the verb now ends."""
    are_excepted = words("group.except").search(note.text, 0, start) or THE_REST_PAID.match(note.text, start)
    if not are_excepted and not any(span.start < start for span in note.of("borrower")):
        return note, end
    days = [span for span in note.of("date") if span.end <= start][:1]
    days = [day for day in days if not words_beside(note.text[: day.start], (), *KNOWN)]
    heading = "".join(f"{day.text} " for day in days) + note.text[start:end]
    first = words("group.except").sub(" ", note.text[days[0].end if days else 0 : start])
    joint = "except" if are_excepted else ","
    return reading.preparse(f"{heading}{note.text[end:]} {joint} {first}", note.scene), len(heading)


def with_heading(meeting: Draft, heading: Note, is_last: bool = False) -> Draft:
    """What holds for everybody: the day, a code, the total, and a sum, savings or fees from each."""
    heading = reading.preparse(without_verbs(heading.text), heading.scene)
    if meeting.currency in (None, heading.scene.country.currency):
        meeting = meeting.settled(currency=currency_of(heading, heading.of("sum")))
    extras = [(one, one.sum.value) for one in extras_in(heading) if one.sum and one.sum.value is not None]
    for extra, amount in extras:
        meeting = meeting.with_details(**{extra.kind: str(amount + Decimal(meeting.details.get(extra.kind, 0)))})
    heading = reading.preparse(blanked(heading.text, ((one.start, one.end) for one, _ in extras)), heading.scene)
    text = heading.text
    meeting = with_day_and_code(meeting, heading.spans)
    is_each = mentions("group.each", text)
    sums = [one for one in every_sum(heading) if is_each or one in heading.spans or not one.value]
    for since, this in zip([0, *(one.end for one in sums)], sums, strict=False):
        is_total = mentions("group.total", text[since : this.start]) or "each" in meeting.details
        if not this.value:  # a zero, or a figure that is no sum
            meeting = meeting.with_details(**{"unsaid": "sums"} if regex.search("[1-9]", this.text) else {"each": "0"})
        elif is_each and _is_for_something_else(text[since : this.start], text[this.end :]):
            meeting = meeting.with_details(other=str(this.value))
        elif is_each and not is_total:
            meeting = meeting.with_details(each=str(this.value))
        else:
            meeting = meeting.settled(amount=this.value)
            is_plain = is_last or is_total or meeting.reference or "as_one" in meeting.details
            meeting = meeting if is_plain or mentions("group.total", text) else meeting.with_details(bare_sum="yes")
    is_nil = not (is_last or sums or mentions("group.absent", text)) and mentions("group.unpaid", text)
    if is_nil or (extras and not sums and mentions("group.only", text)):
        meeting = meeting.with_details(each="0")
    days = tuple(dict.fromkeys(str(span.value) for span in heading.of("date") if span.value))
    if len(days) > 1 or mentions("group.some_day", text):
        meeting = meeting.settled(date=None, doubts=(Doubt(field="date", kind="ambiguous", choices=days),))
    has_no_shares = extras and not sums and mentions("group.total", text) and not meeting.reference
    if has_no_shares or (any(mentions(key, text) for key in _NOT_THE_DUES) and "each" not in meeting.details):
        meeting = meeting.with_details(unsaid="sums")
    unread = words_beside(text, (*heading.spans, *sums), *KNOWN, *_SAID)
    unread += [code.text for code in heading.of("reference") if code.value != meeting.reference]
    return meeting.flagged("not_understood", " ".join(unread)) if unread else meeting


def _is_for_something_else(before: str, after: str) -> bool:
    """As the 50 is in "all paid plus 50 each", or in "50 welfare each"."""
    is_added = any(found.end() == len(before.rstrip()) for found in words("savings.on_top").finditer(before))
    is_labelled = words("savings.other").match(words("group.each").sub("", after).lstrip())
    return bool(is_labelled) or (is_added and not mentions("savings.loan", after))


def _pieces(note: Note, start: int) -> Iterator[str]:
    """One for each person. Savings stay with the name before them, and so does a sum that names nobody."""
    cuts = {start, len(note.text), *(found.start() for found in JOINT.finditer(note.text, start))}
    for last, this in pairwise(span for span in note.of("borrower") if span.start >= start):
        between = note.text[last.end : this.start]
        is_its_own_id = set(last.value) & set(this.value) and not between.strip(" (")
        cuts |= set() if is_its_own_id or JOINT.search(between) else {this.start}
    held = ""
    for text in (note.text[left:right] for left, right in pairwise(sorted(cuts))):
        piece = reading.preparse(text, note.scene)
        is_for_all = mentions("group.total", text) or mentions("group.each", text)
        if held and (is_for_all or piece.of("borrower") or _names_a_stranger(piece, is_first=False)):
            yield held
            held = ""
        held += text
    yield held


def _with_shared_words(texts: list[str], note: Note) -> list[str]:
    """In "Mary and Peter 500 each" or "Mary and Peter absent", what follows Peter holds for Mary too."""
    shared = ""
    for at in reversed(range(len(texts))):
        named = reading.preparse(texts[at], note.scene).of("borrower")
        if named and not words_beside(texts[at], named, "group.except", "group.and"):
            texts[at] += shared
        else:
            is_absence = mentions("group.absent", texts[at]) and words("group.and").match(texts[at].lstrip())
            shared = texts[at][named[-1].end :] if named and (is_absence or mentions("group.each", texts[at])) else ""
    return texts


def _unknown_words(piece: Note) -> list[str]:
    labels = ("savings.savings", "savings.fee", "savings.tax", "savings.part_of", "group.also")
    text = ALL_PAID.sub(lambda found: " " * len(found[0]), piece.text)
    return words_beside(text, (*piece.spans, *every_sum(piece)), *KNOWN, *labels, "savings.other", "group.present")


def _names_a_stranger(piece: Note, is_first: bool) -> bool:
    """Somebody whom the book does not know must be asked about, or the member who was meant would be booked."""
    unknown = [] if mentions("group.all_or_none", piece.text) else _unknown_words(piece)
    is_an_exception = (
        is_first or piece.sums or any(mentions(f"group.{key}", piece.text) for key in ("absent", "unpaid"))
    )
    return bool(unknown) and bool(is_an_exception or (len(unknown) == 1 and unknown[0].istitle()))


def read_exception(piece: Note, is_excepted: bool) -> Sequence[Draft]:
    """Savings or a fee come on top of the member's dues, unless they follow "except" or are all that was paid."""
    text, named, sums = piece.text, piece.of("borrower"), [one.value for one in every_sum(piece) if one.value]
    paid = whose(piece).settled(currency=currency_of(piece, piece.of("sum")))
    left_out = paid.settled(type=LEAVE_OUT, details={"absent": "yes"} if mentions("group.absent", text) else {})
    has_no_dues = bool(left_out.details)
    if named and mentions("group.present", text) and not (sums or is_excepted or _says_more(piece, "group.present")):
        return []
    if mentions("group.no_savings", text):
        rest = reading.preparse(words("group.no_savings").sub(" ", text), piece.scene)
        says_more = _says_more(piece, "group.no_savings") or not named
        return read_exception(rest, is_excepted) if says_more else [left_out.with_details(of_savings="yes")]
    is_on_top = mentions("group.also", text) and not mentions("group.only", text)
    read = entries(reading.preparse(words("group.each").sub(" ", text), piece.scene)) if named else ()
    read = tuple(understanding(one, "group.who") for one in read)
    read = tuple(one for one in read if one.type == PROMISE or (one.type in (REPAYMENT, DEPOSIT) and sums))
    is_unexplained = not is_excepted and (is_on_top or not piece.sums)  # "Grace also 200", "Grace 50 welfare"
    if len(sums) == 1 and all(one.type == REPAYMENT for one in read):
        if is_unexplained or extras_in(piece):
            read = (paid.settled(type=DEPOSIT, amount=sums[0], details={"kind": "unknown"}),)
        else:  # of "200 short", the whole sum is asked for
            read = (paid,) if mentions("group.short", text) else read or (paid.settled(amount=sums[0]),)
    if read and all(one.type == DEPOSIT for one in read):
        read = tuple(one.with_details(on_top="yes") if is_on_top else one for one in read)
        has_no_dues |= not is_on_top and (is_excepted or mentions("group.only", text))
    has_paid = mentions("group.paid", text) and not mentions("group.unpaid", text) and "0" not in text.split()
    if not read and (sums or has_paid or mentions("group.short", text)):
        read = (paid,)  # an absent member can have sent her money
    read = tuple(one.with_details(**{OWN_DAY: "yes"}) if one.date and one.type != PROMISE else one for one in read)
    return [*read, left_out] if has_no_dues or not read else read


def _says_more(piece: Note, than: str) -> bool:
    return bool(words_beside(piece.text, piece.of("borrower"), than, "group.around", "group.and"))


def whose(piece: Note) -> Draft:
    """A repayment with no sum yet, from whoever these words name."""
    stranger = Doubt(field="borrower", kind="unknown", said=" ".join(_unknown_words(piece)))
    return Draft(type=REPAYMENT, quote=piece.text, **borrower_fields(piece.of("borrower")) or {"doubts": (stranger,)})
