"""Backups. One is always a single SQLite file, whichever database it was taken from."""

import shutil
import tempfile
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

from sqlalchemy.exc import DatabaseError

from bot.clerk import Clerk
from bot.office import Office
from bot.operations.solitude import alone_on_sqlite
from config.errors import UserError
from config.replies import say
from config.settings import Settings
from ledger.store import people, restoring
from ledger.store.copying import copy_book, copy_to_file, is_empty
from ledger.store.database import DATABASE_FILE, Database, postgres_url, sqlite_url, url_of
from ledger.store.formats import format_of, migrate
from ledger.store.opening import open_book
from ledger.store.verify import faults

_NAME = "hesabu-%Y%m%dT%H%M%SZ.db"


def back_up(office: Office, target: Path | None = None) -> Path:
    target = target or office.settings.backup_folder / office.clock().astimezone(UTC).strftime(_NAME)
    copy_to_file(office.db, target)
    return target


def back_up_if_due(office: Office) -> None:
    plan, folder = office.settings.operations, office.settings.backup_folder
    oldest_fresh = (office.clock() - timedelta(hours=plan.backup_every_hours)).astimezone(UTC).strftime(_NAME)
    taken = sorted(folder.glob("hesabu-[0-9]*T*Z.db"))
    if plan.backup_every_hours and not (taken and taken[-1].name > oldest_fresh):
        taken.append(back_up(office))
        for old in taken[: -plan.backups_kept]:
            old.unlink()


def restore(settings: Settings, backup: Path) -> Path | None:
    """Gives the place where the book that was there has been put aside."""
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with alone_on_sqlite(settings), tempfile.TemporaryDirectory(dir=settings.home, prefix=".restoring-") as folder:
        copy = Path(shutil.copyfile(backup, Path(folder) / DATABASE_FILE))
        copy.chmod(0o600)
        if (log := Path(f"{backup}-wal")).exists():  # a book that was put aside has its last commits there
            shutil.copyfile(log, f"{copy}-wal")
        with closing(Database(sqlite_url(copy))) as db:
            _make_ready(Office(settings, db), backup)
            if settings.database.url is not None:
                _copy_to_postgres(db, Database(url_of(settings)))
                return None
        aside = _put_aside(settings, "before-restore")
        copy.replace(settings.home / DATABASE_FILE)
        return aside


def move_to_postgres(settings: Settings, url: str) -> Path | None:
    if settings.database.url is not None:
        raise UserError("This installation is set to PostgreSQL already. Unset HESABU_DATABASE__URL for the move.")
    with closing(open_book(settings)) as db, alone_on_sqlite(settings):
        _copy_to_postgres(db, Database(postgres_url(url)))
        db.close()
        return _put_aside(settings, "before-move")  # so that nothing goes on writing to it


def _make_ready(office: Office, backup: Path) -> None:
    try:
        found = format_of(office.db)
    except DatabaseError:
        found = None
    if found is None:
        raise UserError(f"{backup} is not a backup of a Hesabu book.")
    migrate(office.db)
    if unsound := faults(office.db):
        raise UserError(f"{backup} is damaged, so nothing was restored: {unsound[0]}.")
    with office.clerk("cli") as clerk:
        _stop_what_may_have_run_since(clerk)


def _stop_what_may_have_run_since(clerk: Clerk) -> None:
    owners = restoring.void_cards(clerk.conn, clerk.now) | restoring.drop_unread_messages(clerk.conn, clerk.now)
    for person in filter(None, (people.find(clerk.conn, owner) for owner in sorted(owners))):
        clerk.tell(person, say("operations.restored"))
    restoring.revoke_ways_in(clerk.conn)
    clerk.trail.record("restore", payments_held=restoring.hold_payouts(clerk.conn))


def _copy_to_postgres(source: Database, target: Database) -> None:
    with closing(target):
        if not is_empty(target):
            raise UserError("That PostgreSQL database is not empty. Create a new one for the book.")
        copy_book(source, target)


def _put_aside(settings: Settings, why: str) -> Path | None:
    """The files are moved as they are, since a book that needs restoring may not open."""
    files = [file for end in ("", "-wal", "-shm") if (file := settings.home / f"{DATABASE_FILE}{end}").exists()]
    if not files:
        return None
    aside = Path(tempfile.mkdtemp(dir=settings.home, prefix=f"{why}-{datetime.now(UTC):%Y%m%d}-"))
    for file in files:
        file.replace(aside / file.name)
    return aside
