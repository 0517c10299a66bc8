"""Groups' meeting days and centres, and absences."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.create_table(
        "groups",
        sa.Column("branch", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("meeting_day", sa.Integer(), nullable=True),
        sa.Column("centre", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["branch"], ["branches.name"], name=op.f("fk_groups_branch")),
        sa.PrimaryKeyConstraint("branch", "name", name=op.f("pk_groups")),
    )
    op.create_table(
        "absences",
        sa.Column("member", sa.Text(), nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.ForeignKeyConstraint(["member"], ["people.id"], name=op.f("fk_absences_member")),
        sa.PrimaryKeyConstraint("member", "day", name=op.f("pk_absences")),
    )
