"""A borrower's claim to have paid. It changes no balance until the money is booked."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

from ledger.confirmations import SAME_MONEY_WITHIN
from ledger.loan import Repayment
from ledger.money import Money

ClaimState = Literal[
    "filed",  # with the officer
    "overdue",  # with the officer and, since it has waited too long, the supervisors
    "disputed",  # the officer rejected it, and it is with the supervisors alone
    "accepted",  # only until its repayment is booked, later in the same transaction
    "booked",
    "rejected",
    "replaced",
]
WAITING: tuple[ClaimState, ...] = ("filed", "overdue", "disputed")


@dataclass(frozen=True, slots=True)
class Claim:
    borrower: str
    loan: int
    amount: Money
    on: date
    reference: str | None
    officer: str | None
    filed_at: datetime
    state: ClaimState = "filed"
    receipt: int | None = None
    id: int = 0

    def is_same_money(self, other: "Repayment | Claim") -> bool:
        """Two codes settle it. Otherwise the sum, the loan and the day do."""
        if self.reference and other.reference:
            return self.reference == other.reference
        return (self.loan, self.amount) == (other.loan, other.amount) and abs(self.on - other.on) <= SAME_MONEY_WITHIN
