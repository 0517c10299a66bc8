"""Clauses that bring in no money, but may take back what was said: conditions, denials, "scrap that"."""

from dataclasses import replace

from graphs.reading.entities.borrowers import VERBS
from graphs.reading.notes.parse_state import ParseState
from graphs.reading.notes.partial_drafts import PartialDraft
from graphs.reading.notes.speech_acts import Act


def nothing_moves(state: ParseState, new: PartialDraft) -> None:
    last = state.last
    if new.act is Act.CONDITION:
        _condition(state, new)
    elif new.act is Act.DENIAL:
        _denial(state, new)
    elif new.act is Act.RETRACT:
        _retraction(state, new)
    elif last and _gives_a_list_line_its_verb(last, new):
        state.entries.pop()
    _keep_what_may_matter(state, new)
    state.pass_over(new)


def _keep_what_may_matter(state: ParseState, new: PartialDraft) -> None:
    clause = new.clause
    if clause.does("come") and new.day and not new.day.has("today", "ahead") and not state.entries:
        state.day = new.day  # "Lucy came yesterday and paid"
    if new.target and not new.sum and new.act is not Act.DENIAL:
        state.loose.target = new.target
    wrong = clause.has("wrong") and new.act is not Act.QUESTION
    if new.act is Act.BOOKED or (not state.booked and (wrong or (new.act is Act.DENIAL and new.sum))):
        if state.booked and not new.facts:  # "she did not pay the 500 that I booked"
            new.fill(state.booked)
        state.booked = new
    last = state.last
    if last and last.act is Act.PAID and not last.reference and new.act is Act.ASIDE and not (new.sum or new.who):
        last.reference = new.reference  # "paid 900, UTR 6070… check it"


def _in_one_sentence(last: PartialDraft, new: PartialDraft) -> bool:
    return last.clauses[-1].sentence == new.clause.sentence


def _gives_a_list_line_its_verb(last: PartialDraft, new: PartialDraft) -> bool:
    """As in "Lucy 500, still owing" or "Lucy 500, not paid"."""
    about_it = last.implied and _in_one_sentence(last, new) and not (new.who or new.sum or new.has("somebody", "rest"))
    arrived = new.act is Act.ASIDE and new.clause.does("get") and new.clause.does("past")  # "dono aa gaye"
    return about_it and not arrived and new.clause.does(*VERBS, "owe", "trade")


def _condition(state: ParseState, new: PartialDraft) -> None:
    clause, last = new.clause, state.last
    if clause.has("future") and clause.does(*VERBS) and not clause.query:
        state.add(replace(new, act=Act.PROMISE))
    elif len(clause.tokens) == 1:
        return  # "imagine, she paid 500!"
    elif last is None or last.act is Act.PROMISE:
        state.supposing = clause.sentence
    elif last.act in (Act.SEND, Act.REVERSE) and _in_one_sentence(last, new) and not clause.has("possible"):
        state.entries.pop()  # "send 500 if he calls"


def _denial(state: ParseState, new: PartialDraft) -> None:
    clause, last = new.clause, state.last
    if last is None or last.clashes(new):
        return
    if new.facts and not clause.verb and not clause.has("nothing"):
        state.correcting = True  # "not Lucy, Halima"
        return
    if last.act is Act.PROMISE:
        return
    forbids = clause.has("forbid") and clause.does("book", "send", "pay") and not clause.does("past")
    never_got_it = (
        state.scene.borrower is None
        and clause.does("get")
        and clause.has("i")
        and not (new.facts or clause.has("checking", "code", "rest"))
    )
    if forbids or never_got_it or (state.correcting and clause.does(*VERBS)) or _gives_a_list_line_its_verb(last, new):
        state.entries.pop()
        state.correcting = False


def _retraction(state: ParseState, new: PartialDraft) -> None:
    if state.last and not state.last.clashes(new):
        state.entries.pop()
    state.drop_loose_facts()
