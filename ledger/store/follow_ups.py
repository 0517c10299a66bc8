"""Promises to pay, and requests to be reminded."""

from datetime import date, datetime

from sqlalchemy import Connection, insert

from ledger.money import Money
from ledger.store.schema.book import follow_ups


def add(conn: Connection, borrower: str, due_on: date | None, amount: Money | None, by: str, now: datetime) -> None:
    promised = {"borrower": borrower, "due_on": due_on, "amount": amount.minor if amount else None}
    conn.execute(insert(follow_ups), promised | {"made_by": by, "made_at": now, "state": "open"})
