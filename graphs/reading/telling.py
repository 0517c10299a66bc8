"""Each clause, in turn, corrects an entry, completes one, starts one, or is set aside."""

from dataclasses import replace

from graphs.reading import asides, fragments, sequels
from graphs.reading.borrowers import VERBS
from graphs.reading.clauses import Clause
from graphs.reading.entries import Entry
from graphs.reading.note import Note
from graphs.reading.purposes import is_for_something_else
from graphs.reading.speech import MONEY_ACTS, NOTHING_MOVES, Act, act_of
from graphs.reading.story import Story


def story_of(note: Note) -> Story:
    story = Story(note.scene)
    for clause in note.clauses:
        _tell(story, Entry.of(_act_in_context(story, clause), clause, note.scene))
    if not story.entries:
        story.hear_company(0)
    return story


def _act_in_context(story: Story, clause: Clause) -> Act:
    act = act_of(clause, story.scene.borrower is not None)
    if clause.sentence == story.supposing and act in (*MONEY_ACTS, Act.BOOK, Act.FRAGMENT):
        return Act.CONDITION
    may_be_repayment = act in (Act.PAID, Act.FRAGMENT) and clause.has("borrower", *VERBS) and not clause.has("target")
    return Act.ASIDE if may_be_repayment and is_for_something_else(clause) else act


def _tell(story: Story, new: Entry) -> None:
    if fragments.heads_a_list(story, new):
        return
    if new.clause.joined_by("correction") and (story.entries or story.loose.facts):
        story.correcting = True
    if not (sequels.corrects(story, new) or sequels.continues(story, new)):
        _begin(story, new)
    if new.clause.has("hedge"):
        _hedge(story, new)
    if new.act is not Act.FRAGMENT:
        story.before = new
    if new.who and not new.who.has("stranger"):
        story.topic = new.who
        story.spoken_of.add(new.who.value.ids)
    story.last_day = new.day or story.last_day


def _begin(story: Story, new: Entry) -> None:
    if new.act is Act.FRAGMENT:
        fragments.fragment(story, new)
    elif new.act in NOTHING_MOVES:
        asides.nothing_moves(story, new)
    elif new.act is Act.REVERSE:
        _reverse(story, new)
    elif new.act is Act.BOOK:
        _book(story, new)
    elif new.act is Act.SEND and not (new.sum or new.target) and new.clause.has("status", "policy", "human", "code"):
        story.pass_over(new)  # "send her statement"
    else:
        _share_a_promise(story.last, new)
        story.add(new)


def _share_a_promise(last: Entry | None, new: Entry) -> None:
    """Hindi keeps one verb for the end: "Ramesh 500 aur Suresh 600 denge"."""
    shares = new.act is Act.PROMISE and new.clause.does("last_in_clause") and new.clause.joined_by("and")
    if shares and last and last.implied:
        last.act, last.day = Act.PROMISE, last.day or new.day


def _hedge(story: Story, new: Entry) -> None:
    if new.act is Act.ASIDE and new.sum:
        return  # "sold her maize for about 9000"
    last = story.last
    if last and (last.clauses[-1] is new.clause or last.clause is new.clause or not (new.sum or new.who)):
        last.flags["hedged"] = ""
    else:
        story.loose.flags["hedged"] = ""


def _reverse(story: Story, new: Entry) -> None:
    clause, last = new.clause, story.last
    if last and last.act is not Act.REVERSE and not last.clashes(new):
        was_booked = clause.does("reverse") or clause.has("entry") or story.booked or last.implied
        if last.act is Act.PAID and was_booked:  # "Lucy paid 500 yesterday, reverse it"
            last.act, last.implied = Act.REVERSE, False
            last.fill(new)
            return
        if not new.facts:  # "send 500, no, cancel"
            story.entries.pop()
            return
    if story.booked and not story.booked.clashes(new):
        new.fill(story.booked)
    if clause.has("loan", "penalty", "policy", "status", "remind") and not (new.sum or clause.has("entry", "payment")):
        story.pass_over(replace(new, act=Act.ASIDE))
    else:
        story.add(new)


def _book(story: Story, new: Entry) -> None:
    clause, last = new.clause, story.last
    if last and last.act is Act.REVERSE and new.who and not clause.has("wrong"):
        new.sum = new.sum or last.sum  # "take the 500 off Lucy and book it to Rose"
    waiting = story.loose.sum and (new.who or story.topic or story.loose.has("money", "payment", "instalment"))
    whose = new.who and clause.has("payment", "instalment") and not last  # "record Lucy's payment, 500"
    if story.scene.borrower is None and (new.sum or waiting or whose) and not clause.has("status", "penalty", "policy"):
        story.add(replace(new, act=Act.PAID))
    else:
        story.pass_over(new)
