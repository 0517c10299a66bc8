"""Where each table's numbers go on from, in a book that was restored."""

from sqlalchemy import BigInteger, Column, Table, Text

from ledger.store.schema.columns import metadata

number_floors = Table(
    "number_floors",
    metadata,
    Column("name", Text, primary_key=True),  # of the table
    Column("lowest", BigInteger, nullable=False),
)
