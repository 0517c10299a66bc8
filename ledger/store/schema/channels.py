"""What the channels must remember between messages."""

from sqlalchemy import BigInteger, Column, Index, Table, Text

from ledger.store.schema.columns import Moment, metadata, serial_id

deliveries = Table(
    "deliveries",
    metadata,
    Column("channel", Text, primary_key=True),
    Column("message_id", Text, primary_key=True),  # the service's own
    Column("state", Text, nullable=False),
    Column("at", Moment, nullable=False, index=True),
    # These are empty while a report has overtaken the answer to the send.
    Column("letter", BigInteger, index=True),  # the message's row in the outbox
    Column("address", Text, index=True),
    Column("token", Text, index=True),  # of the proposal whose buttons it carries
    Column("why", Text),
)

identities = Table(
    "identities",
    metadata,
    Column("channel", Text, primary_key=True),
    Column("address", Text, primary_key=True),
    Column("user_id", Text, index=True),
    Column("phone", Text, index=True),
    Column("key_hash", Text),
    Column("last_wrote_at", Moment),
    Column("changed_at", Moment),  # since then, the number may be in other hands
)

reply_codes = Table(
    "reply_codes",
    metadata,
    Column("address", Text, primary_key=True),
    Column("code", Text, primary_key=True),
    Column("token", Text, nullable=False),
    Column("yes", Text, nullable=False),  # the button that each answer stands for
    Column("no", Text),
    Column("at", Moment, nullable=False, index=True),
)

wrong_codes = Table(
    "wrong_codes",
    metadata,
    serial_id(),
    Column("address", Text, nullable=False),
    Column("at", Moment, nullable=False),
    Index(None, "address", "at"),
)
