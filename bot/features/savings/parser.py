"""Reading savings and fees out of a note, so that the reader sees only what is for the loan."""

from typing import NamedTuple

import regex

from bot.actions.command import borrower_fields, every_sum
from config.commands.words import blanked, mentions, wordings, words, words_beside
from graphs import reading
from graphs.reading.note import Note, Span
from ledger.deposits import DepositKind
from ledger.drafts import Draft

REPAYMENT, DEPOSIT = "record_repayment", "record_deposit"
_PAUSE = regex.compile(r"[;\n]|[,.](?!\d)")
_DANGLING_PLUS = regex.compile(r"\+(?=\s{2}|\s*$)")  # left by "1000 + 200 savings", and no "1000+"
_ANOTHER_FEE = regex.compile(rf"{wordings('savings.another_fee')}\W*$", regex.IGNORECASE)


class Extra(NamedTuple):
    kind: DepositKind
    sum: Span | None
    start: int
    end: int


def extras_in(note: Note) -> list[Extra]:
    text = note.text
    kinds: tuple[DepositKind, ...] = ("savings", "fee")
    labels = sorted((*found.span(), kind) for kind in kinds for found in words(f"savings.{kind}").finditer(text))
    labels = [
        label for label in labels if not _ANOTHER_FEE.search(text[: label[0]]) and _was_handed_over(text, label[0])
    ]
    sums = every_sum(note) if labels else []
    before = [next((one for one in reversed(sums) if _is_linked(text, one.end, start)), None) for start, *_ in labels]
    behind = [next((one for one in sums if _is_linked(text, end, one.start)), None) for _, end, _ in labels]
    # "1100 savings 200" names each sum first, but "200 savings 1100 loan" after.
    names_first = all(one and not words("savings.loan").match(text[one.end :].lstrip()) for one in behind)
    extras = []
    for (start, end, kind), earlier, later in zip(labels, before, behind, strict=True):
        if sum_ := later if names_first else earlier or later:
            extras.append(Extra(kind, sum_, min(start, sum_.start), max(end, sum_.end)))
        elif sums and mentions("savings.part_of", text[:start]):
            extras.append(Extra(kind, None, start, end))
    return extras


def entries(note: Note) -> tuple[Draft, ...]:
    """The reader's drafts, each repayment followed by the savings and fees that came with it."""
    extras = extras_in(note)
    if not extras:
        return reading.read_by_grammar(note).drafts
    rest = blanked(note.text, [(extra.start, extra.end) for extra in extras] + _grand_total(note, extras))
    rest = words("savings.part_of").sub(" ", _DANGLING_PLUS.sub(" ", rest))
    read = reading.read_by_grammar(reading.preparse(rest, note.scene)).drafts
    drafts = [draft for draft in read if _says_more_than_a_name(draft)]
    for extra in reversed(extras):
        owner = _owner(note, extra)
        deposit = Draft(type=DEPOSIT, amount=extra.sum and extra.sum.value, quote=note.text[extra.start : extra.end])
        theirs = [at for at, draft in enumerate(drafts) if draft.type == REPAYMENT and _is_of(draft, owner)]
        if theirs:
            drafts.insert(theirs[0] + 1, deposit.with_details(kind=extra.kind, beside=_how_it_stands(note, extra)))
        else:
            facts = {span.kind: span.value for span in note.spans if span.kind in ("date", "reference")}
            drafts.append(deposit.with_details(kind=extra.kind).settled(**facts, **borrower_fields(owner)))
    return tuple(drafts)


def _says_more_than_a_name(draft: Draft) -> bool:
    """All that is left of "Grace paid 200 savings" is "Grace paid", which is no repayment."""
    return bool(draft.amount or draft.doubt_about("amount") or (draft.date and draft.type != REPAYMENT))


def _is_linked(text: str, start: int, end: int) -> bool:
    gap = text[start:end]
    if start > end or _PAUSE.search(gap) or mentions("savings.source", gap):
        return False
    return not words_beside(gap, (), "savings.part_of", "savings.link")


def _was_handed_over(text: str, at: int) -> bool:
    clause = _PAUSE.split(text[:at])[-1] + _PAUSE.split(text[at:])[0]
    return not mentions("savings.not_handed_over", clause)


def _grand_total(note: Note, extras: list[Extra]) -> list[tuple[int, int]]:
    """The 1200 of "paid 1200: 1000 loan, 200 savings"."""
    sums = [span for span in every_sum(note) if span.value]
    is_itemised = len(sums) == len(extras) + 2 and len(note.of("borrower")) == 1
    if is_itemised and sums[0].value == sum(span.value for span in sums[1:]):
        return [(sums[0].start, sums[0].end)]
    return []


def _owner(note: Note, extra: Extra) -> list[Span]:
    named = note.of("borrower")
    return [span for span in named if span.start < extra.end][-1:] or named[:1]


def _is_of(draft: Draft, owner: list[Span]) -> bool:
    doubt = draft.doubt_about("borrower")
    return not owner or draft.borrower in owner[0].value or (doubt is not None and owner[0].text in doubt.said)


def _how_it_stands(note: Note, extra: Extra) -> str:
    """To the other sum: part of it, on top of it, or no telling, as in "paid 1200, 200 savings"."""
    others = [span.end for span in note.of("sum") if span.end <= extra.start]
    around = note.text[others[-1] if others else 0 : extra.end]
    if _grand_total(note, extras_in(note)):
        return "on_top"
    if mentions("savings.part_of", around):
        return "part"
    is_named_first = extra.sum is not None and extra.sum.start > extra.start
    is_added = "+" in around or mentions("savings.on_top", around) or mentions("savings.loan", note.text)
    return "on_top" if is_named_first or is_added or not others else "unknown"
