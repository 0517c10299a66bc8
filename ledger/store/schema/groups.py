"""Groups, and who missed their meetings. Who is in a group is in `people`."""

from sqlalchemy import Column, Date, ForeignKey, Integer, Table, Text

from ledger.store.schema.columns import metadata

# A group has a row only once something is known of it beside its name.
groups = Table(
    "groups",
    metadata,
    Column("branch", Text, ForeignKey("branches.name"), primary_key=True),
    Column("name", Text, primary_key=True),
    Column("meeting_day", Integer),  # Monday is 0
    Column("centre", Text),  # groups that meet together share one
)

absences = Table(
    "absences",
    metadata,
    Column("member", Text, ForeignKey("people.id"), primary_key=True),
    Column("day", Date, primary_key=True),
)
