"""This book's copy of each of Fineract's loans. The caller of a change holds the borrower's lock."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date, datetime
from itertools import pairwise
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from ledger.journal import Entry, balances, difference
from ledger.loan import Account, Loan, Repayment
from ledger.store.accounting import journal
from ledger.store.database import Reader, insert_once, upsert
from ledger.store.lending import loan_events
from ledger.store.lending.loans import CORE_BALANCE
from ledger.store.numbering import numbered
from ledger.store.schema.book import loans, repayments
from ledger.store.schema.fineract import fineract_loans, fineract_pull

FINERACT = Account("fineract")  # the other side of whatever was done there, and not in this book
TERMS_READ = ("annual_rate_percent", "interest_method", "instalments", "frequency", "disbursed_on", "first_due_on")

_row = fineract_loans.c
_FINERACT_ID = select(_row.fineract_id).where(_row.loan == bindparam("loan"))
_CHANGE = update(loans).where(loans.c.id == bindparam("loan"))
_BOOK = insert(repayments).returning(repayments.c.id, sort_by_parameter_order=True)


class Copy(NamedTuple):
    loan: int
    fineract_id: int
    totals: str
    read_at: datetime


def by_fineract_id(db: Reader, among: Collection[int] | None = None) -> dict[int, Copy]:
    query = select(fineract_loans) if among is None else select(fineract_loans).where(_row.fineract_id.in_(among))
    return {row.fineract_id: Copy(*row) for row in db.execute(query)}


def fineract_id_of(db: Reader, loan: int) -> int | None:
    return db.execute(_FINERACT_ID, {"loan": loan}).scalar()


def save(conn: Connection, copies: Sequence[Copy]) -> None:
    if copies:
        adding = upsert(conn, fineract_loans)
        news = {"totals": adding.excluded.totals, "read_at": adding.excluded.read_at}
        saving = adding.on_conflict_do_update(index_elements=["loan"], set_=news)
        conn.execute(saving, [copy._asdict() for copy in copies])


def mark_current(conn: Connection, numbers: Sequence[int], as_of: datetime) -> None:
    """Fineract still gave the same balance at this moment."""
    if numbers:
        conn.execute(_CHANGE, [{"loan": number, "core_as_of": as_of} for number in numbers])


def restate(
    conn: Connection, before: Loan, read: Loan, arrived: Sequence[Repayment], today: date, now: datetime
) -> tuple[Loan, list[Entry]]:
    """`read` is the loan with Fineract's terms and balance, and `arrived` the repayments that were entered there.

    Each of those gets an entry on its own day. What else has changed, such as a write-off, gets one today.
    """
    assert read.core is not None
    rows = [loan_events.repayment_row(paid) for paid in arrived]
    numbers = conn.scalars(_BOOK, numbered(conn, repayments, rows)).all() if rows else []
    booked = tuple(replace(paid, id=number) for paid, number in zip(arrived, numbers, strict=True))
    steps = [replace(read, repayments=read.repayments + booked[:count]) for count in range(len(booked) + 1)]
    positions = [step.latest() for step in steps]

    rest = difference(before.latest(), positions[0])
    entries = [_against_fineract("restatement", read, rest, today)] if rest else []
    for paid, change in zip(booked, pairwise(positions), strict=True):
        lines = {paid.held_in: paid.amount.minor, **difference(*change)}
        entries.append(Entry("repayment", str(paid.id), paid.on, read.branch, read.currency, lines, read.id))
    journal.post(conn, entries, now)

    values = {name: getattr(read.terms, name) for name in TERMS_READ} | {
        "principal": read.terms.principal.minor,
        "penalties_from": read.terms.disbursed_on,  # so that `go-live` gives it no product's late fee
        "core": CORE_BALANCE.dump_python(read.core, mode="json", exclude={"as_of"}),
        "core_as_of": read.core.as_of,
    }
    conn.execute(_CHANGE, {"loan": read.id, **values, **loan_events.summary(positions[-1])})
    return steps[-1], entries


def transfer(conn: Connection, loan: Loan, branch: str, today: date, now: datetime) -> None:
    """Its borrower has moved to another office."""
    held = balances(loan.latest())
    leaving = _against_fineract("transfer", loan, {account: -minor for account, minor in held.items()}, today)
    journal.post(conn, [leaving, _against_fineract("transfer", replace(loan, branch=branch), held, today)], now)
    conn.execute(_CHANGE, {"loan": loan.id, "branch": branch})


def start_pull(conn: Connection, now: datetime) -> datetime | None:
    """Gives the start of an earlier pull that did not finish."""
    is_first = insert_once(conn, fineract_pull, {"id": 1, "started_at": now}) is not None
    return None if is_first else conn.scalar(select(fineract_pull.c.started_at))


def finish_pull(conn: Connection) -> None:
    conn.execute(delete(fineract_pull))


def _against_fineract(kind: str, loan: Loan, lines: dict[Account, int], day: date) -> Entry:
    balanced = {**lines, FINERACT: -sum(lines.values())}
    return Entry(kind, str(loan.id), day, loan.branch, loan.currency, balanced, loan.id)
