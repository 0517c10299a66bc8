"""Imported loans, and loans as they stood when a period closed."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "closed_loans",
        sa.Column("loan", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("last_day", sa.Date(), nullable=False),
        sa.Column("first_day", sa.Date(), nullable=False),
        sa.Column("branch", sa.Text(), nullable=False),
        sa.Column("officer", sa.Text(), nullable=False),
        sa.Column("principal_outstanding", sa.BigInteger(), nullable=False),
        sa.Column("oldest_unpaid_due_on", sa.Date(), nullable=True),
        sa.Column("overdue", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["branch"], ["branches.name"], name=op.f("fk_closed_loans_branch")),
        sa.ForeignKeyConstraint(["loan"], ["loans.id"], name=op.f("fk_closed_loans_loan")),
        sa.PrimaryKeyConstraint("loan", "last_day", name=op.f("pk_closed_loans")),
    )
    op.create_index(op.f("ix_closed_loans_last_day"), "closed_loans", ["last_day"], unique=False)
    op.create_table(
        "imported_loans",
        sa.Column("loan", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("number", sa.Text(), nullable=True),
        sa.Column("has_own_grace", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["loan"], ["loans.id"], name=op.f("fk_imported_loans_loan")),
        sa.PrimaryKeyConstraint("loan", name=op.f("pk_imported_loans")),
    )
