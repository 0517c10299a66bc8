"""Clauses, taken in order, become entries. A later clause may complete, correct or take back an earlier one."""

from dataclasses import replace
from decimal import Decimal

from graphs.reading.borrowers import VERBS
from graphs.reading.caution import casts_doubt, is_for_something_else
from graphs.reading.clauses import Clause
from graphs.reading.entries import Entry
from graphs.reading.inquiries import Heard
from graphs.reading.note import Scene
from graphs.reading.parts import add_part, is_for_later
from graphs.reading.speech import Act, act_of
from graphs.reading.tokens import Token
from ledger.drafts import Doubt

MONEY_ACTS = (Act.PAID, Act.SEND, Act.PAY_LOAN, Act.REVERSE)
_NOTHING_MOVES = (Act.QUESTION, Act.CONDITION, Act.DENIAL, Act.ASIDE)
_COMPLETES = ("reference", "target", "channel", "money", "payment", "loan", "instalment")


class Story:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.entries: list[Entry] = []
        self.heard: list[Heard] = []  # the clauses that no entry took
        self.loose = Entry(Act.FRAGMENT)  # facts that wait for a verb
        self.total: Token | None = None
        self.stray_sums: list[Token] = []
        self.shaken = False  # something was said that may undo what came before it
        self.topic: Token | None = None
        self._company: list[Token] = []  # borrowers named just before, who share the next verb
        self._heading: Entry | None = None
        self._day: Token | None = None  # said at the head of a list or a sentence
        self._before: Entry | None = None  # the last clause with a verb
        self._booked: Entry | None = None
        self._breakdown: list[Decimal] = []
        self._correcting = False
        self._supposing = -1  # the sentence that began with "if"

    @property
    def last(self) -> Entry | None:
        return self.entries[-1] if self.entries else None

    @property
    def is_correcting(self) -> bool:
        """A correction was begun and never made."""
        return self._correcting

    def tell(self, clause: Clause) -> None:
        act = act_of(clause, self.scene.borrower is not None)
        if clause.sentence == self._supposing and act in (*MONEY_ACTS, Act.BOOK, Act.FRAGMENT):
            act = Act.CONDITION
        if act in (Act.PAID, Act.FRAGMENT) and is_for_something_else(clause) and clause.has("borrower", *VERBS):
            act = Act.ASIDE if self.scene.borrower or not clause.has("target") else act
        new = Entry.of(act, clause, self.scene)
        if clause.heads_a_list and self._is_heading(new):
            return
        self._correcting = self._correcting or (
            clause.joined_by("correction") and bool(self.entries or self.loose.facts)
        )
        if not (self._corrects(new) or self._continues(new)):
            self._begin(new)
        if clause.has("hedge"):
            self._hedge(new)
        if new.act is not Act.FRAGMENT:
            self._before = new
        if new.who and not new.who.has("stranger"):
            self.topic = new.who

    def finish(self) -> None:
        if not self.entries:
            self._hear_company(0)
        if self._company and self.last and self.last.act is Act.PAID and self.last.who:
            self.last.unsure()  # "Lucy paid 500 and Peter too"

    def _is_heading(self, new: Entry) -> bool:
        """As in "Paid yesterday:" or "Arrears". It gives its verb and its day to the lines below."""
        clause = new.clauses[0]
        if new.who or new.sum or new.target or new.reference or new.act is Act.QUESTION:
            return False
        unpaid = new.act is Act.FRAGMENT and clause.has("status", "elsewhere", "penalty") and not clause.has("payment")
        if new.act is Act.FRAGMENT and not unpaid and not new.day:
            return False
        meeting = (new.act is Act.ASIDE and clause.does("come", "talk", "show")) or new.act is Act.SEND
        self._heading = replace(new, act=Act.ASIDE if unpaid else Act.FRAGMENT if meeting else new.act)
        self._day = new.day or self._day if new.act is not Act.PROMISE else self._day
        return True

    def _hedge(self, new: Entry) -> None:
        last = self.last
        about_last = last is not None and (last.clauses[-1] is new.clauses[0] or not (new.sum or new.who))
        if new.act is not Act.ASIDE or not new.sum:
            (last if last and about_last else self.loose).flags["hedged"] = ""

    def _corrects(self, new: Entry) -> bool:
        """The last word stands."""
        target, clause = self.last or self.loose, new.clauses[0]
        if not self._correcting or not new.facts or new.act is Act.DENIAL:
            return False
        self._correcting = False
        same_act = new.act in (Act.FRAGMENT, Act.BOOK, target.act) or (target.implied and new.act is Act.PROMISE)
        if not target.facts or not same_act or (new.sum and clause.has("part", "extra", "rest", "total")):
            return False
        if new.sum and is_for_later(clause) and target.act is Act.PAID:
            if target.advance is None:
                return False
            target.added += (new.amount or 0) - target.advance if target.added else 0
            target.advance = new.amount
            target.unsure()
            return True
        if (
            (target.sum and new.who and target.act is Act.SEND)
            or len(target.clashes(new)) > 1
            or clause.tokens[0].has("unknown")
            or (new.sum and (target.advance or target.added))
        ):
            target.unsure()
        if new.who and target.who and new.sum and clause.joined_by("and"):
            return False
        target.fill(new, overwrite=True)
        if new.act is Act.PROMISE:
            target.act = new.act
        target.implied = target.implied and new.act is Act.FRAGMENT
        return True

    def _continues(self, new: Entry) -> bool:
        """Whether the clause only adds to the last entry."""
        last, clause = self.last, new.clauses[0]
        if last is None or new.act in (Act.QUESTION, Act.CONDITION, Act.DENIAL, Act.RETRACT):
            return False
        if clause.has("total") and new.sum and not new.who and sum(e.act is Act.PAID for e in self.entries[-50:]) > 1:
            self.total = new.sum
            return True
        if last.presumed and new.who and not new.sum and new.who.has("giver") and last.act is Act.PAID:
            last.who, last.presumed = new.who, False  # "record 500 received from Lucy"
        clashes = last.clashes(new)
        if (
            new.who
            and new.who.has("beneficiary")
            and not new.sum
            and last.act is Act.PAID
            and clause.has("behalf", "for", "behalf_before", "loan", "of")
            and new.act in (Act.FRAGMENT, Act.PAID, Act.BOOK)
            and not clause.has("status", "policy")
        ):
            if "who" in clashes:
                last.unsure()
            last.fill(new)
            last.who = new.who
            return True
        if "who" in clashes:
            return False
        if last.act is Act.REVERSE and not clashes and new.act in (Act.BOOKED, Act.PAID, Act.ASIDE) and not last.who:
            last.fill(new)  # "reverse the 500 I booked for Lucy"
            return True
        if last.act is Act.PAID and self._is_part(last, new) and add_part(last, new, self._breakdown):
            return True
        if last.implied and not new.sum and not new.who and new.act in (Act.PAID, Act.PROMISE, Act.SEND, Act.REVERSE):
            return self._name_the_act(new)
        if new.act is Act.FRAGMENT or (new.act is Act.BOOK and last.act is Act.PAID):
            return self._completes(last, new, clashes)
        if new.act is not last.act and {new.act, last.act} != {Act.SEND, Act.PAY_LOAN}:
            return False
        if clashes == ["sum"] and (last.has("sms") != new.has("sms")) and last.sum and new.sum:
            choices = (str(last.amount), str(new.amount))
            last.doubts.append(Doubt(field="amount", kind="disagree", said=last.sum.text, choices=choices))
        elif clashes or (
            (last.sum and new.sum and (clause.has("extra") or clause.joined_by("and") or new.day))
            and not new.has("sms")
        ):
            return False
        if new.act is not last.act:
            last.act = Act.SEND if new.target or last.target else Act.PAY_LOAN
        last.fill(new)
        last.implied = False
        if clause.has("all"):
            self._share_day(new)
        return True

    def _is_part(self, last: Entry, new: Entry) -> bool:
        clause = new.clauses[0]
        if (new.reference and last.reference) or (
            new.day and not clause.has("of_instalment") and "day" in last.clashes(new)
        ):
            return False
        if new.day and not last.day and not new.day.has("today", "of_instalment"):
            return False
        if clause.has("rest") and clause.has("next", "later", "date") and not is_for_later(clause):
            return False
        if new.act is Act.PROMISE:
            return is_for_later(clause) and (clause.has("part") or not clause.has("future", "rest", "remind"))
        if new.act is Act.ASIDE:
            return clause.has("change", "part") or (
                is_for_later(clause) and new.sum is not None and not clause.does("owe", "trade")
            )
        if new.act in (Act.PAID, Act.BOOK, Act.SEND, Act.PAY_LOAN) and not new.target:
            return (
                is_for_later(clause) or clause.has("part", "change") or (clause.has("extra") and clause.does("extra"))
            )
        return new.act is Act.FRAGMENT and not (new.who and new.sum and clause.joined_by("line"))

    def _completes(self, last: Entry, new: Entry, clashes: list[str]) -> bool:
        clause = new.clauses[0]
        if clause.has("status", "policy", "human", "rest") or not (
            new.facts or new.act is Act.BOOK or clause.has(*_COMPLETES)
        ):
            return False
        if (
            new.day
            and not new.sum
            and (clause.has("next", "unknown") or (clause.joined_by("line") and clause.has("colon")))
        ):
            self.shaken = self.shaken or not new.day.has("today", "ahead")
            return False
        if new.act is Act.BOOK and clashes == ["sum"]:
            if last.amount != new.amount:
                last.sum, last.added = new.sum, Decimal(0)  # "gave me 3000, so book 2450"
            last.unsure()
            return True
        if new.sum and not last.sum and last.act is Act.PAID and clause.joined_by("extra", "contrast"):
            return True  # "the usual plus 500" is not 500
        if clashes or (last.sum and new.sum and (new.who or new.day or new.target)):
            return False
        if new.who and not last.who and (clause.has("unknown") or last.act is Act.SEND):
            last.unsure()
        if new.sum and not last.sum and (clause.has("unknown", "elsewhere") and last.act is Act.PAID):
            last.unsure()
        if last.act is Act.PAID and not last.sum and not last.who and new.who and new.sum:
            self._day = last.day
        last.fill(new)
        if clause.has("all"):
            self._share_day(new)
        return True

    def _name_the_act(self, new: Entry) -> bool:
        """As in "Lucy 500, Peter 300, both will pay on Friday"."""
        for entry in reversed(self.entries):
            if not entry.implied:
                break
            entry.act, entry.implied = new.act, False
            entry.fill(new)
            if not new.has("all") and new.act is not Act.PAID:
                break
        return True

    def _share_day(self, new: Entry) -> None:
        for entry in self.entries[-100:]:
            entry.day = entry.day or (new.day if entry.act is self.entries[-1].act else None)

    def _begin(self, new: Entry) -> None:
        clause = new.clauses[0]
        if new.act is Act.FRAGMENT:
            self._fragment(new)
        elif new.act is Act.RETRACT:
            self._retract(new)
        elif new.act is Act.REVERSE:
            self._reverse(new)
        elif new.act is Act.BOOKED:
            self._booked = new
            self.shaken = self.shaken or not clause.has("sum")
            self._pass_over(new)
        elif new.act is Act.BOOK:
            self._book(new)
        elif new.act in _NOTHING_MOVES:
            self._nothing_moves(new)
        else:
            self._add(new)

    def _pass_over(self, new: Entry) -> None:
        clause = new.clauses[0]
        self._hear_company(clause.sentence)
        self.heard.append((clause, new.act, new.who or self.topic))
        self.shaken = self.shaken or (bool(self.entries) and casts_doubt(clause))
        if self.last and self.last.act is Act.SEND and clause.joined_by("timing"):
            self.last.unsure()

    def _hear_company(self, sentence: int) -> None:
        self.heard += [(Clause([who], set(), sentence), Act.FRAGMENT, who) for who in self._company]
        self._company = []

    def _add(self, new: Entry) -> None:
        clause, last = new.clauses[0], self.last
        if new.act is Act.SEND and not (new.sum or new.target) and clause.has("status", "policy", "human", "code"):
            self._pass_over(new)
            return
        if (
            new.act is Act.PROMISE
            and clause.does("last_in_clause")
            and last
            and last.implied
            and clause.joined_by("and")
        ):
            last.act, last.day = Act.PROMISE, last.day or new.day
        company = [who for who in self._company if who is not new.who]
        if clause.joined_by("stop", "correction") and new.who:
            company = []
        if company and not new.who:
            new.who = company.pop()
        self._company = []
        if not (self.loose.sum and new.sum):
            new.fill(replace(self.loose, who=None))
        elif self.loose.sum and self.loose.amount != new.amount:
            self.stray_sums.append(self.loose.sum)
            new.fill(replace(self.loose, who=None, sum=None, clauses=[], tags=set()))
        self.loose = Entry(Act.FRAGMENT)
        if (
            new.day
            and new.sum
            and new.day.start < min(new.sum.start, (new.who or new.sum).start)
            and new.act is Act.PAID
        ):
            self._day = new.day
        if new.act is Act.PAID and not new.day and self._day:
            new.day = self._day
        if (not new.who and not new.has("sms")) or (not new.who and not self.entries):
            self._presume_borrower(new)
        if self._is_governed(new):
            new.unsure()
        if new.act is Act.PAID and new.sum and is_for_later(clause):
            new.advance = new.amount
            if not clause.has("advance") or clause.has("part", "extra"):
                new.unsure()
        self._breakdown = []
        self.entries += _shared_out(new, company)

    def _presume_borrower(self, new: Entry) -> None:
        """As in "met Lucy, she paid 500", but not in "met Lucy, another client paid 500"."""
        clause, before = new.clauses[0], self._before
        if clause.has("somebody") and new.act is Act.PAID and not clause.has("they", "their", "that"):
            return
        new.who, new.presumed = self.topic, True
        was_away = before is not None and before.act is Act.DENIAL and not before.sum
        if self.topic and not clause.has("they", "their") and (was_away or clause.joined_by("stop")):
            new.unsure()

    def _is_governed(self, new: Entry) -> bool:
        """As in "check Lucy paid 500": with no pause between them, the words before may cast doubt on these."""
        if self._heading and self._heading.act in (*_NOTHING_MOVES, Act.RETRACT):
            return True
        before = self.heard[-1] if self.heard else None
        if before is None or new.clauses[0].joint or before[0].sentence != new.clauses[0].sentence:
            return False
        return before[1] in (Act.QUESTION, Act.RETRACT) or (
            before[0].has("show", "wish", "not") and not before[0].has("sum", "date")
        )

    def _fragment(self, new: Entry) -> None:
        clause = new.clauses[0]
        officer = self.scene.borrower is None
        if new.sum and self._company and not new.who and not clause.has("target"):
            new.who = self._company.pop()
        if clause.has("rest") and (new.day or clause.has("next", "later")) and self.entries:
            self._add(replace(new, act=Act.PROMISE))
        elif clause.has("status", "policy", "human", "penalty", "total") and not (
            new.who and new.sum and clause.has("total")
        ):
            self._nothing_moves(new)
        elif new.sum and ((new.who and officer) or self._repeats_last(new)):
            self._list_line(new)
        elif new.who and not new.sum and not new.target and officer:
            self._bare_name(new)
        elif new.target and self.last and self.last.act is Act.SEND and self.last.has("each"):
            self._add(replace(new, act=Act.SEND, sum=self.last.sum))
        elif new.sum and self.entries:
            self.stray_sums += [] if self._before and self._before.act in _NOTHING_MOVES else [new.sum]
            self._pass_over(new)
        else:
            self._hold(new)

    def _repeats_last(self, new: Entry) -> bool:
        """As in "and another 2000 this morning" or "and 0700… 750"."""
        last = self.last
        return last is not None and bool(new.target if last.act is Act.SEND else new.day or new.reference)

    def _list_line(self, new: Entry) -> None:
        """A borrower and a sum take the verb of the clause or the heading before them. With none, it was paid."""
        clause, before = new.clauses[0], self._before
        same_line = before is not None and before.clauses[0].sentence == clause.sentence and before.sum is not None
        model = before if same_line and not (before and before.act is Act.DENIAL) else self._heading
        listed = any(entry.implied for entry in self.entries[-3:])
        if (
            model
            and model.act in (*_NOTHING_MOVES, Act.BOOKED, Act.RETRACT)
            and not (listed and same_line)
            and not clause.has("only")
        ):
            self._pass_over(new)
        elif model and model.act in (Act.PROMISE, Act.REVERSE, Act.SEND) and not (listed and same_line):
            self._add(replace(new, act=model.act, day=new.day or model.day))
        elif new.day and new.day.has("ahead") and (new.day.has("spoken") or not new.who):
            self._add(replace(new, act=Act.PROMISE))
        elif self.last and self.last.act in (Act.PROMISE, Act.SEND) and not new.who:
            self._add(replace(new, act=self.last.act))
        else:
            self._add(replace(new, act=Act.PAID, implied=not (model and model.act is Act.PAID)))

    def _bare_name(self, new: Entry) -> None:
        clause, last = new.clauses[0], self.last
        assert new.who is not None
        if new.who.has("stranger") or len(clause.all("word")) > 3 or clause.has("nothing", "count", "rest"):
            self._pass_over(new)
        elif (
            last
            and last.who
            and clause.joined_by("and", "comma")
            and (clause.has("each", "also") or last.has("each") or last.act is Act.PROMISE or last.who.has("giver"))
            and not clause.joined_by("line")
        ):
            self.entries[-1:] = _shared_out(replace(last, who=new.who, tags=last.tags | new.tags), [last.who])
        elif self.heard and self.heard[-1][0].sentence == clause.sentence and self.heard[-1][0].has("status", "owe"):
            self._pass_over(new)
        else:
            self._company = [*self._company, new.who] if not clause.joined_by("stop") else [new.who]
            self.loose.fill(replace(new, who=None, clauses=[], tags=set()))

    def _hold(self, new: Entry) -> None:
        clause = new.clauses[0]
        if new.day and not new.sum and not self.entries:
            self._day = new.day
            if (clause.has("unknown") and clause.joined_by("but")) or (len(clause.tokens) > 6):
                new.day.tag("uncertain")
        if new.sum and self.loose.sum:
            self.stray_sums.append(new.sum)
        if new.facts or clause.has("payment", "instalment", "loan"):
            self.loose.fill(new)
        self.shaken = self.shaken or (bool(self.entries) and (clause.has("target") or casts_doubt(clause)))
        self.heard.append((clause, new.act, self.topic))

    def _nothing_moves(self, new: Entry) -> None:
        clause, last = new.clauses[0], self.last
        same_sentence = last is not None and last.clauses[-1].sentence == clause.sentence
        if new.act is Act.CONDITION:
            self._condition(new, same_sentence)
        elif new.act is Act.DENIAL:
            self._denial(new, same_sentence)
        elif (
            last and last.implied and same_sentence and not (new.who or new.sum) and clause.does(*VERBS, "owe", "trade")
        ):
            self.entries.pop()
        elif (
            last
            and new.act is Act.QUESTION
            and not (new.who or clause.has("status", "policy", "penalty", "how_much", "when", "rest"))
        ):
            self.shaken = True
        if clause.does("come") and new.day and not new.day.has("today", "ahead") and not self.entries:
            self._day = new.day
            new.day.tag("uncertain")
        if new.act is not Act.DENIAL and not new.sum and new.target:
            self.loose.target = new.target
        if new.act is Act.DENIAL and new.sum:
            self._booked = self._booked or new
        if new.sum and new.act is Act.ASIDE and not clause.has("trade", "owe", "duty", "in_all_so_far", "borrower"):
            self.stray_sums.append(new.sum)
        if clause.has("wrong") and new.act is not Act.QUESTION:
            self.shaken, self._booked = True, self._booked or new
        self._pass_over(new)

    def _condition(self, new: Entry, same_sentence: bool) -> None:
        clause, last = new.clauses[0], self.last
        if clause.has("future") and clause.does(*VERBS) and not clause.query:
            self._add(replace(new, act=Act.PROMISE))
        elif last and same_sentence and last.act in (Act.SEND, Act.REVERSE) and not clause.has("possible"):
            self.entries.pop()
        elif last and last.act is not Act.PROMISE:
            self.shaken = True
        else:
            self._supposing = clause.sentence

    def _denial(self, new: Entry, same_sentence: bool) -> None:
        clause, last = new.clauses[0], self.last
        if last is None or last.clashes(new):
            return
        if new.facts and not clause.verb and not clause.has("nothing"):
            self._correcting = True  # "not Lucy, Halima"
            return
        forbids = clause.does("book", "send", "pay") and not clause.does("past") and clause.has("forbid")
        takes_back = clause.does(*VERBS) and (self._correcting or (last.implied and same_sentence))
        if (forbids or takes_back) and last.act is not Act.PROMISE:
            self.entries.pop()
            self._correcting = False
        elif (
            last.act is not Act.PROMISE and not (clause.does("book") and clause.does("past")) and not clause.has("rest")
        ):
            last.unsure()

    def _retract(self, new: Entry) -> None:
        if self.last and not self.last.clashes(new):
            self.entries.pop()
        self.loose = Entry(Act.FRAGMENT)
        self._pass_over(new)

    def _reverse(self, new: Entry) -> None:
        clause, last = new.clauses[0], self.last
        if last and not last.clashes(new) and last.act is not Act.REVERSE:
            entered = clause.does("reverse") or clause.has("entry") or self._booked is not None or last.implied
            if last.act is Act.PAID and entered:
                last.act, last.implied = Act.REVERSE, False
                last.fill(new)
            elif not new.facts:
                self.entries.pop()
            else:
                self._add(new)
            return
        if self._booked and not self._booked.clashes(new):
            new.fill(self._booked)
        if clause.has("loan", "penalty", "policy", "status", "remind") and not (
            new.sum or clause.has("entry", "payment")
        ):
            self._pass_over(replace(new, act=Act.ASIDE))
        else:
            self._add(new)

    def _book(self, new: Entry) -> None:
        clause, last = new.clauses[0], self.last
        if last and last.act is Act.REVERSE and (new.who or new.sum) and not clause.has("wrong"):
            new.sum = new.sum or last.sum
        waiting = self.loose.sum and (new.who or self.topic or self.loose.has("money", "payment", "instalment"))
        if self.scene.borrower is None and (new.sum or waiting) and not clause.has("status", "penalty", "policy"):
            self._add(replace(new, act=Act.PAID))
            for who in clause.all("taker"):
                del who.tags["taker"]
            clause.tags.discard("taker")
        else:
            self._pass_over(new)


def _shared_out(entry: Entry, company: list[Token]) -> list[Entry]:
    """One verb for several borrowers. Unless the sum is said to be each one's, it is not known who paid what."""
    if not company or entry.act is Act.SEND:
        return [entry]
    entries = [
        replace(entry, who=who, clauses=list(entry.clauses), flags=dict(entry.flags), doubts=[])
        for who in (*company, entry.who)
    ]
    each = entry.has("each", "also") or (entry.has("all") and not entry.has("shared", "total"))
    if entry.sum and entry.act is not Act.PROMISE and not each:
        for one in entries:
            one.doubts.append(Doubt(field="amount", kind="ambiguous", said=entry.sum.text))
    return entries
