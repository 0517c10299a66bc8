"""Creating a book, and opening one that may be older than the program."""

from config.errors import UserError
from config.settings import Settings
from ledger.store.database import DATABASE_FILE, Database, url_of
from ledger.store.maintenance.copying import copy_to_file
from ledger.store.maintenance.formats import FORMATS, format_of, migrate


def create_book(settings: Settings) -> Database:
    settings.home.mkdir(parents=True, exist_ok=True)
    settings.home.chmod(0o700)
    if settings.database.url is None:
        (settings.home / DATABASE_FILE).touch(mode=0o600)
    db = Database(url_of(settings))
    return _up_to_date(db, format_of(db), settings)


def open_book(settings: Settings) -> Database:
    db = Database(url_of(settings))
    found = None if db.is_sqlite and not (settings.home / DATABASE_FILE).exists() else format_of(db)
    if found is None:
        if db.is_sqlite and any(settings.home.glob("before-move-*")):
            raise UserError(f"The book in {settings.home} was moved to PostgreSQL. Set HESABU_DATABASE__URL.")
        place = settings.home if db.is_sqlite else "that PostgreSQL database"
        raise UserError(f"There is no book in {place}. Run `hesabu init`, or set HESABU_HOME.")
    return _up_to_date(db, found, settings)


def _up_to_date(db: Database, found: str | None, settings: Settings) -> Database:
    if found != FORMATS[-1]:
        if found is not None:
            copy_to_file(db, settings.backup_folder / f"before-upgrade-from-{found}.db")
        migrate(db)
    return db
