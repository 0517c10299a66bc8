"""A gateway that pays nobody, for demos and training."""

from bot.gateways.base import Word
from bot.office import Office
from ledger.payments import Payment


class Sandbox:
    def __init__(self, office: Office) -> None:
        pass

    def pay(self, payment: Payment) -> Word:
        return Word("paid", receipt=f"SANDBOX{payment.id}")

    ask = pay
