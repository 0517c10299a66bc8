"""Reading a proposed loan: "Jane Akinyi 0700 000 099, 20,000 at 20% flat, 12 weeks, cash"."""

import re
from decimal import Decimal
from typing import Any

from bot.actions.command import blanked, borrower_fields, other_words
from config.commands.words import mentions, wordings
from graphs import reading
from graphs.reading.note import Note
from ledger.drafts import Draft

LONGEST_NAME = 64
CHOICES = {
    "interest": ("flat", "declining"),
    "frequency": ("weekly", "fortnightly", "monthly"),
    "payout": ("cash", "mobile"),
}
_PERIODS = {"weekly": 52, "monthly": 12}
_COUNTED = "|".join(wordings(f"lending.{word}") for word in (*CHOICES["frequency"], "instalments"))
_PER = "|".join(f"(?P<{period}>{wordings(f'lending.per_{period}')})" for period in (*_PERIODS, "yearly"))
_RATE = re.compile(rf"(?<![\d.])(\d{{1,3}}(?:\.\d{{1,4}})?)\s*(?:%|{wordings('lending.percent')})\s*(?:{_PER})?", re.I)
_COUNT = re.compile(
    rf"(?<![\d.,])(\d{{1,3}})\s*(?={_COUNTED})|{wordings('lending.counted_first')}\s*(\d{{1,3}})\b(?!,\d)", re.I
)
_LABELLED = {
    label: re.compile(rf"{wordings(f'lending.{label}')}[\s:]+([^,;\n]{{1,{LONGEST_NAME}}})", re.IGNORECASE)
    for label in ("group", "product")
}
_KNOWN = [f"lending.{word}" for word in (*sum(CHOICES.values(), ()), "instalments", "around", "new_loan")]


def with_words(draft: Draft, note: Note) -> Draft:
    """The draft, with whatever the note says of the loan."""
    text, details = note.text, {}
    if rate := _RATE.search(text):
        periods = next((count for period, count in _PERIODS.items() if rate[period]), 1)
        details["rate"], text = str(Decimal(rate[1]) * periods), blanked(text, [rate.span()])
    if count := _COUNT.search(text):
        figure = 1 if count[1] else 2
        details["instalments"], text = count[figure], blanked(text, [count.span(figure)])
    for label, pattern in _LABELLED.items():
        if found := pattern.search(text):
            details[label], text = found[1].strip(" ."), blanked(text, [found.span()])
    for field, choices in CHOICES.items():
        if len(said := [choice for choice in choices if mentions(f"lending.{choice}", text)]) == 1:
            details[field] = said[0]
        elif said and field == "frequency":
            details.pop("instalments", None)  # "6 months, weekly" is not 6 instalments

    rest = reading.preparse(text, note.scene)
    fields: dict[str, Any] = {"target": rest.of("phone")[-1].value} if rest.of("phone") else {}
    if len(rest.sums) == 1:
        fields["amount"] = rest.sums[0]
    draft = draft.with_details(**details).settled(**fields)
    return draft if draft.borrower or "name" in draft.details else _with_whom(draft, rest)


def _with_whom(draft: Draft, note: Note) -> Draft:
    """A borrower in the book is named by id or by their name alone. With a number, or another name, they are new."""
    named = note.of("borrower")
    name = " ".join(other_words(note.text, [span for span in note.spans if span not in named], *_KNOWN))
    by_id = [span for span in named if span.text.isdigit() or span.text in note.scene.roster]
    if by_id or (named and not draft.target and not other_words(note.text, note.spans, *_KNOWN)):
        return draft.settled(borrower=None).settled(**borrower_fields(named))
    is_a_name = name and len(name) <= LONGEST_NAME and not any(letter.isdigit() for letter in name)
    return (
        draft.settled(borrower=None).with_details(name=name.title() if name.islower() else name) if is_a_name else draft
    )
