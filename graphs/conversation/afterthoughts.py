"""A message that is no note by itself, right after a card or a booking, is most likely about that.

It picks out lines, by name, place or sum, and whatever else it names takes the place of theirs. The result is always
a card, so a wrong guess costs one tap.
"""

from typing import Any, NamedTuple

from config.commands.words import mentions
from graphs import reading
from graphs.catalogue.arguments import borrower_fields
from graphs.catalogue.request import Request
from graphs.conversation.amendments import as_it_was_read, entries_just_made, in_its_place
from graphs.conversation.open_items import Answered, matter_in_hand
from graphs.conversation.quoting import reversal_of
from graphs.conversation.routing import CERTAIN, REVERSAL, Routed
from graphs.conversation.state import Memory
from graphs.reading.router import NONE
from ledger.drafts import UNCLEAR, Draft
from ledger.loan import Repayment

REPAYMENT = "record_repayment"
LONGEST_UNANNOUNCED = 10  # words of a change that comes with no word such as "sorry" or "wrong"
_PLACES = {"first": 0, "second": 1, "third": 2, "last": -1}


class Line(NamedTuple):
    draft: Draft
    paid: Repayment | None = None  # if it is booked already


def afterthought(request: Request, routed: Routed, focus: Draft | None, memory: Memory) -> Answered | None:
    ctx = request.ctx
    if not ctx.sender.is_staff or _stands_alone(request, routed):
        return None
    if more := _another_from_the_same(request, focus):
        return Answered(None, (more,))
    item = None if memory.get("is_overtaken") else matter_in_hand(ctx)
    if item is None:
        made = entries_just_made(ctx) if memory.get("just_booked") else []
        lines = [Line(as_it_was_read(borrower, paid), paid) for borrower, paid in made]
    elif item.kind == "card" and all(draft.type == REPAYMENT for draft in item.drafts):
        lines = [Line(draft) for draft in item.drafts]
    else:
        return None
    if not lines or not (meant := _lines_meant(request, lines, focus)):
        return None
    changes = _changes(request, lines, meant, routed)
    if not changes and not _takes_back(request, routed):
        return None

    def mended(line: Line) -> tuple[Draft, ...]:
        borrower = str(line.draft.borrower)
        if line.paid and not changes:
            return (reversal_of(borrower, line.paid),)
        draft = line.draft.settled(**changes).flagged("corrected")
        return in_its_place(borrower, line.paid, (draft,), ctx) if line.paid else (draft,) * bool(changes)

    kept = lines if item else meant
    drafts = tuple(draft for line in kept for draft in (mended(line) if line in meant else (line.draft,)))
    return Answered(item, tuple(draft.flagged("corrected") for draft in drafts)) if drafts else None


def _stands_alone(request: Request, routed: Routed) -> bool:
    """A whole note or another request, and not a piece of one, nor one that is worded as a correction."""
    is_announced = bool(request.note.sums) and mentions("memory.make", request.text)
    for draft in routed.reading.drafts:
        if draft.type == REPAYMENT:
            has_a_subject = draft.borrower or draft.doubt_about("borrower") or _says_that_they_paid(request)
            is_whole = has_a_subject and (draft.amount or not _is_a_change(request))
        elif draft.type == REVERSAL:
            is_whole = bool(draft.amount and draft.borrower)
        elif draft.type == "schedule_follow_up":
            is_denied = _is_a_change(request) and _denies_payment(request)
            is_whole = not (is_denied or mentions("memory.remove", request.text))
        else:
            is_a_guess = routed.by == "router" and routed.guesses[0].chance < CERTAIN
            is_whole = draft.type not in (UNCLEAR, "correct_loan") and not (is_a_guess and _is_a_change(request))
        if is_whole and not is_announced:
            return True
    return False


def _says_that_they_paid(request: Request) -> bool:
    is_paid = any(clause.does("pay") and clause.does("past") for clause in request.note.clauses)
    return is_paid and mentions("memory.pronoun", request.text) and not _is_a_change(request)


def _is_a_change(request: Request) -> bool:
    return reading.is_a_second_thought(request.note) or any(
        mentions(words, request.text) for words in ("memory.make", "memory.mistake", "card.oops")
    )


def _another_from_the_same(request: Request, focus: Draft | None) -> Draft | None:
    """As in "she found another 500"."""
    sums = request.note.sums
    is_more = len(sums) == 1 and not request.note.of("borrower") and mentions("memory.more", request.text)
    if not (focus and focus.type == REPAYMENT and is_more) or _is_a_change(request):
        return None
    day = next((entity.value for entity in request.of("day")), None)
    more = Draft(type=REPAYMENT, borrower=focus.borrower, amount=sums[0], date=day, quote=request.text)
    return None if any(clause.looks_ahead for clause in request.note.clauses) else more.flagged("remembered")


def _lines_meant(request: Request, lines: list[Line], focus: Draft | None) -> list[Line]:
    named = {borrower for entity in request.of("borrower") for borrower in entity.value}
    places = _PLACES | {"middle": len(lines) // 2}
    by_place = [
        lines[at] for word, at in places.items() if at < len(lines) and mentions(f"memory.{word}", request.text)
    ]
    by_name = [line for line in lines if line.draft.borrower in named]
    by_sum = [line for line in lines if line.draft.amount in request.note.sums]
    if lines[0].paid:
        in_focus = [line for line in lines if focus and line.draft.borrower == focus.borrower]
        return (by_name or by_place or by_sum or in_focus)[-1:]
    is_about_all = len(lines) == 1 or not request.of("sum")
    return by_name or by_place[:1] or by_sum or (lines if is_about_all and not named else lines[: len(lines) == 1])


def _changes(request: Request, lines: list[Line], meant: list[Line], routed: Routed) -> dict[str, Any]:
    """The sum, the day and the borrower that the message has and the lines lack."""
    drafts, today, is_a_change = [line.draft for line in meant], request.ctx.today, _is_a_change(request)
    top = None if routed.reading.drafts else next(iter(routed.guesses), None)
    is_chatter = top and top.label == NONE and top.chance >= CERTAIN
    is_short = len(request.text.split()) <= LONGEST_UNANNOUNCED
    if not is_a_change and any(clause.looks_ahead or clause.query for clause in request.note.clauses):
        return {}
    changes: dict[str, Any] = {}
    sums = [one for one in request.of("sum") if one.value and one.value not in (draft.amount for draft in drafts)]
    is_bare = any(one.text == request.text.strip() for one in sums)  # it could be anything, and is asked about
    if sums and len(meant) == 1 and not is_bare and (is_a_change or (len(sums) == 1 and not is_chatter)):
        changes["amount"] = sums[-1].value
    days = {one.value for one in request.of("day") if one.value and one.value <= today}
    days -= {draft.date for draft in drafts}
    if len(days) == 1 and (changes or is_a_change or (is_short and not sums)):
        changes["date"] = days.pop()
    listed = {line.draft.borrower for line in lines}
    others = [one for one in request.of("borrower") if one.value and listed.isdisjoint(one.value)]
    if not others:
        return changes
    names_both = len(others) < len(request.of("borrower")) and not sums
    if len(meant) > 1 or _denies_payment(request) or not (is_a_change or names_both):
        return {}
    return changes | {"borrower": None, "loan": None} | borrower_fields(others[-1:])


def _takes_back(request: Request, routed: Routed) -> bool:
    """A bare "Peter did not pay" takes no booking back: it brings a reminder that his receipt stands."""
    named = {borrower for entity in request.of("borrower") for borrower in entity.value}
    listed = {draft.borrower for item in request.ctx.open_items[-1:] for draft in item.drafts}
    is_ordered = mentions("memory.remove", request.text) or any(one.type == REVERSAL for one in routed.reading.drafts)
    is_of_a_stranger = bool(named) and named.isdisjoint({*listed, *(who for who, _ in entries_just_made(request.ctx))})
    return not is_of_a_stranger and (is_ordered or (_denies_payment(request) and (not named or bool(named & listed))))


def _denies_payment(request: Request) -> bool:
    return any(clause.has("not") and clause.does("pay") for clause in request.note.clauses)
