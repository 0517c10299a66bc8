"""Members' savings as they stood when the book took over."""

from collections.abc import Iterable
from datetime import date, datetime
from typing import NamedTuple

from sqlalchemy import Connection

from ledger.deposits import OPENING, savings_of
from ledger.journal import BRANCH, Entry
from ledger.money import Money
from ledger.people import Person
from ledger.store.accounting import journal


class SavingsRow(NamedTuple):
    row: int
    member: Person
    balance: Money


def bring_forward(
    conn: Connection, rows: Iterable[SavingsRow], as_of: date | None, now: datetime
) -> tuple[list[Money], list[str]]:
    """Once for each member. Gives the sums that were posted, and the differences that were not."""
    entries, differences = [], []
    for row, member, stated in rows:
        account, day = savings_of(member.id), as_of or member.day_of(now)
        lacking = stated + journal.balance(conn, account, stated.currency, until=day)
        if not lacking:
            continue
        sources = journal.sources(conn, account)
        # Without the sheet's day, nothing tells whether its figure holds the deposits that the book has.
        can_open = OPENING not in sources and lacking.minor > 0
        if can_open and (as_of or not sources):
            lines = {BRANCH: lacking.minor, account: -lacking.minor}
            entries.append(Entry(OPENING, OPENING, day, member.branch, stated.currency, lines))
        else:
            differences.append(
                f"Row {row}: {member} has {stated} savings in the sheet and {stated - lacking} in the book."
                + " To bring the rest forward, give the sheet's day with --as-of." * can_open
            )
    journal.post(conn, entries, now)
    return [Money(entry.lines[BRANCH], entry.currency) for entry in entries], differences
