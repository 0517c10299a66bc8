"""Loans and payments as the command line and the API show them: decimal strings, and ISO dates."""

from datetime import date
from typing import Any

from ledger.apr import apr_percent
from ledger.loan import Loan
from ledger.payments import Payment
from ledger.people import Person
from ledger.settlement import to_settle


def loan_view(borrower: Person, loan: Loan, today: date) -> dict[str, Any]:
    position = loan.latest(today)

    def figure(minor: int) -> str:
        return str(position.money(minor).major)

    return {
        "borrower": borrower.id,
        "name": borrower.name,
        "national_id": borrower.national_id,
        "loan": loan.id,
        "loan_id": loan.loan_id,
        "status": position.status,
        "currency": loan.currency,
        "principal": figure(loan.terms.principal.minor),
        "product": loan.product,
        "charges": {name: figure(minor) for name, minor in loan.terms.charges._asdict().items()},
        "net_disbursed": figure(loan.terms.net_disbursed.minor),
        "apr_percent": None if loan.core else str(apr_percent(loan.terms)),
        "as_of": loan.core.as_of.isoformat() if loan.core else None,
        "rescheduled": loan.is_rescheduled,
        "cancelled": position.is_cancelled,
        "deceased": loan.last("death") is not None,
        "replaces": loan.replaces,
        "paid": figure(position.paid.minor),
        "outstanding": figure(position.outstanding.minor),
        "to_settle": figure(to_settle(position).minor),
        "arrears": figure(position.arrears.minor),
        "penalties": figure(position.penalties.minor),
        "overpaid": figure(position.split.overpaid),
        "refunded": figure(sum(one.amount for one in loan.adjustments if one.kind == "refund" and one.stands)),
        "schedule": [
            {"due_on": row.due_on.isoformat(), "principal": figure(row.principal), "interest": figure(row.interest)}
            for row in loan.instalments
        ],
        "repayments": [
            {
                "receipt": paid.id,
                "amount": figure(paid.amount.minor),
                "advance": figure(paid.advance),
                "date": paid.on.isoformat(),
                "reference": paid.reference,
                "purpose": paid.purpose,
                "booked_by": paid.booked_by,
                "reversed": not paid.stands,
            }
            for paid in loan.repayments
        ],
    }


def member_view(member: Person) -> dict[str, Any]:
    """Of a member who has never had a loan."""
    who = {"borrower": member.id, "name": member.name, "currency": member.country.currency}
    return who | {"loan_id": None, "paid": "0.00", "outstanding": "0.00", "schedule": [], "repayments": []}


def payment_view(payment: Payment) -> dict[str, Any]:
    return {
        "id": payment.id,
        "state": payment.state,
        "sender": payment.sender,
        "method": payment.method,
        "target": payment.target,
        "amount": str(payment.amount.major),
        "currency": payment.amount.currency,
        "gateway": payment.gateway,
        "receipt": payment.receipt,
        "purpose": payment.purpose,
    }
