"""What a turn leaves for the next one: the item that the thread pauses on, and what was last spoken of."""

from datetime import timedelta

from config.commands import heard
from graphs import reading
from graphs.context import TurnContext
from graphs.conversation.amendments import as_it_was_read, named_in
from graphs.conversation.effects import Conclusion, Decide, Propose
from graphs.conversation.open_items import LOOKING_UP, typed_verdict
from graphs.conversation.quoting import quoted_borrower, quoted_receipt
from graphs.conversation.state import Aside, Memory, State, Turn, remark_in
from ledger.drafts import Draft
from ledger.proposals import Proposal

ASIDE_LASTS = timedelta(hours=1)
FOCUS_LASTS = timedelta(minutes=30)


def remembered(state: State, conclusion: Conclusion, turn: Turn) -> State:
    closed = {effect.proposal.token for effect in conclusion.effects if isinstance(effect, Decide)}
    proposed = [effect.proposal for effect in conclusion.effects if isinstance(effect, Propose)]
    opened = [item for item in proposed if item.kind != "offer"]
    items = [item for item in (*turn.ctx.open_items, *opened) if item.token not in closed and item.kind != "approval"]
    money = [draft.type for draft in conclusion.drafts if turn.actions[draft.type].moves_money]
    has_moved_on = bool(money or (closed and not conclusion.drafts))
    has_promised = any(draft.type == "schedule_follow_up" for draft in conclusion.drafts)
    booked_one = conclusion.outcome == "done" and money.count("record_repayment") == 1
    return {
        "newest": items[-1] if items else None,
        "paused_on": items[-1].token if items else None,
        "is_overtaken": not opened and (has_moved_on or state.get("is_overtaken", False)),
        "just_booked": booked_one if has_moved_on or has_promised else state.get("just_booked", False),
        "aside": None if opened or has_moved_on else _aside(state, conclusion, turn),
        "last_heard_at": turn.ctx.message.sent_at,
        "offered": None if opened else _offered(state, proposed, turn),
        **_focus(state, conclusion, turn),
    }


def _offered(state: State, proposed: list[Proposal], turn: Turn) -> list[str] | None:
    """The buttons of the menu or suggestions that this turn shows, or else of the menu that it picked from."""
    if proposed:
        return [data for _, data in proposed[0].buttons()]
    before = state.get("offered") or []
    return before if turn.ctx.message.button in before and "case" in state and not state["case"].ctx.answering else None


def focus_of(ctx: TurnContext, memory: Memory) -> Draft | None:
    """What "he" or "the same" would mean: the quoted message's subject, or else what was last spoken of."""
    if ctx.message.quoted:
        receipt, borrower = quoted_receipt(ctx), quoted_borrower(ctx)
        looked_up = Draft(type=LOOKING_UP, borrower=borrower.id) if borrower else None
        return as_it_was_read(*receipt) if receipt else looked_up
    focus = memory.get("focus")
    is_fresh = focus and ctx.message.sent_at - memory["focus_at"] <= FOCUS_LASTS
    return Draft.model_validate_json(focus) if focus and is_fresh else None


def _focus(state: State, conclusion: Conclusion, turn: Turn) -> State:
    """After a list of people, nobody is meant by "he". A correction is about the entry that it makes."""
    drafts = [draft for draft in conclusion.drafts if draft.type != "reverse_repayment"] or conclusion.drafts
    named = sorted(named_in(state["note"])) if "note" in state else []
    if not (drafts := drafts or [Draft(type=LOOKING_UP, borrower=borrower) for borrower in named]):
        return {}
    if conclusion.outcome == "ask" and not named and not any(draft.borrower for draft in drafts):
        return {}
    is_about_one = len({draft.borrower for draft in drafts}) == 1 and conclusion.outcome != "refused"
    kept = drafts[0].model_dump_json(exclude_defaults=True, exclude={"quote", "flags", "doubts", "link"})
    return {"focus": kept if is_about_one else None, "focus_at": turn.ctx.message.sent_at}


def aside_before(ctx: TurnContext, memory: Memory) -> Aside | None:
    aside = memory.get("aside")
    return aside if aside and ctx.message.sent_at - memory["last_heard_at"] <= ASIDE_LASTS else None


def _aside(state: State, conclusion: Conclusion, turn: Turn) -> Aside | None:
    """A lookup or a command leaves no doubt about what the next message means. A courtesy changes nothing."""
    before = aside_before(turn.ctx, state)
    if "note" not in state:  # a tap, or a yes or no that met nothing
        return "regret" if typed_verdict(turn.ctx) == "no" else before
    if not all(turn.actions[draft.type].is_an_aside for draft in conclusion.drafts):
        return None
    if reading.is_a_second_thought(state["note"]) or heard("card.oops", state["note"].text) is not None:
        return "regret"
    is_a_courtesy = remark_in(state) in ("greeting", "thanks")
    return before if is_a_courtesy and not conclusion.drafts else "remark"
