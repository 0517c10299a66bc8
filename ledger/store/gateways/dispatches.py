"""How far each payment has got with its gateway. The caller holds the lock on the payment's sender."""

from dataclasses import asdict
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Connection, insert, or_, select, update

from ledger.payments import Dispatch
from ledger.store.database import Reader
from ledger.store.schema.book import payments
from ledger.store.schema.gateways import dispatches

LONGEST_WAIT = timedelta(days=4)  # a later time to ask was set by a wrong clock


def add(conn: Connection, dispatch: Dispatch) -> None:
    conn.execute(insert(dispatches), asdict(dispatch))


def get(db: Reader, payment: int) -> Dispatch:
    return Dispatch(**db.execute(select(dispatches).where(dispatches.c.payment == payment)).mappings().one())


def change(conn: Connection, payment: int, **fields: Any) -> None:
    conn.execute(update(dispatches).where(dispatches.c.payment == payment), fields)


def any_held(db: Reader, gateway: str) -> bool:
    held = select(dispatches.c.payment).join(payments).where(dispatches.c.holds > 0, payments.c.state == "sending")
    return db.execute(held.where(payments.c.gateway == gateway).limit(1)).first() is not None


def due(db: Reader, now: datetime, most: int) -> list[int]:
    oldest_first = select(dispatches.c.payment).where(_is_due(now)).order_by(dispatches.c.ask_at)
    return list(db.execute(oldest_first.limit(most)).scalars())


def is_due(db: Reader, payment: int, now: datetime) -> bool:
    return bool(db.execute(select(_is_due(now)).where(dispatches.c.payment == payment)).scalar())


def _is_due(now: datetime) -> ColumnElement[bool]:
    return or_(dispatches.c.ask_at <= now, dispatches.c.ask_at > now + LONGEST_WAIT)
