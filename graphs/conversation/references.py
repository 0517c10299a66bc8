"""Words that lean on an earlier message: "he", "Mary the same", "the other James", "and last month?"."""

from collections.abc import Sequence
from dataclasses import replace

from config.commands.words import mentions, words_beside
from graphs import reading
from graphs.catalogue import arguments
from graphs.catalogue.action import ActionRules
from graphs.catalogue.request import Request
from graphs.conversation.amendments import AMENDED_WITHIN, as_it_was_read, in_its_place, named_in
from graphs.conversation.open_items import Answered, matter_in_hand, newest_seen
from graphs.conversation.state import Turn
from graphs.reading.note import Note, Reading
from ledger.drafts import Doubt, Draft
from ledger.store.identity import people
from ledger.store.lending import loans

_SCOPE = ("group", "officer", "branch")  # a list is of one of these, so a new one takes the place of the last


def repeated(request: Request, focus: Draft | None, turn: Turn) -> Sequence[Draft]:
    """The last action again, for a message that holds only what is to be different."""
    if focus is None or not mentions("memory.again", request.text):
        return ()
    action = turn.actions[focus.type]
    is_a_repayment = focus.type == "record_repayment" and mentions("memory.same", request.text)
    if not (is_a_repayment or (action.is_harmless and not action.passes_words_on)):
        return ()
    taken = [
        one
        for argument in arguments.declared(action.arguments).values()
        for one in arguments.entities_for(argument, request)
    ]
    is_outright = is_a_repayment and mentions("memory.same_sum", request.text) and not request.of("sum")
    is_outright &= not any(clause.has("not", "future", "status") or clause.query for clause in request.note.clauses)
    if not taken or (not is_outright and words_beside(request.text, taken, "memory.again", "memory.around")):
        return ()
    if is_a_repayment and request.of("sum") and len(request.of("borrower")) > 1:
        return ()
    if is_a_repayment:
        again = Draft(type=focus.type, amount=focus.amount, date=focus.date, quote=request.text).flagged("remembered")
        people = [[one] for one in request.of("borrower")]
        filled = arguments.filled(again, action.arguments, replace(request, found={**request.found, "borrower": []}))
        return [filled.settled(**arguments.borrower_fields(named)) for named in people]
    said = arguments.filled(Draft(type=focus.type, quote=request.text), action.arguments, request)
    has_new_scope = any(name in said.details for name in _SCOPE)
    kept = {name: value for name, value in focus.details.items() if not (has_new_scope and name in _SCOPE)}
    whose = {} if said.borrower or said.doubts else {"borrower": focus.borrower}
    return [said.settled(details=kept | said.details, date=said.date or focus.date, **whose)]


def other_namesake(request: Request, focus: Draft | None, turn: Turn) -> Answered | None:
    """As in "I meant the other James", about an open card, an entry just booked or a lookup."""
    ctx = request.ctx
    if not (focus and focus.borrower and ctx.sender.is_staff and mentions("memory.other", request.text)):
        return None
    named = request.of("borrower")
    if request.of("sum") or words_beside(request.text, named, "memory.other", "memory.meant", "memory.around"):
        return None
    first_name = ctx.borrower(focus).name.split()[0].casefold()
    bearers = max((one.value for one in named), key=len, default=turn.scene.roster.called(first_name).ids)
    others = tuple(one for one in bearers if one != focus.borrower)
    if focus.borrower not in bearers or not others:
        return None

    def moved(draft: Draft) -> Draft:
        doubt = Doubt(field="borrower", kind="ambiguous", said=first_name.title(), choices=others)
        whose = {"borrower": others[0]} if len(others) == 1 else {"borrower": None, "doubts": (*draft.doubts, doubt)}
        return draft.settled(loan=None, **whose).flagged("remembered")

    item = matter_in_hand(ctx)
    if item and any(draft.borrower == focus.borrower for draft in item.drafts):
        return Answered(item, tuple(moved(one) if one.borrower == focus.borrower else one for one in item.drafts))
    if not turn.actions[focus.type].moves_money:
        return Answered(None, (moved(focus),))
    for borrower, paid in loans.booked_by(ctx.db, ctx.sender.id, limit=1, since=ctx.now - AMENDED_WITHIN):
        if borrower == focus.borrower and focus.type == "record_repayment":
            return Answered(None, in_its_place(borrower, paid, [moved(as_it_was_read(borrower, paid))], ctx))
    return None


def ruled_out(request: Request) -> Answered | None:
    """As in "not Wanjiku", in answer to "Which Mary?"."""
    item = newest_seen(request.ctx)
    if not (item and item.question and item.question.field == "borrower" and mentions("memory.not", request.text)):
        return None
    named = request.of("borrower")
    if len(named) != 1 or words_beside(request.text, named, "memory.not", "memory.other", "memory.around"):
        return None
    left = [option for option in item.options if option.drafts[item.question.index].borrower not in named[0].value]
    return Answered(item, left[0].drafts) if len(left) == 1 else None


def payer_by_phone(note: Note, read: Reading, turn: Turn) -> Reading | None:
    """As in "0700 000 010 paid 500". Families share phones, so it gets a card."""
    ctx, phones = turn.ctx, [span for span in note.of("phone") if span.value]
    if not ctx.sender.is_staff or len(phones) != 1 or note.of("borrower") or any(one.target for one in read.drafts):
        return None
    owners = [one for one in people.borrowers_with_phone(ctx.db, phones[0].value) if ctx.sender.may_see(one)]
    if len(owners) != 1:
        return None
    text = f"{note.text[: phones[0].start]}{owners[0].id}{note.text[phones[0].end :]}"
    drafts = turn.rules(reading.preparse(text, note.scene)).drafts
    if not drafts or any((one.type, one.borrower) != ("record_repayment", owners[0].id) for one in drafts):
        return None
    return Reading(tuple(one.settled(quote=note.text).flagged("unsure") for one in drafts))


def with_focus(drafts: Sequence[Draft], request: Request, focus: Draft | None, turn: Turn) -> tuple[Draft, ...]:
    """A draft that names nobody is about the one borrower of this message, or else the one last spoken of.

    Whatever is not harmless then gets a card.
    """
    if not request.ctx.sender.is_staff:
        return tuple(drafts)
    here = {draft.borrower for draft in drafts} - {None} or named_in(request.note)
    meant = (next(iter(here)) if len(here) == 1 else None) if here else focus and focus.borrower
    opener = request.note.clauses[0].tokens[0] if request.note.clauses else None
    if not here and opener and opener.text.istitle() and opener.has("unknown") and not opener.has("everyday"):
        meant = None  # "Wambui came, she will pay" is about somebody who is not in the book
    has_a_pronoun = mentions("memory.pronoun", request.text) or any(one.has("they") for one in request.note.clauses)
    says_the_other = mentions("memory.other", request.text)
    is_a_change = says_the_other or mentions("memory.make", request.text)
    awaits_a_sum = focus and focus.borrower and not turn.actions[focus.type].moves_money and not is_a_change
    # As in "Peter brought 500 for her".
    is_for_the_focus = awaits_a_sum and len(here) == 1 and any(one.has("for_them") for one in request.note.clauses)

    def resolved(draft: Draft) -> Draft:
        action, doubt = turn.actions[draft.type], draft.doubt_about("borrower")
        if doubt and focus and len(others := set(doubt.choices) - {focus.borrower}) == 1 and says_the_other:
            return draft.settled(borrower=others.pop()).flagged("remembered")
        if draft.type == "record_repayment" and is_for_the_focus and focus and draft.borrower != focus.borrower:
            return draft.settled(borrower=focus.borrower).flagged("remembered")
        if awaits_a_sum and not here and meant and _is_a_nameless_sum(draft):
            return draft.settled(type="record_repayment", borrower=meant, doubts=()).flagged("remembered")
        argument = arguments.declared(action.arguments).get("borrower")
        lacks_one = (
            argument
            and (argument.is_required or action.is_harmless)
            and not draft.borrower
            and not draft.doubt_about("borrower")
        )
        if not (meant and lacks_one and (has_a_pronoun or _needs_no_pronoun(action))) or says_the_other:
            return draft
        return draft.settled(borrower=meant).flagged("remembered")

    return tuple(map(resolved, drafts))


def _is_a_nameless_sum(draft: Draft) -> bool:
    """A repayment that lacks only its payer, or a sum by itself."""
    is_bare = [(doubt.kind, doubt.choices) for doubt in draft.doubts] == [("ambiguous", ("record_repayment",))]
    return bool(draft.amount) and (is_bare or (draft.type == "record_repayment" and not draft.doubts))


def _needs_no_pronoun(action: ActionRules) -> bool:
    """After a booking, a sum with no name may be half of the next note. A request is about the last borrower."""
    return not (action.has_a_grammar and action.moves_money) and action.type != "policy_question"
