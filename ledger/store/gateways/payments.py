"""Payments to third parties."""

from collections.abc import Collection
from dataclasses import asdict, replace
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, func, insert, select, update

from ledger.money import Money
from ledger.payments import SPENT, Payment, PaymentState
from ledger.store.database import Reader
from ledger.store.numbering import numbered
from ledger.store.schema.book import payments


def add(conn: Connection, payment: Payment) -> Payment:
    row = asdict(payment) | {"amount": payment.amount.minor, "currency": payment.amount.currency}
    del row["id"]
    (row,) = numbered(conn, payments, [row])
    return replace(payment, id=conn.execute(insert(payments).returning(payments.c.id), row).scalar_one())


def where(db: Reader, *conditions: ColumnElement[bool], limit: int | None = None) -> list[Payment]:
    found = []
    for row in db.execute(select(payments).where(*conditions).order_by(payments.c.id).limit(limit)).mappings():
        fields = dict(row)
        found.append(Payment(amount=Money(fields.pop("amount"), fields.pop("currency")), **fields))
    return found


def get(db: Reader, number: int) -> Payment:
    return where(db, payments.c.id == number)[0]


def with_key(db: Reader, gateway: str, key: str) -> Payment | None:
    return next(iter(where(db, payments.c.gateway == gateway, payments.c.key == key)), None)


def unknown(db: Reader) -> list[Payment]:
    return where(db, payments.c.state == "unknown")


def spent_since(db: Reader, sender: str, since: datetime, currency: str) -> Money:
    return _spent(db, payments.c.sender == sender, since, currency)


def paid_to_since(db: Reader, payee: str, since: datetime, currency: str) -> Money:
    """By anybody, in any branch."""
    return _spent(db, payments.c.payee == payee, since, currency)


def _spent(db: Reader, whose: ColumnElement[bool], since: datetime, currency: str) -> Money:
    """Disbursements are left out: each was approved as a loan."""
    total = select(func.sum(payments.c.amount)).where(
        whose,
        payments.c.ordered_at > since,
        payments.c.state.in_(SPENT),
        payments.c.currency == currency,
        payments.c.details["borrower"].as_string().is_(None),
    )
    return Money(int(db.execute(total).scalar() or 0), currency)


def sent_since(db: Reader, payee: str, amount: Money, since: datetime) -> bool:
    same = (payments.c.payee == payee, payments.c.amount == amount.minor, payments.c.state.in_(SPENT))
    return bool(where(db, *same, payments.c.ordered_at > since, limit=1))


def was_paid_before(db: Reader, payee: str, gateway: str, account: str | None = None) -> bool:
    """A trial in the sandbox makes nobody a known payee of a real gateway, and one paybill serves many accounts."""
    is_real = payments.c.gateway != "sandbox" if gateway != "sandbox" else payments.c.gateway == gateway
    paid = where(db, payments.c.payee == payee, payments.c.state == "paid", is_real)
    return any(payment.details.get("account") == account for payment in paid)


def change_key(conn: Connection, payment: Payment, key: str) -> None:
    conn.execute(update(payments).where(payments.c.id == payment.id).values(key=key))


def move(
    conn: Connection,
    payment: Payment,
    to: PaymentState,
    *,
    only_from: Collection[PaymentState],
    receipt: str | None = None,
) -> bool:
    """Compare and set, so that a result which comes twice counts once."""
    moved = update(payments).where(payments.c.id == payment.id, payments.c.state.in_(only_from))
    return bool(conn.execute(moved.values(state=to, receipt=receipt or payments.c.receipt)).rowcount)
