"""The lender's money on its way to a third party."""

import uuid
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Literal

from ledger import journal
from ledger.journal import Entry
from ledger.loan import Account
from ledger.money import Money

PaymentState = Literal["sending", "paid", "failed", "unknown", "reversed"]

UNSETTLED: tuple[PaymentState, ...] = ("sending", "unknown")
# Money that has left, or may have, counts against the sender's limits.
SPENT: tuple[PaymentState, ...] = ("sending", "paid", "unknown")

DISBURSING = Account("disbursing")  # a new loan's money passes through it, from the gateway to the portfolio


@dataclass(frozen=True, slots=True)
class Payment:
    sender: str
    branch: str
    gateway: str
    method: str
    payee: str  # a phone number or an address
    target: str  # what the gateway gets: the number in E.164, or a upi:// link
    amount: Money
    ordered_at: datetime
    purpose: str = ""
    details: dict[str, str] = field(default_factory=dict)
    state: PaymentState = "sending"
    receipt: str | None = None
    key: str = field(default_factory=lambda: uuid.uuid4().hex)  # the gateway knows it by this
    id: int = 0

    @property
    def disburses(self) -> bool:
        """Whether it pays out a new loan. The purpose cannot tell, since that is the sender's own words."""
        return "borrower" in self.details

    def entry(self, day: date, *, came_back: bool = False) -> Entry:
        sent = -self.amount.minor if came_back else self.amount.minor
        spent_on = DISBURSING if self.disburses else journal.payouts(self.purpose)
        lines = {spent_on: sent, journal.gateway(self.gateway): -sent}
        kind = "payout_reversal" if came_back else "payout"
        return Entry(kind, str(self.id), day, self.branch, self.amount.currency, lines)


@dataclass(frozen=True, slots=True)
class Dispatch:
    """How far a payment has got with its gateway."""

    payment: int
    called_at: datetime | None = None  # committed before the call, so with none the gateway has not been called
    trace: str | None = None  # the gateway's own id for it
    ask_at: datetime | None = None
    asks: int = 0
    is_escalated: bool = False
    settled_by: str | None = None  # the supervisor who set its state by hand
    holds: int = 0  # how often it was refused for a fault of the lender's account, and kept for later


def next_state(state: PaymentState, heard: PaymentState, *, by_hand: bool = False) -> PaymentState:
    """Results repeat and come out of order, so a state only moves forward. A gateway overrules a person."""
    if heard == "sending":
        return state
    if state in UNSETTLED or (state, heard) == ("paid", "reversed"):
        return heard
    if by_hand and (state, heard) == ("failed", "paid"):
        return "paid"
    if by_hand and (state, heard) == ("paid", "failed"):
        return "reversed"
    return state
