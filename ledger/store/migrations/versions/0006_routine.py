"""Claims, savings and fees, reminders and digests."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "digests",
        sa.Column("branch", sa.Text(), nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("through", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["branch"], ["branches.name"], name=op.f("fk_digests_branch")),
    )
    op.create_index(op.f("ix_digests_branch_day"), "digests", ["branch", "day"], unique=True)
    op.create_table(
        "deposits",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("borrower", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("amount", sa.BigInteger(), nullable=False),
        sa.Column("currency", sa.Text(), nullable=False),
        sa.Column("paid_on", sa.Date(), nullable=False),
        sa.Column("reference", sa.Text(), nullable=True),
        sa.Column("account", sa.Text(), nullable=False),
        sa.Column("holder", sa.Text(), nullable=False),
        sa.Column("booked_by", sa.Text(), nullable=False),
        sa.Column("booked_at", sa.DateTime(), nullable=False),
        sa.Column("reversed_by", sa.Text(), nullable=True),
        sa.Column("reversed_at", sa.DateTime(), nullable=True),
        sa.CheckConstraint("amount > 0", name=op.f("ck_deposits_sums")),
        sa.ForeignKeyConstraint(["booked_by"], ["people.id"], name=op.f("fk_deposits_booked_by")),
        sa.ForeignKeyConstraint(["borrower"], ["people.id"], name=op.f("fk_deposits_borrower")),
        sa.ForeignKeyConstraint(["reversed_by"], ["people.id"], name=op.f("fk_deposits_reversed_by")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_deposits")),
    )
    op.create_index(op.f("ix_deposits_booked_by_booked_at"), "deposits", ["booked_by", "booked_at"], unique=False)
    op.create_index(op.f("ix_deposits_borrower"), "deposits", ["borrower"], unique=False)
    op.create_index(op.f("ix_deposits_reference"), "deposits", ["reference"], unique=False)
    op.create_table(
        "reminder_stops",
        sa.Column("person", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["person"], ["people.id"], name=op.f("fk_reminder_stops_person")),
        sa.PrimaryKeyConstraint("person", name=op.f("pk_reminder_stops")),
    )
    op.create_table(
        "reminders",
        sa.Column("occasion", sa.Text(), nullable=False),
        sa.Column("reader", sa.Text(), nullable=False),
        sa.Column("written_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["reader"], ["people.id"], name=op.f("fk_reminders_reader")),
        sa.PrimaryKeyConstraint("occasion", name=op.f("pk_reminders")),
    )
    op.create_index(op.f("ix_reminders_reader"), "reminders", ["reader"], unique=False)
    op.create_table(
        "claims",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("borrower", sa.Text(), nullable=False),
        sa.Column("loan", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("amount", sa.BigInteger(), nullable=False),
        sa.Column("currency", sa.Text(), nullable=False),
        sa.Column("paid_on", sa.Date(), nullable=False),
        sa.Column("reference", sa.Text(), nullable=True),
        sa.Column("officer", sa.Text(), nullable=True),
        sa.Column("filed_at", sa.DateTime(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("receipt", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=True),
        sa.ForeignKeyConstraint(["borrower"], ["people.id"], name=op.f("fk_claims_borrower")),
        sa.ForeignKeyConstraint(["loan"], ["loans.id"], name=op.f("fk_claims_loan")),
        sa.ForeignKeyConstraint(["officer"], ["people.id"], name=op.f("fk_claims_officer")),
        sa.ForeignKeyConstraint(["receipt"], ["repayments.id"], name=op.f("fk_claims_receipt")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_claims")),
    )
    op.create_index(op.f("ix_claims_borrower"), "claims", ["borrower"], unique=False)
    op.create_index(op.f("ix_claims_state_filed_at"), "claims", ["state", "filed_at"], unique=False)
