"""Money that a gateway or a statement has confirmed."""

from dataclasses import asdict
from datetime import date

from sqlalchemy import ColumnElement, Connection, bindparam, exists, insert, select, update

from ledger.confirmations import Confirmation
from ledger.loan import Loan, Repayment
from ledger.money import Money
from ledger.store import locks
from ledger.store.database import Reader
from ledger.store.lending.loans import repayment_of
from ledger.store.lending.references import SAME_PAYMENT
from ledger.store.schema.book import loans, repayments
from ledger.store.schema.gateways import confirmations

_BOOKED_ELSEWHERE = (
    select(repayments)
    .join(loans)
    .join(confirmations, confirmations.c.code == repayments.c.reference)
    .where(loans.c.borrower == bindparam("borrower"), loans.c.id != bindparam("loan"))
)


def lock(conn: Connection, code: str) -> Confirmation | None:
    """Taken after the borrower's lock. A note and a confirmation of one code may name different borrowers."""
    locks.hold(conn, f"code {code}")
    return find(conn, code)


def add(conn: Connection, confirmation: Confirmation) -> None:
    amount = confirmation.amount
    row = asdict(confirmation) | {"amount": amount.minor, "currency": amount.currency}
    conn.execute(insert(confirmations), {column.name: row[column.name] for column in confirmations.c})


def find(db: Reader, code: str) -> Confirmation | None:
    """Under any of the payment's codes, since M-Pesa may confirm one and the bank's statement another."""
    found = _where(db, confirmations.c.code.in_(SAME_PAYMENT.params(reference=code)))
    return min(found, key=lambda one: one.code != code, default=None)


def with_trace(db: Reader, trace: str) -> Confirmation | None:
    return next(iter(_where(db, confirmations.c.trace == trace)), None)


def in_suspense(db: Reader) -> list[Confirmation]:
    return _where(db, confirmations.c.in_suspense > 0)


def between(db: Reader, gateway: str, first: date, last: date) -> list[Confirmation]:
    return _where(db, confirmations.c.gateway == gateway, confirmations.c.day.between(first, last))


def awaited(db: Reader, currency: str, first: date, last: date) -> list[Repayment]:
    """Repayments of these days whose code nothing has confirmed."""
    row = repayments.c
    unconfirmed = row.reference.is_not(None), ~exists().where(confirmations.c.code == row.reference)
    standing = select(repayments).join(loans).where(loans.c.currency == currency, row.reversed_at.is_(None))
    found = db.execute(standing.where(*unconfirmed, row.paid_on.between(first, last)).order_by(row.id))
    return [repayment_of(one, currency) for one in found]


def booked_elsewhere(db: Reader, loan: Loan) -> list[Repayment]:
    """Confirmed repayments on the same borrower's other loans."""
    found = db.execute(_BOOKED_ELSEWHERE, {"borrower": loan.borrower, "loan": loan.id})
    return [repayment_of(one, loan.currency) for one in found]


def save(conn: Connection, confirmation: Confirmation) -> None:
    changing = {name: getattr(confirmation, name) for name in ("in_suspense", "branch", "borrower")}
    conn.execute(update(confirmations).where(confirmations.c.code == confirmation.code), changing)


def attach(conn: Connection, confirmation: Confirmation, repayment: Repayment) -> None:
    """Give the repayment the confirmation's code, and move it to the gateway's account."""
    place = {"account": confirmation.held_in.name, "holder": confirmation.held_in.holder}
    conn.execute(update(repayments).where(repayments.c.id == repayment.id), place | {"reference": confirmation.code})


def _where(db: Reader, *conditions: ColumnElement[bool]) -> list[Confirmation]:
    query = select(confirmations).where(*conditions).order_by(confirmations.c.day, confirmations.c.code)
    rows = map(dict, db.execute(query).mappings())
    return [Confirmation(amount=Money(row.pop("amount"), row.pop("currency")), **row) for row in rows]
