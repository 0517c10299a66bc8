"""Weighing the grammar's reading of a message against the router's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

from config.commands.words import blanked, mentions
from config.replies import say
from graphs import reading
from graphs.catalogue.action import ActionRules
from graphs.catalogue.request import Request
from graphs.checks import echoed
from graphs.conversation.offers import BESIDE, SUGGESTION, Offer
from graphs.conversation.state import Turn
from graphs.reading.note import Reading
from graphs.reading.router import NONE, Guess
from graphs.reading.router.features import features_of
from ledger.drafts import UNCLEAR, Draft
from ledger.proposals import Option

# The router's chance from which its choice is acted on.
LIKELY = 0.3
OVER_THE_GRAMMAR = 0.55
CERTAIN = 0.8
NEVER = 2
MOST_SUGGESTED = 3
MOST_PARTS = 6  # of one message, that are looked at for a request of their own
NOT_UNDERSTOOD = "not_understood"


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
    if any(turn.actions[draft.type].passes_words_on for draft in routed.reading.drafts):
        return routed
    if reading.is_vague(request.note, routed.reading) and (heard := _overheard(request, turn)):
        # A borrower's own balance does no harm beside it. Staff would be asked whose.
        drafts = (*(() if request.ctx.sender.is_staff else routed.reading.drafts), *heard)
        return replace(routed, reading=Reading(drafts), by="documents")
    return _with_requests_beside(routed, request, turn)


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
    return tuple(draft if turn.actions[draft.type].is_harmless else draft.flagged("routed") for draft in drafts)


def is_a_money_note(draft: Draft, turn: Turn) -> bool:
    """It has a sum, and somebody whom the sum is from or for."""
    has_a_party = draft.borrower or draft.target or draft.doubt_about("borrower") or not turn.ctx.sender.is_staff
    return bool(turn.actions[draft.type].moves_money and (draft.amount or draft.doubt_about("amount")) and has_a_party)


def _whole(request: Request, grammar: Reading, turn: Turn, expected: Sequence[str]) -> Routed:
    guesses = guesses_at(request, turn, hinted=[*expected, *(draft.type for draft in grammar.drafts)])
    top, stands = guesses[0], Routed(grammar, guesses=guesses)
    if top.action in (draft.type for draft in grammar.drafts):
        drafts = tuple(_with_variant(draft, top, request, turn) for draft in grammar.drafts)
        is_a_lookup = not any(turn.actions[draft.type].moves_money for draft in drafts)
        return Routed(replace(grammar, drafts=drafts, sure=grammar.sure or is_a_lookup), guesses=guesses)

    is_likely = top.label != NONE and top.chance >= _needed(turn.actions[top.action], request, grammar, turn)
    if is_likely and (drafts := drafts_of(top, request, turn)):
        return Routed(Reading(drafts, sure=top.chance >= CERTAIN), "router", guesses)
    if any(_is_about_money(draft, turn) or turn.actions[draft.type].passes_words_on for draft in grammar.drafts):
        return stands
    if grammar.remark == "other" and (heard := _overheard(request, turn)):
        return Routed(Reading(tuple(heard), sure=False), "documents", guesses)
    is_nothing = top.label == NONE and top.chance >= (CERTAIN if grammar.remark == "other" else 0)
    offer = None if is_nothing else _suggestions(guesses, request, turn)
    sure = is_nothing or (grammar.sure and grammar.remark != "other")
    return Routed(Reading((), sure, grammar.remark), "router", guesses, offer)


def _is_settled(grammar: Reading, turn: Turn) -> bool:
    if not grammar.drafts:
        return grammar.remark in ("not_a_payment", "unsafe_code")
    is_doubted = any(flag.kind == NOT_UNDERSTOOD for draft in grammar.drafts for flag in draft.flags)
    is_doubted |= any(doubt.kind == "unknown" for draft in grammar.drafts for doubt in draft.doubts)  # a colleague?
    return grammar.sure and not is_doubted and all(is_a_money_note(draft, turn) for draft in grammar.drafts)


def _is_about_money(draft: Draft, turn: Turn) -> bool:
    return draft.type == UNCLEAR or not turn.actions[draft.type].is_harmless or bool(draft.amount)


def _needed(action: ActionRules, request: Request, grammar: Reading, turn: Turn) -> float:
    """How likely this action must be to take the place of the grammar's reading."""
    is_denied = grammar.remark == "no_money_moved"
    if any(is_a_money_note(draft, turn) for draft in grammar.drafts):
        uses_the_sum = action.takes("amount") or action.passes_words_on
        return OVER_THE_GRAMMAR if uses_the_sum and not action.has_a_grammar else NEVER
    if action.has_a_grammar:
        if action.type == "reverse_repayment" and not request.of("sum"):  # for which a denial is the reason
            return OVER_THE_GRAMMAR if request.of("borrower") else LIKELY
        return NEVER if not action.is_harmless and (request.of("sum") or is_denied) else OVER_THE_GRAMMAR
    if not action.is_harmless and _is_no_order(request):
        return NEVER
    if is_denied and not action.is_harmless:
        return CERTAIN
    is_contested = grammar.remark != "other" or any(_is_about_money(draft, turn) for draft in grammar.drafts)
    return OVER_THE_GRAMMAR if is_contested or action.passes_words_on else LIKELY


def _is_no_order(request: Request) -> bool:
    """To a linear model, "do not waive it" and "waive it if he pays" are nearly "waive it"."""
    return mentions("command.forbids", request.text) or any(clause.has("if") for clause in request.note.clauses)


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


def _suggestions(guesses: Sequence[Guess], request: Request, turn: Turn) -> Offer:
    role, chosen = request.ctx.sender.role, dict[str, Option]()
    for guess in guesses:
        if guess.label != NONE and role in turn.actions[guess.action].roles:
            option = option_for(guess, request, turn)
            if option.drafts and all(option.label != other.label for other in chosen.values()):
                chosen[guess.label] = option
        if len(chosen) == MOST_SUGGESTED:
            break
    return Offer(SUGGESTION, [say("ask.did_you_mean")], list(chosen.values()), subject=" ".join(chosen))


class Beside(NamedTuple):
    """A request that stands beside the main one in a message."""

    start: int
    end: int
    asks: bool  # it is worded as a question, so it cannot be a doubt about the money
    option: Option


def _with_requests_beside(routed: Routed, request: Request, turn: Turn) -> Routed:
    """As in "Peter paid 900. Waive his late fee". One that needs a card of its own gets a button."""
    drafts = routed.reading.drafts
    money = [draft for draft in drafts if _is_about_money(draft, turn)]
    found = list(_requests_beside(request, money, {draft.type for draft in money or drafts}, turn))
    if not found:
        return routed
    if money:
        rest = request.within(blanked(request.text, [(_with_its_joint(one, request), one.end) for one in found]))
        reread = turn.grammar(rest.note).drafts if routed.by == "rules" else ()
        drafts = reread if any(is_a_money_note(draft, turn) for draft in reread) else tuple(money)
        if not all(one.asks for one in found):
            drafts = tuple(draft.flagged("routed") if draft.amount else draft for draft in drafts)
    joined, offered = list[Draft](), list[Beside]()
    for one in found:
        action = turn.actions[one.option.drafts[0].type]
        if action.is_harmless and request.ctx.sender.role in action.roles:
            joined += one.option.drafts
        else:
            offered.append(one)
    lines = [say("ask.also_asked", words=echoed(request.text[one.start : one.end])) for one in offered]
    offer = Offer(BESIDE, lines, [one.option for one in offered]) if offered else None
    return replace(routed, reading=replace(routed.reading, drafts=(*drafts, *joined)), offer=offer)


def _with_its_joint(beside: Beside, request: Request) -> int:
    """Where it starts, with the "and" or the comma that ties it to its sentence."""
    before = [clause for clause in request.note.clauses if clause.start <= beside.start][-2:]
    return before[0].end if len(before) == 2 and before[0].sentence == before[1].sentence else beside.start


def _requests_beside(request: Request, money: Sequence[Draft], known: set[str], turn: Turn) -> Iterator[Beside]:
    flags = (flag for draft in money for flag in draft.flags if flag.kind == NOT_UNDERSTOOD)
    unread = {word for flag in flags for word in flag.said.split()}
    for start, end in list(_parts(request, money))[:MOST_PARTS]:
        if unread and unread.isdisjoint(request.text[start:end].split()):
            continue
        part = request.within(request.text[start:end])
        top = guesses_at(part, turn)[0]
        asks = any(clause.query or clause.has("ask", "show") for clause in part.note.clauses)
        if top.label == NONE or top.action in known or top.chance < (OVER_THE_GRAMMAR if asks and money else CERTAIN):
            continue
        if not turn.actions[top.action].has_a_grammar and (option := option_for(top, part, turn)).drafts:
            known.add(top.action)
            yield Beside(start, end, asks, option)


def _parts(request: Request, money: Sequence[Draft]) -> Iterator[tuple[int, int]]:
    """The sentences, cut again at "and", or else around the clauses that hold the money."""
    clauses, sums = request.note.clauses, [span for span in request.note.of("sum") if span.value]
    used = [span for span in sums if any(span.value in (draft.amount, draft.advance) for draft in money)] or sums
    runs, joints = [], 0
    for clause in clauses:
        joints += bool(clause.joint) if money else clause.joined_by("and")
        runs.append(((clause.sentence, joints), clause))
    pieces = [[clause for _, clause in run] for _, run in groupby(runs, key=lambda one: one[0])]
    for piece in pieces if len(pieces) > 1 else ():
        start, end = piece[0].start, piece[-1].end
        holds_money = money and any(start <= span.start < end for span in used)
        if not holds_money and len(request.text[start:end].split()) > 1:
            yield start, end + piece[-1].query
