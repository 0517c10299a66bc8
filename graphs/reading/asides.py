"""Clauses that bring in no money, but may take back what was said: conditions, denials, "scrap that"."""

from dataclasses import replace

from graphs.reading.borrowers import VERBS
from graphs.reading.entries import Entry
from graphs.reading.speech import Act
from graphs.reading.story import Story


def nothing_moves(story: Story, new: Entry) -> None:
    last = story.last
    if new.act is Act.CONDITION:
        _condition(story, new)
    elif new.act is Act.DENIAL:
        _denial(story, new)
    elif new.act is Act.RETRACT:
        _retraction(story, new)
    elif last and _gives_a_list_line_its_verb(last, new):
        story.entries.pop()
    _keep_what_may_matter(story, new)
    story.pass_over(new)


def _keep_what_may_matter(story: Story, new: Entry) -> None:
    clause = new.clause
    if clause.does("come") and new.day and not new.day.has("today", "ahead") and not story.entries:
        # "Lucy came yesterday and paid" is one visit. "Saw Lucy yesterday, she paid 500" may be two.
        she_came = new.who is not None and new.who.start < clause.all("come")[0].start and not clause.has("i", "taker")
        story.day, story.day_is_certain = new.day, she_came
    if new.target and not new.sum and new.act is not Act.DENIAL:
        story.loose.target = new.target
    wrong = clause.has("wrong") and new.act is not Act.QUESTION
    if new.act is Act.BOOKED or (not story.booked and (wrong or (new.act is Act.DENIAL and new.sum))):
        if story.booked and not new.facts:  # "she did not pay the 500 that I booked"
            new.fill(story.booked)
        story.booked = new
    last = story.last
    if last and last.act is Act.PAID and not last.reference and new.act is Act.ASIDE and not (new.sum or new.who):
        last.reference = new.reference  # "paid 900, UTR 6070… check it"


def _in_one_sentence(last: Entry, new: Entry) -> bool:
    return last.clauses[-1].sentence == new.clause.sentence


def _gives_a_list_line_its_verb(last: Entry, new: Entry) -> bool:
    """As in "Lucy 500, still owing" or "Lucy 500, not paid"."""
    about_it = last.implied and _in_one_sentence(last, new) and not (new.who or new.sum or new.has("somebody", "rest"))
    arrived = new.act is Act.ASIDE and new.clause.does("get") and new.clause.does("past")  # "dono aa gaye"
    return about_it and not arrived and new.clause.does(*VERBS, "owe", "trade")


def _condition(story: Story, new: Entry) -> None:
    clause, last = new.clause, story.last
    if clause.has("future") and clause.does(*VERBS) and not clause.query:
        story.add(replace(new, act=Act.PROMISE))
    elif len(clause.tokens) == 1:
        return  # "imagine, she paid 500!"
    elif last is None or last.act is Act.PROMISE:
        story.supposing = clause.sentence
    elif last.act in (Act.SEND, Act.REVERSE) and _in_one_sentence(last, new) and not clause.has("possible"):
        story.entries.pop()  # "send 500 if he calls"


def _denial(story: Story, new: Entry) -> None:
    clause, last = new.clause, story.last
    if last is None or last.clashes(new):
        return
    if new.facts and not clause.verb and not clause.has("nothing"):
        story.correcting = True  # "not Lucy, Halima"
        return
    if last.act is Act.PROMISE:
        return
    forbids = clause.has("forbid") and clause.does("book", "send", "pay") and not clause.does("past")
    never_got_it = (
        story.scene.borrower is None
        and clause.does("get")
        and clause.has("i")
        and not (new.facts or clause.has("checking", "code", "rest"))
    )
    if forbids or never_got_it or (story.correcting and clause.does(*VERBS)) or _gives_a_list_line_its_verb(last, new):
        story.entries.pop()
        story.correcting = False
    elif (new.sum or clause.does("pay", "get")) and not clause.has("rest", "book"):
        last.unsure()


def _retraction(story: Story, new: Entry) -> None:
    if story.last and not story.last.clashes(new):
        story.entries.pop()
    story.drop_loose_facts()
