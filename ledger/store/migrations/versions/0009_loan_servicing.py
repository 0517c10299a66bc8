"""Upfront charges, settlement, rescheduling, and adjustments that can be reversed. Each default changes no loan."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    serial = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
    for charge in ("processing_fee", "insurance", "tax"):
        op.add_column("loans", sa.Column(charge, sa.BigInteger(), nullable=False, server_default="0"))
    for rule in ("drops_cents", "in_duplum"):
        op.add_column("loans", sa.Column(rule, sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("loans", sa.Column("first_period", sa.Text(), nullable=True))
    op.add_column("loans", sa.Column("early_settlement", sa.Text(), nullable=False, server_default="by_days"))
    op.add_column("loans", sa.Column("replaces", serial, nullable=True))
    op.add_column("repayments", sa.Column("purpose", sa.Text(), nullable=False, server_default="instalments"))
    for count in ("extra_instalments", "paused_periods"):
        op.add_column("adjustments", sa.Column(count, sa.Integer(), nullable=False, server_default="0"))
    op.add_column("adjustments", sa.Column("after_receipt", serial, nullable=True))
    op.add_column("adjustments", sa.Column("reversed_by", sa.Text(), nullable=True))
    op.add_column("adjustments", sa.Column("reversed_at", sa.DateTime(), nullable=True))
