"""The checks in code that a written answer must pass. Each yields what to tell the writer."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from graphs.policy.documents.outline import sentences
from graphs.policy.figures import figures
from graphs.policy.passages import Passage
from graphs.policy.words import Term, lexicon

LONGEST_ANSWER_CHARS = 600
LEAST_SHARE_FROM_SOURCES = 0.6

_ADDRESS = re.compile(r"(?:https?|upi)://\S+|[\w.-]+@[\w.-]+|\b[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}\b(?:/\S*)?")
_CLAIMED_ACTION = re.compile(r"(?i)\b(I|we)( have|['’]ve)?( now| just| already)? (\w+ed|paid|sent|written)\b")
_NEGATION = re.compile(r"(?i)\b(no|not|never|cannot|nobody|nothing|none|without|free|only)\b|n['’]t\b")
_DENIAL = re.compile(r"(?i)\b(not|never|cannot)\b|n['’]t\b")


@dataclass(frozen=True, slots=True)
class Sources:
    """All that an answer may draw on."""

    question: str
    passage: Passage
    terms: str = ""  # the borrower's own, from the loan book

    @property
    def text(self) -> str:
        return f"{self.passage.section}\n{self.passage.text}\n{self.terms}"


def faults(answer: str, sources: Sources) -> list[str]:
    return [fault for check in CHECKS for fault in check(answer, sources)]


def is_short(answer: str, sources: Sources) -> Iterator[str]:
    if len(answer) > LONGEST_ANSWER_CHARS:
        yield "It is too long. Use two sentences at most."


def figures_are_sourced(answer: str, sources: Sources) -> Iterator[str]:
    """Not from the question either, or "is it 10 days?" could be answered "yes, 10 days"."""
    known = list(figures(f"{sources.passage.text}\n{sources.terms}"))
    cited = re.sub(re.escape(sources.passage.section), "", answer, flags=re.IGNORECASE)
    unknown = [figure.said for figure in figures(cited) if not any(map(figure.agrees_with, known))]
    if unknown:
        yield f"The policy does not give the figure {', '.join(dict.fromkeys(unknown))}. Leave it out."


def addresses_are_sourced(answer: str, sources: Sources) -> Iterator[str]:
    if any(address.rstrip(".,)") not in sources.text for address in _ADDRESS.findall(answer)):
        yield "It has a link or an address that the policy does not give. Leave it out."


def claims_no_action(answer: str, sources: Sources) -> Iterator[str]:
    if _CLAIMED_ACTION.search(answer):
        yield "It says that something was done. Only say what the policy says."


def keeps_to_the_sources(answer: str, sources: Sources) -> Iterator[str]:
    words, in_sources = _content(answer), _senses(sources.text)
    known = in_sources | _senses(sources.question)
    rare = [word for word in words if not word.everyday] or words
    from_sources = sum(bool(_sense(word) & known) for word in rare)
    if from_sources < LEAST_SHARE_FROM_SOURCES * len(rare) or not any(_sense(word) & in_sources for word in words):
        yield "It says things that the policy does not. Use the policy's own words."
    elif answer.rstrip().endswith("?"):
        yield "It asks a question. Give the answer."


def keeps_denials(answer: str, sources: Sources) -> Iterator[str]:
    """A small model will turn "a wife cannot be a guarantor" into "yes, she can", and no figure shows it."""
    said = _senses(answer)
    closest = max(sentences(sources.text), key=lambda sentence: len(_senses(sentence) & said))
    denial = _DENIAL.search(closest)
    if denial is None or (_NEGATION.search(answer) and not answer.lower().startswith("yes")):
        return
    denied = re.split(r"[,;]| and | but ", closest[denial.end() :])[0]
    words = _content(denied)
    if words and sum(bool(_sense(word) & said) for word in words) * 2 >= len(words):
        yield f'The policy says: "{closest}" Do not say the opposite.'


CHECKS = (is_short, figures_are_sourced, addresses_are_sourced, claims_no_action, keeps_to_the_sources, keeps_denials)


def _content(text: str) -> list[Term]:
    return [term for term in lexicon().terms(text) if not term.filler and not term.in_phrase]


def _senses(text: str) -> set[str]:
    return {sense for term in lexicon().terms(text) if not term.filler for sense in _sense(term)}


def _sense(term: Term) -> set[str]:
    return {" ".join(term.stems), *term.meanings}
