"""Prompts and links by which borrowers were asked to pay."""

from collections.abc import Collection
from dataclasses import asdict
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, insert, select, update

from ledger.confirmations import LONGEST_ACCOUNT, Prompt, PromptState
from ledger.money import Money
from ledger.store.database import Reader
from ledger.store.schema.gateways import prompts


def add(conn: Connection, prompt: Prompt) -> None:
    conn.execute(insert(prompts), asdict(prompt) | {"amount": prompt.amount.minor, "currency": prompt.amount.currency})


def find(db: Reader, key: str) -> Prompt | None:
    return _newest(db, prompts.c.key == key)


def with_account(db: Reader, account: str) -> Prompt | None:
    if len(account) != LONGEST_ACCOUNT:
        return None
    return _newest(db, prompts.c.key.startswith(account.lower(), autoescape=True))


def awaiting(db: Reader, borrower: str, amount: Money, since: datetime) -> Prompt | None:
    same = (prompts.c.borrower == borrower, prompts.c.amount == amount.minor)
    return _newest(db, *same, prompts.c.state == "sent", prompts.c.made_at > since)


def is_open(db: Reader, borrower: str, amount: Money, since: datetime) -> bool:
    same = (prompts.c.borrower == borrower, prompts.c.amount == amount.minor)
    return _newest(db, *same, prompts.c.state.in_(("new", "sent")), prompts.c.made_at > since) is not None


def move(conn: Connection, prompt: Prompt, to: PromptState, *, only_from: Collection[PromptState]) -> bool:
    moved = update(prompts).where(prompts.c.key == prompt.key, prompts.c.state.in_(only_from))
    return bool(conn.execute(moved.values(state=to)).rowcount)


def note_trace(conn: Connection, prompt: Prompt, trace: str | None) -> None:
    conn.execute(update(prompts).where(prompts.c.key == prompt.key).values(trace=trace))


def _newest(db: Reader, *conditions: ColumnElement[bool]) -> Prompt | None:
    row = db.execute(select(prompts).where(*conditions).order_by(prompts.c.made_at.desc()).limit(1)).mappings().first()
    if row is None:
        return None
    fields = dict(row)
    return Prompt(amount=Money(fields.pop("amount"), fields.pop("currency")), **fields)
