"""Money on its way in: what a borrower was asked to pay, and what a gateway or a statement says has arrived."""

import uuid
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import Literal

from ledger import journal
from ledger.deposits import is_from_savings
from ledger.loan import Account, Loan, Repayment
from ledger.money import Money

SUSPENSE = Account("suspense")
SAME_MONEY_WITHIN = timedelta(days=2)
LONGEST_ACCOUNT = 12  # characters that an M-Pesa prompt can carry

PromptState = Literal["new", "sent", "paid", "closed"]


@dataclass(frozen=True, slots=True)
class Confirmation:
    """Every cent of it is either booked under its code or in suspense."""

    code: str
    gateway: str
    amount: Money
    day: date
    account: str = ""  # as the payer typed it
    payer: str = ""
    trace: str | None = None  # the gateway's own id, where that is not the code
    branch: str = ""  # whose journal holds the part in suspense
    borrower: str | None = None  # whose it is, or was last taken to be
    in_suspense: int = 0  # minor units
    fee: int = field(default=0, compare=False)  # what the gateway keeps of it; the journal alone records that

    @property
    def held_in(self) -> Account:
        return journal.gateway(self.gateway)

    @property
    def unassigned(self) -> Money:
        return Money(self.in_suspense, self.amount.currency)

    def may_be(self, noted: Repayment) -> bool:
        """Whether an officer's note with no code could be this same money."""
        is_near = abs(noted.on - self.day) <= SAME_MONEY_WITHIN
        is_a_note = noted.stands and noted.reference is None and not is_from_savings(noted)
        return is_a_note and noted.amount == self.amount and is_near

    def repayment(self, loan: Loan, amount: Money, by: str, now: datetime, part: int = 0) -> Repayment:
        day = max(self.day, loan.terms.disbursed_on)
        return Repayment(loan.id, amount, day, self.held_in, by, now, reference=self.code, part=part)


@dataclass(frozen=True, slots=True)
class Prompt:
    """A PIN prompt on a borrower's phone, or a payment link."""

    gateway: str
    borrower: str
    loan: int
    amount: Money
    made_at: datetime
    state: PromptState = "new"
    trace: str | None = None
    key: str = field(default_factory=lambda: uuid.uuid4().hex)

    @property
    def account(self) -> str:
        """An id that was cut short could be somebody else's, so the prompt's own key replaces a long one."""
        return self.borrower if len(self.borrower) <= LONGEST_ACCOUNT else self.key[:LONGEST_ACCOUNT]


def is_confirmed(repayment: Repayment) -> bool:
    return repayment.held_in == journal.gateway(repayment.held_in.holder)
