"""The chat accounts through which people write, and the invites that link them."""

import hashlib
import secrets
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from ledger.people import Person
from ledger.store.database import Reader, upsert
from ledger.store.identity import people
from ledger.store.schema.people import accounts, invites

INVITE_LIFETIME = timedelta(days=7)
_CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # none that look alike
_CODE_LENGTH = 12

_THIS_ONE = (accounts.c.channel == bindparam("on_channel"), accounts.c.address == bindparam("at_address"))
_OWNER = people.EVERYBODY.join(accounts, accounts.c.person == people.EVERYBODY.selected_columns.id).where(*_THIS_ONE)
_CHANGE = update(accounts).where(*_THIS_ONE)
_REACHABLE = (
    select(accounts.c.channel, accounts.c.address)
    .where(accounts.c.person == bindparam("person"), accounts.c.reachable)
    .order_by(accounts.c.last_heard_at.desc())
)


class ChatAccount(NamedTuple):
    channel: str
    address: str


def owner(db: Reader, account: ChatAccount) -> Person | None:
    row = db.execute(_OWNER, _key(account)).mappings().first()
    return Person(**row) if row else None


def reachable(db: Reader, person: str) -> list[ChatAccount]:
    """The one that they last wrote from comes first."""
    return [ChatAccount(*row) for row in db.execute(_REACHABLE, {"person": person})]


def link(conn: Connection, account: ChatAccount, person: str, now: datetime) -> None:
    """A person has one account on a channel, so a new one replaces the old."""
    conn.execute(delete(accounts).where(accounts.c.person == person, accounts.c.channel == account.channel))
    values = {"person": person, "last_heard_at": now, "reachable": True}
    linked = upsert(conn, accounts).values(account._asdict() | values)
    conn.execute(linked.on_conflict_do_update(index_elements=["channel", "address"], set_=values))


def unlink(conn: Connection, account: ChatAccount) -> None:
    conn.execute(delete(accounts).where(*_THIS_ONE), _key(account))


def unlink_all(conn: Connection, person: str) -> None:
    conn.execute(delete(accounts).where(accounts.c.person == person))
    conn.execute(delete(invites).where(invites.c.person == person))


def heard_from(conn: Connection, account: ChatAccount, at: datetime) -> None:
    conn.execute(_CHANGE, _key(account) | {"last_heard_at": at, "reachable": True})


def set_reachable(conn: Connection, account: ChatAccount, reachable: bool) -> None:
    conn.execute(_CHANGE, _key(account) | {"reachable": reachable})


def invite(conn: Connection, person: str, now: datetime) -> str:
    """Only its digest is kept."""
    code = "".join(secrets.choice(_CODE_LETTERS) for _ in range(_CODE_LENGTH))
    conn.execute(insert(invites), {"digest": _digest(code), "person": person, "expires_at": now + INVITE_LIFETIME})
    return code


def redeem(conn: Connection, code: str, now: datetime) -> str | None:
    """Use the invite up, and say whose it was."""
    used = delete(invites).where(invites.c.digest == _digest(code), invites.c.expires_at > now)
    invited: str | None = conn.scalar(used.returning(invites.c.person))
    return invited


def _digest(code: str) -> str:
    return hashlib.sha256(code.upper().encode()).hexdigest()


def _key(account: ChatAccount) -> dict[str, object]:
    return {"on_channel": account.channel, "at_address": account.address}
