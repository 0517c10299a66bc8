"""Checking that the audit log is whole, the journal balances, and the loans and savings agree with it."""

from collections.abc import Iterator
from itertools import islice

from sqlalchemy import Connection, func, select, union_all

from ledger.deposits import OPENING, SAVINGS
from ledger.journal import balances
from ledger.loan import Loan
from ledger.store.auditing import audit
from ledger.store.database import Database
from ledger.store.lending import loan_events, loans
from ledger.store.schema import book
from ledger.store.schema.routine import deposits

MOST_FAULTS_NAMED = 20


def faults(db: Database) -> list[str]:
    with db.snapshot() as snapshot:
        return list(islice(_faults(snapshot), MOST_FAULTS_NAMED))


def _faults(snapshot: Connection) -> Iterator[str]:
    if broken := audit.first_break(snapshot):
        yield broken
    line = book.journal.c
    unbalanced = select(func.min(line.id)).group_by(line.entry, line.currency).having(func.sum(line.amount) != 0)
    for first_line in snapshot.scalars(unbalanced):
        yield f"the journal entry that starts at line {first_line} does not balance"
    every_loan = loans.where(snapshot)
    while page := list(islice(every_loan, loans.PAGE)):
        yield from _disagreements(snapshot, page)
    yield from _savings_faults(snapshot)


def _savings_faults(snapshot: Connection) -> Iterator[str]:
    """Beside an opening balance, savings are the deposits, less the withdrawals and the offsets."""
    line, saved, paid = book.journal.c, deposits.c, book.repayments.c
    moves = union_all(
        select(line.holder.label("member"), line.amount).where(line.account == SAVINGS, line.kind != OPENING),
        select(saved.borrower, saved.amount).where(saved.kind == "savings", saved.reversed_at.is_(None)),
        select(saved.borrower, -saved.amount).where(saved.kind == "withdrawal", saved.reversed_at.is_(None)),
        select(paid.holder, -paid.amount).where(paid.account == SAVINGS, paid.reversed_at.is_(None)),
    ).subquery()
    for member in snapshot.scalars(
        select(moves.c.member).group_by(moves.c.member).having(func.sum(moves.c.amount) != 0)
    ):
        yield f"the savings of {member} disagree with the journal"


def _disagreements(snapshot: Connection, page: list[Loan]) -> Iterator[str]:
    line, first, last = book.journal.c, page[0].id, page[-1].id
    sums = select(line.loan, line.account, func.sum(line.amount)).where(line.loan.between(first, last))
    posted = {
        (loan, account): total for loan, account, total in snapshot.execute(sums.group_by(line.loan, line.account))
    }
    rows = {
        row["id"]: row
        for row in snapshot.execute(select(book.loans).where(book.loans.c.id.between(first, last))).mappings()
    }
    for loan in page:
        position = loan.latest()
        expected = balances(position).items()
        if wrong := [account.name for account, minor in expected if posted.get((loan.id, account.name), 0) != minor]:
            yield f"loan {loan.id} of borrower {loan.borrower} disagrees with the journal on {', '.join(wrong)}"
        elif any(rows[loan.id][name] != value for name, value in loan_events.summary(position).items()):
            yield f"the stored summary of loan {loan.id} of borrower {loan.borrower} disagrees with its repayments"
