"""How far each payment has got with its gateway. The caller holds the lock on the payment's sender."""

from dataclasses import asdict
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, insert, select, update

from ledger.payments import Dispatch
from ledger.store.database import Reader
from ledger.store.schema.gateways import dispatches


def add(conn: Connection, dispatch: Dispatch) -> None:
    conn.execute(insert(dispatches), asdict(dispatch))


def get(db: Reader, payment: int) -> Dispatch:
    return Dispatch(**db.execute(select(dispatches).where(dispatches.c.payment == payment)).mappings().one())


def change(conn: Connection, payment: int, **fields: Any) -> None:
    conn.execute(update(dispatches).where(dispatches.c.payment == payment), fields)


def due(db: Reader, now: datetime, most: int) -> list[int]:
    oldest_first = select(dispatches.c.payment).where(dispatches.c.ask_at <= now).order_by(dispatches.c.ask_at)
    return list(db.execute(oldest_first.limit(most)).scalars())
