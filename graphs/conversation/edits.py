"""Which lines of a card, or of the entries just made, a message is about, and what it changes in them."""

from typing import Any, NamedTuple

from config.commands.words import mentions, words_beside
from graphs import reading
from graphs.catalogue.arguments import borrower_fields
from graphs.catalogue.request import Entity, Request
from graphs.conversation.confidence import CERTAIN, REPAYMENT, REVERSAL
from graphs.conversation.open_items import is_an_addition
from graphs.conversation.routing import Routed
from graphs.reading.notes.clauses import Clause
from graphs.reading.router import NONE
from graphs.reading.tokens import Token
from ledger.drafts import Draft
from ledger.loan import Repayment

MOST_STRAY_WORDS = 2  # beside an order to remove something, which may be about a visit or a reminder
_PLACES = {"first": 0, "second": 1, "third": 2, "last": -1}

Edits = dict[int, dict[str, Any]]  # the new values of each line, by its place; with none, the line is taken back


class Line(NamedTuple):
    draft: Draft
    paid: Repayment | None = None  # if it is booked already


def restated(request: Request, routed: Routed, lines: list[Line]) -> Edits:
    """As in "Peter paid 460, I misread the slip" or "sorry, Peter 600 and Grace 800", where each has a line."""
    known = {draft.amount for draft in (*routed.reading.drafts, *(line.draft for line in lines))}
    if not known.issuperset(request.note.sums):
        return {}  # "750, not 570" is about some other entry
    places, edits = {line.draft.borrower: at for at, line in enumerate(lines)}, Edits()
    for said in routed.reading.drafts:
        if said.type != REPAYMENT or said.borrower not in places or said.advance or said.reference:
            return {}
        line = lines[places[said.borrower]].draft
        given = {"amount": said.amount, "date": said.date}
        if changes := {name: value for name, value in given.items() if value not in (None, getattr(line, name))}:
            edits[places[said.borrower]] = changes
    return {} if any(len(changes) > 1 for changes in edits.values()) else edits  # another sum on another day


def edited(request: Request, routed: Routed, lines: list[Line], focus: Draft | None) -> Edits:
    if gone := _lines_struck_out(request, lines):
        return {at: {} for at in gone}
    meant = _lines_meant(request, lines, focus) if lines else []
    changes = _changes(request, lines, meant, routed) if meant else {}
    if not changes and not (meant and _takes_back(request, lines, routed)):
        return {}
    return {at: changes for at, line in enumerate(lines) if any(line is one for one in meant)}


def _lines_struck_out(request: Request, lines: list[Line]) -> list[int]:
    """As in "remove yesterday's and leave today's": the one line that fits all that the order's own clause names."""
    orders = [one for one in request.note.clauses if mentions("memory.remove", request.text[one.start : one.end])]
    if len(orders) != 1 or orders[0].has("not", "remind", "loan", "penalty") or len(lines) < 2:
        return []
    order = request.within(request.text[orders[0].start : orders[0].end])
    days = {day.value for day in order.of("day")}
    said: dict[str, set[Any]] = {"borrower": _named(order), "amount": set(order.note.sums), "date": days}
    fitting = [
        at
        for at, line in enumerate(lines)
        if all(getattr(line.draft, field) in values for field, values in said.items() if values)
    ]
    has_a_new_sum = not {line.draft.amount for line in lines}.issuperset(request.note.sums)
    return fitting if len(fitting) == 1 and not has_a_new_sum else []


def _lines_meant(request: Request, lines: list[Line], focus: Draft | None) -> list[Line]:
    named = _named(request)
    places = _PLACES | {"middle": len(lines) // 2}
    by_place = [
        lines[at] for word, at in places.items() if at < len(lines) and mentions(f"memory.{word}", request.text)
    ]
    by_name = [line for line in lines if line.draft.borrower in named]
    by_sum = [line for line in lines if line.draft.amount in request.note.sums]
    if lines[0].paid and mentions("memory.both", request.text) and not (named or request.of("sum")):
        return lines[-2:]
    if lines[0].paid:
        in_focus = [line for line in lines if focus and line.draft.borrower == focus.borrower]
        return (by_name or by_place or by_sum or in_focus)[-1:]
    is_about_all = len(lines) == 1 or not request.of("sum")
    return by_name or by_place[:1] or by_sum or (lines if is_about_all and not named else lines[: len(lines) == 1])


def _changes(request: Request, lines: list[Line], meant: list[Line], routed: Routed) -> dict[str, Any]:
    """The sum, the day and the borrower that the message has and the lines lack."""
    drafts, today, is_announced = [line.draft for line in meant], request.ctx.today, is_a_change(request)
    top = None if routed.reading.drafts else next(iter(routed.guesses), None)
    is_chatter = top and top.label == NONE and top.chance >= CERTAIN
    if not is_announced and any(one.looks_ahead or one.query or one.does("owe") for one in request.note.clauses):
        return {}
    changes: dict[str, Any] = {}
    sums = [one for one in _stated(request, "sum") if one.value not in (draft.amount for draft in drafts)]
    is_bare = any(one.text == request.text.strip() for one in sums)  # it could be anything, and is asked about
    if len(sums) > 1 and request.of("borrower"):
        return {}
    if sums and len(meant) == 1 and not is_bare and (is_announced or (len(sums) == 1 and not is_chatter)):
        changes["amount"] = sums[-1].value
    days = {one.value for one in _stated(request, "day") if one.value <= today}
    days -= {draft.date for draft in drafts}
    is_of_the_money = any(one.has("payment", "money", "entry", "pay", "book") for one in request.note.clauses)
    is_of_it = is_of_the_money or mentions("memory.it", request.text) or not _other_words(request, "memory.was")
    if len(days) == 1 and (changes or is_announced or (is_of_it and not sums and not denies_payment(request))):
        changes["date"] = days.pop()
    listed = {line.draft.borrower for line in lines}
    others = [one for one in request.of("borrower") if one.value and listed.isdisjoint(one.value)]
    if not others:
        return changes
    names_both = len(others) < len(request.of("borrower")) and not sums
    is_assumed = any(flag.kind == "remembered" for flag in drafts[0].flags) and not (sums or _other_words(request))
    if len(meant) > 1 or denies_payment(request) or not (is_announced or names_both or is_assumed):
        return {}
    return changes | {"borrower": None, "loan": None} | borrower_fields(others[-1:])


def _stated(request: Request, kind: str) -> list[Entity]:
    """Without those that are denied, as in "he did not pay 800" or "800, not 900"."""
    denied = [token.start for clause in request.note.clauses for token in _denied_in(clause)]
    return [one for one in request.of(kind) if one.value and not any(one.start <= at < one.end for at in denied)]


def _denied_in(clause: Clause) -> list[Token]:
    negation, verb = clause.first("not"), clause.first("pay")
    if not (negation and verb):
        return clause.all("denied")
    # In "nahi 800 diye" the first word is a plain "no".
    return [token for token in clause.tokens if not negation.start < token.start < verb.start]


def _takes_back(request: Request, lines: list[Line], routed: Routed) -> bool:
    """A bare "Peter did not pay" takes no booking back: it brings a reminder that his receipt stands."""
    named = _named(request)
    if named and named.isdisjoint(line.draft.borrower for line in lines):
        return False
    is_picked = bool(named) or any(mentions(f"memory.{word}", request.text) for word in (*_PLACES, "middle"))
    is_bare = not request.of("day") and len(_other_words(request, "memory.remove")) <= MOST_STRAY_WORDS
    is_ordered = mentions("memory.remove", request.text) and (is_picked or is_bare)
    is_denied = (
        denies_payment(request) and any(_fits(request, line.draft) for line in lines) and not (named and lines[0].paid)
    )
    return is_ordered or is_denied or any(draft.type == REVERSAL for draft in routed.reading.drafts)


def _fits(request: Request, draft: Draft) -> bool:
    """The message gives no sum, or the draft's among others, and likewise its day."""
    days = [day.value for day in request.of("day") if day.value and day.value <= request.ctx.today]
    has_its_day = not days or (draft.date or request.ctx.today) in days
    return has_its_day and (not request.note.sums or draft.amount in request.note.sums)


def _named(request: Request) -> set[str]:
    return {borrower for entity in request.of("borrower") for borrower in entity.value}


def _other_words(request: Request, *known: str) -> list[str]:
    return words_beside(request.text, request.note.spans, "memory.around", "memory.meant", *known)


def is_a_change(request: Request) -> bool:
    is_worded = any(mentions(words, request.text) for words in ("memory.make", "memory.mistake", "card.oops"))
    is_starred = request.text.count("*") == 1 and "*" in request.text.strip()[:1] + request.text.strip()[-1:]
    return (is_worded or is_starred or reading.is_a_second_thought(request.note)) and not is_an_addition(request.note)


def denies_payment(request: Request) -> bool:
    return any(clause.has("not") and clause.does("pay") for clause in request.note.clauses)
