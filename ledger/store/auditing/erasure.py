"""Erasing old words. The money, the readings and the hash chain all stay."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import ColumnElement, Table, or_, select, update

from ledger.store.checkpoints import forget_if_idle
from ledger.store.database import Database
from ledger.store.messaging import examples
from ledger.store.schema.conversation import audit_log, inbox, outbox, proposals

ROWS_AT_ONCE = 2000  # so that no turn waits long for the lock

# Anybody with an open claim, dispute or hand-over keeps their words, and so do the turns that touched their loan.
_DISPUTED = select(proposals.c.owner).where(proposals.c.state == "open", proposals.c.kind == "request").correlate(None)
_DISPUTED_TURNS = (
    select(audit_log.c.turn)
    .where(audit_log.c.turn.is_not(None), or_(audit_log.c.borrower.in_(_DISPUTED), audit_log.c.actor.in_(_DISPUTED)))
    .correlate(None)
)


def erase_words(db: Database, before: datetime) -> int:
    """Gives the number of rows that were changed."""
    once_paused = select(proposals.c.thread).where(proposals.c.kind.in_(("card", "question")), *_closed(before))
    for thread in db.execute(once_paused.distinct()).scalars().all():
        forget_if_idle(db, thread, before)
    with db.transaction() as conn:
        unaccepted = examples.erase_unaccepted(conn, before)
    return unaccepted + sum(_erase(db, table, conditions, blank) for table, conditions, blank in _places(before))


def _places(before: datetime) -> Iterator[tuple[Table, list[ColumnElement[bool]], dict[str, Any]]]:
    log, at = audit_log.c, before.astimezone(UTC).isoformat(timespec="milliseconds")
    is_undisputed = or_(log.turn.is_(None), log.turn.not_in(_DISPUTED_TURNS))
    yield audit_log, [log.text.is_not(None), log.at < at, is_undisputed], {"text": None, "salt": None}
    # The audit log is the evidence. The rest are working copies, which keep only what stops a second delivery.
    for queue, result in ((inbox, {"outcome": "none"}), (outbox, None)):
        is_old = [queue.c.state.in_(("done", "failed", "parked")), queue.c.finished_at < before]
        yield queue, is_old, {"state": "erased", "payload": {}, "result": result}
    yield proposals, _closed(before), {"topic": "erased", "body": {"options": []}}


def _closed(before: datetime) -> list[ColumnElement[bool]]:
    return [proposals.c.decided_at < before, proposals.c.topic != "erased"]


def _erase(db: Database, table: Table, conditions: list[ColumnElement[bool]], blank: dict[str, Any]) -> int:
    (key,), erased, after = table.primary_key, 0, 0
    while (
        keys := db.execute(select(key).where(key > after, *conditions).order_by(key).limit(ROWS_AT_ONCE))
        .scalars()
        .all()
    ):
        with db.transaction() as conn:
            erased += conn.execute(update(table).where(key.in_(keys)).values(blank)).rowcount
        after = keys[-1]
    return erased
