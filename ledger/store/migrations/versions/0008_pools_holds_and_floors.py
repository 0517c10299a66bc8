"""A pool for each queued row, a count of a payout's holds, and the lowest numbers of a restored book."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    for queue in ("inbox", "outbox"):
        op.add_column(queue, sa.Column("pool", sa.Text(), nullable=False, server_default=""))
        op.create_index(f"ix_{queue}_state_pool_id", queue, ["state", "pool", "id"])
    op.execute("UPDATE outbox SET pool = kind WHERE state IN ('pending', 'parked')")
    op.add_column("dispatches", sa.Column("holds", sa.Integer(), nullable=False, server_default="0"))
    op.create_table(
        "number_floors",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("lowest", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_number_floors"),
    )
