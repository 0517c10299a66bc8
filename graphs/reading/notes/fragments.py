"""Clauses with no verb: the lines and headings of a list, a bare name, a bare sum."""

from dataclasses import replace

from graphs.reading.entities.borrowers import VERBS
from graphs.reading.notes.parse_state import ParseState, shared_out
from graphs.reading.notes.partial_drafts import PartialDraft
from graphs.reading.notes.retractions import nothing_moves
from graphs.reading.notes.speech_acts import NOTHING_MOVES, Act
from graphs.reading.tokens import Token
from ledger.drafts import Doubt

LONGEST_BARE_NAME = 3  # words beside it


def heads_a_list(state: ParseState, new: PartialDraft) -> bool:
    """As in "Paid yesterday:" or "Arrears". A heading gives its verb and its day to the lines below."""
    clause = new.clause
    if not clause.before_a_list or new.act is Act.QUESTION or set(new.facts) - {"day"}:
        return False
    act, before = new.act, state.before
    if act is Act.FRAGMENT and before and before.clause.sentence == clause.sentence and not before.who:
        act = Act.ASIDE if before.act in (Act.DENIAL, Act.ASIDE) and before.clause.does("owe", *VERBS) else act
    if act is Act.FRAGMENT and clause.has("status", "elsewhere", "penalty") and not clause.has("payment", "summary"):
        act = Act.ASIDE
    elif act is Act.FRAGMENT and not new.day:
        return False
    elif (
        act in (Act.ASIDE, Act.DENIAL)
        and not clause.has("owe", "trade", "duty", "nothing", "status", *VERBS)
        and act is new.act
    ):
        act = Act.FRAGMENT  # "morning so far", "the first one failed to go"
    elif act is Act.SEND or (act is Act.ASIDE and clause.does("come", "talk", "show")):
        act = Act.FRAGMENT  # "met the group today"
    if act is Act.DENIAL and clause.has("nothing") and clause.has("count"):
        act = Act.FRAGMENT  # "4 present, 1 absent"
    state.heading = replace(new, act=act)
    if new.day and act is not Act.PROMISE:
        state.day = new.day
    return True


def fragment(state: ParseState, new: PartialDraft) -> None:
    clause, last = new.clause, state.last
    officer = state.scene.borrower is None
    if new.sum and state.company and not (new.who or new.target):
        new.who = state.company.pop()  # "Lucy, 500"
    if last and clause.has("rest") and (new.day or clause.has("next", "later")):
        state.add(replace(new, act=Act.PROMISE))  # "the rest on Friday"
    elif clause.has("status", "policy", "human", "penalty") or (clause.has("total") and not new.who):
        nothing_moves(state, new)
    elif new.sum and ((new.who and officer) or _follows_suit(last, new)):
        _list_line(state, new)
    elif new.who and clause.has("said") and new.day and new.day.value.future != new.day.value.past:
        state.add(replace(new, act=Act.PROMISE))  # "Lucy says Friday"
    elif new.who and last and last.implied and clause.has("instalment") and not new.sum:
        state.add(replace(new, act=Act.PAID, implied=True))  # "Lucy 500, Peter the usual"
    elif new.who and officer and not (new.sum or new.target):
        _bare_name(state, new, new.who)
    elif new.target and last and last.act is Act.SEND and last.has("each"):
        state.add(replace(new, act=Act.SEND, sum=last.sum))
    elif new.sum and last:
        if not (state.before and state.before.act in NOTHING_MOVES):
            _spare_sum(last, new)
        state.pass_over(new)
    else:
        _hold(state, new)


def _spare_sum(last: PartialDraft, new: PartialDraft) -> None:
    """A second sum that nothing explains may be the one that was meant."""
    if last.amount and new.amount and last.amount != new.amount and not last.doubts:
        choices = (str(last.amount), str(new.amount))
        last.doubts.append(Doubt(field="amount", kind="ambiguous", said=" / ".join(choices), choices=choices))


def _follows_suit(last: PartialDraft | None, new: PartialDraft) -> bool:
    """As in "and another 2000 this morning" or "and 750 to 0700…"."""
    return last is not None and bool(new.target if last.act is Act.SEND else new.day or new.reference)


def _list_line(state: ParseState, new: PartialDraft) -> None:
    """A borrower and a sum take the verb of the clause or the heading before them. With none, it was paid."""
    model, last = _model_for(state, new), state.last
    if model and model.act in NOTHING_MOVES and not new.clause.has("only"):
        state.pass_over(new)
    elif model and model.act in (Act.PROMISE, Act.REVERSE, Act.SEND):
        state.add(replace(new, act=model.act, day=new.day or model.day))
    elif new.day and new.day.has("ahead") and (new.day.has("spoken") or not new.who):
        state.add(replace(new, act=Act.PROMISE))
    elif last and last.act in (Act.PROMISE, Act.SEND) and not new.who:
        state.add(replace(new, act=last.act))
    else:
        state.add(replace(new, act=Act.PAID, implied=not (model and model.act is Act.PAID)))


def _model_for(state: ParseState, new: PartialDraft) -> PartialDraft | None:
    before = state.before
    if before is None or not before.sum or before.act is Act.DENIAL or before.clause.sentence != new.clause.sentence:
        return state.heading
    # In "Lucy 500, Peter will pay 300, Rose 200" the list goes on as it began.
    interrupts_a_list = any(entry.implied for entry in state.entries[-3:])
    return state.heading if interrupts_a_list else before


def _bare_name(state: ParseState, new: PartialDraft, who: Token) -> None:
    clause, last = new.clause, state.last
    asked_about = state.heard[-1][0] if state.heard else None
    if who.has("stranger") or len(clause.all("word")) > LONGEST_BARE_NAME or clause.has("count", "rest"):
        state.pass_over(new)
    elif last and last.who and _joins_in(last, new):
        state.entries[-1:] = shared_out(replace(last, who=who, tags=last.tags | new.tags), [last.who])
    elif asked_about and asked_about.sentence == clause.sentence and asked_about.has("status", "owe"):
        state.pass_over(new)  # "statements for Lucy and Peter"
    else:
        if clause.joined_by("stop", "correction"):
            state.company = []
        state.company.append(who)
        state.loose.fill(replace(new, who=None, clauses=[], tags=set()))


def _joins_in(last: PartialDraft, new: PartialDraft) -> bool:
    """As in "500 each from Lucy and Peter" or "Lucy paid 500, Peter too"."""
    clause = new.clause
    if not clause.joined_by("and", "comma") or clause.joined_by("line"):
        return False
    from_both = last.who is not None and last.who.has("giver")
    return from_both or clause.has("each", "also") or last.has("each") or last.act is Act.PROMISE


def _hold(state: ParseState, new: PartialDraft) -> None:
    clause = new.clause
    if new.day and not new.sum and not state.entries:
        state.day = new.day
    if new.facts or clause.has("payment", "instalment", "loan"):
        state.loose.fill(new)
    state.heard.append((clause, new.act, state.topic))
