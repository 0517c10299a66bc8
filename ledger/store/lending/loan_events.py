"""Changing a loan. Each change stores its event, folds the loan again, and posts the difference.

The caller holds the borrower's lock (`people.lock`), and read the loan after taking it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, insert, update

from ledger.journal import BRANCH, Entry, balances, difference
from ledger.loan import Account, Adjustment, Loan, Repayment
from ledger.payments import DISBURSING
from ledger.people import Person
from ledger.position import Position
from ledger.schedule import Terms
from ledger.store.accounting import journal, milestones
from ledger.store.database import Conflict, insert_once
from ledger.store.lending import disbursements
from ledger.store.numbering import numbered
from ledger.store.schema.book import adjustments, loans, repayments

_SUMMARISE = update(loans).where(loans.c.id == bindparam("loan"))


class NewLoan(NamedTuple):
    borrower: Person
    terms: Terms
    product: str | None = None
    paid_from: Account = BRANCH
    loan_id: str | None = None  # the lender's own number
    replaces: int | None = None  # the loan that this one tops up or corrects
    settles: int = 0  # minor units of a top-up that repay that loan, and so are not paid out
    posted_on: date | None = None  # a correction is posted on its own day, beside the cancellation


class Posting(NamedTuple):
    loan: Loan  # as it is afterwards
    entry: Entry


def disburse(conn: Connection, new_loans: Sequence[NewLoan], now: datetime) -> list[Loan]:
    if not new_loans:
        return []
    is_live = milestones.day_of(conn, "went_live") is not None
    # Never from before today: a loan that is loaded late may still be waiting for its past repayments.
    opened = [
        Loan(
            0,
            new.borrower.id,
            new.borrower.branch,
            new.terms,
            penalties_from=new.borrower.day_of(now) if is_live else None,
            loan_id=new.loan_id,
            product=new.product,
            replaces=new.replaces,
        )
        for new in new_loans
    ]
    rows = [_loan_row(loan) for loan in opened]
    ids = conn.scalars(insert(loans).returning(loans.c.id, sort_by_parameter_order=True), numbered(conn, loans, rows))
    opened = [replace(loan, id=id) for loan, id in zip(opened, ids, strict=True)]
    journal.post(conn, (disbursement_entry(loan, new) for loan, new in zip(opened, new_loans, strict=True)), now)
    return opened


def repay(conn: Connection, loan: Loan, repayment: Repayment) -> Posting:
    """The booked repayment, with its receipt number, is the last of the loan's."""
    number = insert_once(conn, repayments, *numbered(conn, repayments, [repayment_row(repayment)]))
    if number is None:
        raise Conflict(f"receipt {repayment.reference} is already booked")
    after = replace(loan, repayments=(*loan.repayments, replace(repayment, id=number)))
    funds = {repayment.held_in: repayment.amount.minor}
    return _refold(conn, loan, after, funds, "repayment", number, repayment.on, repayment.booked_at)


def reverse(conn: Connection, loan: Loan, repayment: Repayment, by: str, day: date, now: datetime) -> Posting:
    standing = update(repayments).where(repayments.c.id == repayment.id, repayments.c.reversed_at.is_(None))
    if not conn.execute(standing.values(reversed_by=by, reversed_at=now)).rowcount:
        raise Conflict(f"repayment {repayment.id} is already reversed")
    taken_back = replace(repayment, reversed_by=by, reversed_at=now)
    kept = tuple(taken_back if paid.id == repayment.id else paid for paid in loan.repayments)
    funds = {repayment.held_in: -repayment.amount.minor}
    return _refold(conn, loan, replace(loan, repayments=kept), funds, "reversal", repayment.id, day, now)


def adjust(
    conn: Connection, loan: Loan, change: Adjustment, reason: str, by: Person, now: datetime, source: Account = BRANCH
) -> Posting:
    """The stored adjustment is the last of the loan's.

    A cancellation puts the money back where it came from, and a refund is paid from `source`.
    """
    if loan.core and change.kind not in ("death_report", "death"):
        raise ValueError(f"a {change.kind} would have no effect on loan {loan.id}, which a core system keeps")
    change = replace(change, after_receipt=loan.newest_receipt, made_at=now)
    stored = insert(adjustments).values(**_adjustment_row(change), loan=loan.id, reason=reason, made_by=by.id)
    number = conn.execute(stored.returning(adjustments.c.id)).scalar_one()
    after = replace(loan, adjustments=(*loan.adjustments, replace(change, id=number)))
    funds = disbursements.paid_from(conn, loan.id) if change.kind == "cancellation" else {}
    if change.kind == "refund":
        funds = {source: -change.amount}
    return _refold(conn, loan, after, funds, change.kind, number, by.day_of(now), now)


def reverse_adjustment(conn: Connection, loan: Loan, change: Adjustment, by: Person, now: datetime) -> Posting:
    standing = update(adjustments).where(adjustments.c.id == change.id, adjustments.c.reversed_at.is_(None))
    if not conn.execute(standing.values(reversed_by=by.id, reversed_at=now)).rowcount:
        raise Conflict(f"adjustment {change.id} is already reversed")
    kept = tuple(replace(one, reversed_at=now) if one.id == change.id else one for one in loan.adjustments)
    lent = disbursements.paid_from(conn, loan.id) if change.kind == "cancellation" else {}
    after, funds = replace(loan, adjustments=kept), {account: -minor for account, minor in lent.items()}
    if change.kind == "refund":
        funds = {journal.account_behind(conn, loan.id, "refund", change.id): change.amount}
    return _refold(conn, loan, after, funds, f"{change.kind}_reversal", change.id, by.day_of(now), now)


def give_up_loan_id(conn: Connection, loan: Loan) -> None:
    """So that the lender's own number names only the loan that takes this one's place."""
    conn.execute(update(loans).where(loans.c.id == loan.id).values(loan_id=None))


def summary(position: Position) -> dict[str, Any]:
    """The columns of `loans` that repeat the fold."""
    oldest = position.oldest_unpaid
    return {
        "status": position.status,
        "paid": position.paid.minor,
        "principal_outstanding": position.principal_outstanding.minor,
        "oldest_unpaid_due_on": oldest.due_on if oldest else None,
    }


def repayment_row(repayment: Repayment) -> dict[str, Any]:
    return {
        "loan": repayment.loan,
        "amount": repayment.amount.minor,
        "advance": repayment.advance,
        "paid_on": repayment.on,
        "reference": repayment.reference,
        "part": repayment.part,
        "account": repayment.held_in.name,
        "holder": repayment.held_in.holder,
        "booked_by": repayment.booked_by,
        "booked_at": repayment.booked_at,
        "purpose": repayment.purpose,
    }


def _refold(
    conn: Connection,
    before: Loan,
    after: Loan,
    funds: Mapping[Account, int],
    kind: str,
    source: int,
    day: date,
    now: datetime,
) -> Posting:
    position = after.latest()
    lines = {**funds, **difference(before.latest(), position)}
    entry = Entry(kind, str(source), day, after.branch, after.currency, lines, after.id)
    journal.post(conn, [entry], now)
    conn.execute(_SUMMARISE, {"loan": after.id, **summary(position)})
    return Posting(after, entry)


def disbursement_entry(loan: Loan, new: NewLoan) -> Entry:
    lines = {account: minor for account, minor in balances(Position(loan.terms, (), None)).items() if minor}
    if new.settles:
        lines[DISBURSING] = -new.settles
    lines[new.paid_from] = lines.get(new.paid_from, 0) - (loan.terms.net_disbursed.minor - new.settles)
    day = new.posted_on or loan.terms.disbursed_on
    return Entry("disbursement", str(loan.id), day, loan.branch, loan.currency, lines, loan.id)


def _adjustment_row(change: Adjustment) -> dict[str, Any]:
    return {
        "kind": change.kind,
        "day": change.on,
        "amount": change.amount,
        "moved_to": change.moved_to,
        "extra_instalments": change.extra_instalments,
        "paused_periods": change.paused_periods,
        "after_receipt": change.after_receipt,
        "made_at": change.made_at,
    }


def _loan_row(loan: Loan) -> dict[str, Any]:
    terms, fee = loan.terms, loan.terms.late_fee
    return summary(loan.latest()) | {
        "borrower": loan.borrower,
        "branch": loan.branch,
        "currency": loan.currency,
        "principal": terms.principal.minor,
        "annual_rate_percent": terms.annual_rate_percent,
        "interest_method": terms.interest_method,
        "instalments": terms.instalments,
        "frequency": terms.frequency,
        "disbursed_on": terms.disbursed_on,
        "first_due_on": terms.first_due_on,
        "round_to": terms.round_to,
        "grace_days": terms.grace_days,
        "late_fee_fixed": fee and fee.fixed,
        "late_fee_percent": fee and fee.percent,
        "late_fee_cap": fee and fee.cap,
        "penalties_from": loan.penalties_from,
        "loan_id": loan.loan_id,
        "product": loan.product,
        "replaces": loan.replaces,
        "first_period": terms.first_period,
        "drops_cents": terms.drops_cents,
        "early_settlement": terms.early_settlement,
        "in_duplum": terms.in_duplum,
        **terms.charges._asdict(),
    }
