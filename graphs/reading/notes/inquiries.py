"""Requests that move no money: a loan's standing, the lender's rules, a person to talk to."""

from collections.abc import Iterator
from itertools import groupby

from graphs.reading.entities.borrowers import VERBS
from graphs.reading.note import Note, Reading
from graphs.reading.notes.clauses import Clause
from graphs.reading.notes.fields import Fields
from graphs.reading.notes.speech_acts import Act
from graphs.reading.tokens import Token
from ledger.drafts import Draft

Heard = tuple[Clause, Act, Token | None]  # a clause that no money action took, with the borrower then in mind
SHORTEST_QUESTION = 3  # words, for a question that names no known topic
LONGEST_KEYWORDS = 4  # words, as in "late fee policy"
_CATCH_ALLS = ("loan_status", "schedule_follow_up")
_OFF_THE_LOAN = ("unknown", "elsewhere", "trade", "human", "other_business", "relative", "policy")


class Sentence:
    def __init__(self, heard: list[Heard], alone: bool) -> None:
        self.heard = heard
        self.alone = alone  # the message holds nothing else, so that a doubtful request is still worth answering
        self.clauses = [clause for clause, _, _ in heard]
        self.topic = heard[-1][2]
        self.tags = {tag for clause in self.clauses for tag in clause.tags}
        self.words = sum(len(clause.tokens) for clause in self.clauses)
        self.asks = self.has("ask") or any(clause.query for clause in self.clauses)

    def has(self, *tags: str) -> bool:
        return not self.tags.isdisjoint(tags)

    @property
    def wants_a_human(self) -> bool:
        if self.has("robot") and self.has("not", "human", "wish"):
            return True
        if self.has("yes_or_no") and not self.has("i", "you", "anybody"):
            return False  # "can the agent phone me at night?"
        if any(
            clause.does("talk")
            and not clause.has("borrower")
            and all(verb.has("guessed") for verb in clause.all("past"))
            for clause in self.clauses
        ):
            return (
                self.has("human", "escalate")
                or (self.has("title") and self.has("source"))
                or (self.has("me", "wish", "please") and not self.has("future"))
            )
        if not self.has("human") or self.has("sum", "past", "policy", "penalty", "status", "pay", "send", "trade"):
            return False
        strange = sum(len(clause.all("unknown")) for clause in self.clauses)
        if self.asks:
            return self.has("anybody") and not strange
        return (self.has("intends", "please", "me") and strange < 2) or (self.alone and self.words <= LONGEST_KEYWORDS)

    @property
    def is_on_rules(self) -> bool:
        wanted = self.asks or self.has("show", "intends") or (self.alone and not self.has("borrower", "past"))
        if self.has("policy"):
            return wanted and (self.asks or self.has("show") or not self.has("promise", "future"))
        owed = self.has("accrued", "owe", "my", "their", "status") or self.topic is not None
        return wanted and self.has("penalty") and (self.has("if") or not owed)

    @property
    def is_on_status(self) -> bool:
        return any(self._asks_for_status(clause, act) for clause, act, _ in self.heard)

    def _asks_for_status(self, clause: Clause, act: Act) -> bool:
        if (act is Act.CONDITION and not self.has("show")) or (clause.does("future") and clause.does("get")):
            return False
        if clause.has("status") or clause.does("owe"):
            return self._means_the_status_word(clause, act)
        if self.is_on_rules:
            return False
        if clause.has("penalty"):
            wanted = self.asks or self.has("show", "please") or clause.has("borrower", "my")
            return wanted and not clause.has("sum", "trade", "cancel")
        about_loan = clause.has("loan", "instalment", "payment", "rest", "account", *VERBS)
        if clause.has("borrower"):
            return act is Act.QUESTION or (clause.does("show") and (about_loan or self.words == 2))
        next_due = clause.has("next", "rest") and about_loan and not clause.has("sum", "not", "future")
        if next_due and (act is Act.QUESTION or clause.has("instalment", "payment")):
            return True
        if clause.has("loan") and clause.has("my") and len(clause.tokens) == self.words == 2:
            return True
        if not about_loan or (
            self.has(*_OFF_THE_LOAN) and not (clause.has("instalment") and clause.has("my", "their"))
        ):
            return False
        if clause.has("how_much", "when") or clause.does("show"):
            return not clause.has("would", "can")
        return (
            act is Act.QUESTION
            and not clause.has("can", "where")
            and (clause.does("past") or clause.has("my", "their"))
        )

    def _means_the_status_word(self, clause: Clause, act: Act) -> bool:
        """As in "her balance", but not in "the balance is 500" or "is there leeway after the due date?"."""
        if clause.does("book") or (clause.has("sum") and not self.asks):
            return False
        personal = self.has("my", "their", "borrower") or (self.has("i", "how_much") and clause.does("owe"))
        if (
            (self.has(*_OFF_THE_LOAN) or (self.has("can") and not self.has("show", "get")))
            and not personal
            and not (clause.has("rest") and not self.is_on_rules)
        ):
            return False
        if self.asks or self.has("show", "intends", "please", "send"):
            return True
        return not (clause.has("not", "date", "future") or clause.does("past", "cancel"))

    @property
    def may_be_on_rules(self) -> bool:
        """A policy can be about anything, so a question will do, or a trouble that the rules have no words for."""
        if self.words < SHORTEST_QUESTION or self.has("target", "not_a_payment"):
            return False
        if not self.alone:
            return self.clauses[-1].query and self.has(*_OFF_THE_LOAN) and not self.has("sum")
        chatter = self.has("borrower", "greeting", "thanks", "okay") or (self.has("not", "if") and self.has("sum"))
        trouble = self.has("elsewhere", "trade", "policy", "if", "wrong") or (
            self.has("unknown") and self.has("my", "intends", "please")
        )
        return self.asks or (trouble and not chatter)


def inquiries(heard: list[Heard], note: Note, alone: bool) -> list[Draft]:
    sentences = [Sentence(list(group), alone) for _, group in groupby(heard, key=lambda item: item[0].sentence)]
    drafts: dict[tuple[str, object], Draft] = {}
    for sentence in sentences:
        for draft in _asked_in(sentence, note):
            drafts.setdefault((draft.type, draft.borrower or draft.doubts), draft)
    doubtful = [sentence for sentence in sentences if sentence.may_be_on_rules and not any(_asked_in(sentence, note))]
    if doubtful and not (alone and drafts) and not any(draft.type == "policy_question" for draft in drafts.values()):
        quote = note.text.strip() if alone else _quote(doubtful[-1], note)
        return [*drafts.values(), *_about("policy_question", [doubtful[-1].topic], doubtful[-1], note, quote)]
    return list(drafts.values())


def _asked_in(sentence: Sentence, note: Note) -> Iterator[Draft]:
    quote = _quote(sentence, note)
    if sentence.wants_a_human:
        yield Draft(type="request_human", quote=quote)
    only_a_name = (
        sentence.alone and len(note.clauses) == 1 and len(note.clauses[0].tokens) == 1 and sentence.has("borrower")
    )
    if sentence.is_on_status or only_a_name:
        named = [who for clause in sentence.clauses for who in clause.all("borrower") if not who.has("go_between")]
        yield from _about("loan_status", [*named] or [sentence.topic], sentence, note, quote)
    if sentence.is_on_rules:
        whole = (
            note.text.strip() if sentence.alone else quote
        )  # what goes before a question often says what it is about
        yield from _about("policy_question", [sentence.topic], sentence, note, whole)


def _about(kind: str, borrowers: list[Token | None], sentence: Sentence, note: Note, quote: str) -> Iterator[Draft]:
    """Beside a payment, a doubt about whom a question means is not worth holding the payment up for."""
    for who in borrowers:
        fields = Fields(note.scene)
        fields.borrower(who if who and who.has("borrower") and not (who.value.near and note.scene.borrower) else None)
        if sentence.alone or fields.values.get("borrower") or note.scene.borrower:
            yield fields.put_into(Draft(type=kind, quote=quote))
        elif kind == "policy_question":
            yield Draft(type=kind, quote=quote)


def _quote(sentence: Sentence, note: Note) -> str:
    last = sentence.clauses[-1]
    return note.text[sentence.clauses[0].start : last.end] + "?" * last.query


def is_vague(note: Note, found: Reading) -> bool:
    """To the rules, "how much for a new passbook?" asks for a balance. The words that they do not know may say more."""
    is_a_catch_all = all(draft.type in _CATCH_ALLS and not draft.doubts for draft in found.drafts)
    has_unknown_words = any("unknown" in clause.tags | clause.joint for clause in note.clauses)
    return bool(found.drafts) and is_a_catch_all and has_unknown_words and not note.of("borrower")
