"""Loans that Fineract keeps, and what it holds of their repayments."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    serial = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
    op.add_column("loans", sa.Column("core", sa.JSON(), nullable=True))
    op.add_column("loans", sa.Column("core_as_of", sa.DateTime(), nullable=True))
    op.create_table(
        "fineract_names",
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("fineract_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("phone", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("kind", "fineract_id", name=op.f("pk_fineract_names")),
    )
    op.create_index("ix_fineract_names_name", "fineract_names", ["name"])
    op.create_table(
        "fineract_loans",
        sa.Column("loan", serial, nullable=False),
        sa.Column("fineract_id", sa.BigInteger(), nullable=False),
        sa.Column("totals", sa.Text(), nullable=False),
        sa.Column("read_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["loan"], ["loans.id"], name=op.f("fk_fineract_loans_loan")),
        sa.PrimaryKeyConstraint("loan", name=op.f("pk_fineract_loans")),
        sa.UniqueConstraint("fineract_id", name=op.f("uq_fineract_loans_fineract_id")),
    )
    op.create_table(
        "fineract_receipts",
        sa.Column("receipt", serial, nullable=False),
        sa.Column("loan", serial, nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("changed_at", sa.DateTime(), nullable=False),
        sa.Column("external_id", sa.Text(), nullable=True),
        sa.Column("transaction_id", sa.BigInteger(), nullable=True),
        sa.Column("refusal", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["loan"], ["loans.id"], name=op.f("fk_fineract_receipts_loan")),
        sa.ForeignKeyConstraint(["receipt"], ["repayments.id"], name=op.f("fk_fineract_receipts_receipt")),
        sa.PrimaryKeyConstraint("receipt", name=op.f("pk_fineract_receipts")),
    )
    op.create_index("ix_fineract_receipts_loan", "fineract_receipts", ["loan"])
    op.create_index("ix_fineract_receipts_external_id", "fineract_receipts", ["external_id"])
    op.create_table(
        "fineract_pull",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("started_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_fineract_pull")),
    )
