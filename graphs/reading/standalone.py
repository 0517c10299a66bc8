"""The reader for a program that has no catalogue of actions to route to."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from graphs.reading import router
from graphs.reading.note import Note, Reading
from graphs.reading.notes.drafting import read_by_grammar
from graphs.reading.notes.inquiries import about
from graphs.reading.router.features import features_of, masks_of
from graphs.reading.spans import preparse

ROUTED = ("loan_status", "policy_question", "request_human")
LIKELY = 0.3  # the router's chance from which its choice is taken
CERTAIN = 0.8  # the same, for a statement beside a money note
MOST_ROUTED = 6  # sentences of one message


def read(note: Note) -> Reading:
    """By the grammar, and by the shipped router for the three requests in `ROUTED`."""
    found = read_by_grammar(note)
    if found.remark in ("not_a_payment", "unsafe_code"):
        return found
    drafts = list(found.drafts)
    sender: router.Sender = "borrower" if note.scene.borrower else "staff"
    who = next((token for token in note.tokens if token.has("borrower")), None)
    for text in list(_other_sentences(note))[:MOST_ROUTED] if drafts else [note.text.strip()]:
        part = preparse(text, note.scene)
        top = router.shipped().rank(features_of(part, masks_of(part)), sender)[0]
        is_likely = top.chance >= (CERTAIN if found.drafts and not text.endswith("?") else LIKELY)
        if top.action in ROUTED and is_likely and all(draft.type != top.action for draft in drafts):
            drafts.append(about(top.action, None if top.action == "request_human" else who, note, text))
    return replace(found, drafts=tuple(drafts))


def _other_sentences(note: Note) -> Iterator[str]:
    """Those with no sum, beside the one that the grammar read."""
    sentences = [list(clauses) for _, clauses in groupby(note.clauses, key=lambda clause: clause.sentence)]
    for clauses in sentences if len(sentences) > 1 else ():
        if not any(clause.has("sum") for clause in clauses):
            yield note.text[clauses[0].start : clauses[-1].end] + "?" * clauses[-1].query
