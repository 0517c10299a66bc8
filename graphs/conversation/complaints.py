"""Keeping a borrower's complaint, and what they add to it, from becoming a claim that goes to their officer."""

from collections.abc import Sequence

from config.replies import say
from graphs.catalogue.request import Request
from graphs.conversation import confidence, routing
from graphs.conversation.offers import BESIDE, Offer
from graphs.conversation.routing import Routed
from graphs.conversation.state import Turn
from graphs.reading.router import Guess
from ledger.drafts import UNCLEAR, Draft
from ledger.proposals import COMPLAINT, DISPUTE, Option, Proposal
from ledger.store.lending import claims
from ledger.store.messaging import requests

FOR_A_PERSON = "request_human"
CLAIMS = ("claim_repayment", UNCLEAR)
FEWEST_WORDS = 4  # of an answer or a remark that may be a complaint
MOST_CLAUSES = 6  # of one message, that are weighed by themselves
POSSIBLE = 0.15  # the router's chance of a complaint from which a claim is taken for one


def complaint_of(text: str) -> Draft:
    return Draft(type=FOR_A_PERSON, quote=text, details={"kind": "complaint"})


def interrupts(item: Proposal | None, request: Request, turn: Turn) -> bool:
    """Whether what would answer or correct this open claim may be a complaint instead."""
    if item is None or request.ctx.sender.is_staff or item.drafts[0].type not in CLAIMS:
        return False
    is_a_sentence = len(request.text.split()) >= FEWEST_WORDS
    return is_a_sentence and _chance(routing.guesses_at(request, turn, hinted=CLAIMS)) >= POSSIBLE


def for_a_supervisor(request: Request, routed: Routed, turn: Turn) -> tuple[Draft, Offer | None] | None:
    """The whole message, if it is or may be theirs to read, and a button for whatever else it was read as."""
    ctx = request.ctx
    if ctx.sender.is_staff:
        return None
    drafts = routed.reading.drafts
    is_in_one = bool(requests.of_owner(ctx.db, ctx.sender.id, (COMPLAINT, DISPUTE)))
    if _complains(request, routed, turn, is_in_one) or (not is_in_one and _contests_a_rejection(request, routed)):
        kept = complaint_of(request.text)
    elif is_in_one and not _is_a_separate_request(routed, request, turn):
        kept = Draft(type=FOR_A_PERSON, quote=request.text)
    else:
        return None
    is_overruled = routed.by == "router" and all(turn.actions[draft.type].passes_words_on for draft in drafts)
    drafts = tuple(one for one in turn.grammar(request.note).drafts if one.type in CLAIMS) if is_overruled else drafts
    others = [draft for draft in drafts if not turn.actions[draft.type].passes_words_on]
    return kept, _button_for(others, turn)


def _complains(request: Request, routed: Routed, turn: Turn, is_in_one: bool) -> bool:
    """The explanation of an open dispute sounds like a complaint, and starts one only if it plainly is."""
    kinds = {draft.type for draft in routed.reading.drafts}
    if "dispute_receipt" in kinds and not is_in_one:
        return False
    if is_in_one:
        return _chance(routed.guesses) >= confidence.CERTAIN
    if any(draft.details.get("kind") == "complaint" for draft in routed.reading.drafts):
        return True
    if not routed.guesses:  # the grammar accounted for every word
        return False
    if kinds & {*CLAIMS, FOR_A_PERSON} and _chance(routed.guesses) >= POSSIBLE:
        return True
    # Beside a payment or a promise, a short complaint weighs little in the whole.
    clauses = request.note.clauses[:MOST_CLAUSES] if len(request.note.clauses) > 1 else ()
    parts = (request.within(request.text[clause.start : clause.end]) for clause in clauses)
    return any(
        len(part.text.split()) > 1 and _chance(routing.guesses_at(part, turn)) >= confidence.OVER_THE_GRAMMAR
        for part in parts
    )


def _contests_a_rejection(request: Request, routed: Routed) -> bool:
    """Their officer rejected a claim, and this is more than that claim again: it is their side of the story."""
    drafts, ctx = routed.reading.drafts, request.ctx
    is_a_story = all(one.type in CLAIMS and one.flags for one in drafts) and len(request.text.split()) >= FEWEST_WORDS
    is_a_courtesy = routed.reading.remark in ("greeting", "thanks")
    if not is_a_story or is_a_courtesy or ctx.message.origin == "photo":
        return False
    return any(claim.state == "disputed" for claim in claims.unsettled_of(ctx.db, ctx.sender.id))


def _chance(guesses: Sequence[Guess]) -> float:
    return next((guess.chance for guess in guesses if guess.label == f"{FOR_A_PERSON}.complaint"), 0)


def _is_a_separate_request(routed: Routed, request: Request, turn: Turn) -> bool:
    """One short request that the router is certain of, and that is not about money already paid."""
    drafts, sentences = routed.reading.drafts, {clause.sentence for clause in request.note.clauses}
    if not drafts or len(sentences) > 1 or any(draft.type in (*CLAIMS, "dispute_receipt") for draft in drafts):
        return False
    top = (routed.guesses or routing.guesses_at(request, turn))[0]
    return top.action == drafts[0].type != FOR_A_PERSON and top.chance >= confidence.CERTAIN


def _button_for(drafts: Sequence[Draft], turn: Turn) -> Offer | None:
    """A claim is offered only with its sum, and gets a card before it goes to the officer."""
    offered = tuple(
        one.flagged("routed") for one in drafts if one.type not in CLAIMS or (one.amount and not one.doubts)
    )
    if not offered or offered[0].type == UNCLEAR:
        return None
    text = say("handover.or_a_claim" if offered[0].type in CLAIMS else "handover.or_a_request")
    return Offer(BESIDE, [text], [Option(label=turn.actions[offered[0].type].label(), drafts=offered)])
