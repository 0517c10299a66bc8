"""Reading savings and fees out of a note, so that the reader sees only what is for the loan."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple, get_args

import regex

from bot.actions.command import borrower_fields, every_sum
from config.commands.words import blanked, mentions, wordings, words, words_beside
from graphs import reading
from graphs.catalogue.stated import currency_of, with_day_and_code
from graphs.conversation.left_out import sums_left_out
from graphs.reading.note import Note, Span
from ledger.deposits import PaidInKind
from ledger.drafts import Draft

REPAYMENT, DEPOSIT = "record_repayment", "record_deposit"
SMALLEST_FIGURE = 10  # one below it that the reader passed over is a count, as in "2 weeks"
PAUSE = regex.compile(r"[;\n]|[,.](?!\d)")
_JOINT = regex.compile(rf"{PAUSE.pattern}|\+|{wordings('group.and')}", regex.IGNORECASE)
# What "1000 + 200 savings" or "1000 and 200 savings" leaves. It is no "1000+".
_DANGLING_JOINT = regex.compile(rf"(?:\+|{wordings('savings.on_top')})(?= {{3}}|\s*$)", regex.IGNORECASE)
_LABEL = regex.compile(
    rf"(?<!{wordings('savings.another_fee')}\W*)(?:"
    + "|".join(f"(?P<{kind}>{wordings(f'savings.{kind}')})" for kind in get_args(PaidInKind))
    + ")",
    regex.IGNORECASE,
)
_OF_PAYING_IN = ("savings.put_in", "savings.into", "savings.link")


class Extra(NamedTuple):
    """A sum that is not for the loan, with the words that say so."""

    kind: str  # "unknown" for a figure that nothing explains
    sum: Span | None
    start: int
    end: int


def extras_in(note: Note) -> list[Extra]:
    text = note.text
    verbs = {token.start for token in note.tokens if token.has("pay") and token.has("light")}  # Hindi's "ada" is no fee
    labels = [one for one in _LABEL.finditer(text) if one.start() not in verbs and _was_handed_over(text, one.start())]
    sums, extras = every_sum(note) if labels else [], list[Extra]()
    for start, end in pairwise([0, *(joint.end() for joint in _JOINT.finditer(text)), len(text)]):
        extras += _paired(note, [label for label in labels if start <= label.start() < end], sums)
    return extras


def _paired(note: Note, labels: list[regex.Match[str]], sums: list[Span]) -> Iterator[Extra]:
    """One phrase's labels. "1100 savings 200" names each sum first, but "200 savings 1100 loan" after."""
    text = note.text
    behind = [next((one for one in sums if _is_linked(note, label.end(), one.start)), None) for label in labels]
    names_first = all(one and not words("savings.loan").match(text[one.end :].lstrip()) for one in behind)
    free = list(sums)
    for label, later in zip(labels, behind, strict=True):
        earlier = next((one for one in free if _is_linked(note, one.end, label.start())), None)
        if (sum_ := later if names_first else earlier or later) and sum_ in free:
            free.remove(sum_)
            yield Extra(str(label.lastgroup), sum_, min(label.start(), sum_.start), max(label.end(), sum_.end))
        elif sums and mentions("savings.part_of", text[: label.start()]):
            yield Extra(str(label.lastgroup), None, *label.span())


def entries(note: Note) -> tuple[Draft, ...]:
    """The reader's drafts, each repayment followed by the savings and fees that came with it."""
    extras = extras_in(note)
    if not extras:
        return reading.read_by_grammar(note).drafts
    total = _grand_total(note, extras)
    codes = {extra: _own_code(note, extra) for extra in extras}
    taken: list[Extra | Span] = [*extras, *total, *(code for own in codes.values() for code in own)]
    text = blanked(note.text, [(one.start, one.end) for one in taken])
    rest = reading.preparse(words("savings.part_of").sub(" ", _DANGLING_JOINT.sub(" ", text)), note.scene)
    owners = [span for extra in extras for span in _owners(note, extra)]
    drafts = [one for one in reading.read_by_grammar(rest).drafts if _says_more(one) or not _is_of(one, owners)]
    figures = [one for one in every_sum(note) if text[one.start : one.end].strip()]
    figures = [one for one in figures if one in note.spans or one.value >= SMALLEST_FIGURE]
    unquoted = [one.settled(flags=()) for one in drafts]
    unread = replace(note, text=text, spans=(*figures, *(one for one in note.spans if one.kind != "sum")))
    extras += [Extra("unknown", one, one.start, one.end) for one in sums_left_out(unread, unquoted)]
    alone = list[Draft]()
    for extra in sorted(extras, key=lambda one: -one.start):
        named = _owners(note, extra)
        for owner in [[one] for one in reversed(named)] if named and mentions("group.each", note.text) else [named]:
            deposit = _deposit_of(note, extra)
            if repaid := [at for at, one in enumerate(drafts) if one.type == REPAYMENT and _is_of(one, owner)]:
                deposit = deposit.with_details(beside="on_top" if total else _beside(note, extra))
                deposit = with_day_and_code(deposit, codes.get(extra, ()))
                drafts.insert(repaid[0] + 1, deposit.settled(borrower=drafts[repaid[0]].borrower))
            else:
                theirs = [span for span in _spans_about(note, owner) if span not in taken]
                deposit = deposit.settled(**borrower_fields(owner))
                alone.insert(0, with_day_and_code(deposit, [*theirs, *codes.get(extra, ())]))
    return *drafts, *alone


def with_the_readers_flags(entry: Draft, note: Note) -> tuple[Draft, ...]:
    """For a note's only entry. Gives nothing if the money went out, as in "give Grace 500 savings"."""
    plain = reading.preparse(_LABEL.sub(" ", note.text), note.scene)
    read = reading.read_by_grammar(plain).drafts
    if read and read[0].type == "send_payment":
        return ()
    unread = " ".join(words_beside(plain.text, (*plain.spans, *every_sum(plain))))
    flags = read[0].flags if read else entry.flagged("not_understood", unread).flags
    return (understanding(entry.settled(flags=flags), *_OF_PAYING_IN),)


def understanding(draft: Draft, *commands: str) -> Draft:
    """The reader knows only plain repayments, and would quote these words, like the "put ... in" of savings."""
    kept = (one for one in draft.flags if one.kind != "not_understood" or words_beside(one.said, (), *commands))
    return draft.settled(flags=tuple(kept))


def headed_list(note: Note) -> tuple[Draft, ...]:
    """In "Savings today: Grace 200, Mary 100", every line is what the heading says."""
    named, label = note.of("borrower"), _LABEL.search(note.text)
    if not (named and label and regex.search(r"[:\n]", note.text[label.end() : named[0].start])):
        return ()
    if mentions("savings.loan", note.text) or not _was_handed_over(note.text, label.start()):
        return ()
    lines = entries(reading.preparse(blanked(note.text, [label.span()]), note.scene))
    as_deposit = {"type": DEPOSIT, "details": {"kind": label.lastgroup}}
    return tuple(line.settled(**as_deposit) if line.type == REPAYMENT else line for line in lines)


def _says_more(draft: Draft) -> bool:
    """All that is left of "Grace paid 200 savings" is "Grace paid", which is no repayment."""
    return bool(draft.amount or draft.doubt_about("amount") or (draft.date and draft.type != REPAYMENT))


def _is_linked(note: Note, start: int, end: int) -> bool:
    """Nothing stands between the sum and its label but words such as "as", or "into Grace's"."""
    gap = note.text[start:end]
    if start > end or _JOINT.search(gap):
        return False
    if words("savings.into").match(gap.lstrip()):
        gap = blanked(note.text, ((one.start, one.end) for one in note.of("borrower")))[start:end]
    elif mentions("savings.source", gap):
        return False
    return not words_beside(gap, (), "savings.part_of", "savings.link", "savings.into", "group.each")


def _was_handed_over(text: str, at: int) -> bool:
    return not mentions("savings.not_handed_over", PAUSE.split(text[:at])[-1] + PAUSE.split(text[at:])[0])


def _grand_total(note: Note, extras: list[Extra]) -> list[Span]:
    """The 1200 of "paid 1200: 1000 loan, 200 savings"."""
    sums = [span for span in every_sum(note) if span.value]
    is_itemised = len(sums) == len(extras) + 2 and len(note.of("borrower")) == 1
    return sums[:1] if is_itemised and sums[0].value == sum(span.value for span in sums[1:]) else []


def _owners(note: Note, extra: Extra) -> list[Span]:
    """The last names before it. A note that starts with a sum, as in "200 savings from Grace", names each after."""
    named, sums = note.of("borrower"), every_sum(note)
    before = [span for span in named if span.start < extra.end]
    if not before or sums[0].start < named[0].start:
        return [span for span in named if span.start >= extra.end][:1] or before[-1:]
    since = max((one.end for one in sums if one.end <= before[-1].start), default=0)
    since = max(since, note.text.rfind("\n", 0, before[-1].start))
    return [span for span in before if span.start >= since]


def _is_of(draft: Draft, owners: list[Span]) -> bool:
    doubt = draft.doubt_about("borrower")
    is_named = any(draft.borrower in one.value or (doubt is not None and one.text in doubt.said) for one in owners)
    return is_named or not owners or not (draft.borrower or doubt)


def _spans_about(note: Note, owner: list[Span]) -> list[Span]:
    """Those of the note's heading, and of the owner's own line."""
    starts = [span.start for span in note.of("borrower")]
    first = owner[0].start if owner else 0
    last = next((at for at in starts if owner and at > owner[-1].start), len(note.text))
    return [span for span in note.spans if first <= span.start < last or span.start < min(starts, default=0)]


def _own_code(note: Note, extra: Extra) -> list[Span]:
    """The second code of "paid 500 CODE and saved 200 CODE", which is another payment's."""
    codes = [span for span in _spans_about(note, _owners(note, extra)) if span.kind == "reference"]
    end = extra.start + len(_words_of(note, extra))
    own = [code for code in codes if extra.end <= code.start < end]
    return own[:1] if own and codes[0].end <= extra.start else []


def _deposit_of(note: Note, extra: Extra) -> Draft:
    deposit = Draft(type=DEPOSIT, details={"kind": extra.kind}, quote=_words_of(note, extra))
    return deposit.settled(amount=extra.sum.value, currency=currency_of(note, [extra.sum])) if extra.sum else deposit


def _words_of(note: Note, extra: Extra) -> str:
    """To the end of its phrase."""
    return note.text[extra.start : extra.end] + _JOINT.split(note.text[extra.end :])[0].rstrip()


def _beside(note: Note, extra: Extra) -> str:
    """How it stands to the other sum: part of it, on top of it, or no telling, as in "paid 1200, 200 savings"."""
    others = [span.end for span in note.of("sum") if span.end <= extra.start]
    around = note.text[others[-1] if others else 0 : extra.end]
    if mentions("savings.part_of", around):
        return "part"
    is_named_first = extra.sum is not None and extra.sum.start > extra.start
    is_added = "+" in around or mentions("savings.on_top", around) or mentions("savings.loan", note.text)
    return "on_top" if is_named_first or is_added or not others else "unknown"
