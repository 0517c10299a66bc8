"""Search by words and their meanings, in an FTS5 index.

The index is in memory and made from the folder, so it is the same whichever database holds the books.
"""

import math
import sqlite3
import threading
import weakref
from dataclasses import dataclass

from graphs.policy.documents.outline import sentences
from graphs.policy.words import Term, lexicon

MOST_TERMS = 60

# How much a term of the question counts.
EVERYDAY = 0.3
SCENERY = 0.7
IN_PHRASE = 0.4
UNKNOWN = 0.6  # in no list and no passage: a subject that the documents lack, or only a turn of phrase
UNKNOWN_FOREIGN = 0.15  # the other languages' lists are short, so this says little

# How well a passage matches a term.
SAME_MEANING = 0.85
LEADS_TO = 0.5
BY_COLUMN = {"heading": 1.0, "body": 0.8, "above": 0.6}

HEADING_BONUS = 0.1  # for a question that names all of a passage's heading


@dataclass(frozen=True, slots=True)
class Sought:
    term: Term
    weight: float
    strengths: dict[int, float]  # by the passage's place in the index


@dataclass(frozen=True, slots=True)
class Match:
    scores: list[float]  # for each passage, about the share of the question that it covers
    lacking: float  # the question's listed subjects that no passage speaks of; 1 is a word that one passage has


class KeywordIndex:
    def __init__(self, passages: list[tuple[tuple[str, ...], str]]) -> None:
        """Each passage is its headings, outermost first, and its text."""
        self._count = len(passages)
        self._lock = threading.Lock()
        self._db = sqlite3.connect(":memory:", check_same_thread=False)
        weakref.finalize(self, self._db.close)
        self._db.execute("CREATE VIRTUAL TABLE passages USING fts5(heading, above, body, tokenize='ascii', content='')")
        self._headings: list[list[Term]] = []
        for row, (headings, text) in enumerate(passages):
            heading = lexicon().terms(headings[-1])
            above = lexicon().terms(" ".join(headings[:-1]))
            body = [term for sentence in sentences(text) for term in lexicon().terms(sentence)]
            self._headings.append([term for term in heading if not term.filler and not term.in_phrase])
            columns = [" ".join(_tokens(terms)) for terms in (heading, above, body)]
            self._db.execute("INSERT INTO passages(rowid, heading, above, body) VALUES (?, ?, ?, ?)", (row, *columns))

    def match(self, question: str) -> Match:
        """Plain BM25 ranks, but cannot tell a good first place from a poor one, and declining needs that."""
        sought = self._sought(question)
        total = sum(each.weight for each in sought) or 1
        asked = set(_tokens([each.term for each in sought]))
        scores = [0.0] * self._count
        for row in {row for each in sought for row in each.strengths}:
            covered = sum(each.weight * each.strengths.get(row, 0) for each in sought)
            scores[row] = covered / total + HEADING_BONUS * _share_named(self._headings[row], asked)
        absent = [each for each in sought if not each.strengths and not each.term.everyday]
        lacking = sum(each.weight for each in absent if each.term.meanings - lexicon().no_subjects)
        return Match(scores, min(lacking, 1))

    def _sought(self, question: str) -> list[Sought]:
        foreign = lexicon().is_foreign(question)
        sought: dict[object, Sought] = {}
        phrase_is_absent = False
        for term in [term for term in lexicon().terms(question) if not term.filler][:MOST_TERMS]:
            strengths = self._strengths(term)
            if len(term.stems) > 1:
                phrase_is_absent = not strengths
            elif term.in_phrase and phrase_is_absent:  # "identity card" is no answer to "ATM card"
                continue
            if not (strengths or term.meanings or term.everyday) and (mended := lexicon().mended(term.said)):
                term = lexicon().terms(mended)[0]
                strengths = self._strengths(term)
            weight = self._weight(term, strengths, foreign)
            sought.setdefault(term.meanings or term.stems, Sought(term, weight, strengths))
        return list(sought.values())

    def _weight(self, term: Term, strengths: dict[int, float], foreign: bool) -> float:
        holders = sum(strength > LEADS_TO for strength in strengths.values())
        rarity = math.log(1 + (self._count + 1) / max(holders, 1)) / math.log(2 + self._count)
        if term.everyday:
            rarity *= EVERYDAY if strengths else EVERYDAY / 2
        elif term.meanings and term.meanings <= lexicon().scenery:
            rarity *= SCENERY
        elif not strengths and not term.meanings:
            rarity *= UNKNOWN_FOREIGN if foreign else UNKNOWN
        return rarity * IN_PHRASE if term.in_phrase else rarity

    def _strengths(self, term: Term) -> dict[int, float]:
        ways = [
            (1.0, _own_tokens(term)),
            (1.0 if term.foreign else SAME_MEANING, [_token(name) for name in term.meanings]),
            (LEADS_TO, [_token(name) for name in lexicon().leads_to(term.meanings)]),
        ]
        strengths: dict[int, float] = {}
        for closeness, tokens in ways:
            for column, worth in BY_COLUMN.items():
                for row, rank in self._match(column, tokens).items():
                    strengths[row] = max(strengths.get(row, 0), closeness * worth * (0.85 + 0.15 * rank))
        return strengths

    def _match(self, column: str, tokens: list[str]) -> dict[int, float]:
        """The passages with any of these tokens, each with its BM25 as a share of the best one's."""
        if not tokens:
            return {}
        query = f"{column}: (" + " OR ".join(f'"{token}"' for token in tokens) + ")"  # tokens are letters and digits
        with self._lock:
            rows = self._db.execute("SELECT rowid, -rank FROM passages WHERE passages MATCH ?", (query,)).fetchall()
        best = max((rank for _, rank in rows), default=1)
        return {row: rank / best for row, rank in rows}


def _share_named(heading: list[Term], asked: set[str]) -> float:
    weights = [(EVERYDAY if term.everyday else 1, bool(asked.intersection(_tokens([term])))) for term in heading]
    return sum(weight for weight, named in weights if named) / max(1, sum(weight for weight, _ in weights))


def _tokens(terms: list[Term]) -> list[str]:
    return [token for term in terms if not term.filler for token in (*_own_tokens(term), *map(_token, term.meanings))]


def _own_tokens(term: Term) -> list[str]:
    """A word's stem, and for a translated word the stem of the English that it stands for."""
    english = [lexicon().stem(name) for name in term.meanings if term.foreign and " " not in name]
    return ["".join(term.stems), *english]


def _token(meaning: str) -> str:
    """No word has both digits and letters, so this cannot be taken for one."""
    return "0" + meaning.replace(" ", "")
