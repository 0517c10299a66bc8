"""What the lender's own sheet said of a loan, beyond its terms."""

from sqlalchemy import Boolean, Column, ForeignKey, Table

from ledger.store.schema.columns import Serial, metadata

imported_loans = Table(
    "imported_loans",
    metadata,
    Column("loan", Serial, ForeignKey("loans.id"), primary_key=True),
    Column("has_own_grace", Boolean, nullable=False),  # or else it takes its product's
)
