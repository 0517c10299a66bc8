"""What goes into a branch's digest, and which digests have been sent."""

from collections.abc import Collection, Iterator
from datetime import date, datetime

from sqlalchemy import ColumnElement, Connection, and_, delete, exists, func, or_, select, union

from ledger.deposits import Deposit
from ledger.loan import Loan, Repayment
from ledger.payments import DISBURSING, SPENT, Payment
from ledger.store.database import AnyRow, Reader, upsert
from ledger.store.gateways import payments as stored_payments
from ledger.store.lending import deposits as stored_deposits
from ledger.store.lending import loans as stored_loans
from ledger.store.lending import rounds
from ledger.store.lending.imports import IMPORTER
from ledger.store.lending.rounds import Booking
from ledger.store.schema.book import adjustments, loans, payments, repayments
from ledger.store.schema.conversation import outbox
from ledger.store.schema.people import accounts, people
from ledger.store.schema.routine import deposits, digests


def reserve(conn: Connection, branch: str, day: date, through: datetime) -> bool:
    """True for the one caller who is to send it."""
    row = upsert(conn, digests).values(branch=branch, day=day, through=through)
    return conn.scalar(row.on_conflict_do_nothing().returning(digests.c.day)) is not None


def forget_after(conn: Connection, branch: str, day: date) -> None:
    conn.execute(delete(digests).where(digests.c.branch == branch, digests.c.day > day))


def last_day(db: Reader, branch: str) -> date | None:
    return db.execute(select(func.max(digests.c.day)).where(digests.c.branch == branch)).scalar()


def last_through(db: Reader, branch: str, before: date) -> datetime | None:
    earlier = (digests.c.branch == branch, digests.c.day < before)
    return db.execute(select(func.max(digests.c.through)).where(*earlier)).scalar()


def was_collected(repayment: Repayment) -> bool:
    return repayment.stands and repayment.booked_by != IMPORTER and repayment.held_in != DISBURSING


def loans_due_or_paid(db: Reader, branch: str, day: date) -> Iterator[Loan]:
    """Those that had something due on `day`, or have been paid on since."""
    due = select(loans.c.id).where(loans.c.branch == branch, loans.c.oldest_unpaid_due_on <= day)
    paid = select(repayments.c.loan).where(repayments.c.paid_on >= day, repayments.c.booked_by != IMPORTER)
    numbers = sorted(db.execute(union(due, paid)).scalars())
    for first in range(0, len(numbers), stored_loans.PAGE):
        page = stored_loans.where(db, loans.c.id.in_(numbers[first : first + stored_loans.PAGE]))
        yield from (loan for loan in page if loan.branch == branch)


def bookings(db: Reader, branch: str, since: datetime) -> list[Booking]:
    """By staff, and still standing."""
    by_staff = repayments.c.booked_by.in_(select(people.c.id).where(people.c.role != "borrower"))
    recent = (repayments.c.booked_at >= since, repayments.c.reversed_at.is_(None))
    return rounds.bookings(db, loans.c.branch == branch, by_staff, *recent)


def reversals(db: Reader, branch: str, since: datetime) -> list[Booking]:
    return rounds.bookings(db, loans.c.branch == branch, repayments.c.reversed_at >= since)


def reversed_deposits(db: Reader, branch: str, since: datetime) -> list[Deposit]:
    return stored_deposits.where(db, deposits.c.reversed_at >= since, _of_a_member_in(branch))


def withdrawals(db: Reader, branch: str, since: datetime) -> list[Deposit]:
    standing = (deposits.c.kind == "withdrawal", deposits.c.reversed_at.is_(None))
    return stored_deposits.where(db, deposits.c.booked_at >= since, *standing, _of_a_member_in(branch))


def _of_a_member_in(branch: str) -> ColumnElement[bool]:
    return exists().where(people.c.id == deposits.c.borrower, people.c.branch == branch)


def payouts(db: Reader, branch: str, since: datetime) -> list[Payment]:
    """Money that left or may have, new loans included."""
    row = payments.c
    return stored_payments.where(db, row.branch == branch, row.ordered_at >= since, row.state.in_(SPENT))


def loan_changes(db: Reader, branch: str, since: datetime, kinds: Collection[str]) -> list[AnyRow]:
    """Rows of `adjustments` that were made or reversed, each with its loan's borrower."""
    row = adjustments.c
    recent = or_(row.made_at >= since, row.reversed_at >= since)
    changes = select(adjustments, loans.c.borrower).join(loans).where(loans.c.branch == branch, row.kind.in_(kinds))
    return list(db.execute(changes.where(recent).order_by(row.id)))


def receipts_unreached(db: Reader, branch: str, since: datetime) -> list[tuple[str, int]]:
    """Borrowers, with how many of their receipts no channel has taken or is likely to."""
    message = outbox.c
    has_a_way = exists().where(accounts.c.person == message.lane, accounts.c.reachable)
    is_stuck = or_(
        message.state.in_(("parked", "failed")), and_(message.state == "pending", or_(~has_a_way, message.attempts > 1))
    )
    receipts = (message.queued_at >= since, message.payload["purpose"].as_string() == "receipt", is_stuck)
    query = select(message.lane, func.count()).join(people, people.c.id == message.lane)
    rows = db.execute(query.where(people.c.branch == branch, *receipts).group_by(message.lane).order_by(message.lane))
    return [(borrower, count) for borrower, count in rows]
