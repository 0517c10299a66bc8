"""Which format a book has, and bringing it to another."""

from pathlib import Path

from sqlalchemy import column, inspect, select, table, text

from config.errors import UserError
from ledger.store.database import Database

MIGRATIONS = Path(__file__).parents[1] / "migrations"
# Read from the file names, since loading Alembic would slow every command.
FORMATS = sorted(path.name.partition("_")[0] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))
_MIGRATION_LOCK = 0x48455341


def format_of(db: Database) -> str | None:
    with db.reading() as conn:
        if not inspect(conn).has_table("alembic_version"):
            return None
        found: str | None = conn.scalar(select(column("version_num")).select_from(table("alembic_version")))
    if found is not None and found not in FORMATS:
        raise UserError(f"This book has format {found}, which is newer than this program. Upgrade Hesabu.")
    return found


def migrate(db: Database, to: str = "head") -> None:
    from alembic import command
    from alembic.config import Config

    with db.transaction() as conn:
        if not db.is_sqlite:
            conn.execute(text("SELECT pg_advisory_xact_lock(:lock)"), {"lock": _MIGRATION_LOCK})
        config = Config(attributes={"connection": conn})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, to)
