"""What an officer holds: every repayment and deposit that they took, until it is handed in or its code confirmed."""

from datetime import date, datetime
from typing import NamedTuple

from sqlalchemy import func, select

from ledger.journal import cash_of
from ledger.money import Money
from ledger.people import Person
from ledger.store.accounting import journal
from ledger.store.database import Reader
from ledger.store.lending import deposits
from ledger.store.schema import book, routine

MOST_LINES_AGED = 5000


class Taking(NamedTuple):
    on: date
    amount: int  # minor units
    reference: str | None


class Holding(NamedTuple):
    amount: Money
    since: date | None  # the day of the oldest money in it; a hand-in is taken to clear the oldest first
    unconfirmed: list[Taking]  # booked since then under a code that no gateway or statement has confirmed


class HandedIn(NamedTuple):
    line: int  # of the journal
    on: date
    amount: Money


def held_by(db: Reader, officer: Person) -> Money:
    return journal.balance(db, cash_of(officer.id), officer.country.currency)


def holding(db: Reader, officer: Person) -> Holding:
    held, takings = held_by(db, officer), []
    left = held.minor
    for taking in _takings(db, officer) if left > 0 else ():
        takings.append(taking)
        left -= taking.amount
        if left <= 0:
            break
    since = min((taking.on for taking in takings), default=None)
    return Holding(held, since, [taking for taking in reversed(takings) if taking.reference])


def handed_in(db: Reader, officer: Person, since: datetime) -> Money:
    line, account = book.journal.c, cash_of(officer.id)
    theirs = (line.account == account.name, line.holder == account.holder, line.currency == officer.country.currency)
    total = select(func.sum(line.amount)).where(*theirs, line.kind == "hand_in", line.posted_at >= since)
    return Money(-int(db.execute(total).scalar() or 0), officer.country.currency)


def last_hand_in(db: Reader, officer: Person) -> HandedIn | None:
    """Of those that stand. Each undo took back the newest that stood then."""
    line, account, undone = book.journal.c, cash_of(officer.id), 0
    theirs = (line.account == account.name, line.holder == account.holder, line.currency == officer.country.currency)
    hand_ins = select(line.id, line.day, line.amount).where(*theirs, line.kind == "hand_in")
    for number, day, minor in db.execute(hand_ins.order_by(line.id.desc()).limit(MOST_LINES_AGED)):
        undone += 1 if minor > 0 else -1
        if undone < 0:
            return HandedIn(number, day, Money(-minor, officer.country.currency))
    return None


def was_counted(db: Reader, officer: Person, source: str) -> bool:
    """Whether a hand-in that stands came after this receipt, and so may have held its cash."""
    line, account = book.journal.c, cash_of(officer.id)
    its = (line.account == account.name, line.holder == account.holder, line.source == source, line.kind != "hand_in")
    taken, last = db.execute(select(func.min(line.id)).where(*its)).scalar(), last_hand_in(db, officer)
    return taken is not None and last is not None and last.line > taken


def _takings(db: Reader, officer: Person) -> list[Taking]:
    """Newest first, without those that were reversed or confirmed since."""
    line, account = book.journal.c, cash_of(officer.id)
    theirs = select(line.source, line.day, line.amount).where(
        line.account == account.name, line.holder == account.holder, line.kind != "hand_in"
    )
    left: dict[str, tuple[date, int]] = {}
    for source, day, amount in db.execute(theirs.order_by(line.id.desc()).limit(MOST_LINES_AGED)):
        left[source] = day, amount + left.get(source, (day, 0))[1]
    held = {source: taken for source, taken in left.items() if taken[1] > 0}
    paid = book.repayments.c
    coded = select(paid.id, paid.reference).where(paid.id.in_([int(source) for source in held if source.isdigit()]))
    codes = {str(number): reference for number, reference in db.execute(coded)}
    saved = deposits.where(
        db, routine.deposits.c.id.in_([int(source[1:]) for source in held if source.startswith("D")])
    )
    codes |= {deposit.number: deposit.reference for deposit in saved}
    return [Taking(day, amount, codes.get(source)) for source, (day, amount) in held.items()]
