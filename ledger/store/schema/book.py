"""Loans, what happened to them, payments, and the journal."""

from sqlalchemy import (
    JSON,
    Boolean,
    CheckConstraint,
    Column,
    Date,
    ForeignKey,
    Index,
    Integer,
    Table,
    Text,
    false,
    text,
)

from ledger.store.schema.columns import Exact, Minor, Moment, Serial, branch, metadata, person, serial_id

milestones = Table(
    "milestones",
    metadata,
    Column("name", Text, primary_key=True),
    Column("day", Date, nullable=False),
)

loans = Table(
    "loans",
    metadata,
    serial_id(),
    person("borrower", index=True),
    branch(),
    Column("currency", Text, nullable=False),
    Column("principal", Minor, nullable=False),
    Column("annual_rate_percent", Exact, nullable=False),
    Column("interest_method", Text, nullable=False),
    Column("instalments", Integer, nullable=False),
    Column("frequency", Text, nullable=False),
    Column("disbursed_on", Date, nullable=False),
    Column("first_due_on", Date),
    Column("round_to", Minor, nullable=False),
    Column("grace_days", Integer, nullable=False),
    Column("late_fee_fixed", Minor),
    Column("late_fee_percent", Exact),
    Column("late_fee_cap", Minor),
    Column("product", Text),
    Column("penalties_from", Date),
    Column("loan_id", Text, index=True),  # the lender's own number
    Column("first_period", Exact),
    Column("drops_cents", Boolean, nullable=False, server_default=false()),
    Column("processing_fee", Minor, nullable=False, server_default="0"),
    Column("insurance", Minor, nullable=False, server_default="0"),
    Column("tax", Minor, nullable=False, server_default="0"),
    Column("early_settlement", Text, nullable=False, server_default="by_days"),
    Column("in_duplum", Boolean, nullable=False, server_default=false()),
    Column("replaces", Serial),  # the loan that this one topped up or corrected
    Column("core", JSON),  # the schedule and balance that a core banking system last gave
    Column("core_as_of", Moment),
    # The rest is the fold's result, kept so that lists and reports need not fold every loan.
    Column("status", Text, nullable=False),
    Column("paid", Minor, nullable=False),
    Column("principal_outstanding", Minor, nullable=False),
    Column("oldest_unpaid_due_on", Date),
    Index(None, "branch", "oldest_unpaid_due_on"),
)

repayments = Table(
    "repayments",
    metadata,
    serial_id(),
    Column("loan", Serial, ForeignKey("loans.id"), nullable=False, index=True),
    Column("amount", Minor, nullable=False),
    Column("advance", Minor, nullable=False),
    Column("paid_on", Date, nullable=False, index=True),
    Column("reference", Text),
    Column("part", Integer, nullable=False),
    Column("account", Text, nullable=False),
    Column("holder", Text, nullable=False),
    Column("booked_by", Text, nullable=False),
    Column("booked_at", Moment, nullable=False),
    Column("reversed_by", Text),
    Column("reversed_at", Moment),
    Column("purpose", Text, nullable=False, server_default="instalments"),
    CheckConstraint("amount > 0 AND advance >= 0 AND advance <= amount", name="sums"),
    Index(None, "booked_by", "booked_at"),
    Index(
        "one_standing_repayment_a_receipt",
        "reference",
        "part",
        unique=True,
        sqlite_where=text("reversed_at IS NULL"),
        postgresql_where=text("reversed_at IS NULL"),
    ),
)

adjustments = Table(
    "adjustments",
    metadata,
    serial_id(),
    Column("loan", Serial, ForeignKey("loans.id"), nullable=False, index=True),
    Column("kind", Text, nullable=False),
    Column("day", Date, nullable=False),
    Column("amount", Minor, nullable=False),
    Column("moved_to", Date),
    Column("reason", Text, nullable=False),
    person("made_by"),
    Column("made_at", Moment, nullable=False),
    Column("extra_instalments", Integer, nullable=False, server_default="0"),
    Column("paused_periods", Integer, nullable=False, server_default="0"),
    Column("after_receipt", Serial),
    Column("reversed_by", Text),
    Column("reversed_at", Moment),
)

follow_ups = Table(
    "follow_ups",
    metadata,
    serial_id(),
    person("borrower", index=True),
    Column("due_on", Date),
    Column("amount", Minor),
    person("made_by"),
    Column("made_at", Moment, nullable=False),
    Column("state", Text, nullable=False),
    Index(None, "state", "due_on"),
)

payments = Table(
    "payments",
    metadata,
    serial_id(),
    Column("key", Text, nullable=False, unique=True),
    Column("state", Text, nullable=False, index=True),
    person("sender"),
    branch(),
    Column("gateway", Text, nullable=False),
    Column("method", Text, nullable=False),
    Column("payee", Text, nullable=False, index=True),
    Column("target", Text, nullable=False),
    Column("amount", Minor, nullable=False),
    Column("currency", Text, nullable=False),
    Column("purpose", Text, nullable=False),
    Column("details", JSON, nullable=False),
    Column("receipt", Text),
    Column("ordered_at", Moment, nullable=False),
    CheckConstraint("amount > 0", name="sums"),
    Index(None, "sender", "ordered_at"),
)

journal = Table(
    "journal",
    metadata,
    serial_id(),
    Column("entry", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("source", Text, nullable=False),
    Column("day", Date, nullable=False),
    Column("posted_at", Moment, nullable=False),
    branch(),
    Column("loan", Serial, ForeignKey("loans.id"), index=True),
    Column("account", Text, nullable=False),
    Column("holder", Text, nullable=False),
    Column("amount", Minor, nullable=False),  # a debit is positive
    Column("currency", Text, nullable=False),
    Index(None, "account", "holder"),
)
