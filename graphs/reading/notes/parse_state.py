"""What a message has said so far, as its clauses are taken in order."""

from dataclasses import dataclass, field, replace
from decimal import Decimal

from graphs.reading.entities.names import shared
from graphs.reading.note import ParseContext
from graphs.reading.notes.clauses import Clause
from graphs.reading.notes.inquiries import Heard
from graphs.reading.notes.partial_drafts import PartialDraft
from graphs.reading.notes.speech_acts import Act
from graphs.reading.notes.sum_parts import is_for_later
from graphs.reading.tokens import Token
from ledger.drafts import Doubt

LONGEST_LIST = 100  # lines that one closing remark, such as "all paid yesterday", reaches back over


@dataclass(slots=True)
class ParseState:
    scene: ParseContext
    entries: list[PartialDraft] = field(default_factory=list)
    heard: list[Heard] = field(default_factory=list)  # the clauses that no entry took
    loose: PartialDraft = field(default_factory=lambda: PartialDraft(Act.FRAGMENT))  # facts that wait for a verb
    topic: Token | None = None  # the borrower last spoken of
    other_names: list[Token] = field(default_factory=list)  # borrowers named just now, who share the next verb
    sharers: list[PartialDraft] = field(default_factory=list)  # of one verb, whose own sums may still follow
    heading: PartialDraft | None = None  # of the list that is being read
    day: Token | None = None  # said at the head of a list or a sentence
    before: PartialDraft | None = None  # the last clause that had a verb
    booked: PartialDraft | None = None  # an earlier booking that was described, which "reverse it" would mean
    breakdown: list[Decimal] = field(default_factory=list)  # parts of the last repayment
    total: Token | None = None  # of a list
    supposing: int | None = None  # the sentence that began with "if"
    correcting: bool = False  # "sorry" was said, and what it corrects is still to come

    @property
    def last(self) -> PartialDraft | None:
        return self.entries[-1] if self.entries else None

    def entry_about(self, new: PartialDraft) -> PartialDraft | None:
        """The latest entry of the borrower whom the clause names, or else the last, unless their facts differ."""
        recent = self.entries[-LONGEST_LIST:] if new.who else self.entries[-1:]
        return next((entry for entry in reversed(recent) if not entry.clashes(new)), None)

    def drop(self, entry: PartialDraft) -> None:
        self.entries = [other for other in self.entries if other is not entry]
        self.correcting = False

    def add(self, new: PartialDraft) -> None:
        """Starts an entry. What the clause leaves unsaid is taken from what came before."""
        other_names, self.other_names = self.other_names, []
        if new.who and new.clause.joined_by("stop", "correction"):
            other_names = []
        if other_names and not new.who:
            new.who = other_names.pop()
        if new.who and new.who.has("by_id"):  # "Lucy, 7889, paid 500" is one borrower
            other_names = [who for who in other_names if not shared(who.value.ids, new.who.value.ids)]
        self._take_loose_facts(new)
        self._take_the_subject(new)
        if new.has("for_them") and new.act is Act.PAID:  # "Lucy is away, Peter paid 500 for her"
            new.who = self.topic or new.who
        if not new.who and not (new.has("sms") and self.entries):
            self._presume_borrower(new)
        if new.act is Act.PAID:
            self._carry_day(new)
            if new.sum and is_for_later(new.clause):  # "paid 2000 in advance"
                new.advance = new.amount
        elif new.act is Act.PROMISE and not new.clause.has("date"):
            self._look_back_for_a_day(new)
        self.breakdown = []
        lines = shared_out(new, other_names)
        self.entries += lines
        self.sharers = lines[1:] if new.act is Act.PAID and lines[0].doubts else []

    def pass_over(self, new: PartialDraft) -> None:
        """Keeps a clause that moves no money, for the questions that it may hold."""
        clause = new.clause
        self.keep_other_names(clause.sentence)
        self.heard.append((clause, new.act, new.who or self.topic))

    def keep_other_names(self, sentence: int) -> None:
        self.heard += [(Clause([who], set(), sentence), Act.FRAGMENT, who) for who in self.other_names]
        self.other_names = []

    def _take_loose_facts(self, new: PartialDraft) -> None:
        loose, self.loose = replace(self.loose, who=None), PartialDraft(Act.FRAGMENT)
        if loose.sum and new.sum:
            loose = replace(loose, clauses=[], tags=set())
        new.fill(loose)

    def _take_the_subject(self, new: PartialDraft) -> None:
        """As in "the 500 that was due has been paid"."""
        before, clause = self.before, new.clause
        is_passive = new.act is Act.PAID and not new.sum and not clause.joint and clause.tokens[0].has("auxiliary")
        if is_passive and before and before.clause.does("owe") and before.clause.sentence == clause.sentence:
            new.sum = before.sum

    def _presume_borrower(self, new: PartialDraft) -> None:
        """As in "met Lucy, she paid 500", but not in "met Lucy, another client paid 500"."""
        clause = new.clause
        if self.scene.borrower and clause.has("i"):
            return
        if new.act is Act.PAID and clause.has("somebody") and not clause.has("they", "their", "that"):
            return
        new.who, new.presumed = self.topic, True

    def share_day(self, new: PartialDraft) -> None:
        """As in "Lucy 500, Peter 300, both yesterday"."""
        is_a_last_line = new.facts == ["day"] and new.act is Act.FRAGMENT and new.clause.joined_by("line")
        for entry in self.entries[-LONGEST_LIST:] if new.day and (new.has("all") or is_a_last_line) else ():
            entry.day = entry.day or (new.day if entry.act is Act.PAID else None)

    def _carry_day(self, new: PartialDraft) -> None:
        """A day that opens a sentence holds for all of it: "yesterday Lucy paid 500 and Peter 300"."""
        if new.day and new.sum and new.day.start < min(new.sum.start, (new.who or new.sum).start):
            self.day = new.day
        elif self.day and not new.day:
            new.day = self.day

    def _look_back_for_a_day(self, new: PartialDraft) -> None:
        """As in "the dairy pays on Monday, he will give 6000 then"."""
        before = self.before
        if not (before and before.day) or before.clause.sentence != new.clause.sentence or new.has("next", "later"):
            return
        is_anothers = before.who and before.who.has("borrower") and "who" in before.clashes(new)
        if (before.clause.looks_ahead or before.day.has("ahead")) and not is_anothers:
            new.day = before.day


def shared_out(entry: PartialDraft, other_names: list[Token]) -> list[PartialDraft]:
    """One verb for several borrowers. Unless the sum is said to be each one's, it is not known who paid what."""
    other_names = [name for name in other_names if not name.has("go_between")]
    if not other_names or entry.act is Act.SEND:
        return [entry]
    each = entry.has("each", "also") or (entry.has("all") and not entry.has("shared", "total"))
    is_unshared = entry.act is not Act.PROMISE and not each
    doubts = [Doubt(field="amount", kind="ambiguous", said=entry.sum.text)] if entry.sum and is_unshared else []
    return [
        replace(entry, who=who, clauses=[entry.clause], flags=dict(entry.flags), doubts=list(doubts))
        for who in (*other_names, entry.who)
    ]
