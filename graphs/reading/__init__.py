"""The rules that read a message: tokens and spans, then clauses, then actions."""

from graphs.reading.actions import read
from graphs.reading.answers import answer
from graphs.reading.corrections import correct, corrects_itself, has_a_verb, is_a_second_thought, is_pasted, runs_on
from graphs.reading.inquiries import is_vague
from graphs.reading.names import Roster
from graphs.reading.note import Note, Reading, Scene, Span
from graphs.reading.spans import preparse
from graphs.reading.verdicts import verdict

__all__ = [
    "Note",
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
    "runs_on",
    "verdict",
]
