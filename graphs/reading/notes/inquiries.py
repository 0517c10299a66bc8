"""A definite question on a loan's standing. Looser ones, and every other request, are for the router."""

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


def inquiries(heard: list[Heard], note: Note, alone: bool) -> list[Draft]:
    """Beside a payment, a doubt about whom a question means must not delay the payment."""
    drafts: dict[object, Draft] = {}
    for _, sentence in groupby(heard, key=lambda item: item[0].sentence):
        for draft in _asked_in(list(sentence), note):
            if alone or draft.borrower or note.scene.borrower:
                drafts.setdefault(draft.borrower or draft.doubts, draft)
    return list(drafts.values())


def about(kind: str, who: Token | None, note: Note, quote: str) -> Draft:
    fields = Fields(note.scene)
    fields.borrower(who if who and who.has("borrower") and not (who.value.near and note.scene.borrower) else None)
    return fields.put_into(Draft(type=kind, quote=quote))


def _asked_in(sentence: list[Heard], note: Note) -> Iterator[Draft]:
    clauses, topic = [clause for clause, _, _ in sentence], sentence[-1][2]
    whole = Clause([token for clause in clauses for token in clause.tokens], set(), 0, clauses[-1].query)
    only_a_name = len(note.tokens) == 1 and whole.has("borrower")
    if only_a_name or any(_asks_for_status(clause, act, whole, topic) for clause, act, _ in sentence):
        named: list[Token | None] = [who for who in whole.all("borrower") if not who.has("go_between")]
        for who in named or [topic]:
            yield about("loan_status", who, note, note.text[whole.start : whole.end] + "?" * whole.query)


def _asks_for_status(clause: Clause, act: Act, sentence: Clause, topic: Token | None) -> bool:
    """As in "her balance" or "has Lucy paid?", but not in "the balance is 500" or "is there a late fee?"."""
    asks = sentence.query or sentence.has("ask")
    if act is Act.CONDITION or clause.does("book", "cancel", "trade") or (clause.has("sum") and not asks):
        return False
    is_personal = bool(topic) or sentence.has("my", "their", "borrower") or (clause.has("i") and clause.does("owe"))
    if clause.has("status") or clause.does("owe"):
        is_a_report = clause.has("not", "date", "future", "past")
        is_wanted = asks or sentence.has("show", "intends", "please", "send") or not is_a_report
        return is_wanted and (is_personal or not sentence.has("unknown", "policy", "elsewhere", "human", "can"))
    if clause.has("rest") and sentence.has("how_much", "show"):
        return True
    if clause.has("penalty"):
        return is_personal and clause.has("how_much", "accrued") and not sentence.has("if")
    about_the_loan = clause.has("loan", "instalment", "payment", "rest", *VERBS) and not sentence.has("policy", "can")
    return act is Act.QUESTION and clause.has("borrower") and about_the_loan


def is_vague(note: Note, found: Reading) -> bool:
    """Whether a reading that names nobody and moves no money leaves out words that may say more."""
    is_harmless = all(one.type in ("loan_status", "schedule_follow_up") and not one.doubts for one in found.drafts)
    has_unknown_words = any(token.has("unknown") for token in note.tokens)
    return bool(found.drafts) and is_harmless and has_unknown_words and not note.of("borrower")
