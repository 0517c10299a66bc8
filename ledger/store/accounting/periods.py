"""Closing a period."""

from datetime import date, timedelta

from sqlalchemy import Connection, insert, select

from ledger.store.accounting import milestones, standings
from ledger.store.accounting.standings import BRANCH_THEN, OFFICER_THEN, Scope
from ledger.store.schema.book import journal, loans
from ledger.store.schema.periods import closed_loans


def close(conn: Connection, last_day: date) -> None:
    """From now on `journal.post` keeps out of the period. The caller holds the whole book."""
    closed_through = milestones.day_of(conn, "closed_through")
    first_day = closed_through + timedelta(days=1) if closed_through else date.min
    moved = loans.c.id.in_(select(journal.c.loan).where(journal.c.day.between(first_day, last_day)))
    whose = select(loans.c.id, BRANCH_THEN, OFFICER_THEN).select_from(standings.with_officers(last_day)).where(moved)
    kept: dict[int, tuple[object, ...]] = {
        loan: (branch, officer, 0, None, 0) for loan, branch, officer in conn.execute(whose)
    }
    for one in standings.on(conn, Scope(), last_day):
        kept[one.loan] = (one.branch, one.officer, one.principal_outstanding, one.oldest_unpaid_due_on, one.overdue)
    names = ("branch", "officer", "principal_outstanding", "oldest_unpaid_due_on", "overdue")
    rows = [
        dict(zip(names, values, strict=True), loan=loan, first_day=first_day, last_day=last_day)
        for loan, values in kept.items()
    ]
    if rows:
        conn.execute(insert(closed_loans), rows)
    milestones.mark(conn, "closed_through", last_day)
