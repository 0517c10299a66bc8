"""A message that is no note by itself, right after a card or a booking, is most likely about that.

The result is always a card, so a wrong guess costs one tap.
"""

from config.commands.words import mentions, words_beside
from graphs import reading
from graphs.catalogue.request import Request
from graphs.conversation.amendments import as_it_was_read, entries_just_made, in_its_place
from graphs.conversation.confidence import CERTAIN, REPAYMENT, REVERSAL
from graphs.conversation.context_checks import in_place_of_a_claim
from graphs.conversation.edits import Line, denies_payment, edited, is_a_change, restated
from graphs.conversation.open_items import LOOKING_UP, Answered, is_an_addition, matter_in_hand
from graphs.conversation.routing import Routed
from graphs.conversation.state import Memory
from ledger.drafts import UNCLEAR, Draft

CLAIM = "claim_repayment"


def afterthought(request: Request, routed: Routed, focus: Draft | None, memory: Memory) -> Answered | None:
    ctx = request.ctx
    if not ctx.sender.is_staff:
        return _claim_again(request, routed, focus)
    item = None if memory.get("is_overtaken") else matter_in_hand(ctx)
    kinds = {draft.type for draft in item.drafts} - {REVERSAL} if item else set()
    if ctx.message.forgeable or (item and (item.kind != "card" or kinds != {REPAYMENT})):
        return None
    is_whole = _stands_alone(request, routed)
    is_beside_a_list = item and len(item.drafts) > 1 and not reading.has_a_verb(request.note)
    if is_whole and not (is_beside_a_list or is_a_change(request)):
        return None
    if not is_whole and (more := _another_from_the_same(request, focus)):
        return Answered(None, (more,))

    made = entries_just_made(ctx) if memory.get("just_booked") and not item else []
    lines = [Line(as_it_was_read(*one), one[1]) for one in made]
    lines += [Line(draft) for draft in item.drafts if draft.type == REPAYMENT] if item else []
    reversals = [draft for draft in item.drafts if draft.type == REVERSAL] if item else []
    edits = restated(request, routed, lines) if is_whole else edited(request, routed, lines, focus)
    if not edits or (reversals and not all(edits.values())):
        return None
    drafts = list(reversals)
    for at, line in enumerate(lines):
        if at in edits:
            again = [line.draft.settled(**edits[at])] if edits[at] else []
            drafts += in_its_place(str(line.draft.borrower), line.paid, again, ctx) if line.paid else again
        elif item:
            drafts.append(line.draft)
    return Answered(item, tuple(draft.flagged("corrected") for draft in drafts))


def _claim_again(request: Request, routed: Routed, focus: Draft | None) -> Answered | None:
    """A borrower's "sorry, it was 600". The context checks put it in the place of their last claim."""
    is_read = any(draft.type != UNCLEAR for draft in routed.reading.drafts)
    if is_read or not (focus and focus.type == CLAIM and len(request.note.sums) == 1 and is_a_change(request)):
        return None
    claim = Draft(type=CLAIM, amount=request.note.sums[0], date=focus.date, quote=request.text)
    return Answered(None, (in_place_of_a_claim(claim.flagged("corrected"), request.ctx),))


def _stands_alone(request: Request, routed: Routed) -> bool:
    """A whole note or another request, and not a piece of one, nor one that is worded as a correction."""
    has_a_verb = any(clause.does("pay", "get") for clause in request.note.clauses)
    is_announced = len(request.note.sums) == 1 and not has_a_verb and mentions("memory.make", request.text)
    is_a_name = request.of("borrower") and not words_beside(request.text, request.of("borrower"))

    def is_whole(draft: Draft) -> bool:
        if draft.type == REPAYMENT:
            has_a_subject = draft.borrower or draft.doubt_about("borrower") or _says_that_they_paid(request)
            return bool(has_a_subject and (draft.amount or not is_a_change(request)) and not is_announced)
        if draft.type == REVERSAL:
            return bool(draft.amount and draft.borrower)
        if draft.type == "schedule_follow_up":
            is_denied = is_a_change(request) and denies_payment(request)
            is_undated = not draft.date and (mentions("memory.remove", request.text) or is_an_addition(request.note))
            return not (is_denied or is_undated)
        if draft.type == "send_payment" and not draft.target and is_a_change(request):
            return False
        if draft.type == LOOKING_UP:
            return any(clause.query or clause.has("ask", "show") for clause in request.note.clauses)
        is_unsure = routed.by == "router" and (routed.guesses[0].chance < CERTAIN or draft.type == "move_due_date")
        is_a_guess = is_unsure and is_a_change(request) and not request.of("group")
        return (
            draft.type not in (UNCLEAR, "correct_loan") and not is_a_guess and not (is_announced and not draft.amount)
        )

    return not is_a_name and any(map(is_whole, routed.reading.drafts))


def _says_that_they_paid(request: Request) -> bool:
    is_paid = any(clause.does("pay") and clause.does("past") for clause in request.note.clauses)
    return is_paid and mentions("memory.pronoun", request.text) and not is_a_change(request)


def _another_from_the_same(request: Request, focus: Draft | None) -> Draft | None:
    """As in "she found another 500"."""
    sums = request.note.sums
    is_more = is_an_addition(request.note) or (len(sums) == 1 and mentions("memory.more", request.text))
    if not (focus and focus.type == REPAYMENT and is_more) or is_a_change(request):
        return None
    if any(focus.borrower not in named.value for named in request.note.of("borrower")):
        return None
    day = next((entity.value for entity in request.of("day")), None)
    more = Draft(type=REPAYMENT, borrower=focus.borrower, amount=sums[0], date=day, quote=request.text)
    with_the_sum = [one for one in request.note.clauses if one.has("sum") or not is_an_addition(request.note)]
    is_not_paid = any(one.looks_ahead or one.does("owe") or one.has("not", "status") for one in with_the_sum)
    return None if is_not_paid else more.flagged("remembered")
