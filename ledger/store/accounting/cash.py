"""What an officer holds: every repayment and deposit that they took, until it is handed in or its code confirmed."""

from datetime import date, datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, func, select

from ledger.journal import cash_of
from ledger.money import Money
from ledger.people import Person
from ledger.store.accounting import journal
from ledger.store.database import Reader
from ledger.store.lending import deposits
from ledger.store.schema import book, routine

MOST_LINES_READ = 5000

_line = book.journal.c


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
    total = select(func.sum(_line.amount)).where(*_hand_ins_of(officer), _line.posted_at >= since)
    return Money(-int(db.execute(total).scalar() or 0), officer.country.currency)


def last_hand_in(db: Reader, officer: Person) -> HandedIn | None:
    """Of those that stand. Each undo took back the newest that stood then."""
    undone = 0
    hand_ins = select(_line.id, _line.day, _line.amount).where(*_hand_ins_of(officer))
    for number, day, minor in db.execute(hand_ins.order_by(_line.id.desc()).limit(MOST_LINES_READ)):
        undone += 1 if minor > 0 else -1
        if undone < 0:
            return HandedIn(number, day, Money(-minor, officer.country.currency))
    return None


def was_counted(db: Reader, officer: Person, source: str) -> bool:
    """Whether a hand-in that stands came after this receipt, and so may have held its cash."""
    its = (*_on_account_of(officer), _line.source == source, _line.kind != "hand_in")
    taken, last = db.execute(select(func.min(_line.id)).where(*its)).scalar(), last_hand_in(db, officer)
    return taken is not None and last is not None and last.line > taken


def _takings(db: Reader, officer: Person) -> list[Taking]:
    """Newest first, without those that were reversed or confirmed since."""
    theirs = select(_line.source, _line.day, _line.amount).where(*_on_account_of(officer), _line.kind != "hand_in")
    left: dict[str, tuple[date, int]] = {}
    for source, day, amount in db.execute(theirs.order_by(_line.id.desc()).limit(MOST_LINES_READ)):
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


def _on_account_of(officer: Person) -> list[ColumnElement[bool]]:
    account = cash_of(officer.id)
    return [_line.account == account.name, _line.holder == account.holder]


def _hand_ins_of(officer: Person) -> list[ColumnElement[bool]]:
    """With the lines that undid any."""
    return [*_on_account_of(officer), _line.currency == officer.country.currency, _line.kind == "hand_in"]
