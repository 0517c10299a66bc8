"""What the lender's own sheet said of a loan, beyond its terms."""

from sqlalchemy import Boolean, Column, ForeignKey, Table, Text

from ledger.store.schema.columns import Serial, metadata

imported_loans = Table(
    "imported_loans",
    metadata,
    Column("loan", Serial, ForeignKey("loans.id"), primary_key=True),
    Column("number", Text),  # the lender's own, in capitals
    Column("has_own_grace", Boolean, nullable=False),  # or else it takes its product's
)
