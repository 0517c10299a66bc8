"""What every turn's conclusion is given last: the sums that were left out, and buttons for what to do next."""

from dataclasses import replace

from config.replies import say
from graphs.catalogue.action import ActionRules
from graphs.checks import MOST_CHOICES
from graphs.conversation import offers
from graphs.conversation.effects import Conclusion, Effect, Learn, Propose, Tell
from graphs.conversation.left_out import sums_left_out
from graphs.conversation.state import State, remark_in
from graphs.reading.note import Note, Span
from graphs.reading.router import NONE
from graphs.reading.router.features import masked


def completed(conclusion: Conclusion, state: State) -> Conclusion:
    ctx, more = state["turn"].ctx, list[Effect]()
    if lesson := state.get("lesson"):
        more.append(lesson)
    if left_out := _left_out(conclusion, state):
        more.append(Tell(ctx.sender.id, (say("common.sums_left_out", sums=", ".join(left_out[:MOST_CHOICES])),)))
    offer = state.get("offer")
    if offer and offer.topic == offers.SUGGESTION:
        if conclusion.drafts:
            offer = None if "attempts" in state else offer  # a model understood it after all
        elif state["guesses"][0].label != NONE and remark_in(state) == "other":
            conclusion = Conclusion("ask", (), missing=("intent",))
    if offer is None and _wants_the_menu(conclusion, state):
        offer = offers.menu(state["turn"].actions, ctx)
    if offer and offer.options:
        more.append(Propose(proposal := offer.to(ctx)))
        if offer.topic == offers.SUGGESTION:
            more.append(Learn(proposal.token, masked(state["request"].text, state["request"].masks)))
    return replace(conclusion, effects=(*conclusion.effects, *more))


def _left_out(conclusion: Conclusion, state: State) -> list[str]:
    """With no draft, or on a refusal, the reply says that nothing was booked. A `hear` reads its own figures."""
    actions = [state["turn"].actions[draft.type] for draft in conclusion.drafts]
    if "note" not in state or not actions or conclusion.outcome == "refused":
        return []
    if any(action.passes_words_on or type(action).hear is not ActionRules.hear for action in actions):
        return []
    read = (*state["case"].read, *conclusion.drafts)
    if conclusion.outcome not in ("confirm", "approval"):  # only a card shows the words that its flags quote
        read = tuple(draft.settled(flags=()) if draft.flags else draft for draft in read)
    ids = {draft.borrower for draft in read}  # an id may have been taken for a sum
    spans = (span for span in sums_left_out(state["note"], read) if span.text not in ids)
    return [f'"{span.text}"' for span in spans if not _is_part_of_a_question(span, state["note"])]


def _is_part_of_a_question(span: Span, note: Note) -> bool:
    """As in "what is the fee if I borrow 50,000?"."""
    return any((one.query or one.has("ask", "if")) and one.start <= span.start < one.end for one in note.clauses)


def _wants_the_menu(conclusion: Conclusion, state: State) -> bool:
    if conclusion.drafts:
        return conclusion.outcome == "done" and conclusion.drafts[0].type == "help"
    return "reading" in state and remark_in(state) in ("greeting", "other")
