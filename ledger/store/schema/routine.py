"""Claims, savings and fees, and what the bot has written unasked."""

from sqlalchemy import CheckConstraint, Column, Date, ForeignKey, Index, Table, Text

from ledger.store.schema.columns import Minor, Moment, Serial, branch, metadata, person, serial_id

claims = Table(
    "claims",
    metadata,
    serial_id(),
    person("borrower", index=True),
    Column("loan", Serial, ForeignKey("loans.id"), nullable=False),
    Column("amount", Minor, nullable=False),
    Column("currency", Text, nullable=False),
    Column("paid_on", Date, nullable=False),
    Column("reference", Text),
    person("officer", nullable=True),  # who looked after the borrower when it was filed
    Column("filed_at", Moment, nullable=False),
    Column("state", Text, nullable=False),
    Column("receipt", Serial, ForeignKey("repayments.id")),
    Index(None, "state", "filed_at"),
)

deposits = Table(
    "deposits",
    metadata,
    serial_id(),
    person("borrower", index=True),
    Column("kind", Text, nullable=False),
    Column("amount", Minor, nullable=False),
    Column("currency", Text, nullable=False),
    Column("paid_on", Date, nullable=False),
    Column("reference", Text, index=True),
    Column("account", Text, nullable=False),
    Column("holder", Text, nullable=False),
    person("booked_by"),
    Column("booked_at", Moment, nullable=False),
    person("reversed_by", nullable=True),
    Column("reversed_at", Moment),
    CheckConstraint("amount > 0", name="sums"),
    Index(None, "booked_by", "booked_at"),
)

# Its key is what makes a reminder go once, whichever process comes to it.
reminders = Table(
    "reminders",
    metadata,
    Column("occasion", Text, primary_key=True),
    person("reader", index=True),
    Column("written_at", Moment, nullable=False),
)

reminder_stops = Table(
    "reminder_stops",
    metadata,
    Column("person", Text, ForeignKey("people.id"), primary_key=True),
)

digests = Table(
    "digests",
    metadata,
    branch(),
    Column("day", Date, nullable=False),
    Column("through", Moment, nullable=False),  # where the next one takes up
    Index(None, "branch", "day", unique=True),
)
