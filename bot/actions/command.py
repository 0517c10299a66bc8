"""What actions with command words of their own have in common."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import Any

import regex

from bot.actions.base import Action
from config.commands.words import after, mentions, words
from config.compatibility import formerly
from graphs import reading
from graphs.context import TurnContext
from graphs.findings import Caution, Finding
from graphs.reading.note import Note, Span
from ledger.drafts import Doubt, Draft
from ledger.people import Person

_WORD = regex.compile(r"\w+")
_FIGURE = re.compile(r"(?<![\w.,/])\d{1,7}(?![\w%/]|[.,]\d)")


class CommandAction(Action):
    before_answers = True

    def correct(self, note: Note, drafts: tuple[Draft, ...]) -> tuple[Draft, ...] | None:
        """The reader's corrections are made for repayments. A command is cancelled and given again."""
        return None


Command = CommandAction  # its released name


@formerly(desk="ctx")
def always_a_card(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    yield Caution(draft.type)


def colleague(name: str, ctx: TurnContext) -> Person | None:
    person = ctx.person(name)
    return person if person and person.is_staff and ctx.sender.may_see(person) else None


def blanked(text: str, stretches: Iterable[tuple[int, int]]) -> str:
    """With spaces in their place, so that the rest keeps its offsets."""
    for start, end in stretches:
        text = text[:start] + " " * (end - start) + text[end:]
    return text


def other_words(text: str, spans: Iterable[Span], *commands: str) -> list[str]:
    """What is left of `text` without the spans, these command words, and words that carry nothing."""
    text = blanked(text, ((span.start, span.end) for span in spans if span.end <= len(text)))
    for command in (*commands, "command.filler"):
        text = words(command).sub(" ", text)
    return _WORD.findall(text)


def is_an_order(verb: str, text: str, spans: Iterable[Span], *nouns: str) -> bool:
    """It opens with the verb, or holds nothing but the command. "Can I waive it?" and "do not waive" are neither."""
    if "?" in text or not mentions(verb, text):
        return False
    return after(verb, text) is not None or not other_words(text, spans, verb, *nouns)


def every_sum(note: Note) -> list[Span]:
    """The reader passes over a small figure beside a word that it does not know."""
    unread = blanked(note.text, ((span.start, span.end) for span in note.spans))
    figures = [Span("sum", *found.span(), found[0], Decimal(found[0])) for found in _FIGURE.finditer(unread)]
    return sorted((*note.of("sum"), *figures), key=lambda span: span.start)


def days_ahead(note: Note) -> list[date]:
    """With no verb to give the tense, a span takes "Friday" for the last one."""
    days = (token.value.future for clause in note.clauses for token in clause.all("date"))
    return [day for day in days if day]


def with_ids(note: Note) -> list[Span]:
    """Its spans, where a borrower must be named. If none is, the number that looks most like an id names one."""
    roster, spans = note.scene.roster, [*every_sum(note), *(span for span in note.spans if span.kind != "sum")]
    numbers = [span for span in every_sum(note) if span.text.isdigit() and roster.has_ids_like(span.text)]
    if note.of("borrower") or not numbers:
        return spans
    meant = max(numbers, key=lambda span: span.text in roster)
    named = replace(meant, kind="borrower", value=(meant.text,) if meant.text in roster else ())
    return [named if span == meant else span for span in spans]


def borrower_fields(spans: Iterable[Span]) -> dict[str, Any]:
    """A draft's borrower from the spans that name them, or the doubt that they leave."""
    named = [span for span in spans if span.kind == "borrower"]
    if not named:
        return {}
    said = " ".join(span.text for span in named)
    fitting = [one for one in named[0].value if all(one in span.value for span in named)]
    if len(fitting) == 1:
        return {"borrower": fitting[0]}
    choices = tuple(fitting or dict.fromkeys(one for span in named for one in span.value))
    kind: Any = "ambiguous" if fitting else "disagree" if choices else "unknown"
    return {"doubts": (Doubt(field="borrower", kind=kind, said=said, choices=choices),)}


def free_words(note: Note) -> str | None:
    """The note as the answer to an open question, such as "Why?", unless it is business of its own."""
    is_business = any(
        draft.amount or draft.borrower or draft.target or draft.type == "request_human"
        for draft in reading.read(note).drafts
    )
    return None if is_business else " ".join(note.text.split()) or None
