"""Which passages answer a question, and how sure that is.

"Can they carry off my TV?" has no word of "Pledged assets may be repossessed". So a question is searched for twice:
in its own words, and in those of the usual clauses that it is nearest to.
"""

import math
from dataclasses import dataclass
from functools import cache

from graphs.policy.clauses import usual_clauses
from graphs.policy.documents.outline import without_number
from graphs.policy.embeddings import Embeddings, with_english_terms
from graphs.policy.keywords import KeywordIndex
from graphs.policy.passages import Passage

NEAREST_CLAUSES = 4


@dataclass(frozen=True, slots=True)
class Method:
    """How scores are made and judged. benchmarks/policy_search.py shows what a change does."""

    name: str
    keyword_share: float  # the rest is closeness of meaning
    clause_share: float  # the most that the clauses count, beside the question's own words
    familiar: float  # a clause that is this near counts as much as there being none like the question
    sharpness: float  # how strongly a nearer clause is preferred
    per_lacking: float
    per_nearness: float  # more is asked of the documents when it is clear what the answer would look like
    enough: float  # to count as an answer
    sure: float  # to answer a message that asks nothing
    worth_offering: float


KEYWORDS = Method(
    "keywords",
    keyword_share=1,
    clause_share=0.6,
    familiar=0.5,
    sharpness=12,
    per_lacking=0.25,
    per_nearness=0.25,
    enough=0.21,
    sure=0.5,
    worth_offering=0.22,
)
COMBINED = Method(
    "keywords and embeddings",
    keyword_share=0.33,
    clause_share=0.6,
    familiar=0.4,
    sharpness=25,
    per_lacking=0.25,
    per_nearness=0.25,
    enough=0.18,
    sure=0.43,
    worth_offering=0.22,
)


@dataclass(frozen=True, slots=True)
class Ranking:
    scores: list[float]  # in the order of the passages
    confidence: float  # that the best is an answer
    method: Method


class Index:
    """The passages that one kind of asker may read."""

    def __init__(self, passages: list[Passage]) -> None:
        self._keywords = KeywordIndex([(_headings(passage), passage.text) for passage in passages])
        self._texts = [f"{' > '.join(_headings(passage)[-2:])}: {passage.text}" for passage in passages]

    def rank(self, question: str, embeddings: Embeddings | None) -> Ranking:
        method = COMBINED if embeddings else KEYWORDS
        clause_keywords, clause_texts = _clause_index()
        # One call, so that the question is embedded once.
        close = embeddings.scores(with_english_terms(question), [*self._texts, *clause_texts]) if embeddings else []
        match = self._keywords.match(question)
        own = _blended(match.scores, close[: len(self._texts)], method)
        nearness = _blended(clause_keywords.match(question).scores, close[len(self._texts) :], method)
        scores = own
        # A question is left to its own words when it is like no clause, or more like one of the lender's passages.
        for row, share in _shares(nearness, max([method.familiar, *own]), method).items():
            wording = usual_clauses()[row].wording
            close = embeddings.scores(wording, self._texts, keep=True) if embeddings else []
            restated = _blended(self._keywords.match(wording).scores, close, method)
            scores = [score + share * (new - old) for score, new, old in zip(scores, restated, own, strict=True)]
        doubt = method.per_lacking * match.lacking + method.per_nearness * max(nearness)
        return Ranking(scores, max(max(scores, default=0) - doubt, 0), method)


@cache
def _clause_index() -> tuple[KeywordIndex, list[str]]:
    clauses = usual_clauses()
    keywords = KeywordIndex([((each.heading,), f"{each.rule} {each.asked}") for each in clauses])
    return keywords, [f"{each.asked} {each.wording}" for each in clauses]


def _shares(nearness: list[float], rival: float, method: Method) -> dict[int, float]:
    """How much each of the nearest clauses counts. One that is less near than the rival counts for little."""
    nearest = sorted(range(len(nearness)), key=lambda row: -nearness[row])[:NEAREST_CLAUSES]
    odds = {row: math.exp(method.sharpness * (nearness[row] - rival)) for row in nearest if nearness[row] > 0}
    return {row: method.clause_share * each / (1 + sum(odds.values())) for row, each in odds.items()}


def _blended(by_keywords: list[float], closeness: list[float], method: Method) -> list[float]:
    if not closeness:
        return by_keywords
    share = method.keyword_share
    return [share * score + (1 - share) * close for score, close in zip(by_keywords, closeness, strict=True)]


def _headings(passage: Passage) -> tuple[str, ...]:
    return tuple(map(without_number, passage.headings or (passage.section,)))
