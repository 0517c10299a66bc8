"""A second request in a message, beside its main one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from config.commands.words import blanked
from config.replies import say
from graphs.catalogue.request import Request
from graphs.checks import echoed
from graphs.conversation.confidence import (
    BEYOND_DOUBT,
    CERTAIN,
    NOT_UNDERSTOOD,
    OVER_THE_GRAMMAR,
    is_a_money_note,
    is_about_money,
)
from graphs.conversation.offers import BESIDE, Offer
from graphs.conversation.routing import Routed, guesses_at, option_for
from graphs.conversation.state import Turn
from graphs.reading.router import NONE
from ledger.drafts import Draft
from ledger.proposals import Option

MOST_PARTS = 6  # of one message, that are looked at for a request of their own


class Beside(NamedTuple):
    """A request that stands beside the main one in a message."""

    start: int
    end: int
    asks: bool  # it is worded as a question, so it cannot be a doubt about the money
    option: Option


def with_requests_beside(routed: Routed, request: Request, turn: Turn) -> Routed:
    """As in "Peter paid 900. Waive his late fee". One that needs a card of its own gets a button."""
    drafts = routed.reading.drafts
    if not routed.guesses or any(turn.actions[draft.type].passes_words_on for draft in drafts):
        return routed  # the grammar accounted for every word, or a person will read them all
    if not drafts and routed.guesses[0].label == NONE and routed.guesses[0].chance >= BEYOND_DOUBT:
        return routed
    money = [draft for draft in drafts if is_about_money(draft, turn)]
    found = list(_requests_beside(request, money, {draft.type for draft in money or drafts}, turn))
    if not found:
        return routed
    if money:
        rest = request.within(blanked(request.text, [(_with_its_joint(one, request), one.end) for one in found]))
        reread = turn.grammar(rest.note).drafts if routed.by == "rules" else ()
        drafts = reread if any(is_a_money_note(draft, turn) for draft in reread) else tuple(money)
        if not all(one.asks for one in found):
            drafts = tuple(draft.flagged("routed") if draft.amount else draft for draft in drafts)
    joined, offered = list[Draft](), list[Beside]()
    for one in found:
        action = turn.actions[one.option.drafts[0].type]
        is_plain = one.asks or (len(money) < 2 and not action.takes("amount"))
        if is_plain and action.is_harmless and request.ctx.sender.role in action.roles:
            joined += one.option.drafts
        else:
            offered.append(one)
    lines = [say("ask.also_asked", words=echoed(request.text[one.start : one.end])) for one in offered]
    offer = Offer(BESIDE, lines, [one.option for one in offered]) if offered else None
    return replace(routed, reading=replace(routed.reading, drafts=(*drafts, *joined)), offer=offer)


def _with_its_joint(beside: Beside, request: Request) -> int:
    """Where it starts, with the "and" or the comma that ties it to its sentence."""
    before = [clause for clause in request.note.clauses if clause.start <= beside.start][-2:]
    return before[0].end if len(before) == 2 and before[0].sentence == before[1].sentence else beside.start


def _requests_beside(request: Request, money: Sequence[Draft], known: set[str], turn: Turn) -> Iterator[Beside]:
    flags = (flag for draft in money for flag in draft.flags if flag.kind == NOT_UNDERSTOOD)
    unread = {word for flag in flags for word in flag.said.split()}
    for start, end in list(_parts(request, money))[:MOST_PARTS]:
        if any(one.start < start < one.end or one.start < end < one.end for one in request.of("period") * (not money)):
            continue  # "between 1 March and 5 March"
        if len(money) > 1 and not any(one.start < start for one in request.note.of("sum")):
            continue  # a list's heading
        if unread and unread.isdisjoint(request.text[start:end].split()):
            continue
        part = request.within(request.text[start:end])
        top = guesses_at(part, turn)[0]
        asks = any(clause.query or clause.has("ask", "show") for clause in part.note.clauses)
        if top.label == NONE or top.action in known or top.chance < (OVER_THE_GRAMMAR if asks and money else CERTAIN):
            continue
        if not turn.actions[top.action].has_a_grammar and (option := option_for(top, part, turn)).drafts:
            known.add(top.action)
            yield Beside(start, end, asks, option)


def _parts(request: Request, money: Sequence[Draft]) -> Iterator[tuple[int, int]]:
    """The sentences, cut again at "and", or else around the clauses that hold the money."""
    clauses, sums = request.note.clauses, [span for span in request.note.of("sum") if span.value]
    used = [span for span in sums if any(span.value in (draft.amount, draft.advance) for draft in money)] or sums
    runs, joints = [], 0
    for clause in clauses:
        joints += bool(clause.joint) if money else clause.joined_by("and")
        runs.append(((clause.sentence, joints), clause))
    pieces = [[clause for _, clause in run] for _, run in groupby(runs, key=lambda one: one[0])]
    for piece in pieces if len(pieces) > 1 else ():
        start, end = piece[0].start, piece[-1].end
        holds_money = money and any(start <= span.start < end for span in used)
        if not holds_money and len(request.text[start:end].split()) > 1:
            yield start, end + piece[-1].query
