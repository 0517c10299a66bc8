"""The lender's own number on every loan, and borrowers' national ids."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("loans", sa.Column("loan_id", sa.Text(), nullable=True))
    op.execute("UPDATE loans SET loan_id = (SELECT number FROM imported_loans WHERE imported_loans.loan = loans.id)")
    op.drop_column("imported_loans", "number")
    op.create_index("ix_loans_loan_id", "loans", ["loan_id"])
    op.add_column("people", sa.Column("national_id", sa.Text(), nullable=True))
    op.create_index("ix_people_national_id", "people", ["national_id"])
