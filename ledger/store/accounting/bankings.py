"""Cash that a branch took to the bank. The journal is its only record."""

from datetime import date
from typing import NamedTuple

from sqlalchemy import func, select

from ledger.journal import BRANCH
from ledger.money import Money
from ledger.store.database import Reader
from ledger.store.schema.book import journal

BANKING, BANKING_REVERSAL = "banking", "banking_reversal"

_line = journal.c


class Banking(NamedTuple):
    source: str  # of its entry, and of the entry that reverses it
    branch: str
    on: date
    amount: Money


def of_branch(db: Reader, branch: str) -> list[Banking]:
    """Those that stand, oldest first."""
    keys = (_line.source, _line.branch, _line.currency)
    query = (
        select(*keys, func.min(_line.day), func.sum(_line.amount))
        .where(_line.account == BRANCH.name, _line.kind.in_((BANKING, BANKING_REVERSAL)), _line.branch == branch)
        .group_by(*keys)
        .having(func.sum(_line.amount) != 0)
        .order_by(func.min(_line.id))
    )
    return [
        Banking(source, branch, day, Money(-int(minor), currency))
        for source, branch, currency, day, minor in db.execute(query)
    ]


def not_banked(db: Reader, branch: str, currency: str) -> Money:
    """What officers have handed in and nobody has banked. The branch may have lent some of it since."""
    theirs = (_line.account == BRANCH.name, _line.branch == branch, _line.currency == currency)
    total = select(func.sum(_line.amount)).where(*theirs, _line.kind.in_(("hand_in", BANKING, BANKING_REVERSAL)))
    return Money(max(0, int(db.execute(total).scalar() or 0)), currency)
