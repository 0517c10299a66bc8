"""Reading a proposed loan: "Jane Akinyi 0700 000 099, 20,000 at 20% flat, 12 weeks, cash"."""

from decimal import Decimal
from typing import Any

import regex

from bot.actions.command import borrower_fields, days_ahead
from config.commands.words import blanked, mentions, wordings, words, words_beside
from graphs import reading
from graphs.reading.note import Note
from ledger.drafts import Draft

LONGEST_NAME = 64
UNSAID = "-1"  # in place of a rate
CHOICES = {
    "interest": ("flat", "declining"),
    "frequency": ("weekly", "fortnightly", "monthly"),
    "payout": ("cash", "mobile"),
}
_PERIODS = {"weekly": 52, "monthly": 12}
_COUNTED = "|".join(wordings(f"lending.{word}") for word in (*CHOICES["frequency"], "instalments"))
_PER = "|".join(f"(?P<{period}>{wordings(f'lending.per_{period}')})" for period in (*_PERIODS, "yearly"))
_FIGURE = r"\d{1,3}(?:[.,]\d{1,2}|\.\d{3,4})?"
_OF_THE_RATE = "|".join(wordings(f"lending.{word}") for word in (*CHOICES["interest"], "interest"))
_RATE = regex.compile(
    rf"(?:(?<![\d.])(?<!\d,)(?P<figure>{_FIGURE})\s*(?:%|{wordings('lending.percent')})"
    rf"|{wordings('lending.percent_first')}\s*(?P<figure_after>{_FIGURE})(?!\d))"
    rf"(?P<between>(?:\s*(?:{_OF_THE_RATE}))*)\s*(?:{_PER}|(?=(?P<either>{wordings('lending.rate_or_frequency')})))?",
    regex.I,
)
_COUNT = regex.compile(
    rf"(?<![\d.,])(\d{{1,3}})\s*(?={_COUNTED})|{wordings('lending.counted_first')}\s*(\d{{1,3}})\b(?!,\d)", regex.I
)
_LABELLED = {
    label: regex.compile(rf"{wordings(f'lending.{label}')}[\s:]+([^,;\n]{{1,{LONGEST_NAME}}})", regex.IGNORECASE)
    for label in ("group", "product")
}
_KNOWN = [f"lending.{word}" for word in (*sum(CHOICES.values(), ()), "instalments", "around", "new_loan", "first_due")]
_NO_NAME = regex.compile(
    rf"(?<!['’])(?:{'|'.join(map(wordings, (*_KNOWN, 'command.filler')))})(?!['’])", regex.IGNORECASE
)
_BETWEEN_RUNS = regex.compile(r"[,;:()\n@/]|\s{3}")


def with_words(draft: Draft, note: Note) -> Draft:
    """The draft, with whatever the note says of the loan."""
    text, details = note.text, {}
    if rate := _RATE.search(text):
        periods = next((count for period, count in _PERIODS.items() if rate[period]), 1)
        yearly = Decimal((rate["figure"] or rate["figure_after"]).replace(",", ".")) * periods
        # "10% monthly" may be the rate's period or the instalments', twelve times apart, so it is asked about.
        details["rate"] = UNSAID if rate["either"] else str(yearly)
        text = blanked(text, [(rate.start(), rate.start("between")), (rate.end("between"), rate.end())])
    if fortnightly := words("lending.every_two_weeks").search(text):
        details["frequency"], text = "fortnightly", blanked(text, [fortnightly.span()])
    if count := _COUNT.search(text):
        figure = 1 if count[1] else 2
        details["instalments"], text = count[figure], blanked(text, [count.span(figure)])
    for label, pattern in _LABELLED.items():
        if found := pattern.search(text):
            details[label], text = found[1].strip(" ."), blanked(text, [found.span()])
    for field, choices in CHOICES.items():
        said = [choice for choice in choices if details.get(field) == choice or mentions(f"lending.{choice}", text)]
        if len(said) == 1:
            details[field] = said[0]
        elif said and field == "frequency":
            details.pop("instalments", None)  # "6 months, weekly" is not 6 instalments

    rest = reading.preparse(text, note.scene)
    fields: dict[str, Any] = {"target": rest.of("phone")[-1].value} if rest.of("phone") else {}
    if len(rest.sums) == 1:
        fields["amount"] = rest.sums[0]
    if mentions("lending.first_due", text) and (days := days_ahead(rest)):
        details["first_due_said"] = days[-1].isoformat()
    draft = draft.with_details(**details).settled(**fields)
    if not (draft.borrower or "name" in draft.details):
        draft = _with_whom(draft, rest)
    unread = set(words_beside(rest.text.casefold(), rest.spans, *_KNOWN))
    unread -= set(words_beside(draft.details.get("name", "").casefold(), ()))
    has_another_day = rest.of("date") and "first_due_said" not in details
    return draft.flagged("unsure") if unread or has_another_day else draft


def _with_whom(draft: Draft, note: Note) -> Draft:
    """A borrower in the book is named by id or by their name alone. With a number, or another name, they are new."""
    named = note.of("borrower")
    name = _name_in(blanked(note.text, [(span.start, span.end) for span in note.spans if span not in named]))
    by_id = [span for span in named if span.text.isdigit() or span.text in note.scene.roster]
    if by_id or (named and not draft.target and not words_beside(note.text, note.spans, *_KNOWN)):
        return draft.settled(borrower=None).settled(**borrower_fields(named))
    is_a_name = name and len(name) <= LONGEST_NAME and not any(letter.isdigit() for letter in name)
    return (
        draft.settled(borrower=None).with_details(name=name.title() if name.islower() else name) if is_a_name else draft
    )


def _name_in(text: str) -> str:
    """One run of unknown words, so that "Jane Akinyi for her shop" is Jane Akinyi. One with a capital comes first."""
    text = _NO_NAME.sub(",", text)
    runs = [run for piece in _BETWEEN_RUNS.split(text) if (run := " ".join(piece.split()).strip(".-'’ "))]
    return next((run for run in runs if run[0].isupper()), runs[0] if runs else "")
