"""Money that a borrower hands over beside the loan: savings, which stay theirs, and fees, which do not."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

from ledger.journal import FEE_INCOME as FEE_INCOME
from ledger.loan import Account
from ledger.money import Money

DepositKind = Literal["savings", "fee"]


def savings_of(borrower: str) -> Account:
    return Account("savings", borrower)


@dataclass(frozen=True, slots=True)
class Deposit:
    borrower: str
    kind: DepositKind
    amount: Money
    on: date
    reference: str | None
    held_in: Account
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
        return savings_of(self.borrower) if self.kind == "savings" else FEE_INCOME
