"""Finding out whether the book can be written. A locked, full or read-only database still answers reads."""

import uuid

from sqlalchemy import delete, insert

from ledger.store.database import Database
from ledger.store.schema.numbering import number_floors


def try_a_write(db: Database) -> None:
    """It commits to the disk and leaves no row. SQLite would skip an update that changes nothing."""
    name = uuid.uuid4().hex
    with db.transaction() as conn:
        conn.execute(insert(number_floors).values(name=name, lowest=0))
        conn.execute(delete(number_floors).where(number_floors.c.name == name))
