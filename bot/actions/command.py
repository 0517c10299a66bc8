"""What actions other than repayment notes have in common."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import Any

from bot.actions.base import Action
from config.commands.words import blanked
from config.compatibility import formerly
from config.replies import say
from graphs.catalogue import arguments
from graphs.context import TurnContext
from graphs.findings import Caution, Finding, Refused
from graphs.reading.note import Note, Span
from ledger.drafts import Draft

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


def branch_is_theirs(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    if not ctx.sender.works_in(draft.details.get("branch", ctx.sender.branch)):
        yield Refused(say("refuse.other_branch"))


def only_supervisors_see_others(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    yield from branch_is_theirs(draft, ctx)
    if draft.details.get("officer", ctx.sender.id) != ctx.sender.id and not ctx.sender.supervises:
        yield Refused(say("refuse.needs_supervisor"))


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
    return arguments.borrower_fields([span for span in spans if span.kind == "borrower"])
