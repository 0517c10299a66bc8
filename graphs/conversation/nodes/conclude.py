"""The nodes that end a case without another word from the sender: act, refuse, hand over."""

from dataclasses import replace
from itertools import islice

from config.replies import Phrase, say
from graphs.checks import MOST_CHOICES
from graphs.context import TurnContext
from graphs.conversation.amendments import AMENDED_WITHIN, fresh_entries, named_in
from graphs.conversation.effects import Conclusion, Decide, Effect, Perform, Tell, reply_only
from graphs.conversation.nodes.propose import question_due
from graphs.conversation.open_items import matter_in_hand
from graphs.conversation.state import State, remark_in
from graphs.findings import Refused
from ledger.drafts import Draft
from ledger.store.identity import people

HAND_OVER = "request_human"


def act(state: State) -> State:
    turn, case = state["turn"], state["case"]
    ctx = case.ctx
    if not case.drafts and ctx.answering:  # every line was taken off the card
        return {
            "conclusion": reply_only(ctx, "none", say("card.cancelled"), after=(Decide(ctx.answering, "declined"),))
        }
    if not case.drafts:
        return {
            "conclusion": reply_only(
                ctx, "none", _remark(state, ctx), *_still_waiting(state, ctx), *_still_booked(state, ctx)
            )
        }
    effects: list[Effect] = [Decide(settled, "accepted") for settled in (ctx.answering, case.request) if settled]
    if ctx.approver:
        effects.append(Tell(ctx.sender.id, (say("card.approved_by", who=ctx.approver),)))
        effects.append(Tell(ctx.approver.id, (say("card.you_approved", who=ctx.sender),)))
    prepared = tuple(turn.actions[draft.type].prepare(draft, ctx) for draft in case.drafts)
    effects.append(Perform(prepared, ctx, case.consent))
    only_a_person = all(draft.type == HAND_OVER for draft in case.drafts)
    return {"conclusion": Conclusion("handover" if only_a_person else "done", tuple(effects), case.drafts)}


def refuse(state: State) -> State:
    case, sender = state["case"], state["turn"].ctx.sender
    ctx = case.ctx
    reasons = [refusal.reason for refusal in state["validation"].all(Refused)[:1]] or [say("card.already_accepted")]
    if len(case.drafts) > 1:
        reasons.append(say("refuse.none_of_it"))
    # A forged message must not be able to void a real card.
    voided = [Decide(ctx.answering, "voided")] if ctx.answering and not ctx.message.forgeable else []
    told = [Tell(person, tuple(reasons)) for person in dict.fromkeys((sender.id, ctx.sender.id))]
    if alerts := tuple(refusal.alert for refusal in state["validation"].all(Refused) if refusal.alert):
        told += [Tell(one.id, alerts) for one in people.supervisors(ctx.db, case.branches[0], but=[sender.id])]
    # A borrower who names someone else does not learn that person's id.
    shown = (
        draft if sender.is_staff or draft.borrower == sender.id else draft.settled(borrower=None)
        for draft in case.drafts
    )
    return {"conclusion": Conclusion("refused", (*voided, *told), tuple(shown))}


def hand_over(state: State) -> State:
    case = state["case"]
    *_, asked = question_due(case, state["validation"])
    assert asked is not None
    stuck = (Draft(type=HAND_OVER, quote=" / ".join(draft.quote for draft in case.drafts)),)
    effects = (
        Decide(asked, "voided"),
        Tell(case.ctx.sender.id, (say("ask.giving_up"),)),
        Perform(stuck, replace(case.ctx, answering=asked), consent=None),
    )
    return {"conclusion": Conclusion("handover", effects, stuck)}


def _remark(state: State, ctx: TurnContext) -> Phrase:
    remark = remark_in(state)
    if remark in ("greeting", "no_money_moved", "other"):
        return say(f"common.{remark}_{'staff' if ctx.sender.is_staff else 'borrower'}", name=ctx.sender.name)
    return say(f"common.{remark}")


def _still_waiting(state: State, ctx: TurnContext) -> list[Phrase]:
    """After "do not send the 3,500", nobody may think that its card or approval has gone."""
    item, note = matter_in_hand(ctx), state.get("note")
    if item is None or note is None:
        return []
    said = [*named_in(note), *(span.value for span in note.spans)]
    facts = [fact for draft in item.drafts for fact in (draft.amount, draft.target, draft.borrower) if fact]
    is_a_nod = item.kind == "card" and remark_in(state) == "thanks"  # "ok" confirms nothing
    return [say("card.still_waiting"), item.matter[0]] if is_a_nod or any(fact in said for fact in facts) else []


def _still_booked(state: State, ctx: TurnContext) -> list[Phrase]:
    """After "Peter did not pay", nobody may think that today's entry for him has gone."""
    if not (ctx.sender.is_staff and remark_in(state) == "no_money_moved"):
        return []
    entries = (paid for one in sorted(named_in(state["note"])) for paid in fresh_entries(one, ctx, AMENDED_WITHIN))
    return [say("card.still_booked", amount=paid.amount, number=paid.id) for paid in islice(entries, MOST_CHOICES)]
