"""A gateway that pays nobody, for demos and training."""

from bot.gateways.base import Gateway, Status
from ledger.payments import Payment


class Sandbox(Gateway):
    name = "sandbox"
    title = "Sandbox"

    def pay(self, payment: Payment) -> Status:
        return Status("paid", receipt=f"SANDBOX{payment.id}")

    def ask(self, payment: Payment, trace: str | None) -> Status:
        return self.pay(payment)

    def check(self) -> str:
        return "no real money moves"
