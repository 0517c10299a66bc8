"""Reading loans out of the book, whole: terms, repayments and adjustments."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, bindparam, select

from ledger.core_system import CoreBalance
from ledger.loan import Account, Adjustment, Loan, Repayment
from ledger.money import Money
from ledger.schedule import Charges, LateFee, Terms
from ledger.store.database import AnyRow, Reader
from ledger.store.lending.references import SAME_PAYMENT
from ledger.store.schema.book import adjustments, loans, repayments

PAGE = 500
CORE_BALANCE = TypeAdapter(CoreBalance)

_BY_ID = select(loans).where(loans.c.id == bindparam("id"))
_LOAN_ID = select(loans.c.loan_id).where(loans.c.id == bindparam("id"))
_OF_BORROWER = select(loans).where(loans.c.borrower == bindparam("borrower")).order_by(loans.c.id)
_EVENTS = [select(events).order_by(events.c.id) for events in (repayments, adjustments)]
_EVENTS_OF_ONE = [query.where(query.selected_columns.loan == bindparam("loans")) for query in _EVENTS]
_EVENTS_OF_MANY = [query.where(query.selected_columns.loan.in_(bindparam("loans"))) for query in _EVENTS]
_STANDING = select(repayments, loans.c.currency).join(loans).where(repayments.c.reversed_at.is_(None))
_WITH_REFERENCE = _STANDING.where(repayments.c.reference.in_(SAME_PAYMENT))


def get(db: Reader, loan: int) -> Loan:
    return _whole(db, db.execute(_BY_ID, {"id": loan}).all())[0]


def of_borrower(db: Reader, borrower: str) -> list[Loan]:
    """Oldest first."""
    return _whole(db, db.execute(_OF_BORROWER, {"borrower": borrower}).all())


def current(db: Reader, borrower: str) -> list[Loan]:
    """The borrower's open loans, or else their last one. A cancelled loan is their last only if they had no other."""
    rows = db.execute(_OF_BORROWER, {"borrower": borrower}).all()
    if open_rows := [row for row in rows if row.status == "open"]:
        return _whole(db, open_rows)
    return sorted(_whole(db, rows), key=lambda loan: not loan.last("cancellation"))[-1:]


def where(db: Reader, *conditions: ColumnElement[bool]) -> Iterator[Loan]:
    """A page at a time, so that a large book fits in memory."""
    after = 0
    while rows := db.execute(
        select(loans).where(loans.c.id > after, *conditions).order_by(loans.c.id).limit(PAGE)
    ).all():
        yield from _whole(db, rows)
        after = rows[-1].id


def repayments_with_reference(db: Reader, reference: str) -> list[Repayment]:
    """Those that stand: one, or the shares of a split payment. Any of a payment's codes finds it."""
    return [repayment_of(row, row.currency) for row in db.execute(_WITH_REFERENCE, {"reference": reference})]


def loan_id_of(db: Reader, loan: int) -> str | None:
    """The lender's own number."""
    return db.execute(_LOAN_ID, {"id": loan}).scalar()


def with_loan_id(db: Reader, loan_id: str) -> list[Loan]:
    return list(where(db, loans.c.loan_id.in_((loan_id, loan_id.upper()))))


def payer_of(db: Reader, receipt: int) -> str | None:
    return db.execute(select(loans.c.borrower).join(repayments).where(repayments.c.id == receipt)).scalar()


def booked_by(db: Reader, officer: str, limit: int, since: datetime | None = None) -> list[tuple[str, Repayment]]:
    """Those that stand, newest first, each with its borrower."""
    own = _STANDING.add_columns(loans.c.borrower).where(repayments.c.booked_by == officer)
    if since:
        own = own.where(repayments.c.booked_at >= since)
    rows = db.execute(own.order_by(repayments.c.booked_at.desc(), repayments.c.id.desc()).limit(limit))
    return [(row.borrower, repayment_of(row, row.currency)) for row in rows]


def terms_of(row: AnyRow) -> Terms:
    has_fee = row.late_fee_fixed is not None
    return Terms(
        principal=Money(row.principal, row.currency),
        annual_rate_percent=row.annual_rate_percent,
        interest_method=row.interest_method,
        instalments=row.instalments,
        frequency=row.frequency,
        disbursed_on=row.disbursed_on,
        first_due_on=row.first_due_on,
        round_to=row.round_to,
        grace_days=row.grace_days,
        late_fee=LateFee(row.late_fee_fixed, row.late_fee_percent, row.late_fee_cap) if has_fee else None,
        first_period=row.first_period,
        drops_cents=row.drops_cents,
        charges=Charges(row.processing_fee, row.insurance, row.tax),
        early_settlement=row.early_settlement,
        in_duplum=row.in_duplum,
    )


def repayment_of(row: AnyRow, currency: str) -> Repayment:
    return Repayment(
        id=row.id,
        loan=row.loan,
        amount=Money(row.amount, currency),
        advance=row.advance,
        on=row.paid_on,
        reference=row.reference,
        part=row.part,
        held_in=Account(row.account, row.holder),
        booked_by=row.booked_by,
        booked_at=row.booked_at,
        reversed_by=row.reversed_by,
        reversed_at=row.reversed_at,
        purpose=row.purpose,
    )


def _adjustment_of(row: AnyRow) -> Adjustment:
    return Adjustment(
        id=row.id,
        kind=row.kind,
        on=row.day,
        amount=row.amount,
        moved_to=row.moved_to,
        extra_instalments=row.extra_instalments,
        paused_periods=row.paused_periods,
        after_receipt=row.after_receipt,
        made_at=row.made_at,
        reversed_at=row.reversed_at,
    )


def _whole(db: Reader, rows: Sequence[AnyRow]) -> list[Loan]:
    currencies = {row.id: row.currency for row in rows}
    repaid: defaultdict[int, list[Repayment]] = defaultdict(list)
    adjusted: defaultdict[int, list[Adjustment]] = defaultdict(list)
    # A list costs a statement of its own each time, and a turn nearly always wants one loan.
    queries, ids = (_EVENTS_OF_ONE, rows[0].id) if len(rows) == 1 else (_EVENTS_OF_MANY, list(currencies))
    their_repayments, their_adjustments = (db.execute(query, {"loans": ids}).all() for query in queries)
    for row in their_repayments:
        repaid[row.loan].append(repayment_of(row, currencies[row.loan]))
    for row in their_adjustments:
        adjusted[row.loan].append(_adjustment_of(row))
    return [
        Loan(
            row.id,
            row.borrower,
            row.branch,
            terms_of(row),
            row.penalties_from,
            tuple(repaid[row.id]),
            tuple(adjusted[row.id]),
            loan_id=row.loan_id,
            product=row.product,
            replaces=row.replaces,
            core=row.core and CORE_BALANCE.validate_python(row.core | {"as_of": row.core_as_of}),
        )
        for row in rows
    ]
