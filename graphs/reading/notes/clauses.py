"""A message cut into clauses of one verb, one sum and one borrower at most, with or without punctuation.

Cutting too often is safe: a piece without a verb is joined to its neighbour again when the actions are made.
"""

import itertools
from dataclasses import dataclass, field

from graphs.reading.lexicon import VERB_TAGS
from graphs.reading.tokens import Row, Token

_JOINTS = ("stop", "comma", "and", "but", "correction")
_MOODS = ("future", "wish", "duty", "if", "ask", "not", "please", "said", "i", "they", "would", "retract")
_WITHIN_A_VERB = ("auxiliary", "not", "to", "filler", "me", "that", "future", "wish", "already", "only", "please")
_LEAD_INS = (
    *_MOODS, "auxiliary", "filler", "rest", "extra", "part", "total", "hedge", "only", "change", "advance", "instead",
    "with", "from", "title", "id", "number", "already", "or",
)  # fmt: skip
_SLOTS = ("sum", "borrower", "target", "reference", "date")
LONGEST_LEAD_IN = 6  # tokens


@dataclass(slots=True)
class Clause:
    tokens: list[Token]
    joint: set[str]  # the tags of what stands between it and the clause before
    sentence: int
    query: bool = False  # a question mark follows
    before_a_list: bool = False  # it ends its line, or ends in a colon, and a line with a sum follows
    tags: set[str] = field(init=False)
    verb: set[str] = field(init=False)

    def __post_init__(self) -> None:
        self.tags = {tag for token in self.tokens for tag in token.tags}
        self.verb = {tag for token in self.tokens if token.has(*VERB_TAGS) for tag in token.tags}

    def has(self, *tags: str) -> bool:
        return not self.tags.isdisjoint(tags)

    def does(self, *tags: str) -> bool:
        return not self.verb.isdisjoint(tags)

    def joined_by(self, *tags: str) -> bool:
        return not self.joint.isdisjoint(tags)

    def all(self, *tags: str) -> list[Token]:
        return [token for token in self.tokens if token.has(*tags)]

    def first(self, *tags: str) -> Token | None:
        return next((token for token in self.tokens if token.has(*tags)), None)

    @property
    def row(self) -> Row:
        return Row("", self.tokens)

    @property
    def start(self) -> int:
        return self.tokens[0].start

    @property
    def end(self) -> int:
        return self.tokens[-1].end

    @property
    def looks_ahead(self) -> bool:
        return self.has("future", "remind") or (self.has("wish", "present", "rest") and not self.does("past"))


def clauses_of(row: Row) -> list[Clause]:
    clauses: list[Clause] = []
    run: list[Token] = []
    joint: set[str] = set()
    sentence = 0
    for token in (*row, row[len(row)]):
        if not token.has(*_JOINTS):
            run.append(token)
            continue
        for piece in _pieces(run):
            clauses.append(Clause(piece, joint, sentence))
            joint = set()
        run = []
        joint |= token.tags.keys()
        if token.has("query") and clauses:
            clauses[-1].query = not _only_protests(clauses[-1], clauses[-2:-1])
        sentence += token.has("stop")
    lines = {clause.sentence for clause in clauses if clause.has("sum", "borrower")}
    for clause, following in itertools.pairwise(clauses):
        ends = following.joined_by("line") or (following.joined_by("stop") and not following.verb)
        apart = (ends and clause.sentence not in lines) or clause.tokens[-1].has("colon")
        clause.before_a_list = apart and following.has("borrower", "stranger") and not following.has("sms")
    return clauses


def _only_protests(clause: Clause, before: list[Clause]) -> bool:
    """As in "why remind me, and I paid on Monday?"."""
    asked = any(other.tokens[0].has("ask") for other in before if other.sentence == clause.sentence)
    reports = clause.has("i") and clause.does("past") and not clause.has("ask")
    return asked and reports and clause.joined_by("and", "but")


def _pieces(run: list[Token]) -> list[list[Token]]:
    pieces = []
    start = at = 0
    held = _Held()
    while at < len(run):
        if at > start and held.is_full_for(run[at]):
            cut = max(start + 1, held.cut_before(run, at))
            pieces.append(run[start:cut])
            start, at, held = cut, cut, _Held()
        held.take(run[at], at)
        at += 1
    return [*pieces, run[start:]] if run else []


class _Held:
    """What the clause that is being read holds so far."""

    def __init__(self) -> None:
        self.slots: dict[str, Token] = {}
        self.verb: set[str] = set()
        self.in_verb = False  # nothing but helping words has come since the verb
        self.after_colon = False
        self.after_for = False  # "paid 500 towards her arrears" is one clause
        self.after_verb = 0
        self.last_fact = 0

    def take(self, token: Token, at: int) -> None:
        self.after_colon = token.has("colon")
        self.after_for = token.has("purpose") or (self.after_for and token.has("their"))
        for slot in _SLOTS:
            if token.has(slot) and not token.has("of_instalment", "go_between"):
                self.slots[slot] = token
                self.last_fact = at
        if token.has(*VERB_TAGS):
            self.verb |= token.tags.keys()
            self.in_verb, self.after_verb, self.last_fact = True, at + 1, at
        elif not token.has(*_WITHIN_A_VERB):
            self.in_verb = False
        elif self.in_verb and token.has("not", "filler"):
            self.after_verb = at + 1

    def is_full_for(self, token: Token) -> bool:
        opens_a_list = self.after_colon and token.has("borrower") and not self.slots.keys() & {"sum", "borrower"}
        if opens_a_list or token.has("opens_clause"):
            return True
        if token.has(*VERB_TAGS):
            return bool(self.verb) and not self._continues(token)
        if token.has("borrower") and (held := self.slots.get("borrower")):
            return held.value.ids != token.value.ids and not self._has_another_role(token, held)
        if token.has("date") and (held := self.slots.get("date")):
            return not token.has("of_instalment") and held.end + 2 < token.start
        if any(token.has(slot) and slot in self.slots for slot in _SLOTS):
            return True
        follows_its_verb = token.has("not", "ask", "wish", "future") and "last_in_clause" in self.verb
        helps_the_verb = self.in_verb and (follows_its_verb or token.has("after"))
        is_its_sum = token.has("nothing") and "sum" not in self.slots  # "collected: nil"
        if not self.verb or helps_the_verb or token.has("tag_question") or is_its_sum:
            return False
        turns_to_the_rest = token.has("rest", "status") and "sum" in self.slots and not self.after_for
        return turns_to_the_rest or (token.has(*_MOODS) and not (self.in_verb and "sum" not in self.slots))

    def _has_another_role(self, who: Token, held: Token) -> bool:
        """As in "Peter paid 500 for Lucy", against the next line of a list."""
        if who.has("taker", "giver"):
            return not held.has("taker") if who.has("taker") else "pay" in self.verb
        is_settled = held.has("beneficiary") and "sum" in self.slots
        pays_for_them = who.has("doing") and held.has("beneficiary")
        return not is_settled and (who.has("beneficiary", "go_between") or pays_for_them)

    def _continues(self, verb: Token) -> bool:
        """As in "bhej diya", "promised to bring" and "remind Lucy to pay"."""
        if "last_in_clause" in self.verb and self.in_verb:
            return verb.has("light", "do") or not self.verb & {"past", "future", "present"}
        leads_on = "come" in self.verb and "sum" not in self.slots and "last_in_clause" not in self.verb
        if leads_on or self.verb & {"remind", "promise"}:
            return not verb.has("past")
        return self.in_verb and not (verb.has("past") and self.verb & {"past"} and "do" not in verb.tags)

    def cut_before(self, run: list[Token], at: int) -> int:
        """A Hindi clause ends with its verb. Otherwise the words that lead into the next clause go with it."""
        if self.after_colon and "sum" not in self.slots:
            return at
        if "last_in_clause" in self.verb and (self.last_fact < self.after_verb or run[at].has("last_in_clause")):
            return self.after_verb
        cut, earliest = at, max(at - LONGEST_LEAD_IN, self.last_fact + 1)
        while cut > earliest and run[cut - 1].has(*_LEAD_INS) and not run[cut - 1].has("nothing"):
            cut -= 1
        subject = run[cut - 1]
        if run[at].has(*VERB_TAGS) and subject.has("borrower") and "sum" not in self.slots and cut > self.after_verb:
            return cut - 1
        return cut
