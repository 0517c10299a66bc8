"""From words to drafts: as a command, an answer or a repeat, or by the grammar, the router or the model."""

from collections.abc import Iterable
from dataclasses import replace

from graphs import reading
from graphs.catalogue import arguments
from graphs.catalogue.commands import commanded
from graphs.catalogue.request import Request
from graphs.context import TurnContext
from graphs.conversation import complaints, confidence, context_checks, references, routing
from graphs.conversation.afterthoughts import afterthought
from graphs.conversation.beside import with_requests_beside
from graphs.conversation.left_out import sums_left_out
from graphs.conversation.memory import focus_of
from graphs.conversation.offers import Offer
from graphs.conversation.open_items import LOOKING_UP, Answered, as_answer, newest_seen
from graphs.conversation.state import Case, State, Turn
from graphs.model.client import wants_more
from graphs.model.prompt import first_prompt, reflection_prompt
from graphs.model.tools import as_json, tools_for
from graphs.reading.note import Note, Reading
from graphs.reading.router import NONE
from ledger.drafts import UNCLEAR, Doubt, Draft
from ledger.proposals import Proposal
from ledger.store import proposals

LONGEST_BARE_ANSWER = 2  # words, which are too few for the router to call a request
LONGEST_STAB = 4  # words of a message that means nothing, and so was an attempt to answer


def extract(state: State) -> State:
    turn = state["turn"]
    note = reading.preparse(turn.ctx.message.text, turn.scene)
    turn.ctx.trail.record("spans", spans=[(span.kind, span.start, span.end) for span in note.spans])
    parsed: State = {"note": note, "request": Request(note, turn.ctx)}
    return parsed | _read(state | parsed)


def _read(state: State) -> State:
    turn, note, request = state["turn"], state["note"], state["request"]
    focus = focus_of(turn.ctx, state)
    heard = next(filter(None, (action.hear(note, turn.ctx) for action in turn.actions.values())), ())
    command = heard or commanded(request, turn.actions)
    if not (command and turn.actions[command[0].type].before_answers):
        answered = references.other_namesake(request, focus, turn) or references.ruled_out(request)
        answered = answered or as_answer(note, turn, state)
        if answered and not _is_a_request_of_its_own(answered, request, turn):
            item, drafts = answered
            drafts = context_checks.of_an_answer(drafts, item, note, turn.ctx, state) if item else drafts
            return {"case": new_case(drafts, turn, "answer", answering=item)}
    if command:
        return {"case": new_case(references.with_focus(command, request, focus, turn), turn, "command")}
    if again := references.repeated(request, focus, turn):
        return {"case": new_case(again, turn, "memory")}

    expected = [confidence.REVERSAL] if focus and state.get("just_booked") and not _is_about_another(request) else []
    routed = routing.route(request, _by_grammar(note, turn), turn, expected)
    if kept := complaints.for_a_supervisor(request, routed, turn):
        offer = kept[1] and _about_this_borrower(kept[1], request, focus, turn)
        return {"case": new_case(kept[:1], turn, "router"), "offer": offer}
    if meant := afterthought(request, routed, focus, state):
        return {"case": new_case(meant.drafts, turn, "memory", answering=meant.item)}
    routed = with_requests_beside(routed, request, turn)
    drafts = references.with_focus(routed.reading.drafts, request, focus, turn)
    read = replace(routed.reading, drafts=context_checks.of_a_note(drafts, note, turn.ctx, state))
    if _is_blank(note, routed) and (newest := newest_seen(turn.ctx)) and newest.question:
        drafts = context_checks.of_an_answer(newest.drafts, newest, note, turn.ctx, state)  # a failed try at answering
        return {"case": new_case(drafts, turn, "answer", answering=newest)}
    found: State = {
        "reading": read,
        "case": new_case(read.drafts, turn, routed.by, sure=read.sure),
        "guesses": routed.guesses,
        "offer": routed.offer and _about_this_borrower(routed.offer, request, focus, turn),
    }
    if turn.model is not None and (not read.sure or turn.ctx.settings.model.when == "always"):
        found["guesses"] = routed.guesses or routing.guesses_at(request, turn)
        found |= _ask_model(state | found)
    return found


def reflect(state: State) -> State:
    state["turn"].ctx.trail.record("correction", by="model", fields=[fault.field for fault in state["misreads"]])
    return _ask_model(state)


def new_case(
    drafts: Iterable[Draft], turn: Turn, by: str, answering: Proposal | None = None, sure: bool = True
) -> Case:
    ctx = replace(turn.ctx, answering=answering) if answering else turn.ctx
    marked = tuple(_marked(draft, ctx) for draft in drafts)
    ctx.trail.record("reading", by=by, sure=sure, actions=[draft.public() for draft in marked])
    request = proposals.find(ctx.db, answering.request) if answering and answering.request else None
    return Case(marked, ctx, request=request, read=marked)


def _is_a_request_of_its_own(answered: Answered, request: Request, turn: Turn) -> bool:
    """An open question takes only an answer: nothing that would lose a sum, and no other request."""
    item, note = answered.item, request.note
    if complaints.interrupts(item, request, turn):
        return True
    if reading.is_a_second_thought(note) and any(one.type == "group_meeting" for one in turn.grammar(note).drafts):
        return True  # its "except Peter" corrects nothing
    if item is None or item.question is None:
        return False
    action = turn.actions[item.drafts[item.question.index].type]
    read = turn.grammar(note).drafts if note.sums else ()
    if sums_left_out(note, [draft.settled(flags=()) for draft in answered.drafts]):
        return any(confidence.is_a_money_note(draft, turn) for draft in read)
    is_paid = any(draft.type == "record_repayment" and draft.amount for draft in read) and reading.has_a_verb(note)
    asks_of_money_in = any(turn.actions[one.type].takes("reference") or one.type == UNCLEAR for one in item.drafts)
    if is_paid and not asks_of_money_in:
        return True
    argument = arguments.declared(action.arguments).get(item.question.field)
    is_free_text = argument is not None and argument.slot == arguments.Slot(arguments.TEXT)
    asks = any(clause.query or clause.has("ask", "show") for clause in note.clauses)
    is_bare = len(note.text.split()) <= LONGEST_BARE_ANSWER and answered.drafts != item.drafts
    kinds = {"target": "phone", "date": "date"} | ({"amount": "sum"} if item.options else {})
    gives_it = not asks and any(span.kind == kinds.get(item.question.field) for span in note.spans)
    if (is_free_text and not asks) or gives_it or is_bare:
        return False
    top = routing.guesses_at(request, turn, hinted=[action.type])[0]
    names_them = item.question.field == "borrower" and note.of("borrower") and not asks
    if names_them and top.action == LOOKING_UP and not any(clause.has("status", "owe") for clause in note.clauses):
        return False
    is_another = top.action not in (NONE, action.type) and not turn.actions[top.action].has_a_grammar
    return is_another and top.chance >= confidence.CERTAIN


def _is_about_another(request: Request) -> bool:
    """A message that names somebody, or a day to come, is not about what was just booked."""
    days = (day.value for day in request.of("day") if day.value)
    return bool(request.note.of("borrower")) or any(day > request.ctx.today for day in days)


def _about_this_borrower(offer: Offer, request: Request, focus: Draft | None, turn: Turn) -> Offer:
    resolved = (references.with_focus(option.drafts, request, focus, turn) for option in offer.options)
    marked = (tuple(_marked(draft, turn.ctx) for draft in drafts) for drafts in resolved)
    options = [
        option.model_copy(update={"drafts": drafts}) for option, drafts in zip(offer.options, marked, strict=True)
    ]
    return offer._replace(options=options)


def _by_grammar(note: Note, turn: Turn) -> Reading:
    """Where a calling system says who is meant, "he paid" is read as it would be after their id."""
    rules, about = turn.grammar(note), turn.ctx.message.about
    if by_phone := references.payer_by_phone(note, rules, turn):
        return by_phone
    if about is None or any(draft.type != UNCLEAR for draft in rules.drafts):
        return rules
    named = turn.rules(reading.preparse(f"{about} {note.text}", turn.scene))
    # An id that is nobody's would be read as a sum.
    return named if named.drafts and all(draft.borrower == about for draft in named.drafts) else rules


def _is_blank(note: Note, routed: routing.Routed) -> bool:
    is_short = len(note.text.split()) <= LONGEST_STAB
    is_read = routed.reading.drafts and not (is_short and routed.by == "router" and not routed.reading.sure)
    may_be_a_request = routed.offer and routed.guesses[0].label != NONE and not is_short
    return not (is_read or note.sums or may_be_a_request) and routed.reading.remark == "other"


def _marked(draft: Draft, ctx: TurnContext) -> Draft:
    """How the words came stays with the draft, through any questions, until a card has shown it."""
    message = ctx.message
    if message.origin != "typed":
        draft = draft.flagged(message.origin, message.text if message.origin == "voice" else "")
    # A forward's day is fixed now, since the answer to a question about it is not a forward.
    if ctx.written_on != ctx.today and draft.type in ("record_repayment", "claim_repayment", "record_deposit"):
        draft = draft if draft.date or draft.doubt_about("date") else draft.settled(date=ctx.written_on)
    if message.forgeable and ctx.sender.is_staff:
        draft = draft.flagged("forgeable")
    if message.about and not ctx.answering and draft.type != "send_payment":
        return _about(draft, message.about)
    return draft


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


def _ask_model(state: State) -> State:
    turn, attempts = state["turn"], state.get("attempts", ())
    assert turn.model is not None
    # A model that finds no tool to fit is shown them all.
    tools = tools_for(
        state["guesses"], state["reading"].drafts, turn.actions, turn.ctx.sender, every=wants_more(attempts)
    )
    prompt = first_prompt(state["request"], tools)
    if attempts and attempts[-1].calls is not None:
        prompt = reflection_prompt(prompt, attempts[-1].calls, state["misreads"])
    attempt = turn.model(prompt, tools)
    said = None if attempt.calls is None else as_json(attempt.calls)
    turn.ctx.trail.record("model_call", text=said, error=attempt.error, tokens=attempt.tokens)
    return {"attempts": (*attempts, attempt)}
