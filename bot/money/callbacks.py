"""Acting on a stored callback, inside the transaction that finishes its row."""

from typing import Any

from bot.clerk import Clerk
from bot.gateways import GATEWAYS
from bot.gateways.base import MoneyIn, PayoutNews, PromptUnpaid
from bot.money import inflow, prompting, settling
from config.replies import say
from ledger.store import payments, prompts


def handle(event: dict[str, Any], clerk: Clerk) -> None:
    gateway = GATEWAYS[event["gateway"]]
    try:
        news = gateway.read(event, clerk.now)
    except (ValueError, ArithmeticError):
        clerk.trail.record("unreadable_callback", gateway=gateway.name)
        clerk.tell_admins(say("payment.unreadable_callback", gateway=gateway.title, turn=clerk.turn))
        return
    match news:
        case PayoutNews(key, word) if payment := payments.with_key(clerk.conn, gateway.name, key):
            settling.settle(clerk, settling.hold(clerk, payment.id), word)
        case MoneyIn(confirmation, key):
            inflow.receive(clerk, confirmation, prompts.find(clerk.conn, key) if key else None)
        case PromptUnpaid(key, reason) if prompt := prompts.find(clerk.conn, key):
            prompting.end_unpaid(clerk, prompt, reason)
        case PayoutNews(key, word):
            clerk.trail.record("stray_callback", gateway=gateway.name, key=key, state=word.state, receipt=word.receipt)
            # Ordered after the backup that this book was restored from, or made in the gateway's own dashboard.
            if word.state == "paid":
                clerk.tell_admins(say("payment.stray_payout", gateway=gateway.title, code=word.receipt or key))


CALLBACKS = dict.fromkeys(GATEWAYS, handle)
