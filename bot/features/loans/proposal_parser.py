"""Reading a proposed loan: "Jane Akinyi 0700 000 099, 20,000 at 20% flat, 12 weeks, cash"."""

from typing import Any

import regex

from bot.actions.command import borrower_fields, days_ahead
from bot.features.loans.terms_parser import LONGEST_NAME, TERM_WORDS, any_of, in_figures, terms_in
from config.commands.words import blanked, mentions, words_beside
from graphs import reading
from graphs.catalogue.groups import group_like, groups_in
from graphs.catalogue.request import Request
from graphs.reading.note import Note, Span
from ledger.drafts import Draft

_KNOWN = (*TERM_WORDS, "lending.new_loan", "lending.title")
# Compiled on first use, as the patterns of the terms are.
_NO_NAME = rf"(?i)(?<!['’]){any_of(*_KNOWN, 'command.filler')}(?!['’])"
_GROUP_KIND = rf"(?i)(?: +{any_of('group.kind')})+"
_GROUP_WORD_LAST = rf"(?i){any_of('lending.group')}[\s:]*$"
_RELATIVE = (
    rf"(?i){any_of('lending.relative')}[.: ]*(?:{any_of('lending.title')}\.? ?)?"
    rf"(?:(?!{any_of(*_KNOWN, 'command.filler')})[\p{{L}}\p{{M}}]+(?![\p{{L}}\p{{M}}]) ?){{1,3}}"
)
_BETWEEN_RUNS = regex.compile(r"[,;:()\n@/]|\s{3}")


def with_terms(draft: Draft, note: Note) -> tuple[Draft, Note]:
    """The draft with the note's terms, and the note without them. What was worked out from older terms goes."""
    said, text = terms_in(in_figures(note))
    rest, kept = reading.preparse(text, note.scene), dict(draft.details)
    if mentions("lending.first_due", text) and (days := days_ahead(rest)):
        said["first_due_said"] = days[-1].isoformat()
    if "length" in said and kept.get("length", "").endswith(f" {kept.get('frequency')}"):
        del kept["frequency"]
    if "instalments" in said:
        kept.pop("length", None)
    elif "length" in said or ("frequency" in said and "length" in kept):
        kept.pop("instalments", None)
    return draft.settled(details=kept | said), rest


def with_group(draft: Draft, request: Request) -> tuple[Draft, Note]:
    """Takes out a group whose name comes first, as in "Durga group". Alone, that name may be the borrower's."""
    text, ctx = request.text, request.ctx
    if mentions("group.kind", text):
        for named in filter(None, (*groups_in(text, ctx, centres=False), group_like(request.note, ctx))):
            kind = regex.match(_GROUP_KIND, text, pos=named.end)
            end = kind.end() if kind else named.end
            if mentions("group.kind", text[named.start : end]):
                rest = request.within(f"{regex.sub(_GROUP_WORD_LAST, '', text[: named.start])},{text[end:]}")
                return draft.with_details(group=named.group), rest.note
    return draft, request.note


def without_relative(text: str) -> str:
    """In "Usha w/o Mohan Lal", the second name is not the borrower's."""
    return regex.sub(_RELATIVE, ", ", text)


def with_words(draft: Draft, note: Note) -> Draft:
    """The draft, with whatever the note says of the loan and its borrower."""
    draft, rest = with_terms(draft, note)
    fields: dict[str, Any] = {"target": rest.of("phone")[-1].value} if rest.of("phone") else {}
    if len(rest.sums) == 1:
        fields["amount"] = rest.sums[0]
    draft = draft.settled(**fields)
    if not (draft.borrower or "name" in draft.details):
        draft = _with_whom(draft, rest)
    unread = set(words_beside(rest.text.casefold(), rest.spans, *_KNOWN))
    unread -= set(words_beside(draft.details.get("name", "").casefold(), ()))
    has_another_day = rest.of("date") and "first_due_said" not in draft.details
    return draft.flagged("unsure") if unread or has_another_day else draft


def _with_whom(draft: Draft, note: Note) -> Draft:
    """A borrower in the book is named by id or by their name alone. With a number, or another name, they are new."""
    named = note.of("borrower")
    name = _name_in(blanked(note.text, [(span.start, span.end) for span in note.spans if span not in named]))
    by_id = [span for span in named if span.text.isdigit() or span.text in note.scene.roster]
    is_whole = any(span.text.istitle() and _is_the_whole_name(span, note.text) for span in named if span.value)
    if by_id or (named and not draft.target and (is_whole or not words_beside(note.text, note.spans, *_KNOWN))):
        return draft.settled(borrower=None).settled(**borrower_fields(named))
    is_a_name = name and len(name) <= LONGEST_NAME and not any(letter.isdigit() for letter in name)
    return (
        draft.settled(borrower=None).with_details(name=name.title() if name.islower() else name) if is_a_name else draft
    )


def _is_the_whole_name(span: Span, text: str) -> bool:
    """Of a borrower in the book, in two words or more, with no further capitalised word after it."""
    return (
        " " in span.text and not text[span.end :].lstrip(" ")[:1].isupper() and not mentions("lending.newcomer", text)
    )


def _name_in(text: str) -> str:
    """One run of unknown words, so that "Jane Akinyi for her shop" is Jane Akinyi. One with a capital comes first."""
    text = regex.sub(_NO_NAME, ",", text)
    runs = [run for piece in _BETWEEN_RUNS.split(text) if (run := " ".join(piece.split()).strip(".-'’ "))]
    return next((run for run in runs if run[0].isupper()), runs[0] if runs else "")
