"""Each clause, in turn, corrects an entry, completes one, starts one, or is set aside."""

from dataclasses import replace

from graphs.reading.note import Note
from graphs.reading.notes import clause_merging, fragments, retractions
from graphs.reading.notes.clauses import Clause
from graphs.reading.notes.parse_state import ParseState
from graphs.reading.notes.partial_drafts import PartialDraft
from graphs.reading.notes.speech_acts import MONEY_ACTS, NOTHING_MOVES, Act, act_of


def parse_clauses(note: Note) -> ParseState:
    state = ParseState(note.scene)
    for clause in note.clauses:
        _take(state, PartialDraft.of(_act_in_context(state, clause), clause, note.scene))
    if not state.entries:
        state.keep_other_names(0)
    return state


def _act_in_context(state: ParseState, clause: Clause) -> Act:
    act = act_of(clause, state.scene.borrower is not None)
    if clause.sentence == state.supposing and act in (*MONEY_ACTS, Act.BOOK, Act.FRAGMENT):
        return Act.CONDITION
    if act is Act.SEND and state.scene.borrower and clause.has("said"):
        return Act.ASIDE  # "a caller said send 5000 to 0700…"
    if act in (Act.SEND, Act.PAY_LOAN) and state.last and state.last.has("sms") and not clause.has("target"):
        return Act.ASIDE  # an advert at the end of the SMS
    is_off_the_loan = clause.has("off_loan") and not clause.has("loan", "instalment", "sms", "target")
    is_a_part = act is Act.FRAGMENT and state.last and not clause.has("borrower")  # "paid 1200, 200 of it savings"
    return Act.ASIDE if is_off_the_loan and act in (Act.PAID, Act.FRAGMENT) and not is_a_part else act


def _take(state: ParseState, new: PartialDraft) -> None:
    if (new.clause.joined_by("correction") or new.has("corrects")) and (state.entries or state.loose.facts):
        state.correcting = True
    if fragments.heads_a_list(state, new):
        return
    if not (clause_merging.corrects(state, new) or clause_merging.continues(state, new)):
        _begin(state, new)
    state.share_day(new)
    if new.clause.has("hedge"):
        _hedge(state, new)
    if new.act is not Act.FRAGMENT:
        state.before = new
    if new.who and not new.who.has("stranger"):
        state.topic = new.who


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
    last = state.last
    is_of_the_last = last and (new.clause in last.clauses or not (new.sum or new.who))
    if not (new.act is Act.ASIDE and new.sum):  # "sold her maize for about 9000"
        (last if last and is_of_the_last else state.loose).flags["hedged"] = ""


def _reverse(state: ParseState, new: PartialDraft) -> None:
    clause, earlier = new.clause, state.entry_about(new)
    if earlier and earlier.act is not Act.REVERSE:
        was_booked = clause.does("reverse") or clause.has("entry") or state.booked or earlier.implied
        if earlier.act is Act.PAID and was_booked and len(state.entries) == 1:  # "Lucy paid 500 yesterday, reverse it"
            earlier.act, earlier.implied = Act.REVERSE, False
            earlier.fill(new)
            return
        if not new.sum:  # "send 500, no, cancel", or "remove Lucy" under a list
            state.drop(earlier)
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
    whose = new.who and clause.has("payment", "instalment") and not last  # "record Lucy's payment, 500"
    if (
        state.scene.borrower is None
        and (new.sum or whose or (new.who and state.loose.sum))
        and not clause.has("status", "penalty", "policy")
    ):
        state.add(replace(new, act=Act.PAID))
    else:
        state.pass_over(new)
