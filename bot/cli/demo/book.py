"""Filling an empty book with the demo's people, loans and history, dated back from today."""

import tomllib
from datetime import datetime, time, timedelta
from decimal import Decimal
from importlib.resources import files
from typing import Any

from sqlalchemy import Connection

from ledger.journal import BRANCH
from ledger.loan import Repayment
from ledger.money import Money
from ledger.people import Person
from ledger.schedule import Terms
from ledger.store.identity import people
from ledger.store.lending import loan_events
from ledger.store.lending.loan_events import NewLoan

GRACE_DAYS = 3
DEMO_SETTINGS: dict[str, Any] = {
    "lender": {"name": "Demo Credit", "paybill": "600000", "upi_address": "democredit@examplebank"},
    "payments": {"gateway": "sandbox", "payers": "officers", "approve_new_payees": False},
}


def fill(conn: Connection, now: datetime) -> None:
    book = tomllib.loads((files("config") / "demo" / "book.toml").read_text("utf-8"))
    branches = book["branches"]
    for name, branch in branches.items():
        people.add_branch(conn, name, branch["country"])
    for one in book["staff"]:
        people.add(conn, [Person(one["id"], one["id"], one["role"], one["branch"], branches[one["branch"]]["country"])])
    for name, branch in branches.items():
        for row in branch["borrowers"]:
            borrower = Person(
                row["id"], row["name"], "borrower", name, branch["country"], row["phone"],
                officer=branch["officer"], group_name=row.get("group"),
            )  # fmt: skip
            people.add(conn, [borrower])
            _lend(conn, borrower, row, now)


def _lend(conn: Connection, borrower: Person, row: dict[str, Any], now: datetime) -> None:
    currency, zone = borrower.country.currency, borrower.country.zone
    terms = Terms(
        principal=Money.of(row["principal"], currency),
        annual_rate_percent=Decimal(row["rate"]),
        interest_method=row["method"],
        instalments=row["instalments"],
        frequency=row["frequency"],
        disbursed_on=borrower.day_of(now) - timedelta(days=row["days_ago"]),
        grace_days=GRACE_DAYS,
    )
    (loan,) = loan_events.disburse(conn, [NewLoan(borrower, terms)], now)
    for due_on, principal, interest in loan.instalments[: row["paid"]]:
        booked_at = datetime.combine(due_on, time(11), zone)
        repayment = Repayment(
            loan.id, Money(principal + interest, currency), due_on, BRANCH, str(borrower.officer), booked_at
        )
        loan = loan_events.repay(conn, loan, repayment).loan
