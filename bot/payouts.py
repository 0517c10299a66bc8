"""A payment's life: ordered in a turn, sent from the outbox, and settled by what the gateway says."""

from __future__ import annotations

from datetime import timedelta
from typing import TYPE_CHECKING

import structlog

from bot.clerk import Clerk
from bot.gateways.base import Word
from bot.messages import Letter
from config.replies import Phrase, say
from ledger import journal as accounts
from ledger.journal import Entry
from ledger.payments import UNSETTLED, Payment
from ledger.store import journal, payments, people
from ledger.store.queues import OUTBOX, Job

if TYPE_CHECKING:
    from bot.app import App

PAYOUT = "payout"
ASK_AGAIN_AFTER = timedelta(minutes=1)

log = structlog.get_logger()


def order(clerk: Clerk, payment: Payment) -> Payment:
    """Its key is committed before any gateway hears of it."""
    payment = payments.add(clerk.conn, payment)
    clerk.send_later(PAYOUT, f"payment {payment.id}", {"payment": payment.id})
    _report(clerk, payment, Word("sending"))
    return payment


def pay_out(app: App, job: Job) -> list[Letter]:
    payment = payments.get(app.db, job.payload["payment"])
    gateway = app.gateways[payment.gateway]
    try:
        word = gateway.pay(payment) if job.attempts == 1 else gateway.ask(payment)
    except Exception as error:
        log.warning("gateway did not answer", gateway=payment.gateway, error=type(error).__name__)
        word = Word("unknown")
    with app.clerk(payment.gateway, turn=job.turn) as clerk:
        settle(clerk, payment, word)
        if word.state in UNSETTLED:
            OUTBOX.postpone(clerk.conn, job, clerk.now + ASK_AGAIN_AFTER)
        else:
            OUTBOX.finish(clerk.conn, job, clerk.now)
    return clerk.letters


def settle(clerk: Clerk, payment: Payment, word: Word) -> None:
    earlier = [state for state in UNSETTLED if state != word.state]
    if word.state == "sending" or not payments.move(
        clerk.conn, payment, word.state, only_from=earlier, receipt=word.receipt
    ):
        return
    if word.state == "paid":
        sent, today = payment.amount.minor, people.get(clerk.conn, payment.sender).day_of(clerk.now)
        lines = {accounts.payouts(payment.purpose): sent, accounts.gateway(payment.gateway): -sent}
        entry = Entry("payout", str(payment.id), today, payment.branch, payment.amount.currency, lines)
        journal.post(clerk.conn, [entry], clerk.now)
        clerk.record_posting(entry)
    _report(clerk, payment, word)


def sandbox_notice(gateway: str) -> list[Phrase]:
    return [say("payment.sandbox")] if gateway == "sandbox" else []


def _report(clerk: Clerk, payment: Payment, word: Word) -> None:
    sent = {"method": payment.method, "target": payment.target, "amount": payment.amount.major}
    clerk.trail.record(
        "payment", borrower=None, text=None, payment=payment.id, state=word.state, gateway=payment.gateway, **sent
    )
    values = {"amount": payment.amount, "payee": payment.payee, "receipt": word.receipt, "reason": word.reason}
    news = say(f"payment.{word.state}", number=payment.id, **values)
    clerk.tell(people.get(clerk.conn, payment.sender), news, *sandbox_notice(payment.gateway))
