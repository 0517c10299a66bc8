"""Clauses with no verb: the lines and headings of a list, a bare name, a bare sum."""

from dataclasses import replace

from graphs.reading.asides import nothing_moves
from graphs.reading.borrowers import VERBS
from graphs.reading.entries import Entry
from graphs.reading.speech import NOTHING_MOVES, Act
from graphs.reading.story import Story, shared_out
from graphs.reading.tokens import Token
from ledger.drafts import Doubt

LONGEST_BARE_NAME = 3  # words beside it
LONGEST_DATELINE = 6  # tokens; in a longer remark the day may be that of something else


def heads_a_list(story: Story, new: Entry) -> bool:
    """As in "Paid yesterday:" or "Arrears". A heading gives its verb and its day to the lines below."""
    clause = new.clause
    if not clause.before_a_list or new.act is Act.QUESTION or set(new.facts) - {"day"}:
        return False
    act, before = new.act, story.before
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
    story.heading = replace(new, act=act)
    if new.day and act is not Act.PROMISE:
        story.day = new.day
    return True


def fragment(story: Story, new: Entry) -> None:
    clause, last = new.clause, story.last
    officer = story.scene.borrower is None
    if new.sum and story.company and not (new.who or new.target):
        new.who = story.company.pop()  # "Lucy, 500"
    if last and clause.has("rest") and (new.day or clause.has("next", "later")):
        story.add(replace(new, act=Act.PROMISE))  # "the rest on Friday"
    elif clause.has("status", "policy", "human", "penalty") or (clause.has("total") and not new.who):
        nothing_moves(story, new)
    elif new.sum and ((new.who and officer) or _follows_suit(last, new)):
        _list_line(story, new)
    elif new.who and clause.has("said") and new.day and new.day.value.future != new.day.value.past:
        story.add(replace(new, act=Act.PROMISE))  # "Lucy says Friday"
    elif new.who and last and last.implied and clause.has("instalment") and not new.sum:
        story.add(replace(new, act=Act.PAID, implied=True))  # "Lucy 500, Peter the usual"
    elif new.who and officer and not (new.sum or new.target):
        _bare_name(story, new, new.who)
    elif new.target and last and last.act is Act.SEND and last.has("each"):
        story.add(replace(new, act=Act.SEND, sum=last.sum))
    elif new.sum and last:
        if not (story.before and story.before.act in NOTHING_MOVES):
            _spare_sum(last, new)
        story.pass_over(new)
    else:
        _hold(story, new)


def _spare_sum(last: Entry, new: Entry) -> None:
    """A second sum that nothing explains may be the one that was meant."""
    if last.amount and new.amount and last.amount != new.amount and not last.doubts:
        choices = (str(last.amount), str(new.amount))
        last.doubts.append(Doubt(field="amount", kind="ambiguous", said=" / ".join(choices), choices=choices))


def _follows_suit(last: Entry | None, new: Entry) -> bool:
    """As in "and another 2000 this morning" or "and 750 to 0700…"."""
    return last is not None and bool(new.target if last.act is Act.SEND else new.day or new.reference)


def _list_line(story: Story, new: Entry) -> None:
    """A borrower and a sum take the verb of the clause or the heading before them. With none, it was paid."""
    model, last = _model_for(story, new), story.last
    if model and model.act in NOTHING_MOVES and not new.clause.has("only"):
        story.pass_over(new)
    elif model and model.act in (Act.PROMISE, Act.REVERSE, Act.SEND):
        story.add(replace(new, act=model.act, day=new.day or model.day))
    elif new.day and new.day.has("ahead") and (new.day.has("spoken") or not new.who):
        story.add(replace(new, act=Act.PROMISE))
    elif last and last.act in (Act.PROMISE, Act.SEND) and not new.who:
        story.add(replace(new, act=last.act))
    else:
        story.add(replace(new, act=Act.PAID, implied=not (model and model.act is Act.PAID)))


def _model_for(story: Story, new: Entry) -> Entry | None:
    before = story.before
    if before is None or not before.sum or before.act is Act.DENIAL or before.clause.sentence != new.clause.sentence:
        return story.heading
    # In "Lucy 500, Peter will pay 300, Rose 200" the list goes on as it began.
    interrupts_a_list = any(entry.implied for entry in story.entries[-3:])
    return story.heading if interrupts_a_list else before


def _bare_name(story: Story, new: Entry, who: Token) -> None:
    clause, last = new.clause, story.last
    asked_about = story.heard[-1][0] if story.heard else None
    if who.has("stranger") or len(clause.all("word")) > LONGEST_BARE_NAME or clause.has("count", "rest"):
        story.pass_over(new)
    elif last and last.who and _joins_in(last, new):
        story.entries[-1:] = shared_out(replace(last, who=who, tags=last.tags | new.tags), [last.who])
    elif asked_about and asked_about.sentence == clause.sentence and asked_about.has("status", "owe"):
        story.pass_over(new)  # "statements for Lucy and Peter"
    else:
        if clause.joined_by("stop", "correction"):
            story.company = []
        story.company.append(who)
        story.loose.fill(replace(new, who=None, clauses=[], tags=set()))


def _joins_in(last: Entry, new: Entry) -> bool:
    """As in "500 each from Lucy and Peter" or "Lucy paid 500, Peter too"."""
    clause = new.clause
    if not clause.joined_by("and", "comma") or clause.joined_by("line"):
        return False
    from_both = last.who is not None and last.who.has("giver")
    return from_both or clause.has("each", "also") or last.has("each") or last.act is Act.PROMISE


def _hold(story: Story, new: Entry) -> None:
    clause = new.clause
    if new.day and not new.sum and not story.entries:
        story.day, story.day_is_certain = new.day, len(clause.tokens) <= LONGEST_DATELINE
    if new.facts or clause.has("payment", "instalment", "loan"):
        story.loose.fill(new)
    story.heard.append((clause, new.act, story.topic))
