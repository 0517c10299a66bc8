"""What is kept of a closed period, beside its journal lines."""

from sqlalchemy import Column, Date, ForeignKey, Table, Text

from ledger.store.schema.columns import Minor, Serial, branch, metadata

# Each loan that was open or moved in the period: whose it was, and where it stood on the last day.
closed_loans = Table(
    "closed_loans",
    metadata,
    Column("loan", Serial, ForeignKey("loans.id"), primary_key=True),
    Column("last_day", Date, primary_key=True, index=True),
    Column("first_day", Date, nullable=False),
    branch(),
    Column("officer", Text, nullable=False),
    Column("principal_outstanding", Minor, nullable=False),
    Column("oldest_unpaid_due_on", Date),
    Column("overdue", Minor, nullable=False),
)
