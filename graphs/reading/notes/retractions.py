"""Clauses that bring in no money, but may take back what was said: conditions, denials, "scrap that"."""

from dataclasses import replace

from graphs.reading.entities.borrowers import VERBS
from graphs.reading.notes.parse_state import ParseState
from graphs.reading.notes.partial_drafts import PartialDraft
from graphs.reading.notes.speech_acts import Act


def nothing_moves(state: ParseState, new: PartialDraft) -> None:
    earlier = state.entry_about(new)
    if new.act is Act.CONDITION:
        _condition(state, new)
    elif earlier and new.act is Act.DENIAL:
        _denial(state, earlier, new)
    elif earlier and (new.act is Act.RETRACT or _gives_a_list_line_its_verb(earlier, new)):
        state.drop(earlier)
    _keep_what_may_matter(state, new)
    state.pass_over(new)


def _keep_what_may_matter(state: ParseState, new: PartialDraft) -> None:
    clause, last = new.clause, state.last
    if clause.does("come") and new.day and not new.day.has("today", "ahead") and not state.entries:
        state.day = new.day  # "Lucy came yesterday and paid"
    wrong = clause.has("wrong") and new.act is not Act.QUESTION
    if new.act is Act.BOOKED or (not state.booked and (wrong or (new.act is Act.DENIAL and new.sum))):
        state.booked = new
    if last and last.act is Act.PAID and not last.reference and new.act is Act.ASIDE and not (new.sum or new.who):
        last.reference = new.reference  # "paid 900, UTR 6070… check it"


def _in_one_sentence(earlier: PartialDraft, new: PartialDraft) -> bool:
    return earlier.clauses[-1].sentence == new.clause.sentence


def _gives_a_list_line_its_verb(line: PartialDraft, new: PartialDraft) -> bool:
    """As in "Lucy 500, still owing" or "Lucy 500, not paid"."""
    about_it = line.implied and _in_one_sentence(line, new) and not (new.who or new.sum or new.has("somebody", "rest"))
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
        state.drop(last)  # "send 500 if he calls"


def _denial(state: ParseState, earlier: PartialDraft, new: PartialDraft) -> None:
    clause = new.clause
    if new.facts and not clause.verb and not clause.has("nothing"):
        state.correcting = True  # "not Lucy, Halima"
        return
    if earlier.act is Act.PROMISE:
        return
    forbids = clause.has("forbid") and clause.does("book", "send", "pay") and not clause.does("past")
    takes_it_back = state.correcting and (clause.does(*VERBS) or clause.has("nothing"))
    is_about_it = not (new.sum or new.day or clause.has("checking", "code", "rest", "elsewhere", "unknown_verb"))
    never_got_it = (
        is_about_it
        and clause.has("i", "my", "me", "money")
        and (clause.has("get", "nothing") or (clause.does("show") and clause.does("past")))
    )
    of_a_bare_no = clause.all("not", "they", "auxiliary", "filler", "that", "get", "pay")  # "no she didn't"
    is_a_bare_no = len(of_a_bare_no) == len(clause.tokens) and not clause.has("i", "checking", "guessed", "nothing")
    if forbids or takes_it_back or _gives_a_list_line_its_verb(earlier, new):
        state.drop(earlier)
    elif (never_got_it or is_a_bare_no) and earlier.act is Act.PAID and state.scene.borrower is None:
        earlier.disputed = True
