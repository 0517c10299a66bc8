from dataclasses import dataclass
from typing import Protocol

from ledger.payments import Payment, PaymentState


@dataclass(frozen=True, slots=True)
class Word:
    """What a gateway says of a payment."""

    state: PaymentState
    receipt: str | None = None
    reason: str = ""


class Gateway(Protocol):
    def pay(self, payment: Payment) -> Word:
        """Called once for a payment. If it raises, nobody knows whether the money left."""

    def ask(self, payment: Payment) -> Word:
        """Find out by the payment's key. It never pays under another."""
