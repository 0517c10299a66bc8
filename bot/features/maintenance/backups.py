"""Backups. One is always a single SQLite file, whichever database it was taken from."""

import shutil
import tempfile
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

from sqlalchemy.exc import DatabaseError

from bot.core.context import AppContext
from bot.core.process_lock import alone_on_sqlite
from bot.core.unit_of_work import UnitOfWork
from config.errors import UserError
from config.replies import say
from config.settings import Settings
from ledger.store.auditing.verify import faults
from ledger.store.database import DATABASE_FILE, Database, postgres_url, sqlite_url, url_of
from ledger.store.identity import people
from ledger.store.maintenance import restoring
from ledger.store.maintenance.copying import copy_book, copy_to_file, is_empty
from ledger.store.maintenance.formats import format_of, migrate
from ledger.store.maintenance.opening import open_book

_NAME = "hesabu-%Y%m%dT%H%M%SZ.db"


def back_up(app: AppContext, target: Path | None = None) -> Path:
    target = target or app.settings.backup_folder / app.clock().astimezone(UTC).strftime(_NAME)
    copy_to_file(app.db, target)
    return target


def back_up_if_due(app: AppContext) -> None:
    plan, folder = app.settings.operations, app.settings.backup_folder
    oldest_fresh = (app.clock() - timedelta(hours=plan.backup_every_hours)).astimezone(UTC).strftime(_NAME)
    taken = sorted(folder.glob("hesabu-[0-9]*T*Z.db"))
    if plan.backup_every_hours and not (taken and taken[-1].name > oldest_fresh):
        taken.append(back_up(app))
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
            _make_ready(AppContext(settings, db), backup)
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


def _make_ready(app: AppContext, backup: Path) -> None:
    try:
        found = format_of(app.db)
    except DatabaseError:
        found = None
    if found is None:
        raise UserError(f"{backup} is not a backup of a Hesabu book.")
    migrate(app.db)
    if unsound := faults(app.db):
        raise UserError(f"{backup} is damaged, so nothing was restored: {unsound[0]}.")
    with app.unit_of_work("cli") as uow:
        _stop_what_may_have_run_since(uow)


def _stop_what_may_have_run_since(uow: UnitOfWork) -> None:
    owners = restoring.void_cards(uow.conn, uow.now) | restoring.drop_unread_messages(uow.conn, uow.now)
    for person in filter(None, (people.find(uow.conn, owner) for owner in sorted(owners))):
        uow.tell(person, say("operations.restored"))
    restoring.revoke_ways_in(uow.conn)
    uow.trail.record("restore", payments_held=restoring.hold_payouts(uow.conn))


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
