"""Requests that the router did not understand."""

from sqlalchemy import Column, Table, Text

from ledger.store.schema.columns import Moment, Serial, metadata

router_examples = Table(
    "router_examples",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("token", Text, nullable=False, unique=True),  # of the suggestions that it was answered with
    Column("at", Moment, nullable=False),
    Column("sender", Text, nullable=False),  # staff or borrower
    Column("country", Text, nullable=False),
    Column("text", Text, nullable=False),  # with names, sums and numbers masked
    Column("label", Text),
    Column("state", Text, nullable=False, index=True),
)
