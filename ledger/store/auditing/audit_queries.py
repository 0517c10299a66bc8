"""Reading the audit log on somebody's behalf. It holds everybody's words, so each reader gets only their part."""

import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, RowMapping, and_, case, false, or_, select, true

from ledger.people import Person
from ledger.store.auditing import audit
from ledger.store.database import Reader
from ledger.store.schema.conversation import audit_log, inbox
from ledger.store.schema.people import people

Condition = ColumnElement[bool]
LOG = audit_log.c


@dataclass(frozen=True)
class Step:
    """One row of the log."""

    seq: int
    at: datetime
    turn: int | None
    actor: str
    event: str
    borrower: str | None
    text: str | None
    detail: dict[str, Any]

    @cached_property
    def proposal(self) -> str | None:
        """The start of a token, which is what ties a card to its tap."""
        return self.detail.get("proposal")


class Ending(NamedTuple):
    seq: int
    outcome: str
    took_s: float | None  # unknown for a turn that has no finished inbox row


class Stored(NamedTuple):
    """What the inbox keeps of a finished turn."""

    lane: str
    answer: dict[str, Any]
    took_s: float


def visible_to(reader: Person) -> Condition:
    """A supervisor reads their branch's turns, and an officer their own. Both see every posting to its loans."""
    if reader.role == "admin":
        return true()
    if not reader.is_staff:
        return false()
    borrowers = select(people.c.id).where(people.c.branch == reader.branch)
    own = and_(LOG.branch == reader.branch, true() if reader.supervises else LOG.actor == reader.id)
    # Given a plain OR, SQLite gathers and sorts every row of the reader's to find the newest few.
    return case((own, true()), else_=and_(LOG.event == "posting", LOG.borrower.in_(borrowers)))


def mentioning(words: str) -> Condition:
    return or_(LOG.text.icontains(words, autoescape=True), LOG.detail.icontains(words, autoescape=True))


def since(moment: datetime) -> Condition:
    return LOG.at >= moment.astimezone(UTC).isoformat(timespec="milliseconds")


def newest(db: Reader, reader: Person, count: int, *conditions: Condition) -> list[Step]:
    """The last `count` that fit, oldest first."""
    return last_rows(db, count, visible_to(reader), *conditions)


def last_rows(db: Reader, count: int, *conditions: Condition) -> list[Step]:
    """Whoever they belong to: the caller decides what its reader is shown."""
    return [_step(row) for row in audit.last(db, count, *conditions)]


def of_turns(db: Reader, turns: Collection[int], *conditions: Condition) -> list[Step]:
    return [_step(row) for row in audit.after(db, 0, LOG.turn.in_(turns), *conditions)] if turns else []


def endings_after(db: Reader, seq: int) -> Iterator[Ending]:
    query = select(LOG.seq, LOG.detail, inbox.c.queued_at, inbox.c.finished_at).where(LOG.event == "outcome")
    query = query.outerjoin_from(audit_log, inbox, inbox.c.id == LOG.turn).order_by(LOG.seq).limit(audit.PAGE)
    while rows := db.execute(query.where(LOG.seq > seq)).all():
        for seq, detail, queued_at, finished_at in rows:
            took_s = (finished_at - queued_at).total_seconds() if finished_at else None
            yield Ending(seq, json.loads(detail)["outcome"], took_s)


def stored_turns(db: Reader, first: int, last: int) -> dict[int, Stored]:
    rows = select(inbox.c.id, inbox.c.lane, inbox.c.result, inbox.c.queued_at, inbox.c.finished_at)
    return {
        row.id: Stored(row.lane, row.result or {}, (row.finished_at - row.queued_at).total_seconds())
        for row in db.execute(rows.where(inbox.c.id.between(first, last), inbox.c.state == "done"))
    }


def _step(row: RowMapping) -> Step:
    fields = {name: row[name] for name in ("seq", "turn", "actor", "event", "borrower", "text")}
    return Step(at=datetime.fromisoformat(row["at"]), detail=json.loads(row["detail"]), **fields)
