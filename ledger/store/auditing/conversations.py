"""Both sides of a hand-over, read from the audit log."""

import json
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, RowMapping, and_, or_

from ledger.proposals import Proposal
from ledger.store.auditing import audit
from ledger.store.database import Reader
from ledger.store.schema.conversation import audit_log

ANSWER = "handover_answer"  # the event of what staff write to the person
LINES_BEFORE = 20

_LOG = audit_log.c


class Line(NamedTuple):
    at: datetime
    by: str | None  # the person's id or a staff member's, and `None` for the bot
    words: str


def of(db: Reader, handover: Proposal, lines_before: int = LINES_BEFORE) -> list[Line]:
    """Oldest first: some lines that led up to an open hand-over, and every line since, each whole."""
    opened = (_LOG.event == "request", _LOG.detail.contains(json.dumps(handover.token[:6]), autoescape=True))
    opening = audit.last(db, 1, _LOG.actor == handover.owner, *opened)
    if not opening:
        return []
    start = next(audit.after(db, 0, _LOG.turn == opening[0]["turn"]))["seq"]
    since = audit.after(db, start - 1, _spoken(handover.owner))
    return [*last(db, handover.owner, lines_before, _LOG.seq < start), *map(_line, since)]


def last(db: Reader, person: str, most: int, *conditions: ColumnElement[bool]) -> list[Line]:
    """Without turns that are for admins alone, which may be an earlier complaint about whoever reads this."""
    return [_line(row) for row in audit.last(db, most, _spoken(person), _LOG.branch.is_not(None), *conditions)]


def has_answer(db: Reader, person: str, key: str) -> bool:
    return bool(audit.last(db, 1, _LOG.borrower == person, _LOG.event == ANSWER, _LOG.detail.contains(f'"{key}"')))


def _spoken(person: str) -> ColumnElement[bool]:
    to_them = _LOG.detail.startswith(json.dumps({"to": person}, ensure_ascii=False).rstrip("}"), autoescape=True)
    in_own_turn = or_(_LOG.event.in_(("message", "media")), and_(_LOG.event == "reply", to_them))
    by_staff = and_(_LOG.borrower == person, _LOG.event == ANSWER)
    return and_(_LOG.text != "", or_(and_(_LOG.actor == person, in_own_turn), by_staff))


def _line(row: RowMapping) -> Line:
    return Line(datetime.fromisoformat(row["at"]), None if row["event"] == "reply" else row["actor"], row["text"])
