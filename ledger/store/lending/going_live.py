"""Giving imported loans their products' late fees, and the day from which those fall."""

from datetime import date

from sqlalchemy import Connection, and_, func, select, update

from ledger.products import Lateness
from ledger.store.database import Reader
from ledger.store.schema.book import loans
from ledger.store.schema.imports import imported_loans

_NOT_LIVE = loans.c.penalties_from.is_(None)


def products_not_live(db: Reader) -> dict[str | None, int]:
    """How many loans of each product are waiting to go live."""
    counts = select(loans.c.product, func.count()).where(_NOT_LIVE).group_by(loans.c.product)
    return {product: count for product, count in db.execute(counts)}  # noqa: C416 (a result is not a mapping)


def take_product(conn: Connection, product: str | None, lateness: Lateness) -> None:
    """No fee has fallen on a loan that is not live, so this changes nothing that was posted."""
    waiting = update(loans).where(_NOT_LIVE, loans.c.product == product)
    fee = lateness.late_fee
    if fee:
        conn.execute(waiting.values(late_fee_fixed=fee.fixed, late_fee_percent=fee.percent, late_fee_cap=fee.cap))
    else:
        conn.execute(waiting.values(late_fee_fixed=None, late_fee_percent=None, late_fee_cap=None))
    without_grace = select(imported_loans.c.loan).where(~imported_loans.c.has_own_grace)
    conn.execute(waiting.where(loans.c.id.in_(without_grace)).values(grace_days=lateness.grace_days))


def start_penalties(conn: Connection, branch: str, day: date) -> None:
    conn.execute(update(loans).where(and_(_NOT_LIVE, loans.c.branch == branch)).values(penalties_from=day))
