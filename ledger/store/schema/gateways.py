"""Dealings with gateways: payouts on their way, prompts to pay, and money that has arrived."""

from sqlalchemy import Boolean, CheckConstraint, Column, Date, ForeignKey, Integer, Table, Text

from ledger.store.schema.columns import Minor, Moment, Serial, branch, metadata, person

dispatches = Table(
    "dispatches",
    metadata,
    Column("payment", Serial, ForeignKey("payments.id"), primary_key=True, autoincrement=False),
    Column("called_at", Moment),
    Column("trace", Text),
    Column("ask_at", Moment, index=True),
    Column("asks", Integer, nullable=False),
    Column("is_escalated", Boolean, nullable=False),
    person("settled_by", nullable=True),
    Column("holds", Integer, nullable=False, server_default="0"),
)

prompts = Table(
    "prompts",
    metadata,
    Column("key", Text, primary_key=True),
    Column("gateway", Text, nullable=False),
    person("borrower", index=True),
    Column("loan", Serial, ForeignKey("loans.id"), nullable=False),
    Column("amount", Minor, nullable=False),
    Column("currency", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("trace", Text),
    Column("made_at", Moment, nullable=False),
)

confirmations = Table(
    "confirmations",
    metadata,
    Column("code", Text, primary_key=True),
    Column("gateway", Text, nullable=False),
    Column("amount", Minor, nullable=False),
    Column("currency", Text, nullable=False),
    Column("day", Date, nullable=False, index=True),
    Column("account", Text, nullable=False),
    Column("payer", Text, nullable=False),
    Column("trace", Text, index=True),
    branch(),
    person("borrower", nullable=True),
    Column("in_suspense", Minor, nullable=False, index=True),
    CheckConstraint("amount > 0 AND in_suspense >= 0 AND in_suspense <= amount", name="sums"),
)

access_tokens = Table(
    "access_tokens",
    metadata,
    Column("name", Text, primary_key=True),
    Column("token", Text),
    Column("expires_at", Moment),
    Column("renewing_until", Moment),
)
