"""Which open item a typed message is about, if any, and what it makes of that item's drafts."""

from typing import Literal, NamedTuple

from config.commands import heard
from config.commands.words import mentions
from graphs import reading
from graphs.catalogue import arguments
from graphs.catalogue.request import Request
from graphs.context import TurnContext
from graphs.conversation.amendments import amendment, named_in
from graphs.conversation.quoting import quotes
from graphs.conversation.state import Memory, Turn
from graphs.reading.note import Note
from ledger.drafts import Draft
from ledger.proposals import Proposal

LOOKING_UP = "loan_status"


class Answered(NamedTuple):
    item: Proposal | None  # none for a correction of what is booked already
    drafts: tuple[Draft, ...]


def seen_items(ctx: TurnContext) -> list[Proposal]:
    """The sender's cards, questions and approvals that were on their screen when they wrote, newest first.

    A reply that quotes a message is about that one alone.
    """
    own = reversed(ctx.open_proposals)
    if ctx.message.quoted:
        return [item for item in own if quotes(item, ctx)]
    return [item for item in own if item.thread == ctx.thread and ctx.message.could_answer(item)]


def newest_seen(ctx: TurnContext) -> Proposal | None:
    """The card or question that an answer goes to."""
    return next((item for item in seen_items(ctx) if item.kind != "approval"), None)


def matter_in_hand(ctx: TurnContext) -> Proposal | None:
    """What a change of mind is about. "Whose balance?" is only an aside."""
    items = seen_items(ctx)
    return next((item for item in items if item.drafts[0].type != LOOKING_UP), None) or next(iter(items), None)


def typed_verdict(ctx: TurnContext) -> Literal["yes", "no"] | None:
    """With nothing open, "cancel the payment" is left to the reader, since it may ask for a reversal."""
    if heard("card.cancel", ctx.message.text) is not None and seen_items(ctx):
        return "no"
    return reading.verdict(ctx.message.text.lstrip("/"))


def as_answer(note: Note, turn: Turn, memory: Memory) -> Answered | None:
    if note.text.startswith("/"):
        return None
    if reading.is_a_second_thought(note) and not is_an_addition(note):
        return _on_second_thought(note, turn, memory)
    newest = newest_seen(turn.ctx)
    return _answered(note, newest, turn) if newest else None


def is_an_addition(note: Note) -> bool:
    """As in "wait, she has brought another 360", which corrects nothing."""
    sums = note.of("sum")
    beside = (*note.text[: sums[0].start].split()[-2:], *note.text[sums[0].end :].split()[:2]) if sums else ()
    is_another_day = note.of("date") and any(one.has("also") and one.does("pay") for one in note.clauses)
    return len(sums) == 1 and bool(is_another_day or mentions("memory.on_top", " ".join(beside)))


def _on_second_thought(note: Note, turn: Turn, memory: Memory) -> Answered | None:
    """It is about the matter in hand, or else about the item or the entry of whomever it names."""
    ctx = turn.ctx
    in_hand = None if memory.get("is_overtaken") and not ctx.message.quoted else matter_in_hand(ctx)
    if in_hand and (found := _answered(note, in_hand, turn) or _corrected(note, in_hand, turn)):
        return found
    named = named_in(note)
    for item in seen_items(ctx):
        offered = {draft.borrower for option in item.options for draft in option.drafts} if item.question else set()
        if named & offered - {draft.borrower for draft in item.drafts} and (found := _answered(note, item, turn)):
            return found
        if named & {draft.borrower for draft in item.drafts} and (found := _corrected(note, item, turn)):
            return found
    may_amend = ctx.sender.is_staff and not ctx.message.quoted_item
    drafts = amendment(note, ctx, memory.get("just_booked", False)) if may_amend else ()
    return Answered(None, drafts) if drafts else None


def _answered(note: Note, item: Proposal, turn: Turn) -> Answered | None:
    if item.question is None:
        return None
    typed = note.text.strip().casefold()
    for option in item.options:
        if option.label.render(turn.ctx.sender.language).casefold() == typed:
            return Answered(item, option.drafts)
    index, action = item.question.index, turn.actions[item.drafts[item.question.index].type]
    argument = arguments.declared(action.arguments).get(item.question.field)
    if argument and argument.slot and argument.is_a_detail:
        draft = arguments.answered(item.drafts[index], argument, Request(note, turn.ctx))
        return Answered(item, (*item.drafts[:index], draft, *item.drafts[index + 1 :])) if draft else None
    drafts = action.answer(note, item.drafts, item.question)
    return None if drafts is None else Answered(item, drafts)


def _corrected(note: Note, item: Proposal, turn: Turn) -> Answered | None:
    action = turn.actions[item.drafts[item.question.index if item.question else 0].type]
    drafts = action.correct(note, item.drafts)
    return Answered(item, tuple(draft.flagged("corrected") for draft in drafts)) if drafts else None
