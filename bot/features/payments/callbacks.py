"""Acting on a stored callback, inside the transaction that finishes its row."""

from typing import Any

from bot.core.unit_of_work import UnitOfWork
from bot.features.payments.incoming import inflow, payment_requests
from bot.features.payments.outgoing import payout_states, payouts
from bot.gateways import GATEWAYS
from bot.gateways.base import MoneyIn, PayoutNews, PromptUnpaid
from config.replies import say
from ledger.payments import Payment
from ledger.store.gateways import payments, prompts


def handle(event: dict[str, Any], uow: UnitOfWork) -> None:
    gateway = GATEWAYS[event["gateway"]]
    try:
        news = gateway.read(event, uow.now)
    except (ValueError, ArithmeticError):
        uow.trail.record("unreadable_callback", gateway=gateway.name)
        uow.tell_admins(say("payment.unreadable_callback", gateway=gateway.title, turn=uow.turn))
        return
    match news:
        case PayoutNews(key, status) if payment := _locked_payment(uow, gateway.name, key):
            payouts.take_result(uow, payment, status)
        case MoneyIn(confirmation, key):
            inflow.receive(uow, confirmation, prompts.find(uow.conn, key) if key else None)
        case PromptUnpaid(key, reason) if prompt := prompts.find(uow.conn, key):
            payment_requests.end_unpaid(uow, prompt, reason)
        case PayoutNews(key, status):
            uow.trail.record(
                "stray_callback", gateway=gateway.name, key=key, state=status.state, receipt=status.receipt
            )
            # Ordered after the backup that this book was restored from, or made in the gateway's own dashboard.
            if status.state == "paid":
                uow.tell_admins(say("payment.stray_payout", gateway=gateway.title, code=status.receipt or key))


def _locked_payment(uow: UnitOfWork, gateway: str, key: str) -> Payment | None:
    """A payout that is held gets a new key, so the key is compared again under the lock."""
    found = payments.with_key(uow.conn, gateway, key)
    payment = found and payout_states.lock(uow, found.id)
    return payment if payment and payment.key == key else None


CALLBACKS = dict.fromkeys(GATEWAYS, handle)
