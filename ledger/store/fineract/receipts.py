"""What Fineract is known to hold of each repayment on its loans."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, insert, select, update

from ledger.store.database import Reader
from ledger.store.schema.book import repayments
from ledger.store.schema.fineract import fineract_receipts

State = Literal["absent", "standing", "reversed"]

_row = fineract_receipts.c
_BY_RECEIPT = select(fineract_receipts).where(_row.receipt == bindparam("receipt"))
_OF_LOAN = select(fineract_receipts).where(_row.loan == bindparam("loan")).order_by(_row.receipt)


class Link(NamedTuple):
    receipt: int
    loan: int
    state: State  # in Fineract
    changed_at: datetime
    external_id: str | None = None
    transaction_id: int | None = None  # which changes whenever Fineract replays the loan
    refusal: str | None = None  # why Fineract does not hold what the book does


def find(db: Reader, receipt: int) -> Link | None:
    row = db.execute(_BY_RECEIPT, {"receipt": receipt}).first()
    return Link(*row) if row else None


def of_loan(db: Reader, loan: int) -> list[Link]:
    return [Link(*row) for row in db.execute(_OF_LOAN, {"loan": loan})]


def refused(db: Reader) -> list[Link]:
    return _where(db, _row.refusal.is_not(None))


def waiting(db: Reader) -> list[Link]:
    """Repayments and reversals that are on their way."""
    return _where(db, _row.refusal.is_(None), (_row.state == "standing") != repayments.c.reversed_at.is_(None))


def is_taken(db: Reader, external_id: str) -> bool:
    return bool(_where(db, _row.external_id == external_id))


def add(conn: Connection, links: Sequence[Link]) -> None:
    if links:
        conn.execute(insert(fineract_receipts), [link._asdict() for link in links])


def change(conn: Connection, link: Link, **fields: object) -> None:
    conn.execute(update(fineract_receipts).where(_row.receipt == link.receipt).values(fields))


def _where(db: Reader, *conditions: ColumnElement[bool]) -> list[Link]:
    query = select(fineract_receipts).join(repayments).where(*conditions).order_by(_row.receipt)
    return [Link(*row) for row in db.execute(query)]
