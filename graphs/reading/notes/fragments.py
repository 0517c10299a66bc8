"""Clauses with no verb: the lines and headings of a list, a bare name, a bare sum."""

from dataclasses import replace

from graphs.reading.notes.parse_state import ParseState, shared_out
from graphs.reading.notes.partial_drafts import PartialDraft
from graphs.reading.notes.retractions import nothing_moves
from graphs.reading.notes.speech_acts import NOTHING_MOVES, Act
from graphs.reading.tokens import Token

LONGEST_BARE_NAME = 3  # words beside it


def heads_a_list(state: ParseState, new: PartialDraft) -> bool:
    """As in "Paid yesterday:" or "Arrears". A heading gives its verb and its day to the lines below."""
    clause = new.clause
    if not clause.before_a_list or new.act is Act.QUESTION or set(new.facts) - {"day"}:
        return False
    sentence = [clause, *(other for other, _, _ in state.heard[-3:] if other.sentence == clause.sentence)]
    is_unpaid = any(
        part.has("owe", "duty", "expecting")
        or (part.has("not") and (part.does("pay") or (part.has("nothing") and not part.has("count"))))
        for part in sentence
    )
    is_other_money = clause.has("status", "elsewhere", "penalty", "trade") and not clause.has("payment", "summary")
    act = new.act if new.act in (Act.PAID, Act.PROMISE, Act.REVERSE) else Act.FRAGMENT
    state.heading = replace(new, act=Act.ASIDE if (is_unpaid or is_other_money) and act is not Act.PROMISE else act)
    if new.day and act is not Act.PROMISE:
        state.day = new.day
    return True


def fragment(state: ParseState, new: PartialDraft) -> None:
    clause, last = new.clause, state.last
    officer = state.scene.borrower is None
    if new.sum and state.other_names and not (new.who or new.target or clause.has("unknown", "stranger", "elsewhere")):
        new.who = state.other_names.pop()  # "Lucy, 500", but not "Lucy. Stock value 500"
    if last and clause.has("rest") and (new.day or clause.has("next", "later")):
        state.add(replace(new, act=Act.PROMISE))  # "the rest on Friday"
    elif clause.has("status", "policy", "human", "penalty") or (clause.has("total") and not new.who):
        nothing_moves(state, new)
    elif new.sum and ((new.who and officer) or _continues_the_last(last, new)):
        _list_line(state, new)
    elif new.who and clause.has("said") and new.day and new.day.has("by_tense"):
        state.add(replace(new, act=Act.PROMISE))  # "Lucy says Friday"
    elif new.who and last and last.act is Act.PAID and clause.has("instalment", "ditto") and not new.sum:
        same = last.sum if clause.has("ditto") else None  # "Lucy 500, Peter ditto, Rose the usual"
        state.add(replace(new, act=Act.PAID, sum=same, implied=True))
    elif new.who and officer and not (new.sum or new.target):
        _bare_name(state, new, new.who)
    elif new.target and last and last.act is Act.SEND and last.has("each"):
        state.add(replace(new, act=Act.SEND, sum=last.sum))
    elif new.sum and last:
        if not (clause.has("unknown") or (state.before and state.before.act in NOTHING_MOVES)):
            last.ask_which_sum(last.amount, new.amount)  # a sum that nothing explains may be the one that was meant
        state.pass_over(new)
    else:
        _hold(state, new)


def _continues_the_last(last: PartialDraft | None, new: PartialDraft) -> bool:
    """As in "and another 2000 this morning" or "and 750 to 0700…"."""
    return last is not None and bool(new.target if last.act is Act.SEND else new.day or new.reference)


def _list_line(state: ParseState, new: PartialDraft) -> None:
    """A borrower and a sum take the verb of the clause or the heading before them. With none, it was paid."""
    before = state.before
    # In "Lucy 500, Peter will pay 300, Rose 200" the list goes on as it began.
    is_a_list = any(entry.implied for entry in state.entries[-3:])
    takes_its_verb = before and before.sum and before.clause.sentence == new.clause.sentence and not is_a_list
    model = before if takes_its_verb else state.heading
    if model and model.act in NOTHING_MOVES and not new.clause.has("only"):
        state.pass_over(new)
    elif model and model.act in (Act.PROMISE, Act.REVERSE, Act.SEND):
        state.add(replace(new, act=model.act, day=new.day or model.day))
    elif new.day and new.day.has("spoken"):  # "Lucy 500 tomorrow"
        state.add(replace(new, act=Act.PROMISE))
    else:
        state.add(replace(new, act=Act.PAID, implied=not (model and model.act is Act.PAID)))


def _bare_name(state: ParseState, new: PartialDraft, who: Token) -> None:
    clause, last = new.clause, state.last
    is_a_remark = clause.has("count", "rest", "auxiliary", "copula", "is") and not new.reference
    if who.has("stranger") or is_a_remark or len(clause.all("word")) > LONGEST_BARE_NAME:
        state.pass_over(new)
    elif last and last.who and clause.joined_by("and", "comma") and (last.has("each", "giver") or clause.has("also")):
        # "500 each from Lucy and Peter", "Lucy paid 500, Peter too"
        state.entries[-1:] = shared_out(replace(last, who=who, tags=last.tags | new.tags), [last.who])
    else:
        if clause.joined_by("stop", "correction"):
            state.other_names = []
        state.other_names.append(who)
        state.loose.fill(replace(new, who=None, clauses=[], tags=set()))


def _hold(state: ParseState, new: PartialDraft) -> None:
    if new.day and not new.sum and not state.entries:
        state.day = new.day
    if new.facts or new.clause.has("payment", "instalment", "loan"):
        state.loose.fill(new)
    state.heard.append((new.clause, new.act, state.topic))
