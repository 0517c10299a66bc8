"""Weighing the grammar's reading of a message against the router's."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from config.commands.words import mentions, words_beside
from config.replies import say
from graphs import reading
from graphs.catalogue.action import ActionRules
from graphs.catalogue.request import Request
from graphs.conversation.offers import SUGGESTION, Offer
from graphs.conversation.open_items import LOOKING_UP
from graphs.conversation.state import Turn
from graphs.reading.note import Reading
from graphs.reading.router import NONE, Guess
from graphs.reading.router.features import features_of
from ledger.drafts import UNCLEAR, Draft
from ledger.proposals import Option

# The router's chance from which its choice is acted on.
WORTH_A_BUTTON = 0.1
POSSIBLE = 0.15
LIKELY = 0.3
FOR_A_CARD = 0.4
OVER_THE_GRAMMAR = 0.55
CERTAIN = 0.8
OVER_A_SUM = 0.9
BEYOND_DOUBT = 0.97
NEVER = 2
MOST_SUGGESTED = 3
NOT_UNDERSTOOD = "not_understood"
REVERSAL, DEPOSIT, PAY_LOAN = "reverse_repayment", "record_deposit", "pay_loan"


@dataclass(frozen=True)
class Routed:
    reading: Reading  # its `sure` is false where a model might do better
    by: str = "rules"
    guesses: Sequence[Guess] = ()
    offer: Offer | None = None


def route(request: Request, grammar: Reading, turn: Turn, expected: Sequence[str] = ()) -> Routed:
    """`expected` actions are those that the last turn makes likelier."""
    if _is_settled(grammar, turn):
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


def is_a_money_note(draft: Draft, turn: Turn) -> bool:
    """It has a sum, and somebody whom the sum is from or for."""
    has_a_party = draft.borrower or draft.target or draft.doubt_about("borrower") or not turn.ctx.sender.is_staff
    return bool(turn.actions[draft.type].moves_money and (draft.amount or draft.doubt_about("amount")) and has_a_party)


def _whole(request: Request, grammar: Reading, turn: Turn, expected: Sequence[str]) -> Routed:
    firm = [draft for draft in grammar.drafts if not _is_a_guess(draft)]
    if request.ctx.sender.is_staff and not (grammar.drafts or request.note.sums) and request.of("borrower"):
        expected = [*expected, LOOKING_UP]  # what is most often wanted of a name
    guesses = guesses_at(request, turn, hinted=[*expected, *(draft.type for draft in firm)])
    top = guesses[0]
    chance = sum(guess.chance for guess in guesses if guess.action == top.action)  # of all its variants
    if top.action in (draft.type for draft in grammar.drafts):
        kept = (one for one in grammar.drafts if one.type == top.action or one in firm or chance < BEYOND_DOUBT)
        drafts = tuple(_with_variant(draft, top, request, turn) for draft in kept)
        is_a_lookup = not any(turn.actions[draft.type].moves_money for draft in drafts)
        return Routed(replace(grammar, drafts=drafts, sure=grammar.sure or is_a_lookup), guesses=guesses)

    is_likely = top.label != NONE and chance >= _needed(turn.actions[top.action], request, grammar, turn)
    if is_likely and (drafts := drafts_of(top, request, turn)):
        others = [guess for guess in guesses if guess.action != top.action and guess.chance >= WORTH_A_BUTTON]
        is_in_doubt = chance < CERTAIN and turn.actions[top.action].is_harmless
        offer = _suggestions(others, request, turn, "ask.or_did_you_mean") if is_in_doubt else None
        return Routed(Reading(drafts, sure=top.chance >= CERTAIN), "router", guesses, offer)
    if any(_stands(draft, guesses, turn) for draft in grammar.drafts):
        return Routed(grammar, guesses=guesses)
    if grammar.remark == "other" and chance < BEYOND_DOUBT and (heard := _overheard(request, turn)):
        return Routed(Reading(tuple(heard), sure=False), "documents", guesses)
    nothing = top.chance if top.label == NONE else 0
    is_chatter = nothing >= (BEYOND_DOUBT if grammar.remark == "other" else CERTAIN)
    offer = None if is_chatter else _suggestions(guesses, request, turn, "ask.did_you_mean")
    sure = nothing >= CERTAIN or (grammar.sure and grammar.remark != "other")
    return Routed(Reading((), sure, grammar.remark), "router", guesses, offer)


def _is_a_guess(draft: Draft) -> bool:
    """The grammar made it of a word or two, in a message with no sum that it did not otherwise understand."""
    doubt = draft.doubt_about("amount")
    has_a_sum = draft.amount or (doubt and (doubt.choices or any(map(str.isdigit, doubt.said))))
    return not has_a_sum and any(flag.kind == NOT_UNDERSTOOD for flag in draft.flags)


def _stands(draft: Draft, guesses: Sequence[Guess], turn: Turn) -> bool:
    """Whether the grammar's draft is kept, though the router leans another way."""
    is_weighty = is_about_money(draft, turn) or turn.actions[draft.type].passes_words_on
    chance = sum(guess.chance for guess in guesses if guess.action == draft.type)
    return (is_weighty and not _is_a_guess(draft)) or chance >= POSSIBLE


def _is_settled(grammar: Reading, turn: Turn) -> bool:
    if not grammar.drafts:
        return grammar.remark in ("not_a_payment", "unsafe_code")
    is_doubted = any(flag.kind == NOT_UNDERSTOOD for draft in grammar.drafts for flag in draft.flags)
    is_doubted |= any(doubt.kind == "unknown" for draft in grammar.drafts for doubt in draft.doubts)  # a colleague?
    is_doubted |= any(draft.type == REVERSAL for draft in grammar.drafts)  # or is it a refund or a waiver?
    return grammar.sure and not is_doubted and all(is_a_money_note(draft, turn) for draft in grammar.drafts)


def is_about_money(draft: Draft, turn: Turn) -> bool:
    return draft.type == UNCLEAR or not turn.actions[draft.type].is_harmless or bool(draft.amount)


def _needed(action: ActionRules, request: Request, grammar: Reading, turn: Turn) -> float:
    """How likely this action must be to take the place of the grammar's reading."""
    firm = [draft for draft in grammar.drafts if not _is_a_guess(draft)]
    notes = [draft for draft in firm if is_a_money_note(draft, turn) and not _lacks_its_payee(draft)]
    is_denied = grammar.remark == "no_money_moved" and action.type != REVERSAL  # for which a denial is the reason
    is_no_order = not action.is_harmless and _is_no_order(request)
    if action.type == PAY_LOAN and not request.of("sum") and (is_denied or is_no_order):
        return CERTAIN  # "I cannot come, so how do I pay?"
    if is_no_order:
        return NEVER
    if action.has_a_grammar and not action.is_harmless and request.of("sum"):
        # The router cannot pair sums, and is a poor judge of whether money moved.
        has_words = len(words_beside(request.text, request.note.spans)) > 1
        is_simple = len(request.of("sum")) == 1 and has_words and not is_denied
        return NEVER if not is_simple else CERTAIN if action.type == DEPOSIT else NEVER if notes else OVER_A_SUM
    if notes:
        is_a_read_list = len(notes) > 1 and not any(draft.flags or draft.doubt_about("borrower") for draft in notes)
        is_spoken_for = is_a_read_list or (not action.takes("reference") and _has_a_plain_repayment(request, turn))
        uses_the_sum = (action.takes("amount") and not is_spoken_for) or action.passes_words_on
        return OVER_THE_GRAMMAR if uses_the_sum and not action.has_a_grammar else NEVER
    if action.type == REVERSAL:
        return OVER_THE_GRAMMAR if request.of("borrower") else LIKELY
    if is_denied and not action.is_harmless:
        return NEVER if action.has_a_grammar and action.moves_money else OVER_THE_GRAMMAR
    is_contested = any(is_about_money(draft, turn) for draft in firm)
    is_costly = action.has_a_grammar or action.passes_words_on  # a promise, or somebody's time
    if is_contested or is_costly or grammar.remark != "other":
        return OVER_THE_GRAMMAR
    return LIKELY if action.is_harmless else FOR_A_CARD


def _lacks_its_payee(draft: Draft) -> bool:
    return draft.type == "send_payment" and not (draft.target or draft.doubt_about("target"))


def _has_a_plain_repayment(request: Request, turn: Turn) -> bool:
    """As "Peter paid 900" is, whatever follows it. Only an action that itself takes money in may use that sum."""
    clauses = [clause for clause in request.note.clauses if clause.has("sum") and clause.does("pay")]
    parts = (turn.rules(request.within(request.text[one.start : one.end]).note) for one in clauses[:1])
    return len(request.note.clauses) > 1 and any(
        _is_settled(part, turn) and part.drafts[0].type == "record_repayment" for part in parts if part.drafts
    )


def _is_no_order(request: Request) -> bool:
    """To a linear model, "do not waive it" and "waive it if he pays" are nearly "waive it"."""
    # A Swahili verb in that form also means "while".
    is_conditional = any(token.has("if") and not token.has("conjugated") for token in request.note.tokens)
    return is_conditional or mentions("command.forbids", request.text)


def _with_variant(draft: Draft, top: Guess, request: Request, turn: Turn) -> Draft:
    """The grammar pairs people and days, and the router says which form of the action is meant."""
    if draft.type != top.action or not turn.actions[draft.type].is_harmless:
        return draft
    routed = next((one for one in drafts_of(top, request, turn) if one.type == draft.type), draft)
    doubts = tuple(doubt for doubt in routed.doubts if doubt.field == "borrower")
    named = {} if draft.borrower or draft.doubts else {"borrower": routed.borrower, "doubts": doubts}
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
