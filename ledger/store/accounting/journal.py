"""Posting to the journal."""

import secrets
from collections.abc import Iterable
from datetime import date, datetime, timedelta

from sqlalchemy import Connection, Select, func, insert, select

from ledger.journal import LOAN_ACCOUNTS, Entry
from ledger.loan import Account
from ledger.money import Money
from ledger.store.accounting import milestones
from ledger.store.database import Reader
from ledger.store.schema.book import journal

_POST = insert(journal)


def post(conn: Connection, entries: Iterable[Entry], now: datetime) -> None:
    """An entry dated in a closed period is posted on the first open day."""
    closed_through = milestones.day_of(conn, "closed_through")
    first_open_day = closed_through + timedelta(days=1) if closed_through else date.min
    rows = []
    for entry in entries:
        heading = {
            "entry": secrets.token_hex(8),
            "kind": entry.kind,
            "source": entry.source,
            "day": max(entry.on, first_open_day),
            "posted_at": now,
            "branch": entry.branch,
            "loan": entry.loan,
            "currency": entry.currency,
        }
        rows += [
            heading | {"account": account.name, "holder": account.holder, "amount": amount}
            for account, amount in entry.lines.items()
            if amount
        ]
    if rows:
        conn.execute(_POST, rows)


def account_behind(db: Reader, loan: int, kind: str, source: int) -> Account:
    """Where the money of a loan's entry came from or went."""
    line = journal.c
    entry = select(line.account, line.holder).where(line.loan == loan, line.kind == kind, line.source == str(source))
    return Account(*db.execute(entry.where(line.account.not_in([one.name for one in LOAN_ACCOUNTS]))).one())


def sources(db: Reader, account: Account) -> set[str]:
    return set(db.execute(_sources(account)).scalars())


def has_source(db: Reader, account: Account, source: str) -> bool:
    return db.execute(_sources(account).where(journal.c.source == source).limit(1)).first() is not None


def _sources(account: Account) -> Select[str]:
    return select(journal.c.source).where(journal.c.account == account.name, journal.c.holder == account.holder)


def balance(db: Reader, account: Account, currency: str, *, until: date | None = None) -> Money:
    total = select(func.sum(journal.c.amount)).where(
        journal.c.account == account.name, journal.c.holder == account.holder, journal.c.currency == currency
    )
    if until:
        total = total.where(journal.c.day <= until)
    return Money(int(db.execute(total).scalar() or 0), currency)
