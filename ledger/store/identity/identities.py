"""Who is behind an account, on a channel that says so, and whether that has changed."""

from dataclasses import asdict, dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, select

from ledger.store.database import Reader, upsert
from ledger.store.identity.accounts import ChatAccount
from ledger.store.schema.channels import identities

_row = identities.c


@dataclass(frozen=True, slots=True)
class Identity:
    channel: str
    address: str  # the first name that it came under, which it keeps
    user_id: str | None = None
    phone: str | None = None
    key_hash: str | None = None
    last_wrote_at: datetime | None = None
    changed_at: datetime | None = None

    @property
    def account(self) -> ChatAccount:
        return ChatAccount(self.channel, self.address)


def of(db: Reader, account: ChatAccount) -> Identity:
    found = _where(db, _row.channel == account.channel, _row.address == account.address)
    return found[0] if found else Identity(*account)


def with_user_id(db: Reader, channel: str, user_id: str) -> Identity | None:
    return next(iter(_where(db, _row.channel == channel, _row.user_id == user_id)), None)


def with_phone(db: Reader, channel: str, phone: str) -> list[Identity]:
    """The one that wrote last comes first."""
    return _where(db, _row.channel == channel, _row.phone == phone)


def save(conn: Connection, identity: Identity) -> None:
    row = asdict(identity)
    conn.execute(upsert(conn, identities).on_conflict_do_update(index_elements=["channel", "address"], set_=row), row)


def _where(db: Reader, *conditions: ColumnElement[bool]) -> list[Identity]:
    query = select(identities).where(*conditions).order_by(_row.last_wrote_at.desc().nulls_last()).with_for_update()
    return [Identity(**row) for row in db.execute(query).mappings()]
