"""Savings, withdrawals and fees."""

from collections.abc import Collection
from dataclasses import replace
from datetime import date, datetime

from sqlalchemy import ColumnElement, Connection, insert, select, update

from ledger.deposits import Deposit
from ledger.loan import Account
from ledger.money import Money
from ledger.store.database import Conflict, Reader
from ledger.store.lending.references import SAME_PAYMENT
from ledger.store.numbering import numbered
from ledger.store.schema.routine import deposits

STANDS = deposits.c.reversed_at.is_(None)


def add(conn: Connection, deposit: Deposit) -> Deposit:
    row = {name: getattr(deposit, name) for name in ("borrower", "kind", "reference", "booked_by", "booked_at")}
    row |= {"amount": deposit.amount.minor, "currency": deposit.amount.currency, "paid_on": deposit.on}
    row |= {"account": deposit.held_in.name, "holder": deposit.held_in.holder}
    (row,) = numbered(conn, deposits, [row])
    return replace(deposit, id=conn.execute(insert(deposits).returning(deposits.c.id), row).scalar_one())


def get(db: Reader, number: int) -> Deposit:
    return where(db, deposits.c.id == number)[0]


def payer_of(db: Reader, number: int) -> str | None:
    return db.execute(select(deposits.c.borrower).where(deposits.c.id == number)).scalar()


def of_borrower(db: Reader, borrower: str) -> list[Deposit]:
    """Those that stand, oldest first."""
    return where(db, deposits.c.borrower == borrower, STANDS)


def paid_between(db: Reader, borrowers: Collection[str], first: date, last: date) -> list[Deposit]:
    return where(db, deposits.c.borrower.in_(borrowers), deposits.c.paid_on.between(first, last), STANDS)


def under_code(db: Reader, code: str) -> list[Deposit]:
    """Any of a payment's codes finds them."""
    return where(db, deposits.c.reference.in_(SAME_PAYMENT.params(reference=code)), STANDS)


def last_booked_by(db: Reader, officer: str, after: datetime | None) -> Deposit | None:
    later = [deposits.c.booked_at > after] if after else []
    return next(reversed(where(db, deposits.c.booked_by == officer, STANDS, *later)), None)


def confirmed_under(db: Reader, code: str) -> int:
    """In minor units."""
    return sum(deposit.amount.minor for deposit in under_code(db, code) if deposit.held_in.name == "gateway")


def move(conn: Connection, deposit: Deposit, to: Account) -> None:
    _change(conn, deposit, account=to.name, holder=to.holder)


def reverse(conn: Connection, deposit: Deposit, by: str, now: datetime) -> None:
    _change(conn, deposit, reversed_by=by, reversed_at=now)


def where(db: Reader, *conditions: ColumnElement[bool]) -> list[Deposit]:
    found = []
    for row in map(dict, db.execute(select(deposits).where(*conditions).order_by(deposits.c.id)).mappings()):
        amount, held_in = Money(row.pop("amount"), row.pop("currency")), Account(row.pop("account"), row.pop("holder"))
        found.append(Deposit(amount=amount, held_in=held_in, on=row.pop("paid_on"), **row))
    return found


def _change(conn: Connection, deposit: Deposit, **values: object) -> None:
    unchanged = (deposits.c.id == deposit.id, deposits.c.account == deposit.held_in.name, STANDS)
    if not conn.execute(update(deposits).where(*unchanged).values(values)).rowcount:
        raise Conflict(f"deposit {deposit.id} has changed")
