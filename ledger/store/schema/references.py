"""Receipt codes that one message gave for the same payment."""

from sqlalchemy import Column, Table, Text

from ledger.store.schema.columns import metadata

# Each pair is held both ways round, since a confirmation may change which of them a repayment carries.
reference_pairs = Table(
    "reference_pairs",
    metadata,
    Column("code", Text, primary_key=True),
    Column("other", Text, primary_key=True),
)
