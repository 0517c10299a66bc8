"""Payouts on their way, prompts to pay, confirmed money and shared tokens."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "access_tokens",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("token", sa.Text(), nullable=True),
        sa.Column("expires_at", sa.DateTime(), nullable=True),
        sa.Column("renewing_until", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_access_tokens")),
    )
    op.create_table(
        "confirmations",
        sa.Column("code", sa.Text(), nullable=False),
        sa.Column("gateway", sa.Text(), nullable=False),
        sa.Column("amount", sa.BigInteger(), nullable=False),
        sa.Column("currency", sa.Text(), nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("account", sa.Text(), nullable=False),
        sa.Column("payer", sa.Text(), nullable=False),
        sa.Column("trace", sa.Text(), nullable=True),
        sa.Column("branch", sa.Text(), nullable=False),
        sa.Column("borrower", sa.Text(), nullable=True),
        sa.Column("in_suspense", sa.BigInteger(), nullable=False),
        sa.CheckConstraint(
            "amount > 0 AND in_suspense >= 0 AND in_suspense <= amount", name=op.f("ck_confirmations_sums")
        ),
        sa.ForeignKeyConstraint(["borrower"], ["people.id"], name=op.f("fk_confirmations_borrower")),
        sa.ForeignKeyConstraint(["branch"], ["branches.name"], name=op.f("fk_confirmations_branch")),
        sa.PrimaryKeyConstraint("code", name=op.f("pk_confirmations")),
    )
    op.create_index(op.f("ix_confirmations_day"), "confirmations", ["day"], unique=False)
    op.create_index(op.f("ix_confirmations_in_suspense"), "confirmations", ["in_suspense"], unique=False)
    op.create_index(op.f("ix_confirmations_trace"), "confirmations", ["trace"], unique=False)
    op.create_table(
        "dispatches",
        sa.Column("payment", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), autoincrement=False, nullable=False),
        sa.Column("called_at", sa.DateTime(), nullable=True),
        sa.Column("trace", sa.Text(), nullable=True),
        sa.Column("ask_at", sa.DateTime(), nullable=True),
        sa.Column("asks", sa.Integer(), nullable=False),
        sa.Column("is_escalated", sa.Boolean(), nullable=False),
        sa.Column("settled_by", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["payment"], ["payments.id"], name=op.f("fk_dispatches_payment")),
        sa.ForeignKeyConstraint(["settled_by"], ["people.id"], name=op.f("fk_dispatches_settled_by")),
        sa.PrimaryKeyConstraint("payment", name=op.f("pk_dispatches")),
    )
    op.create_index(op.f("ix_dispatches_ask_at"), "dispatches", ["ask_at"], unique=False)
    op.create_table(
        "prompts",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("gateway", sa.Text(), nullable=False),
        sa.Column("borrower", sa.Text(), nullable=False),
        sa.Column("loan", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("amount", sa.BigInteger(), nullable=False),
        sa.Column("currency", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("trace", sa.Text(), nullable=True),
        sa.Column("made_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["borrower"], ["people.id"], name=op.f("fk_prompts_borrower")),
        sa.ForeignKeyConstraint(["loan"], ["loans.id"], name=op.f("fk_prompts_loan")),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_prompts")),
    )
    op.create_index(op.f("ix_prompts_borrower"), "prompts", ["borrower"], unique=False)
