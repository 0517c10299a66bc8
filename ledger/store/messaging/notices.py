"""What the bot has told a person unasked, whether or not a channel delivered it."""

from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import select

from ledger.proposals import token_of
from ledger.store.database import Reader
from ledger.store.schema.conversation import outbox, proposals

MOST_LOOKED_AT = 500  # of a person's newest messages, replies included

_ROW = outbox.c
_KEPT = ("pending", "done", "parked", "failed")


class Notice(NamedTuple):
    number: int
    at: datetime
    text: str
    file_name: str | None


def newest(db: Reader, person: str, limit: int, after: int = 0) -> list[Notice]:
    """Newest first, and without the approvals and requests that were put to them."""
    theirs = select(_ROW.id).where(_ROW.state.in_(_KEPT), _ROW.lane == person, _ROW.id > after)
    recent = theirs.order_by(_ROW.id.desc()).limit(MOST_LOOKED_AT).correlate(None)
    words = (_ROW.payload["text"].as_string(), _ROW.payload["file", "name"].as_string())
    query = select(_ROW.id, _ROW.queued_at, *words, _ROW.payload["buttons"].label("buttons"))
    query = query.where(_ROW.id.in_(recent), _ROW.payload["purpose"].as_string() == "notice")
    rows = db.execute(query.order_by(_ROW.id.desc()).limit(limit)).all()
    tokens = {row.id: token_of(row.buttons[0]["data"]) for row in rows if row.buttons}
    to_decide = select(proposals.c.token).where(proposals.c.token.in_(tokens.values()), proposals.c.kind != "offer")
    left_out = set(db.execute(to_decide).scalars()) if tokens else set()
    return [Notice(*row[:-1]) for row in rows if tokens.get(row.id) not in left_out]


def file_of(db: Reader, person: str, number: int) -> dict[str, Any] | None:
    """As it is stored in the message."""
    return db.execute(select(_ROW.payload["file"]).where(_ROW.id == number, _ROW.lane == person)).scalar()
