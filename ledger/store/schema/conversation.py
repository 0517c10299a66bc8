"""Messages in and out, what waits for a tap, and the audit log."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, Index, Integer, Table, Text, UniqueConstraint
from sqlalchemy.schema import SchemaItem

from ledger.store.schema.columns import Moment, branch, metadata, person, serial_id


def _queue(name: str, *columns: SchemaItem) -> Table:
    return Table(
        name,
        metadata,
        serial_id(),
        Column("lane", Text, nullable=False),  # rows of one lane run in order
        Column("pool", Text, nullable=False, server_default=""),  # each pool has its own places in the worker
        Column("state", Text, nullable=False),
        Column("payload", JSON, nullable=False),
        Column("queued_at", Moment, nullable=False),
        Column("due_at", Moment, nullable=False),  # when it may next be taken: after a lease, or a back-off
        Column("lease", Text),
        Column("attempts", Integer, nullable=False),
        Column("finished_at", Moment),
        Column("result", JSON),
        Index(None, "state", "lane", "id"),
        Index(None, "state", "pool", "id"),
        *columns,
    )


inbox = _queue(
    "inbox",
    Column("channel", Text, nullable=False),
    Column("key", Text, nullable=False),
    Column("sent_at", Moment, nullable=False),
    Column("is_tap", Boolean, nullable=False),
    UniqueConstraint("channel", "key"),
    Index(None, "lane", "sent_at"),
)

outbox = _queue(
    "outbox",
    Column("kind", Text, nullable=False),
    Column("turn", BigInteger, index=True),
)

proposals = Table(
    "proposals",
    metadata,
    serial_id(),
    Column("token", Text, nullable=False, unique=True),
    Column("kind", Text, nullable=False),
    Column("topic", Text, nullable=False),
    Column("subject", Text, nullable=False),
    person("owner"),
    person("decider", nullable=True),
    person("barred", nullable=True),
    branch(),
    Column("thread", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("shown_at", Moment, nullable=False),
    Column("expires_at", Moment),
    Column("body", JSON, nullable=False),
    Column("decided_by", Text),
    Column("decided_at", Moment),
    Index(None, "owner", "state", "kind"),
    Index(None, "state", "kind", "decider"),
    Index(None, "state", "expires_at"),
)

audit_log = Table(
    "audit_log",
    metadata,
    Column("seq", BigInteger().with_variant(Integer, "sqlite"), primary_key=True, autoincrement=False),
    Column("at", Text, nullable=False),
    Column("turn", BigInteger, index=True),
    Column("actor", Text, nullable=False, index=True),
    # The actor's at the time, which settles who may read the row; none for an admin or a service.
    Column("branch", Text),
    Column("event", Text, nullable=False),
    Column("borrower", Text, index=True),
    Column("detail", Text, nullable=False),
    Column("text", Text),  # outside the chain, so that it can be erased
    Column("salt", Text),
    Column("digest", Text),
    Column("hash", Text, nullable=False),
)

# One row. Writers queue on it, and it shows if the end of the log was cut off.
audit_head = Table(
    "audit_head",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("seq", BigInteger, nullable=False),
    Column("hash", Text, nullable=False),
)
