"""API keys, sign-in links and console sessions. Only a digest of each is kept."""

import hashlib
import re
import secrets
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, insert, or_, select

from ledger.people import Person
from ledger.store.database import Reader
from ledger.store.identity import people
from ledger.store.schema.credentials import credentials

Kind = Literal["key", "link", "session"]

LINK_LIFETIME = timedelta(minutes=10)
SESSION_LIFETIME = timedelta(hours=12)
_LIFETIMES = {"link": LINK_LIFETIME, "session": SESSION_LIFETIME}
_SECRET = re.compile(r"hesabu_(?:key|link|session)_[0-9a-f]{48}")


class Issued(NamedTuple):
    number: int
    secret: str


class Key(NamedTuple):
    number: int
    person: str
    label: str
    made_at: datetime


def issue(conn: Connection, kind: Kind, person: str, now: datetime, label: str = "", secret: str = "") -> Issued:
    conn.execute(delete(credentials).where(credentials.c.expires_at <= now))
    secret = secret or f"hesabu_{kind}_{secrets.token_hex(24)}"
    expires_at = now + _LIFETIMES[kind] if kind in _LIFETIMES else None
    row = insert(credentials).values(
        kind=kind, digest=_digest(secret), person=person, label=label, made_at=now, expires_at=expires_at
    )
    return Issued(conn.execute(row.returning(credentials.c.id)).scalar_one(), secret)


def session_for(link: str, browser: str) -> str:
    """The same whenever this browser sends this link, and unknown to somebody who has only one of the two."""
    return f"hesabu_session_{_digest(f'{link} {browser}')[:48]}"


def holder(db: Reader, kind: Kind, secret: str, now: datetime) -> Person | None:
    """As they stand today, so a change of role or branch counts from the next request."""
    is_theirs = credentials.c.person == people.EVERYBODY.selected_columns.id
    is_live = or_(credentials.c.expires_at.is_(None), credentials.c.expires_at > now)
    found = people.where(db, is_theirs, is_live, *_this_one(kind, secret))
    return found[0] if found and found[0].is_active else None


def spend(conn: Connection, kind: Kind, secret: str) -> bool:
    """Of two who try at once, one succeeds."""
    return bool(conn.execute(delete(credentials).where(*_this_one(kind, secret))).rowcount)


def keys(db: Reader) -> list[Key]:
    columns = select(credentials.c.id, credentials.c.person, credentials.c.label, credentials.c.made_at)
    return [Key(*row) for row in db.execute(columns.where(credentials.c.kind == "key").order_by(credentials.c.id))]


def revoke(conn: Connection, number: int) -> None:
    conn.execute(delete(credentials).where(credentials.c.id == number))


def revoke_all(conn: Connection, person: str) -> None:
    """Keys, links and sessions. Making the person active again brings none of them back."""
    conn.execute(delete(credentials).where(credentials.c.person == person))


def without_secrets(text: str) -> str:
    """For words that will be stored: people paste keys and forward links."""
    return _SECRET.sub("[secret]", text)


def _this_one(kind: Kind, secret: str) -> tuple[ColumnElement[bool], ...]:
    return credentials.c.kind == kind, credentials.c.digest == _digest(secret)


def _digest(secret: str) -> str:
    """A secret is 192 random bits, so it needs neither salt nor a slow hash."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
