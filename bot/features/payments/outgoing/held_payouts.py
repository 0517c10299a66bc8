"""A payout that was refused for a fault of the lender's own account waits for an admin to mend it."""

import uuid
from datetime import timedelta

from bot.core.unit_of_work import UnitOfWork
from bot.features.payments.outgoing.payout_states import values_of
from bot.gateways import GATEWAYS
from config.replies import say
from ledger.payments import Payment
from ledger.store.gateways import dispatches, payments
from ledger.store.identity import people

HELD_FOR = timedelta(hours=24)
HOURS = HELD_FOR // timedelta(hours=1)
FIRST_GAP = timedelta(seconds=30)
LONGEST_GAP = timedelta(minutes=30)


def alert_admins(uow: UnitOfWork, payment: Payment, reason: str) -> None:
    """Once for each outage: while a payout is held, they know already."""
    if not dispatches.any_held(uow.conn, payment.gateway):
        uow.trail.record("alarm", part=payment.gateway, cause=reason)
        title = GATEWAYS[payment.gateway].title
        uow.tell_admins(say("payment.account_fault", gateway=title, reason=reason, hours=HOURS))


def keep_for_later(uow: UnitOfWork, payment: Payment, reason: str) -> timedelta:
    """The payment is locked, and is as if it had never been sent. Gives the wait before the next try."""
    holds = dispatches.get(uow.conn, payment.id).holds
    dispatches.change(uow.conn, payment.id, holds=holds + 1, called_at=None, trace=None)
    if not GATEWAYS[payment.gateway].repeats_safely:
        # M-Pesa refuses an id that it has seen, and a repeat of this refusal must not send the payment once more.
        payments.change_key(uow.conn, payment, uuid.uuid4().hex)
    uow.trail.record("payment_held", payment=payment.id, key=payment.key, reason=reason)
    if not holds:
        uow.tell(people.get(uow.conn, payment.sender), say("payment.held", **values_of(payment), hours=HOURS))
    return min(FIRST_GAP * (1 << min(holds, 10)), LONGEST_GAP)
