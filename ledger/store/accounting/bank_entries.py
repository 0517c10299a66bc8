"""What staff have booked into or out of the bank account with no code. A statement knows it only by sum and day."""

from collections import defaultdict
from datetime import date
from typing import NamedTuple

from sqlalchemy import Text, cast, select

from ledger.journal import BANK
from ledger.money import Money
from ledger.store.database import Reader
from ledger.store.schema.book import journal, loans, repayments


class BankEntry(NamedTuple):
    kind: str  # of the journal's entry
    branch: str
    borrower: str | None  # None for a branch's cash
    on: date
    amount: Money  # below zero for money out


def without_a_code(db: Reader, currency: str) -> list[BankEntry]:
    """Cash that was banked, loans paid out, refunds and insurers' payments. What was undone is left out."""
    line = journal.c
    coded = select(cast(repayments.c.id, Text)).where(
        repayments.c.account == BANK.name, repayments.c.reference.is_not(None)
    )
    has_a_code = line.kind.in_(("repayment", "reversal", "confirmation")) & line.source.in_(coded)
    query = select(journal, loans.c.borrower).outerjoin(loans).order_by(line.id)
    standing = defaultdict[tuple[int | str, int], list[BankEntry]](list)
    for row in db.execute(query.where(line.account == BANK.name, line.currency == currency, ~has_a_code)):
        about = row.loan or row.source
        # A refund of what an insurer overpaid undoes nothing: the statement has both.
        if row.kind != "refund" and (undone := standing[about, -row.amount]):
            undone.pop()
        else:
            entry = BankEntry(row.kind, row.branch, row.borrower, row.day, Money(row.amount, currency))
            standing[about, row.amount].append(entry)
    return [entry for entries in standing.values() for entry in entries]
