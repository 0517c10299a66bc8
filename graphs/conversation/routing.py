"""Weighing the grammar's reading of a message against the router's."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from config.replies import say
from graphs import reading
from graphs.catalogue.request import Request
from graphs.conversation.confidence import (
    BEYOND_DOUBT,
    CERTAIN,
    OVER_A_SUM,
    POSSIBLE,
    PROMISE,
    WORTH_A_BUTTON,
    is_a_guess,
    is_about_money,
    is_any_plan,
    is_settled,
    needed,
    says_who_paid,
)
from graphs.conversation.offers import SUGGESTION, Offer
from graphs.conversation.open_items import LOOKING_UP
from graphs.conversation.state import Turn
from graphs.model.arbitration import as_a_question
from graphs.reading.note import Reading
from graphs.reading.router import NONE, Guess
from graphs.reading.router.features import features_of
from ledger.drafts import Draft
from ledger.proposals import Option

MOST_SUGGESTED = 3


@dataclass(frozen=True)
class Routed:
    reading: Reading  # its `sure` is false where a model might do better
    by: str = "rules"
    guesses: Sequence[Guess] = ()
    offer: Offer | None = None


def route(request: Request, grammar: Reading, turn: Turn, expected: Sequence[str] = ()) -> Routed:
    """`expected` actions are those that the last turn makes likelier."""
    if is_settled(grammar, turn):
        return Routed(grammar)
    routed = _whole(request, grammar, turn, expected)
    if reading.is_vague(request.note, routed.reading) and (heard := _overheard(request, turn)):
        # A borrower's own balance does no harm beside it. Staff would be asked whose.
        drafts = (*(() if request.ctx.sender.is_staff else routed.reading.drafts), *heard)
        return replace(routed, reading=Reading(drafts), by="documents")
    return routed


def guesses_at(request: Request, turn: Turn, hinted: Sequence[str] = ()) -> list[Guess]:
    """An action that this bot lacks counts as none, and one above the sender's rank starts behind."""
    features = features_of(request.note, request.masks)
    known = {kind: action for kind, action in turn.actions.items() if action.description}
    hints = {kind: -1 for kind, action in known.items() if request.ctx.sender.role not in action.roles}
    ranked = turn.router().rank(features, request.sender, hints | dict.fromkeys(hinted, 1))
    return [guess if guess.action in known else guess._replace(label=NONE) for guess in ranked]


def drafts_of(guess: Guess, request: Request, turn: Turn) -> tuple[Draft, ...]:
    action = turn.actions[guess.action]
    drafts = action.drafts_for(replace(request, variant=guess.variant))
    is_in_doubt = action.needs_certainty and guess.chance < OVER_A_SUM
    return tuple(
        draft.flagged("routed") if is_in_doubt or not turn.actions[draft.type].is_harmless else draft
        for draft in drafts
    )


def _whole(request: Request, grammar: Reading, turn: Turn, expected: Sequence[str]) -> Routed:
    firm = [draft for draft in grammar.drafts if not is_a_guess(draft)]
    if request.ctx.sender.is_staff and not (grammar.drafts or request.note.sums) and request.of("borrower"):
        expected = [*expected, LOOKING_UP]  # what is most often wanted of a name
    is_of_somebody = request.of("borrower") or not request.ctx.sender.is_staff  # unlike "who is in arrears?"
    read = (draft.type for draft in firm if draft.type != LOOKING_UP or is_of_somebody)
    guesses = guesses_at(request, turn, hinted=[*expected, *read])
    top = guesses[0]
    chance = sum(guess.chance for guess in guesses[:MOST_SUGGESTED] if guess.action == top.action)  # of its variants
    if top.action in (PROMISE, NONE) and is_any_plan(request, grammar, chance if top.action == PROMISE else 0):
        grammar = Reading(sure=False)
    if top.action in (draft.type for draft in grammar.drafts):
        kept = (one for one in grammar.drafts if one.type == top.action or one in firm or chance < BEYOND_DOUBT)
        drafts = tuple(_with_variant(draft, top, request, turn) for draft in kept)
        is_a_lookup = not any(turn.actions[draft.type].moves_money for draft in drafts)
        return Routed(replace(grammar, drafts=drafts, sure=grammar.sure or is_a_lookup), guesses=guesses)

    is_likely = top.label != NONE and chance >= needed(turn.actions[top.action], request, grammar, turn)
    if is_likely and (drafts := drafts_of(top, request, turn)):
        others = [guess for guess in guesses if guess.action != top.action and guess.chance >= WORTH_A_BUTTON]
        is_in_doubt = chance < CERTAIN and turn.actions[top.action].is_harmless
        offer = _suggestions(others, request, turn, "ask.or_did_you_mean") if is_in_doubt else None
        return Routed(Reading(drafts, sure=top.chance >= CERTAIN), "router", guesses, offer)
    if top.label == NONE and top.chance >= OVER_A_SUM and (doubted := as_a_question(grammar.drafts)):
        return Routed(replace(grammar, drafts=doubted), guesses=guesses)  # people confirm cards unread
    if any(_stands(draft, guesses, turn) for draft in grammar.drafts):
        return Routed(grammar, guesses=guesses)
    is_an_action = top.label != NONE and chance >= BEYOND_DOUBT  # though it was held back, and gets a button
    if grammar.remark == "other" and not is_an_action and (heard := _overheard(request, turn)):
        return Routed(Reading(tuple(heard), sure=False), "documents", guesses)
    nothing = top.chance if top.label == NONE else 0
    is_chatter = nothing >= (BEYOND_DOUBT if grammar.remark == "other" else CERTAIN)
    offer = None if is_chatter else _suggestions(guesses, request, turn, "ask.did_you_mean")
    sure = nothing >= CERTAIN or (grammar.sure and grammar.remark != "other")
    return Routed(Reading((), sure, grammar.remark), "router", guesses, offer)


def _stands(draft: Draft, guesses: Sequence[Guess], turn: Turn) -> bool:
    """Whether the grammar's draft is kept, though the router leans another way."""
    is_weighty = is_about_money(draft, turn) or turn.actions[draft.type].passes_words_on
    chance = sum(guess.chance for guess in guesses if guess.action == draft.type)
    return (is_weighty and not is_a_guess(draft)) or says_who_paid(draft) or chance >= POSSIBLE


def _with_variant(draft: Draft, top: Guess, request: Request, turn: Turn) -> Draft:
    """The grammar pairs people and days, and the router says which form of the action is meant."""
    if draft.type != top.action or not turn.actions[draft.type].is_harmless:
        return draft
    routed = next((one for one in drafts_of(top, request, turn) if one.type == draft.type), draft)
    doubts = tuple(doubt for doubt in routed.doubts if doubt.field == "borrower")
    is_named = draft.borrower or draft.doubts or not request.ctx.sender.is_staff
    named = {} if is_named else {"borrower": routed.borrower, "doubts": doubts}
    return draft.settled(details=routed.details | draft.details, **named)


def _overheard(request: Request, turn: Turn) -> Sequence[Draft]:
    return next(filter(None, (action.overhear(request.note, request.ctx) for action in turn.actions.values())), ())


def option_for(guess: Guess, request: Request, turn: Turn) -> Option:
    return Option(label=turn.actions[guess.action].label(guess.variant), drafts=drafts_of(guess, request, turn))


def _suggestions(guesses: Sequence[Guess], request: Request, turn: Turn, question: str) -> Offer:
    role, chosen = request.ctx.sender.role, dict[str, Option]()
    for guess in guesses:
        if guess.label != NONE and role in turn.actions[guess.action].roles:
            option = option_for(guess, request, turn)
            if option.drafts and all(option.label != other.label for other in chosen.values()):
                chosen[guess.label] = option
        if len(chosen) == MOST_SUGGESTED:
            break
    return Offer(SUGGESTION, [say(question)], list(chosen.values()), subject=" ".join(chosen))
