"""A doubtful repayment whose message holds a second day, sum or name. A card is too easily tapped, so it is asked."""

from collections.abc import Sequence
from dataclasses import replace

from graphs.reading.entities.borrowers import Who
from graphs.reading.entities.dates import When
from graphs.reading.note import Note
from graphs.reading.notes.clauses import Clause
from graphs.reading.notes.partial_drafts import PartialDraft
from graphs.reading.notes.purposes import NEARBY_CLAUSES
from graphs.reading.tokens import Token
from ledger.drafts import Doubt


def ask_about_rivals(entry: PartialDraft, entries: Sequence[PartialDraft], note: Note) -> None:
    taken = {id(clause) for one in entries for clause in one.clauses}
    afterthoughts = [
        clause
        for clause in note.clauses[:NEARBY_CLAUSES]
        if id(clause) not in taken and clause.start >= (entry.sum or entry.clause.tokens[0]).start
    ]
    _another_day(entry, note)
    for clause in afterthoughts:
        _another_sum(entry, clause)
        _another_name(entry, clause)


def _another_day(entry: PartialDraft, note: Note) -> None:
    clauses = note.clauses[:NEARBY_CLAUSES]
    if entry.day:  # a remark with a verb has a day of its own
        clauses = tuple(
            clause for clause in clauses if not (clause.verb or clause.has("not")) or clause is entry.clause
        )
    rivals = (
        day
        for clause in clauses
        for day in clause.all("date")
        if day.value.past
        and not (clause.looks_ahead or day.has("today", "ahead", "of_instalment") or _is_its_day(day, entry))
    )
    if day := next(rivals, None):
        read_as = entry.day.value.past if entry.day else note.scene.today
        choices = tuple(str(choice) for choice in (day.value.past, read_as) if choice)
        entry.day = replace(day, tags={"either": ""}, value=When(None, None), choices=choices)


def _is_its_day(day: Token, entry: PartialDraft) -> bool:
    return entry.day is not None and (day.value.past == entry.day.value.past or day is entry.replaced.get("day"))


def _another_sum(entry: PartialDraft, clause: Clause) -> None:
    """As in "she says that she sent 1500, but I see only 1400"."""
    rival = clause.first("sum")
    if not (rival and rival.value.value and entry.amount) or rival.value.value == entry.amount or entry.doubts:
        return
    has_its_own_matter = clause.has(
        "trade", "owe", "duty", "elsewhere", "status", "rest", "instalment", "borrower", "not"
    )
    if (clause.has("or") or not has_its_own_matter) and (
        clause.joined_by("contrast") or clause.has("or", "checking", "show", "said", "hedge")
    ):
        choices = (str(entry.amount), str(rival.value.value))
        entry.doubts.append(Doubt(field="amount", kind="ambiguous", said=" / ".join(choices), choices=choices))


def _another_name(entry: PartialDraft, clause: Clause) -> None:
    """As in "or was it Peter"."""
    rival = clause.first("borrower")
    if rival and entry.who and clause.has("or") and not clause.has("sum"):
        entry.who = replace(entry.who, value=Who(tuple(dict.fromkeys(entry.who.value.ids + rival.value.ids))))
