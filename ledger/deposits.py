"""Money beside the loan: savings, which stay the member's, their withdrawals, and fees and tax."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

from ledger.journal import FEE_INCOME as FEE_INCOME
from ledger.journal import TAX_PAYABLE
from ledger.loan import Account, Repayment
from ledger.money import Money

PaidInKind = Literal["savings", "fee", "tax"]
DepositKind = Literal[PaidInKind, "withdrawal"]

OPENING = "savings_opening"  # the kind of journal entry that brings an imported balance forward
SAVINGS = "savings"  # the name of each member's account


def savings_of(borrower: str) -> Account:
    return Account(SAVINGS, borrower)


def is_from_savings(repayment: Repayment) -> bool:
    """An offset is a repayment that the member's savings account pays, so reversing it gives the savings back."""
    return repayment.held_in.name == SAVINGS


@dataclass(frozen=True, slots=True)
class Deposit:
    borrower: str
    kind: DepositKind
    amount: Money
    on: date
    reference: str | None
    held_in: Account  # or, for a withdrawal, paid from
    booked_by: str
    booked_at: datetime
    reversed_by: str | None = None
    reversed_at: datetime | None = None
    id: int = 0

    @property
    def number(self) -> str:
        """Its receipt, in a series apart from the repayments'."""
        return f"D{self.id}"

    @property
    def account(self) -> Account:
        return {"fee": FEE_INCOME, "tax": TAX_PAYABLE}.get(self.kind) or savings_of(self.borrower)

    @property
    def paid_in(self) -> int:
        """In minor units, and negative for a withdrawal."""
        return -self.amount.minor if self.kind == "withdrawal" else self.amount.minor
