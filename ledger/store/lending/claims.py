"""Borrowers' claims."""

from dataclasses import replace
from datetime import datetime

from sqlalchemy import Connection, bindparam, insert, or_, select, update

from ledger.claims import WAITING, Claim, ClaimState
from ledger.money import Money
from ledger.store.database import Conflict, Reader, Rows
from ledger.store.schema.routine import claims

_ALL = select(claims).order_by(claims.c.id)
_UNSETTLED_OF = _ALL.where(
    claims.c.borrower == bindparam("borrower"), or_(*(claims.c.state == state for state in (*WAITING, "accepted")))
)


def add(conn: Connection, claim: Claim) -> Claim:
    row = {name: getattr(claim, name) for name in ("borrower", "loan", "reference", "officer", "filed_at", "state")}
    row |= {"amount": claim.amount.minor, "currency": claim.amount.currency, "paid_on": claim.on}
    return replace(claim, id=conn.execute(insert(claims).returning(claims.c.id), row).scalar_one())


def get(db: Reader, number: int) -> Claim:
    return _read(db.execute(_ALL.where(claims.c.id == number)))[0]


def unsettled_of(db: Reader, borrower: str) -> list[Claim]:
    return _read(db.execute(_UNSETTLED_OF, {"borrower": borrower}))


def receipts_of(db: Reader, borrower: str) -> set[int]:
    """Those that settled a claim."""
    settling = select(claims.c.receipt).where(claims.c.borrower == borrower, claims.c.receipt.is_not(None))
    return set(db.execute(settling).scalars())


def filed_before(db: Reader, moment: datetime, limit: int) -> list[Claim]:
    """Those that are still with the officer alone."""
    return _read(db.execute(_ALL.where(claims.c.state == "filed", claims.c.filed_at <= moment).limit(limit)))


def move(conn: Connection, claim: Claim, to: ClaimState, receipt: int | None = None) -> Claim:
    unchanged = update(claims).where(claims.c.id == claim.id, claims.c.state == claim.state)
    if not conn.execute(unchanged.values(state=to, receipt=receipt)).rowcount:
        raise Conflict(f"claim {claim.id} has been decided already")
    return replace(claim, state=to, receipt=receipt)


def _read(rows: Rows) -> list[Claim]:
    found = []
    for row in rows.mappings():
        fields = dict(row)
        found.append(
            Claim(amount=Money(fields.pop("amount"), fields.pop("currency")), on=fields.pop("paid_on"), **fields)
        )
    return found
