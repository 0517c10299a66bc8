"""The lender's money on its way to a third party."""

import uuid
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from ledger.money import Money

PaymentState = Literal["sending", "paid", "failed", "unknown", "reversed"]

UNSETTLED: tuple[PaymentState, ...] = ("sending", "unknown")
# Money that has left, or may have, counts against the sender's limits.
SPENT: tuple[PaymentState, ...] = ("sending", "paid", "unknown")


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
    key: str = field(default_factory=lambda: uuid.uuid4().hex)  # the gateway knows it by this, and by no other
    id: int = 0
