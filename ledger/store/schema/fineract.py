"""What ties this book to the lender's Fineract."""

from sqlalchemy import BigInteger, Column, ForeignKey, Index, Integer, Table, Text

from ledger.store.schema.columns import Moment, Serial, metadata

fineract_names = Table(
    "fineract_names",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("fineract_id", BigInteger, primary_key=True, autoincrement=False),
    Column("name", Text, nullable=False),  # of a branch, or a person's id
    Column("phone", Text),  # as Fineract last had it, so that only a change there replaces the book's
    Index(None, "name"),
)

fineract_loans = Table(
    "fineract_loans",
    metadata,
    Column("loan", Serial, ForeignKey("loans.id"), primary_key=True),
    Column("fineract_id", BigInteger, nullable=False, unique=True),
    Column("totals", Text, nullable=False),  # those that Fineract's list of loans shows too
    Column("read_at", Moment, nullable=False),
)

fineract_receipts = Table(
    "fineract_receipts",
    metadata,
    Column("receipt", Serial, ForeignKey("repayments.id"), primary_key=True),
    Column("loan", Serial, ForeignKey("loans.id"), nullable=False, index=True),
    Column("state", Text, nullable=False),
    Column("changed_at", Moment, nullable=False),
    Column("external_id", Text, index=True),
    Column("transaction_id", BigInteger),
    Column("refusal", Text),
)

# One row, while a pull is under way or was cut short.
fineract_pull = Table(
    "fineract_pull",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("started_at", Moment, nullable=False),
)
