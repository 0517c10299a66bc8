"""Loading many loans and their past at once."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, insert, select, update

from ledger.journal import Entry, balances
from ledger.loan import Loan, Repayment
from ledger.position import Position
from ledger.schedule import Terms
from ledger.store.accounting import journal
from ledger.store.database import Reader
from ledger.store.lending import loan_events
from ledger.store.lending.loans import terms_of
from ledger.store.numbering import numbered
from ledger.store.schema.book import loans, repayments
from ledger.store.schema.imports import imported_loans
from ledger.store.schema.references import reference_pairs

IMPORTER = "import"  # who booked a past repayment
BROUGHT_FORWARD = "B/F-"  # starts the reference of the one repayment that stands for all that was paid so far


class KnownLoan(NamedTuple):
    id: int
    borrower: str
    terms: Terms
    loan_id: str | None  # the lender's own number


def known_loans(db: Reader) -> Iterator[KnownLoan]:
    rows = db.execute(select(loans).order_by(loans.c.id))
    return (KnownLoan(row.id, row.borrower, terms_of(row), row.loan_id) for row in rows)


def standing_references(db: Reader) -> set[str]:
    """With the other codes of the same payments."""
    standing = repayments.c.reversed_at.is_(None), repayments.c.reference.is_not(None)
    booked = select(repayments.c.reference).where(*standing)
    others = select(reference_pairs.c.other).where(reference_pairs.c.code.in_(booked))
    return set(db.execute(booked.union(others)).scalars())


def mark_imported(conn: Connection, marks: Sequence[tuple[int, bool]]) -> None:
    """Each is a loan, and whether the sheet gave its grace."""
    if marks:
        conn.execute(insert(imported_loans), [dict(zip(imported_loans.c.keys(), mark, strict=True)) for mark in marks])


def give_loan_ids(conn: Connection, loan_ids: Mapping[int, str]) -> None:
    if loan_ids:
        rows = [{"loan": loan, "loan_id": loan_id} for loan, loan_id in loan_ids.items()]
        conn.execute(update(loans).where(loans.c.id == bindparam("loan")), rows)


def repay_many(conn: Connection, pasts: Sequence[tuple[Loan, Sequence[Repayment]]], now: datetime) -> None:
    """`loan_events.repay` for each, oldest first. A loan is folded only once if all of them follow its last event."""
    adding_on = []
    for loan, past in pasts:
        in_order = sorted(past, key=lambda paid: paid.on)
        if in_order and not loan.adjustments and all(paid.on <= in_order[0].on for paid in loan.repayments):
            adding_on.append((loan, in_order))
            continue
        for paid in in_order:
            loan = loan_events.repay(conn, loan, paid).loan
    if not adding_on:
        return
    rows = numbered(conn, repayments, [loan_events.repayment_row(paid) for _, past in adding_on for paid in past])
    numbers = iter(
        conn.scalars(insert(repayments).returning(repayments.c.id, sort_by_parameter_order=True), rows).all()
    )
    entries, summaries = [], []
    for loan, past in adding_on:
        position = loan.latest()
        entries += [_allocated(loan, position, replace(paid, id=next(numbers))) for paid in past]
        summaries.append({"loan": loan.id, **loan_events.summary(position)})
    journal.post(conn, entries, now)
    conn.execute(update(loans).where(loans.c.id == bindparam("loan")), summaries)


def _allocated(loan: Loan, position: Position, paid: Repayment) -> Entry:
    """Moves `position` on by this repayment, and gives its entry."""
    before = balances(position)
    position.advance_to(paid.on)
    position.allocate(paid.amount.minor)
    lines = {account: balance - before[account] for account, balance in balances(position).items()}
    lines[paid.held_in] = paid.amount.minor
    return Entry("repayment", str(paid.id), paid.on, loan.branch, loan.currency, lines, loan.id)
