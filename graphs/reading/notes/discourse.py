"""Each clause, in turn, corrects an entry, completes one, starts one, or is set aside."""

from dataclasses import replace

from graphs.reading.entities.borrowers import VERBS
from graphs.reading.note import Note
from graphs.reading.notes import clause_merging, fragments, retractions
from graphs.reading.notes.clauses import Clause
from graphs.reading.notes.parse_state import ParseState
from graphs.reading.notes.partial_drafts import PartialDraft
from graphs.reading.notes.purposes import is_for_something_else
from graphs.reading.notes.speech_acts import MONEY_ACTS, NOTHING_MOVES, Act, act_of


def parse_clauses(note: Note) -> ParseState:
    state = ParseState(note.scene)
    for clause in note.clauses:
        _tell(state, PartialDraft.of(_act_in_context(state, clause), clause, note.scene))
    if not state.entries:
        state.hear_company(0)
    return state


def _act_in_context(state: ParseState, clause: Clause) -> Act:
    act = act_of(clause, state.scene.borrower is not None)
    if clause.sentence == state.supposing and act in (*MONEY_ACTS, Act.BOOK, Act.FRAGMENT):
        return Act.CONDITION
    may_be_repayment = act in (Act.PAID, Act.FRAGMENT) and clause.has("borrower", *VERBS) and not clause.has("target")
    return Act.ASIDE if may_be_repayment and is_for_something_else(clause) else act


def _tell(state: ParseState, new: PartialDraft) -> None:
    if fragments.heads_a_list(state, new):
        return
    if new.clause.joined_by("correction") and (state.entries or state.loose.facts):
        state.correcting = True
    if not (clause_merging.corrects(state, new) or clause_merging.continues(state, new)):
        _begin(state, new)
    if new.clause.has("hedge"):
        _hedge(state, new)
    if new.act is not Act.FRAGMENT:
        state.before = new
    if new.who and not new.who.has("stranger"):
        state.topic = new.who
    state.last_day = new.day or state.last_day


def _begin(state: ParseState, new: PartialDraft) -> None:
    if new.act is Act.FRAGMENT:
        fragments.fragment(state, new)
    elif new.act in NOTHING_MOVES:
        retractions.nothing_moves(state, new)
    elif new.act is Act.REVERSE:
        _reverse(state, new)
    elif new.act is Act.BOOK:
        _book(state, new)
    elif new.act is Act.SEND and not (new.sum or new.target) and new.clause.has("status", "policy", "human", "code"):
        state.pass_over(new)  # "send her statement"
    else:
        _share_a_promise(state.last, new)
        state.add(new)


def _share_a_promise(last: PartialDraft | None, new: PartialDraft) -> None:
    """Hindi keeps one verb for the end: "Ramesh 500 aur Suresh 600 denge"."""
    shares = new.act is Act.PROMISE and new.clause.does("last_in_clause") and new.clause.joined_by("and")
    if shares and last and last.implied:
        last.act, last.day = Act.PROMISE, last.day or new.day


def _hedge(state: ParseState, new: PartialDraft) -> None:
    if new.act is Act.ASIDE and new.sum:
        return  # "sold her maize for about 9000"
    last = state.last
    if last and (last.clauses[-1] is new.clause or last.clause is new.clause or not (new.sum or new.who)):
        last.flags["hedged"] = ""
    else:
        state.loose.flags["hedged"] = ""


def _reverse(state: ParseState, new: PartialDraft) -> None:
    clause, last = new.clause, state.last
    if last and last.act is not Act.REVERSE and not last.clashes(new):
        was_booked = clause.does("reverse") or clause.has("entry") or state.booked or last.implied
        if last.act is Act.PAID and was_booked:  # "Lucy paid 500 yesterday, reverse it"
            last.act, last.implied = Act.REVERSE, False
            last.fill(new)
            return
        if not new.facts:  # "send 500, no, cancel"
            state.entries.pop()
            return
    if state.booked and not state.booked.clashes(new):
        new.fill(state.booked)
    if clause.has("loan", "penalty", "policy", "status", "remind") and not (new.sum or clause.has("entry", "payment")):
        state.pass_over(replace(new, act=Act.ASIDE))
    else:
        state.add(new)


def _book(state: ParseState, new: PartialDraft) -> None:
    clause, last = new.clause, state.last
    if last and last.act is Act.REVERSE and new.who and not clause.has("wrong"):
        new.sum = new.sum or last.sum  # "take the 500 off Lucy and book it to Rose"
    waiting = state.loose.sum and (new.who or state.topic or state.loose.has("money", "payment", "instalment"))
    whose = new.who and clause.has("payment", "instalment") and not last  # "record Lucy's payment, 500"
    if state.scene.borrower is None and (new.sum or waiting or whose) and not clause.has("status", "penalty", "policy"):
        state.add(replace(new, act=Act.PAID))
    else:
        state.pass_over(new)
