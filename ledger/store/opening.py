"""Creating a book, and opening one that may be older than the program."""

import sqlite3
from contextlib import closing
from pathlib import Path

from sqlalchemy import column, inspect, select, table, text

from config.errors import UserError
from config.settings import Settings
from ledger.store.database import DATABASE_FILE, Database, url_of

MIGRATIONS = Path(__file__).parent / "migrations"
# Read from the file names, since loading Alembic would slow every command.
FORMATS = sorted(path.name.partition("_")[0] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))
_MIGRATION_LOCK = 0x48455341


def create_book(settings: Settings) -> Database:
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    if settings.database.url is None:
        (settings.home / DATABASE_FILE).touch(mode=0o600)
    return _up_to_date(Database(url_of(settings)), settings)


def open_book(settings: Settings) -> Database:
    db = Database(url_of(settings))
    if (db.is_sqlite and not (settings.home / DATABASE_FILE).exists()) or format_of(db) is None:
        raise UserError(f"There is no book in {settings.home}. Run `hesabu init`, or set HESABU_HOME.")
    return _up_to_date(db, settings)


def format_of(db: Database) -> str | None:
    with db.reading() as conn:
        if not inspect(conn).has_table("alembic_version"):
            return None
        return conn.scalar(select(column("version_num")).select_from(table("alembic_version")))


def migrate(db: Database) -> None:
    from alembic import command
    from alembic.config import Config

    with db.transaction() as conn:
        if not db.is_sqlite:
            conn.execute(text("SELECT pg_advisory_xact_lock(:lock)"), {"lock": _MIGRATION_LOCK})
        config = Config(attributes={"connection": conn})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, "head")


def copy_sqlite(db: Database, target: Path) -> None:
    """A consistent copy, also while the bot runs."""
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    target.touch(mode=0o600)
    with db.reading() as conn, closing(sqlite3.connect(target)) as copy:
        source = conn.connection.driver_connection
        assert isinstance(source, sqlite3.Connection)
        source.backup(copy)


def _up_to_date(db: Database, settings: Settings) -> Database:
    found = format_of(db)
    if found == FORMATS[-1]:
        return db
    if found is not None and found not in FORMATS:
        raise UserError(f"This book has format {found}, which is newer than this program. Upgrade Hesabu.")
    if found is not None and db.is_sqlite:
        copy_sqlite(db, settings.home / "backups" / f"before-upgrade-from-{found}.db")
    migrate(db)
    return db
