"""The rules that read a message: tokens and spans, then clauses, then actions."""

from graphs.reading.entities.names import Roster
from graphs.reading.note import Note, ParseContext, Reading, Scene, Span
from graphs.reading.notes.drafting import read_by_grammar
from graphs.reading.notes.inquiries import is_vague
from graphs.reading.replies.answers import answer
from graphs.reading.replies.corrections import (
    correct,
    corrects_itself,
    has_a_verb,
    is_a_second_thought,
    is_pasted,
    runs_on,
)
from graphs.reading.replies.yes_no import verdict
from graphs.reading.spans import preparse
from graphs.reading.standalone import read

__all__ = [
    "Note",
    "ParseContext",
    "Reading",
    "Roster",
    "Scene",
    "Span",
    "answer",
    "correct",
    "corrects_itself",
    "has_a_verb",
    "is_a_second_thought",
    "is_pasted",
    "is_vague",
    "preparse",
    "read",
    "read_by_grammar",
    "runs_on",
    "verdict",
]
