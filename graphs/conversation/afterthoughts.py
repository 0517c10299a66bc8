"""A message that no reader understood, right after a card or a booking, is most likely about that.

Each reading here ends on a card, so a wrong guess costs one tap.
"""

from config.commands.words import mentions
from graphs.catalogue.request import Request
from graphs.conversation.open_items import Answered, as_second_thought, matter_in_hand
from graphs.conversation.routing import CERTAIN, REVERSAL, Routed
from graphs.conversation.state import Memory, Turn
from graphs.reading.router import NONE
from ledger.drafts import UNCLEAR, Draft

REPAYMENT = "record_repayment"


def afterthought(request: Request, routed: Routed, focus: Draft | None, turn: Turn, memory: Memory) -> Answered | None:
    is_plain = not routed.guesses and not request.ctx.open_items  # the grammar read it all, and nothing waits
    if is_plain or not request.ctx.sender.is_staff:
        return None
    return (
        _without_a_line(request, routed)
        or _with_another_sum(request, routed, focus, turn, memory)
        or _on_another_day(request, routed)
        or _taken_back(request, routed, focus, memory)
    )


def _named(request: Request) -> set[str]:
    return {borrower for entity in request.of("borrower") for borrower in entity.value}


def _without_a_line(request: Request, routed: Routed) -> Answered | None:
    """As in "remove Samuel, he only promised", while the list's card still books him."""
    item, drafts = matter_in_hand(request.ctx), routed.reading.drafts
    is_denied = routed.reading.remark == "no_money_moved" or any(draft.type == REVERSAL for draft in drafts)
    if item is None or not is_denied or request.of("sum") or any(draft.type != REPAYMENT for draft in item.drafts):
        return None
    kept = tuple(draft.flagged("corrected") for draft in item.drafts if draft.borrower not in _named(request))
    return Answered(item, kept) if 0 < len(kept) < len(item.drafts) else None


def _with_another_sum(
    request: Request, routed: Routed, focus: Draft | None, turn: Turn, memory: Memory
) -> Answered | None:
    """As in "counted it now, exactly 6200". A bare figure could be anything, and is asked about."""
    drafts, item, named = routed.reading.drafts, matter_in_hand(request.ctx), _named(request)
    sums = {entity.value: entity.text for entity in request.of("sum") if entity.value}
    if len(sums) != 1 or request.text.strip() in sums.values():
        return None
    is_listed = item and len(item.drafts) > 1 and named & {draft.borrower for draft in item.drafts}
    mends_a_line = is_listed and len(drafts) == 1 and mentions("memory.make", request.text)
    top = next(iter(routed.guesses), None)
    is_chatter = not drafts and top and top.label == NONE and top.chance >= CERTAIN
    is_read = any(draft.type != UNCLEAR and not _is_a_bare_guess(draft) for draft in drafts)
    if not mends_a_line and (is_chatter or is_read):
        return None
    ((amount, words),) = sums.items()
    if focus and focus.type == REPAYMENT and not named and mentions("memory.more", request.text):
        more = Draft(type=REPAYMENT, borrower=focus.borrower, amount=amount, quote=request.text)
        return Answered(None, (more.flagged("remembered"),))
    if not (named or focus):
        return None
    who = " ".join(entity.text for entity in request.of("borrower"))
    return as_second_thought(request.within(f"sorry, {who} make it {words}").note, turn, memory)


def _is_a_bare_guess(draft: Draft) -> bool:
    return draft.type == REPAYMENT and not draft.borrower and any(flag.kind == "routed" for flag in draft.flags)


def _on_another_day(request: Request, routed: Routed) -> Answered | None:
    """As in "both were yesterday's", while their card is open."""
    item, days = matter_in_hand(request.ctx), {entity.value for entity in request.of("day")}
    if item is None or item.kind != "card" or len(days) != 1 or routed.reading.drafts or request.of("sum"):
        return None
    day, named = days.pop(), _named(request)
    if not day or day >= request.ctx.today or any(draft.type != REPAYMENT for draft in item.drafts):
        return None
    moved = (one.settled(date=day) if not named or one.borrower in named else one for one in item.drafts)
    return Answered(item, tuple(draft.flagged("corrected") for draft in moved))


def _taken_back(request: Request, routed: Routed, focus: Draft | None, memory: Memory) -> Answered | None:
    """As in "no no, she has not paid, she will on Friday"."""
    if not (focus and memory.get("just_booked")) or _named(request) or request.of("sum"):
        return None
    is_denied = any(clause.has("not") and clause.does("pay") for clause in request.note.clauses[:3])
    if not is_denied or any(draft.type == REVERSAL for draft in routed.reading.drafts):
        return None
    return Answered(None, (Draft(type=REVERSAL, borrower=focus.borrower).flagged("remembered"),))
