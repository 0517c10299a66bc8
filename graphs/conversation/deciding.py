"""The decide node: a tap, or a typed yes or no, meets the proposal that it is for."""

from dataclasses import replace

from langgraph.runtime import Runtime

from config.replies import Phrase, say
from graphs.conversation.answering import matter_in_hand, typed_verdict
from graphs.conversation.commands import Command, Conclusion, Decide, Tell, telling
from graphs.conversation.remembering import aside_before
from graphs.conversation.state import Case, Memory, State, Turn
from graphs.desk import Desk
from graphs.vetting import Consent
from ledger.proposals import MOST_OPEN, Option, Proposal, token_of
from ledger.store import people, proposals


def decide(state: State, runtime: Runtime[Turn]) -> State:
    desk = runtime.context.desk
    button = desk.message.button
    result = _typed(desk, state) if button is None else _tapped(button, desk)
    return {"case": result} if isinstance(result, Case) else {"conclusion": result}


def _tapped(button: str, desk: Desk) -> Case | Conclusion:
    proposal = proposals.find(desk.db, token_of(button))
    option = proposal.option_of(button) if proposal else None
    if proposal is None or option is None or not proposal.may_be_chosen_by(desk.sender, option):
        return telling(desk, "refused", say("channel.wrong_code" if desk.message.forgeable else "card.not_yours"))
    if proposal.state != "open":
        is_spent = proposal.kind == "offer" and proposal.state == "replaced"  # by a card, which may be cancelled by now
        return telling(desk, "refused", say("card.button_used" if is_spent else f"card.already_{proposal.state}"))
    if proposal.has_expired(desk.now):
        return telling(desk, "refused", say("card.already_expired"))
    if desk.message.forgeable and proposal.kind in ("approval", "request"):
        return telling(desk, "refused", say("refuse.forgeable"))
    return _chosen(proposal, option, desk)


def _typed(desk: Desk, memory: Memory) -> Case | Conclusion:
    is_no = typed_verdict(desk) == "no"
    newest = matter_in_hand(desk)
    # Somebody's claim or request that came later is what they are looking at, and that takes a tap.
    if proposals.waiting_for(desk.db, desk.sender, desk.now, limit=MOST_OPEN, after=newest):
        return telling(desk, "none", _which_one(desk))
    if newest is None or (newest.kind == "approval" and (desk.message.forgeable or not is_no)):
        return telling(desk, "none", _which_one(desk) if desk.open_items else say("card.nothing_open"))
    if is_no and memory.get("is_overtaken"):
        dropped = (say("card.cancelled_only"), *newest.matter, say("card.the_rest_stands"))
        return telling(desk, "none", *dropped, after=(Decide(newest, "declined"),))
    if is_no:
        return _declined(newest, desk)
    agreeing = [option for option in newest.options if option.drafts]
    cards = sum(item.kind == "card" for item in desk.open_items)
    is_plain = len(agreeing) == 1 and cards == (1 if newest.kind == "card" else 0) and not aside_before(desk, memory)
    if is_plain and desk.message.origin == "typed" and not desk.message.forgeable:
        return _chosen(newest, agreeing[0], desk)
    if newest.question and not cards:
        return _case(newest, Option(label=say("common.yes"), drafts=newest.drafts), desk)  # asked again
    return telling(desk, "none", _which_one(desk))


def _which_one(desk: Desk) -> Phrase:
    return say("channel.code_instead" if desk.message.forgeable else "card.tap_instead")


def _chosen(proposal: Proposal, option: Option, desk: Desk) -> Case | Conclusion:
    desk.trail.record("choice", kind=proposal.kind, proposal=proposal.token[:6], option=option.label.key)
    return _case(proposal, option, desk) if option.drafts else _declined(proposal, desk)


def _case(proposal: Proposal, option: Option, desk: Desk) -> Case:
    match proposal.kind:
        case "request":
            return Case(option.drafts, desk, Consent(proposal.warned), request=proposal)
        case "approval":
            owner = people.get(desk.db, proposal.owner)
            desk = replace(desk, sender=owner, approver=desk.sender, thread=proposal.thread, answering=proposal)
        case _:
            desk = replace(desk, answering=proposal)
    consent = Consent(proposal.warned) if proposal.kind in ("card", "approval") else None
    request = proposals.find(desk.db, proposal.request) if proposal.request else None
    return Case(option.drafts, desk, consent, request)


def _declined(proposal: Proposal, desk: Desk) -> Conclusion:
    closed: tuple[Command, ...] = (Decide(proposal, "declined"),)
    if proposal.kind == "approval" and proposal.owner != desk.sender.id:
        closed += (Tell(proposal.owner, (say("card.declined_by", who=desk.sender), *proposal.matter)),)
    return telling(desk, "none", say("card.cancelled"), after=closed)
