"""Asking about a repayment whose message holds a second day, sum or name, since people confirm cards unread."""

from collections.abc import Sequence
from dataclasses import replace

from graphs.reading.entities.borrowers import Who
from graphs.reading.entities.dates import When
from graphs.reading.note import Note
from graphs.reading.notes.partial_drafts import PartialDraft
from graphs.reading.notes.purposes import NEARBY_CLAUSES
from graphs.reading.notes.speech_acts import Act


def without_repeats(entries: list[PartialDraft]) -> list[PartialDraft]:
    """Two sums from one borrower, with nothing to tell them apart, are one payment told twice, or worth a question."""
    if len(entries) != 2 or any(entry.act is not Act.PAID or not entry.who for entry in entries):
        return entries
    first, second = entries
    told_apart = (second.day and first.day is not second.day) or second.reference or second.has("extra", "some_time")
    if told_apart or not (first.amount and second.amount) or set(first.clashes(second)) - {"sum"}:
        return entries
    if first.amount != second.amount:
        first.ask_which_sum(first.amount, second.amount, first.amount + second.amount)
    first.absorb(second)
    return [first]


def take_out_shares(paid: Sequence[PartialDraft]) -> None:
    """As in "Peter gave 3500, 1500 of it for Lucy" or "3500, 2000 is his and 1500 is Lucy's"."""
    whole, shares = paid[0].amount or 0, sum(entry.amount or 0 for entry in paid[1:])
    own_share_was_said = [doubt.choices[1:] for doubt in paid[0].doubts] == [(str(whole - shares),)]
    if 0 < shares < whole and (own_share_was_said or (paid[1].has("part") and not paid[1].advance)):
        paid[0].added, paid[0].doubts = paid[0].added - shares, []


def ask_about_competing_values(entry: PartialDraft, entries: Sequence[PartialDraft], note: Note) -> None:
    """As in "paid 500 yesterday, Monday", "she says 1500, but I see only 1400" and "or was it Peter"."""
    _another_day(entry, note)
    taken = {id(clause) for one in entries for clause in one.clauses}
    for clause in note.clauses[:NEARBY_CLAUSES]:
        if id(clause) in taken or clause.start < entry.clause.start:
            continue
        other_sum, other_name = clause.first("sum"), clause.first("borrower")
        checks_it = clause.has("checking", "show", "said", "hedge") and not clause.has("owe", "status", "borrower")
        if other_sum and (checks_it or clause.has("or")):
            entry.ask_which_sum(entry.amount, other_sum.value.value)
        elif other_name and entry.who and clause.has("or"):
            entry.who = replace(entry.who, value=Who(tuple(dict.fromkeys(entry.who.value.ids + other_name.value.ids))))


def _another_day(entry: PartialDraft, note: Note) -> None:
    read_as = entry.day.value.past if entry.day else note.scene.today
    for clause in note.clauses[:NEARBY_CLAUSES]:
        has_its_own_day = entry.day and (clause.verb or clause.has("not")) and clause is not entry.clause
        for day in () if has_its_own_day or clause.looks_ahead else clause.all("date"):
            is_explained = day.has("today", "ahead", "of_instalment") or day is entry.replaced.get("day")
            if day.value.past not in (None, read_as) and not is_explained:
                choices = tuple(str(choice) for choice in (day.value.past, read_as) if choice)
                entry.day = replace(day, tags={"either": ""}, value=When(None, None), choices=choices)
                return
