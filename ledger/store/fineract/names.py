"""Which branch or person each of Fineract's offices, staff, clients and borrowing groups is."""

from collections.abc import Collection, Mapping
from typing import Literal, NamedTuple

from sqlalchemy import Connection, select

from ledger.store.database import Reader, upsert
from ledger.store.schema.fineract import fineract_names

Kind = Literal["office", "staff", "client", "group"]

_row = fineract_names.c


class Key(NamedTuple):
    kind: Kind
    fineract_id: int


class Name(NamedTuple):
    name: str
    phone: str | None = None


def every(db: Reader) -> dict[Key, Name]:
    return {Key(*row[:2]): Name(*row[2:]) for row in db.execute(select(fineract_names))}


def save(conn: Connection, names: Mapping[Key, Name]) -> None:
    if names:
        adding = upsert(conn, fineract_names)
        phone = {"phone": adding.excluded.phone}
        saving = adding.on_conflict_do_update(index_elements=["kind", "fineract_id"], set_=phone)
        conn.execute(saving, [key._asdict() | name._asdict() for key, name in names.items()])


def has_any_borrower(db: Reader, ids: Collection[str]) -> bool:
    return _has_any(db, ["client", "group"], ids)


def has_branch(db: Reader, branch: str) -> bool:
    return _has_any(db, ["office"], [branch])


def _has_any(db: Reader, kinds: Collection[Kind], names: Collection[str]) -> bool:
    return db.execute(select(_row.name).where(_row.kind.in_(kinds), _row.name.in_(names)).limit(1)).first() is not None
