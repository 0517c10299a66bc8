"""What lets a person in over HTTP."""

from sqlalchemy import Column, Table, Text

from ledger.store.schema.columns import Moment, metadata, person, serial_id

credentials = Table(
    "passes",
    metadata,
    serial_id(),
    Column("kind", Text, nullable=False),
    Column("digest", Text, nullable=False, unique=True),
    person("person", index=True),
    Column("label", Text, nullable=False),
    Column("made_at", Moment, nullable=False),
    Column("expires_at", Moment),
    sqlite_autoincrement=True,  # the audit log names a key by its number, so none is used twice
)
