"""From words to drafts: as an answer, as a correction, as a command, by the rules, or by the model."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from langchain_core.messages import BaseMessage

from graphs import reading
from graphs.context import TurnContext
from graphs.conversation import context_checks
from graphs.conversation.open_items import as_answer, in_context, newest_seen
from graphs.conversation.state import Case, State, Turn
from graphs.model.prompt import first_prompt, reflection_prompt
from graphs.reading.note import Note, Reading
from ledger.drafts import UNCLEAR, Doubt, Draft
from ledger.proposals import Proposal
from ledger.store import proposals


def preparse(state: State) -> State:
    turn = state["turn"]
    note = reading.preparse(turn.ctx.message.text, turn.scene)
    turn.ctx.trail.record("spans", spans=[(span.kind, span.start, span.end) for span in note.spans])
    return {"note": note}


def extract(state: State) -> State:
    turn, note = state["turn"], state["note"]
    heard = _first(action.hear(note, turn.ctx) for action in turn.actions.values())
    is_a_command = heard and turn.actions[heard[0].type].before_answers
    if not is_a_command and (answered := as_answer(note, turn, state)):
        item, drafts = answered
        drafts = context_checks.of_an_answer(drafts, item, note, turn.ctx, state) if item else drafts
        return {"case": new_case(drafts, turn, "answer", answering=item)}
    if heard:
        return {"case": new_case(heard, turn, "command")}

    rules = _by_rules(note, turn)
    rules = replace(rules, drafts=context_checks.of_a_note(rules.drafts, note, turn.ctx, state))
    if not _needs_model(rules, turn) and (heard := _by_documents(note, rules, turn)):
        return {"case": new_case(heard, turn, "documents")}
    if _is_blank(note, rules) and (newest := newest_seen(turn.ctx)) and newest.question:
        drafts = context_checks.of_an_answer(newest.drafts, newest, note, turn.ctx, state)  # a failed try at answering
        return {"case": new_case(drafts, turn, "answer", answering=newest)}
    found: State = {"reading": rules, "case": new_case(rules.drafts, turn, "rules", sure=rules.sure)}
    if _needs_model(rules, turn):
        found |= _ask_model(state, turn, first_prompt(note))
    return found


def reflect(state: State) -> State:
    turn, last = state["turn"], state["attempts"][-1].extraction
    assert last is not None
    turn.ctx.trail.record("correction", by="model", fields=[fault.field for fault in state["misreads"]])
    return _ask_model(state, turn, reflection_prompt(state["note"], last, state["misreads"]))


def new_case(
    drafts: Iterable[Draft], turn: Turn, by: str, answering: Proposal | None = None, sure: bool = True
) -> Case:
    ctx = replace(turn.ctx, answering=answering) if answering else turn.ctx
    marked = tuple(_marked(draft, ctx) for draft in drafts)
    ctx.trail.record("reading", by=by, sure=sure, actions=[draft.public() for draft in marked])
    request = proposals.find(ctx.db, answering.request) if answering and answering.request else None
    return Case(marked, ctx, request=request)


def _by_rules(note: Note, turn: Turn) -> Reading:
    """Where a calling system says who is meant, "he paid" is read as it would be after their id."""
    rules, about = turn.rules(note), turn.ctx.message.about
    if about is None or any(draft.type != UNCLEAR for draft in rules.drafts):
        return rules
    named = turn.rules(reading.preparse(f"{about} {note.text}", turn.scene))
    # An id that is nobody's would be read as a sum.
    return named if named.drafts and all(draft.borrower == about for draft in named.drafts) else rules


def _is_blank(note: Note, rules: Reading) -> bool:
    return not (rules.drafts or note.sums) and rules.remark == "other"


def _by_documents(note: Note, rules: Reading, turn: Turn) -> Sequence[Draft]:
    if not (_is_blank(note, rules) or reading.is_vague(note, rules)):
        return ()
    heard = _first(action.overhear(note, turn.ctx) for action in turn.actions.values())
    # A borrower's own balance does no harm beside it. Staff would be asked whose.
    return heard and (*(() if turn.ctx.sender.is_staff else rules.drafts), *heard)


def _first(readings: Iterable[Sequence[Draft]]) -> Sequence[Draft]:
    return next(filter(None, readings), ())


def _marked(draft: Draft, ctx: TurnContext) -> Draft:
    """How the words came stays with the draft, through any questions, until a card has shown it."""
    message = ctx.message
    if message.origin != "typed":
        draft = draft.flagged(message.origin, message.text if message.origin == "voice" else "")
    if message.forgeable and ctx.sender.is_staff:
        draft = draft.flagged("forgeable")
    if message.about and not ctx.answering and draft.type != "send_payment":
        return _about(draft, message.about)
    return in_context(draft, ctx)


def _about(draft: Draft, borrower: str) -> Draft:
    """A calling system's word for who is meant fills a gap, but does not overrule the note."""
    doubt = draft.doubt_about("borrower")
    if draft.borrower not in (None, borrower):
        said = f"{borrower} / {draft.borrower}"
        doubt = Doubt(field="borrower", kind="disagree", said=said, choices=(borrower, str(draft.borrower)))
        return draft.settled(borrower=None, doubts=(*draft.doubts, doubt))
    if doubt is None or (doubt.kind == "ambiguous" and borrower in doubt.choices):
        return draft.settled(borrower=borrower)
    return draft


def _needs_model(rules: Reading, turn: Turn) -> bool:
    return turn.model is not None and (not rules.sure or turn.ctx.settings.model.when == "always")


def _ask_model(state: State, turn: Turn, prompt: list[BaseMessage]) -> State:
    assert turn.model is not None
    attempt = turn.model(prompt)
    said = attempt.extraction.model_dump_json(exclude_none=True) if attempt.extraction else None
    turn.ctx.trail.record("model_call", text=said, error=attempt.error, tokens=attempt.tokens)
    return {"attempts": (*state.get("attempts", ()), attempt)}
