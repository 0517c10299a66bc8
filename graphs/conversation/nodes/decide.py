"""The decide node: a tap, or a typed yes or no, meets the proposal that it is for."""

from dataclasses import replace

from config.commands.words import mentions
from config.replies import Phrase, say
from graphs.context import TurnContext
from graphs.conversation.amendments import entries_just_made
from graphs.conversation.effects import Conclusion, Decide, Effect, Learn, Propose, Tell, reply_only
from graphs.conversation.memory import aside_before
from graphs.conversation.offers import MENU, SUGGESTION, Offer
from graphs.conversation.open_items import matter_in_hand, typed_verdict
from graphs.conversation.quoting import quoted_receipt, reversal_of
from graphs.conversation.state import Case, Memory, State
from graphs.conversation.validation import Consent
from ledger.drafts import Draft
from ledger.loan import Repayment
from ledger.people import Person
from ledger.proposals import MOST_OPEN, Option, Proposal, token_of
from ledger.store import proposals
from ledger.store.identity import people

DECLINE = "decline_request"


def decide(state: State) -> State:
    ctx = state["turn"].ctx
    button = ctx.message.button
    result = _typed(ctx, state) if button is None else _tapped(button, ctx)
    return {"case": result, "lesson": _lesson(result)} if isinstance(result, Case) else {"conclusion": result}


def _lesson(case: Case) -> Learn | None:
    """Suggestions keep their labels as their subject, in the order of their buttons."""
    offer, button = case.ctx.answering, case.ctx.message.button
    if offer is None or offer.topic != SUGGESTION or button is None:
        return None
    return Learn(offer.token, label=offer.subject.split()[int(button.rpartition(":")[2])])


def _tapped(button: str, ctx: TurnContext) -> Case | Conclusion:
    proposal = proposals.find(ctx.db, token_of(button))
    option = proposal.option_of(button) if proposal else None
    if proposal is None or option is None or not proposal.may_be_chosen_by(ctx.sender, option):
        return reply_only(ctx, "refused", say("channel.wrong_code" if ctx.message.forgeable else "card.not_yours"))
    if proposal.state != "open":
        is_spent = proposal.kind == "offer" and proposal.state == "replaced"  # by a card, which may be cancelled by now
        return reply_only(ctx, "refused", say("card.button_used" if is_spent else f"card.already_{proposal.state}"))
    if proposal.has_expired(ctx.now):
        return reply_only(ctx, "refused", say("card.already_expired"))
    if ctx.message.forgeable and proposal.kind in ("approval", "request"):
        return reply_only(ctx, "refused", say("refuse.forgeable"))
    is_accepting = proposal.kind == "request" and option.drafts == proposal.drafts
    if is_accepting and proposal.token in proposals.awaiting_approval(ctx.db, ctx.now):
        return reply_only(ctx, "refused", say("card.with_a_supervisor"), *proposal.matter[:1])
    return _chosen(proposal, option, ctx)


def _typed(ctx: TurnContext, memory: Memory) -> Case | Conclusion:
    is_no = typed_verdict(ctx) == "no"
    newest = matter_in_hand(ctx)
    if is_no and newest is None and ctx.sender.is_staff and (receipt := _receipt_to_undo(ctx, memory)):
        return Case((reversal_of(*receipt),), ctx)
    # Somebody's claim or request that came later is what they are looking at, and that takes a tap.
    if not ctx.message.quoted and proposals.waiting_for(ctx.db, ctx.sender, ctx.now, limit=MOST_OPEN, after=newest):
        return reply_only(ctx, "none", _which_one(ctx))
    if newest is None or (newest.kind == "approval" and (ctx.message.forgeable or not is_no)):
        return reply_only(ctx, "none", _which_one(ctx) if ctx.open_items else say("card.nothing_open"))
    came_by_sms = any(flag.kind == "forgeable" for draft in newest.drafts for flag in draft.flags)
    if is_no and ctx.message.forgeable and ctx.sender.is_staff and not came_by_sms:
        return reply_only(ctx, "refused", say("refuse.forgeable"))  # anybody could void a real card
    if is_no and memory.get("is_overtaken"):
        dropped = (say("card.cancelled_only"), *newest.matter, say("card.the_rest_stands"))
        return reply_only(ctx, "none", *dropped, after=(Decide(newest, "declined"),))
    if is_no:
        return _declined(newest, ctx)
    agreeing = [option for option in newest.options if option.drafts]
    cards = sum(item.kind == "card" for item in ([newest] if ctx.message.quoted else ctx.open_items))
    is_plain = len(agreeing) == 1 and cards == (1 if newest.kind == "card" else 0) and not aside_before(ctx, memory)
    if is_plain and ctx.message.origin == "typed" and not ctx.message.forgeable:
        return _chosen(newest, agreeing[0], ctx)
    if newest.question and not cards:
        return _case(newest, Option(label=say("common.yes"), drafts=newest.drafts), ctx)  # asked again
    return reply_only(ctx, "none", _which_one(ctx))


def _receipt_to_undo(ctx: TurnContext, memory: Memory) -> tuple[str, Repayment] | None:
    """The one that the "no" quotes, or the one just booked if the word is such as "cancel"."""
    if ctx.message.quoted:
        return quoted_receipt(ctx)
    is_ordered = memory.get("just_booked") and mentions("memory.remove", ctx.message.text)
    return next(reversed(entries_just_made(ctx)), None) if is_ordered else None


def _which_one(ctx: TurnContext) -> Phrase:
    return say("channel.code_instead" if ctx.message.forgeable else "card.tap_instead")


def _chosen(proposal: Proposal, option: Option, ctx: TurnContext) -> Case | Conclusion:
    ctx.trail.record("choice", kind=proposal.kind, proposal=proposal.token[:6], option=option.label.key)
    return _case(proposal, option, ctx) if option.drafts else _declined(proposal, ctx)


def _case(proposal: Proposal, option: Option, ctx: TurnContext) -> Case:
    match proposal.kind:
        case "request":
            return Case(option.drafts, ctx, Consent(proposal.warned), request=proposal)
        case "approval":
            owner = people.get(ctx.db, proposal.owner)
            ctx = replace(ctx, sender=owner, approver=ctx.sender, thread=proposal.thread, answering=proposal)
        case "offer" if proposal.topic == MENU:  # its buttons can be tapped again
            pass
        case _:
            ctx = replace(ctx, answering=proposal)
    consent = Consent(proposal.warned) if proposal.kind in ("card", "approval") else None
    request = proposals.find(ctx.db, proposal.request) if proposal.request else None
    return Case(option.drafts, ctx, consent, request)


def _declined(proposal: Proposal, ctx: TurnContext) -> Conclusion:
    """Words that come with a tap on Decline, as from the console, are its reason."""
    effects: list[Effect] = [Decide(proposal, "declined"), Tell(ctx.sender.id, (say("card.cancelled"),))]
    if proposal.kind == "approval" and proposal.owner != ctx.sender.id:
        reason = ctx.message.text.strip() if ctx.message.button else ""
        effects.append(Tell(proposal.owner, news_of_a_decline(proposal, ctx.sender, reason)))
        if not reason:
            explaining = Draft(type=DECLINE, details={"approval": proposal.token, "is_declined": "yes"})
            effects.append(
                Propose(Offer("", (), [Option(label=say("card.give_a_reason"), drafts=(explaining,))]).to(ctx))
            )
    return Conclusion("none", tuple(effects))


def news_of_a_decline(approval: Proposal, by: Person, reason: str) -> tuple[Phrase, ...]:
    why = [say("card.declined_because", reason=reason)] if reason else []
    return (say("card.declined_by", who=by), *approval.matter, *why)
