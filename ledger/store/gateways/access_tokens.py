"""A service's access token, shared by every process, since asking for a new one cancels the last."""

from datetime import datetime

from sqlalchemy import Connection, or_, select, update

from ledger.store.database import Reader, upsert
from ledger.store.schema.gateways import access_tokens

_row = access_tokens.c


def current(db: Reader, name: str, now: datetime) -> str | None:
    token: str | None = db.execute(select(_row.token).where(_row.name == name, _row.expires_at > now)).scalar()
    return token


def begin_renewal(conn: Connection, name: str, refused: str | None, now: datetime, until: datetime) -> bool:
    """True for the one caller who may fetch a new token, and only while the stored one is of no use."""
    conn.execute(upsert(conn, access_tokens).on_conflict_do_nothing(), {"name": name})
    is_useless = or_(_row.token.is_(None), _row.expires_at <= now, _row.token == refused)
    is_free = or_(_row.renewing_until.is_(None), _row.renewing_until <= now)
    taken = update(access_tokens).where(_row.name == name, is_useless, is_free).values(renewing_until=until)
    return bool(conn.execute(taken).rowcount)


def end_renewal(conn: Connection, name: str, token: str | None, expires_at: datetime | None) -> None:
    renewed = {"token": token, "expires_at": expires_at, "renewing_until": None}
    conn.execute(update(access_tokens).where(_row.name == name), renewed)
