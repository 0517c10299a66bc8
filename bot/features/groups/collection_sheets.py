"""A typed collection sheet: a line that names the columns, such as "Name Loan Savings", and a line for each member."""

from collections.abc import Sequence
from decimal import Decimal
from typing import get_args

import regex

from bot.features.groups.meeting_parser import LEAVE_OUT, read_exception, whose, with_heading
from bot.features.savings.parser import DEPOSIT
from config.commands.words import mentions, wordings, words_beside
from graphs import reading
from graphs.catalogue.groups import among
from graphs.reading.note import Note
from ledger.deposits import PaidInKind
from ledger.drafts import Draft

_COLUMNS = ("loan", *get_args(PaidInKind))
_COLUMN = regex.compile("|".join(f"(?P<{kind}>{wordings(f'savings.{kind}')})" for kind in _COLUMNS), regex.IGNORECASE)
_CELL = r"(?:[\s|+:;]+|,\s+)(?P<cell>(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d\d?)?|-)(?:/[=-])?"


def read_sheet(meeting: Draft, note: Note, members: list[str]) -> list[Draft]:
    """`note` is without the group's name. It gives a meeting at which nothing was paid but what the lines say."""
    lines = [reading.preparse(line, note.scene) for line in note.text.splitlines() if line.strip()]
    at = next((at for at, line in enumerate(lines) if _columns(line.text)), None)
    if at is None:
        is_a_sheet = sum(_has_two_sums(line) for line in lines) > 1 and "group" in meeting.details
        return [meeting.with_details(unsaid="columns")] if is_a_sheet else []
    if any(line.of("borrower") for line in lines[:at]):
        return []
    columns, entries = _columns(lines[at].text), list[Draft]()
    for line in lines[:at]:
        meeting = with_heading(meeting, line, is_last=True)
    for line in lines[at + 1 :]:
        name, cells = _row(line, len(columns))
        if mentions("group.total", line.text) and not line.of("borrower"):
            meeting = meeting.settled(amount=sum(cells)) if cells else with_heading(meeting, line, is_last=True)
        elif not cells and line.sums:
            return [meeting.with_details(unsaid="cells")]
        else:
            read = _entries(name, columns, cells) if cells else read_exception(line, is_excepted=True)
            entries += [among(members, draft, name) for draft in read]
    return [meeting.with_details(each="0"), *entries] if entries else []


def has_columns(text: str) -> bool:
    return "\n" in text and any(map(_columns, text.splitlines()))


def _columns(line: str) -> list[str]:
    """None unless it names two or more, and nothing else."""
    kinds = [str(found.lastgroup) for found in _COLUMN.finditer(line)]
    return kinds if len(kinds) > 1 and not words_beside(_COLUMN.sub(" ", line), (), "group.name", "group.and") else []


def _row(line: Note, count: int) -> tuple[Note, list[Decimal]]:
    """Its name and its sums, or the whole line and no sums if it does not fill the columns."""
    row = regex.fullmatch(rf"\s*(?P<name>.+?)(?:{_CELL}){{{count}}}[\s|.,]*", line.text)
    if row is None:
        return line, []
    name, cells = reading.preparse(row["name"], line.scene), row.captures("cell")
    has_its_id_for_a_sum = any(cells[0] in span.value for span in name.of("borrower"))
    if has_its_id_for_a_sum or name.sums:
        return line, []
    return name, [Decimal(cell.replace(",", "").replace("-", "0")) for cell in cells]


def _has_two_sums(line: Note) -> bool:
    name, cells = _row(line, 2)
    return bool(cells and name.of("borrower")) and not words_beside(name.text, name.spans)


def _entries(name: Note, columns: list[str], cells: list[Decimal]) -> Sequence[Draft]:
    paid = whose(name)
    entries = [
        paid.settled(amount=cell) if kind == "loan" else paid.settled(type=DEPOSIT, amount=cell, details={"kind": kind})
        for kind, cell in zip(columns, cells, strict=True)
        if cell
    ]
    return entries or [paid.settled(type=LEAVE_OUT)]
