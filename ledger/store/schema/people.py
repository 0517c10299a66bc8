"""Branches, people, and how the bot knows them."""

from sqlalchemy import Boolean, Column, Index, Integer, Table, Text

from ledger.store.schema.columns import Moment, branch, metadata, person

branches = Table(
    "branches",
    metadata,
    Column("name", Text, primary_key=True),
    Column("country", Text, nullable=False),
    Column("roster_version", Integer, nullable=False, default=0),  # moves whenever the borrowers' names or groups do
)

people = Table(
    "people",
    metadata,
    Column("id", Text, primary_key=True),
    Column("folded_id", Text, nullable=False, unique=True),  # so that Amina and amina are one person
    Column("name", Text, nullable=False),
    Column("role", Text, nullable=False),
    branch(),
    Column("phone", Text, index=True),
    Column("language", Text, nullable=False),
    Column("can_pay", Boolean, nullable=False),
    Column("standing", Text, nullable=False),
    person("officer", nullable=True, index=True),
    Column("group_name", Text),
    Column("national_id", Text, index=True),
    Index(None, "role", "branch", "group_name"),
)

accounts = Table(
    "accounts",
    metadata,
    Column("channel", Text, primary_key=True),
    Column("address", Text, primary_key=True),
    person("person", index=True),
    Column("last_heard_at", Moment, nullable=False),
    Column("reachable", Boolean, nullable=False),
)

invites = Table(
    "invites",
    metadata,
    Column("digest", Text, primary_key=True),
    person("person", index=True),
    Column("expires_at", Moment, nullable=False),
)
