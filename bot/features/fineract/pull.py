"""A pull of everything. Fineract cannot list what has changed, so every loan is listed and the totals are compared."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from typing import TypeVar

import httpx
import structlog

from bot.core.context import AppContext
from bot.features.fineract import copying, directory
from bot.features.fineract.copying import Reading
from bot.features.fineract.directory import Directory, holder_of
from bot.features.fineract.links import ACTOR
from bot.features.jobs import ScheduledJob
from bot.gateways.fineract.client import Fineract, FineractError, Unavailable, Unreadable
from bot.gateways.fineract.records import DISBURSED, ListedLoan
from ledger.store.fineract import copies
from ledger.store.fineract.copies import Copy
from ledger.store.identity import people

TRIES = 6  # of each read
CALLS_AT_ONCE = 4
LOANS_A_COMMIT = 50  # few enough that a message never waits long for the book
READ_WHOLE_EVERY = timedelta(days=1)  # some changes, such as a moved due date, leave the totals as they were

T = TypeVar("T")
LoansDone = Callable[[int, int], None]  # how many, and of how many

log = structlog.get_logger()


@dataclass
class Pulled:
    counts: Counter[str] = field(default_factory=Counter)
    remarks: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # each loan that could not be copied, and why


def pull(app: AppContext, *, every_loan: bool, progress: LoansDone = lambda done, total: None) -> Pulled:
    """Loans are committed as they come, and a pull that was cut short does not read them again."""
    fineract, listed_at = Fineract(app.settings.fineract, TRIES), app.clock()
    known = copies.by_fineract_id(app.db)
    found = _directory(fineract, known)
    with app.unit_of_work(ACTOR) as uow:
        registered = directory.register(uow, found)
        cut_short_from = copies.start_pull(uow.conn, listed_at)
    sizes = {"offices": found.offices, "staff": found.staff, "clients": found.clients, "groups": found.groups}
    pulled = Pulled(Counter({name: len(some) for name, some in sizes.items()}), registered.remarks)

    def is_current(loan: ListedLoan) -> bool:
        copy = known.get(loan.id)
        if not copy or copy.totals != loan.totals or not timedelta(0) <= listed_at - copy.read_at < READ_WHOLE_EVERY:
            return False
        is_resumed = cut_short_from is not None and copy.read_at >= cut_short_from
        return is_resumed or (not every_loan and loan.summary.total_outstanding is not None)

    borrowers = {loan.id: registered.borrowers.get(holder_of(loan)) for loan in found.loans}
    current = [loan for loan in found.loans if is_current(loan)]
    _mark_current(
        app, [known[loan.id].loan for loan in current if loan.summary.total_outstanding is not None], listed_at
    )
    done = len(current)
    progress(done, len(found.loans))
    for batch in read_loans(app, fineract, [loan for loan in found.loans if not is_current(loan)]):
        _copy_in(app, batch, borrowers, pulled)
        done += len(batch)
        progress(done, len(found.loans))
        if app.stopping.is_set():
            return pulled
    pulled.counts["loans"] = done - len(pulled.left_out)
    with app.unit_of_work(ACTOR) as uow:
        copies.finish_pull(uow.conn)
    return pulled


def read_loans(
    app: AppContext, fineract: Fineract, wanted: Sequence[ListedLoan]
) -> Iterator[list[tuple[ListedLoan, Reading | FineractError]]]:
    """A few at a time. One loan's own fault comes as a value, and an outage is raised."""
    with ThreadPoolExecutor(CALLS_AT_ONCE) as threads:
        for batch in _batches(wanted):
            yield list(zip(batch, threads.map(partial(_read, app, fineract), batch), strict=True))


def pull_on_schedule(app: AppContext) -> None:
    if not (app.settings.fineract.url and app.settings.fineract.sync_every_minutes):
        return
    try:
        pulled = pull(app, every_loan=False)
    except FineractError as error:
        log.warning("the pull from Fineract failed", why=error.reason)
        app.failures.note(ACTOR, error.reason)
    else:
        app.failures.note(ACTOR, None)
        app.failures.note("copying a loan from Fineract", next(iter(pulled.left_out), None))


def _directory(fineract: Fineract, known: dict[int, Copy]) -> Directory:
    """Loans first, so that each one's client is in the list that follows."""
    offices = list(fineract.offices())
    lent = {loan.id: loan for loan in fineract.loans() if loan.status in DISBURSED or loan.id in known}
    with ThreadPoolExecutor(CALLS_AT_ONCE) as threads:
        groups = list(threads.map(fineract.group, [group.id for group in fineract.groups()]))
    return Directory(offices, list(fineract.staff()), list(fineract.clients()), groups, list(lent.values()))


def _read(app: AppContext, fineract: Fineract, loan: ListedLoan) -> Reading | FineractError:
    try:
        return copying.read(app, fineract, loan.id)
    except FineractError as error:
        if isinstance(error, Unavailable) and error.status != httpx.codes.INTERNAL_SERVER_ERROR:
            raise
        return error


def _copy_in(
    app: AppContext,
    batch: Sequence[tuple[ListedLoan, Reading | FineractError]],
    borrowers: dict[int, str | None],
    pulled: Pulled,
) -> None:
    with app.unit_of_work(ACTOR) as uow:
        locked = people.lock(uow.conn, filter(None, (borrowers[loan.id] for loan, _ in batch)))
        changed = []
        for loan, reading in batch:
            try:
                if isinstance(reading, FineractError):
                    raise reading
                if (borrower := borrowers[loan.id]) is None:
                    raise Unreadable("its client or their office is not among those that Fineract lists")
                if copying.copy_in(uow, locked[borrower], reading):
                    changed.append(loan.id)
            except FineractError as error:
                pulled.left_out.append(f"Loan {loan.account_no or loan.id} was not copied: {error.reason}.")
        if changed:
            uow.trail.record("fineract_pull", loans=changed)
    pulled.counts["changed"] += len(changed)


def _mark_current(app: AppContext, numbers: list[int], as_of: datetime) -> None:
    for batch in _batches(numbers):
        with app.db.transaction() as conn:
            copies.mark_current(conn, batch, as_of)


def _batches(items: Sequence[T]) -> Iterator[Sequence[T]]:
    return (items[start : start + LOANS_A_COMMIT] for start in range(0, len(items), LOANS_A_COMMIT))


JOB = ScheduledJob(
    "fineract pull", lambda settings: settings.fineract.sync_every_minutes * 60 or 3600, pull_on_schedule
)
