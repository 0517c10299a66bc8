"""Requests that move no money: a loan's standing, the lender's rules, a person to talk to."""

from collections.abc import Iterator
from itertools import groupby

from graphs.reading.borrowers import VERBS
from graphs.reading.clauses import Clause
from graphs.reading.fields import Fields
from graphs.reading.note import Note
from graphs.reading.speech import Act
from graphs.reading.tokens import Token
from ledger.drafts import Draft

Heard = tuple[Clause, Act, Token | None]  # a clause that no money action took, with the borrower then in mind
SHORTEST_QUESTION = 3  # words, for a question that names no known topic
LONGEST_KEYWORD_REQUEST = 4  # words, as in "late fee policy"


def inquiries(heard: list[Heard], note: Note, alone: bool) -> list[Draft]:
    """`alone` says that the message holds nothing else, so that a doubtful request is still worth answering."""
    drafts: dict[tuple[str, str | None], Draft] = {}
    for _, sentence in groupby(heard, key=lambda item: item[0].sentence):
        for draft in _in_sentence(list(sentence), note, alone):
            drafts.setdefault((draft.type, draft.borrower or "".join(doubt.said for doubt in draft.doubts)), draft)
    return list(drafts.values())


def _in_sentence(heard: list[Heard], note: Note, alone: bool) -> Iterator[Draft]:
    clauses = [clause for clause, _, _ in heard]
    quote = note.text[clauses[0].start : clauses[-1].end] + "?" * clauses[-1].query
    tags = {tag for clause in clauses for tag in clause.tags}
    asked = any(act is Act.QUESTION or clause.query or clause.has("ask") for clause, act, _ in heard)
    topic = heard[-1][2]
    wants_human = _wants_human(clauses, tags, asked, alone)
    if wants_human:
        yield Draft(type="request_human", quote=quote)
    on_rules = _is_on_rules(clauses, tags, asked, topic, alone)
    on_status = any(_is_on_status(clause, act, tags, asked, on_rules) for clause, act, _ in heard)
    if on_status or (alone and len(note.clauses) == 1 and tags <= {"borrower", "by_id"}):
        named: list[Token | None] = [
            who for clause in clauses for who in clause.all("borrower") if not who.has("go_between")
        ]
        for who in named or [topic]:
            fields = Fields(note.scene)
            fields.borrower(who)
            if alone or fields.values.get("borrower") or note.scene.borrower:
                yield fields.put_into(Draft(type="loan_status", quote=quote))
    if on_rules or (asked and alone and not (on_status or wants_human) and _could_be_on_rules(clauses, tags)):
        ids: tuple[str, ...] = topic.value.ids if topic and note.scene.borrower is None else ()
        yield Draft(type="policy_question", borrower=ids[0] if len(ids) == 1 else None, quote=quote)


def _wants_human(clauses: list[Clause], tags: set[str], asked: bool, alone: bool) -> bool:
    words = sum(len(clause.tokens) for clause in clauses)
    calls = any(clause.does("talk") and not clause.does("past") and not clause.has("borrower") for clause in clauses)
    if "robot" in tags and tags & {"not", "human", "correction"}:
        return True
    if calls and (
        "human" in tags
        or "escalate" in tags
        or (tags & {"me", "wish", "please"} and "remind" not in tags and "future" not in tags)
    ):
        return True
    if "human" not in tags or tags & {"sum", "past", "policy", "penalty", "status", *VERBS} - {"get"}:
        return False
    return bool(tags & {"wish", "please", "me"}) or (alone and (asked or words <= LONGEST_KEYWORD_REQUEST))


def _is_on_rules(clauses: list[Clause], tags: set[str], asked: bool, topic: Token | None, alone: bool) -> bool:
    words = sum(len(clause.tokens) for clause in clauses)
    wanted = asked or bool(tags & {"show", "wish"}) or (alone and words <= LONGEST_KEYWORD_REQUEST)
    if "policy" in tags:
        return wanted or (alone and "rules" in tags)
    owed = bool(tags & {"accrued", "owe", "my", "their", "status"}) or topic is not None
    return wanted and "penalty" in tags and ("if" in tags or not owed)


def _is_on_status(clause: Clause, act: Act, tags: set[str], asked: bool, on_rules: bool) -> bool:
    if act is Act.CONDITION and "show" not in tags:
        return False
    wanted = asked or bool(tags & {"show", "wish", "please", "send"})
    if clause.has("status") or clause.does("owe"):
        stated = clause.has("sum", "not", "date", "future") or clause.does("past", "cancel", "book")
        personal = bool(tags & {"my", "their", "borrower", "i", "how_much"})
        return (wanted and (personal or not on_rules) and (asked or not clause.has("sum"))) or not (
            stated or on_rules or (clause.has("unknown") and not personal)
        )
    if clause.has("penalty"):
        return (wanted or clause.has("borrower", "my")) and not on_rules and not clause.has("sum", "trade")
    if on_rules:
        return False
    about_loan = clause.has("loan", "instalment", "payment", "rest", "borrower", *VERBS)
    if clause.has("how_much", "when"):
        return (
            about_loan
            and not clause.has("would", "trade")
            and not (clause.has("yes_or_no") and not clause.has("my", "i", "borrower"))
        )
    if act is Act.QUESTION:
        return (
            clause.has("borrower", "rest")
            or (clause.does("past") and about_loan)
            or (clause.has("my", "their", "next") and about_loan)
        )
    return (clause.does("show") and about_loan) or (
        clause.has("next") and clause.has("instalment", "payment") and not clause.has("sum")
    )


def _could_be_on_rules(clauses: list[Clause], tags: set[str]) -> bool:
    """A policy can be about anything, so the form of a question is enough."""
    return sum(len(clause.tokens) for clause in clauses) >= SHORTEST_QUESTION and not tags & {
        "target",
        "greeting_question",
    }
