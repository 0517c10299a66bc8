"""What the bot has told a person unasked, whether or not a channel delivered it."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import select

from ledger.proposals import token_of
from ledger.store.database import Reader
from ledger.store.schema.conversation import outbox, proposals


class Notice(NamedTuple):
    number: int
    at: datetime
    text: str


def newest(db: Reader, person: str, limit: int, after: int = 0) -> list[Notice]:
    """Newest first, and without the approvals and requests that were put to them."""
    row = outbox.c
    theirs = (row.state.in_(("pending", "done", "parked", "failed")), row.lane == person, row.id > after)
    query = select(row.id, row.queued_at, row.payload["text"].as_string(), row.payload["buttons"])
    query = query.where(*theirs, row.payload["purpose"].as_string() == "notice")
    rows = db.execute(query.order_by(row.id.desc()).limit(limit)).all()
    tokens = {number: token_of(buttons[0]["data"]) for number, _, _, buttons in rows if buttons}
    to_decide = select(proposals.c.token).where(proposals.c.token.in_(tokens.values()), proposals.c.kind != "offer")
    left_out = set(db.execute(to_decide).scalars()) if tokens else set()
    return [Notice(number, at, text) for number, at, text, _ in rows if tokens.get(number) not in left_out]
