"""Backups. One is always a single SQLite file, whichever database it was taken from."""

import shutil
import tempfile
from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, replace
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
from ledger.store.maintenance.work_folders import remove_abandoned, work_folder

CLOCKS_DIFFER_BY = timedelta(minutes=5)


@dataclass(frozen=True, slots=True)
class Restored:
    kept_until: datetime | None  # whatever was entered later is gone
    next_receipt: int
    aside: Path | None = None  # where the book that was there has been put


def back_up(app: AppContext, target: Path | None = None) -> Path:
    target = target or app.settings.backup_folder / _name(app.clock())
    copy_to_file(app.db, target)
    return target


def back_up_if_due(app: AppContext) -> None:
    """A file that is dated in the future is left alone: either its clock or this one is wrong."""
    plan, folder, now = app.settings.operations, app.settings.backup_folder, app.clock()
    for parent in (folder, app.settings.home):
        remove_abandoned(parent)
    taken = sorted(file for file in folder.glob("hesabu-[0-9]*T*Z.db") if file.name <= _name(now + CLOCKS_DIFFER_BY))
    is_fresh = taken and taken[-1].name > _name(now - timedelta(hours=plan.backup_every_hours))
    if plan.backup_every_hours and not is_fresh:
        taken.append(back_up(app))
        for old in taken[: -plan.backups_kept]:
            old.unlink()


def restore(settings: Settings, backup: Path) -> Restored:
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with alone_on_sqlite(settings), work_folder(settings.home) as folder:
        known = _numbers_in_use(settings.home / DATABASE_FILE, folder)
        copy = _copy_with_its_log(backup, folder / DATABASE_FILE)
        with closing(Database(sqlite_url(copy))) as db:
            restored = _make_ready(AppContext(settings, db), backup, known)
            if settings.database.url is not None:
                _copy_to_postgres(db, Database(url_of(settings)))
                return restored
        aside = _put_aside(settings, "before-restore")
        copy.replace(settings.home / DATABASE_FILE)
        return replace(restored, aside=aside)


def move_to_postgres(settings: Settings, url: str) -> Path | None:
    if settings.database.url is not None:
        raise UserError("This installation is set to PostgreSQL already. Unset HESABU_DATABASE__URL for the move.")
    with closing(open_book(settings)) as db, alone_on_sqlite(settings):
        _copy_to_postgres(db, Database(postgres_url(url)))
        db.close()
        return _put_aside(settings, "before-move")  # so that nothing goes on writing to it


def _name(moment: datetime) -> str:
    return f"hesabu-{moment.astimezone(UTC):%Y%m%dT%H%M%S}Z.db"


def _copy_with_its_log(book: Path, copy: Path) -> Path:
    shutil.copyfile(book, copy)
    copy.chmod(0o600)
    if (log := Path(f"{book}-wal")).exists():  # a book that was killed or put aside has its last commits there
        shutil.copyfile(log, f"{copy}-wal")
    return copy


def _numbers_in_use(book: Path, folder: Path) -> dict[str, int]:
    """From a copy, since opening a damaged book can change it."""
    with suppress(OSError, DatabaseError), tempfile.TemporaryDirectory(dir=folder) as own:
        copy = _copy_with_its_log(book, Path(own) / DATABASE_FILE)
        with closing(Database(sqlite_url(copy))) as db:
            return restoring.highest_numbers(db)
    return {}


def _make_ready(app: AppContext, backup: Path, known: Mapping[str, int]) -> Restored:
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
        kept_until = restoring.last_entry_at(uow.conn)
        next_receipt = restoring.skip_lost_numbers(uow.conn, uow.now - (kept_until or uow.now), known)
        if kept_until:
            _tell_what_is_gone(uow, kept_until, next_receipt)
        _stop_what_may_have_run_since(uow)
    return Restored(kept_until, next_receipt)


def _tell_what_is_gone(uow: UnitOfWork, kept_until: datetime, next_receipt: int) -> None:
    receipts = {"last": restoring.last_receipt(uow.conn), "next": next_receipt}
    for person in people.staff(uow.conn):
        if person.is_active and person.role in ("supervisor", "admin"):
            local = kept_until.astimezone(person.country.zone)
            uow.tell(person, say("operations.entries_gone", day=local.date(), time=f"{local:%H:%M}", **receipts))


def _stop_what_may_have_run_since(uow: UnitOfWork) -> None:
    owners = restoring.void_cards(uow.conn, uow.now) | restoring.drop_unread_messages(uow.conn, uow.now)
    for person in filter(None, (people.find(uow.conn, owner) for owner in sorted(owners))):
        uow.tell(person, say("operations.restored"))
    restoring.revoke_credentials_and_invites(uow.conn)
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
