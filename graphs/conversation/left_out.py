"""The check that nothing is dropped: each sum of a message is in one of its drafts, or is named in the reply."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from config.commands.words import blanked
from graphs import reading
from graphs.reading.note import Note, Span
from ledger.drafts import Draft

MOST_COMBINED = 12  # sums; a longer message is a list, whose sums stand one by one
_FIGURE = re.compile(r"(?<![\w.,/-])(?!20[2-9]\d\b)[1-9][0-9]{2,6}(?![\w%/-]|[.,]\d)")  # and no year


def sums_left_out(note: Note, drafts: Sequence[Draft]) -> list[Span]:
    """A sum is accounted for if a draft holds it, quotes it on its card, or was worked out from it."""
    if reading.is_a_second_thought(note):  # which names the wrong sum beside the right one
        drafts_hold_one = any(draft.amount in note.sums for draft in drafts)
        if drafts_hold_one and len(note.sums) <= len(drafts) + 1:
            return []
    held = {value for draft in drafts for value in (draft.amount, draft.advance) if value}
    held |= {sum((draft.amount or Decimal(0) for draft in drafts), Decimal(0))} - {Decimal(0)}
    shown = [words for draft in drafts for words in _shown(draft)]
    others = note.sums if len(note.sums) <= MOST_COMBINED else []
    return [
        span
        for span in (*note.of("sum"), *([] if held else _figures_passed_over(note)))
        if span.value
        and held.isdisjoint(_results(span.value, others))
        and not any(span.text in words or words == str(span.value) for words in shown)
    ]


def _figures_passed_over(note: Note) -> Iterator[Span]:
    """Beside a name that it does not know, the reader may not take a figure for a sum."""
    for found in _FIGURE.finditer(blanked(note.text, ((span.start, span.end) for span in note.spans))):
        yield Span("sum", *found.span(), found[0], Decimal(found[0]))


def _results(value: Decimal, others: Sequence[Decimal]) -> Iterator[Decimal]:
    yield from (value, sum(others, Decimal(0)))
    for other in others:
        yield from (abs(value - other), value * other)
        yield from [value + other] * (other != value or others.count(value) > 1)


def _shown(draft: Draft) -> Iterator[str]:
    yield from (flag.said for flag in draft.flags)
    yield from draft.details.values()
    for doubt in draft.doubts:
        yield from (doubt.said, *doubt.choices)
