"""A payment's way out: ordered in a turn, sent from the outbox, and asked about until its fate is known."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

import structlog

from bot.chores.base import CLOCK, Chore
from bot.clerk import Clerk
from bot.gateways import GATEWAYS
from bot.gateways.base import Gateway, NeverHeardOfIt, Trouble, Unreached, Word, unset
from bot.messages import Letter
from bot.money import settling
from config.errors import UserError
from config.replies import Phrase, say
from ledger.payments import UNSETTLED, Dispatch, Payment
from ledger.store import dispatches, payments, people
from ledger.store.database import Reader
from ledger.store.queues import OUTBOX, Job

if TYPE_CHECKING:
    from bot.app import App

PAYOUT = "payout"
INQUIRY = "payout inquiry"
SEND_WITHIN = timedelta(hours=1)  # after which the sender may well have paid some other way
FIRST_ASK_AFTER = timedelta(minutes=2)
LONGEST_ASK_GAP = timedelta(hours=6)
ASK_FOR = timedelta(days=7)
ESCALATE_AFTER = timedelta(minutes=15)
LONGEST_IN_HAND = timedelta(days=5)  # a bank may take three working days
PAID_ASK_GAP = timedelta(days=3)
MOST_ASKED_AT_ONCE = 200

log = structlog.get_logger()


def order(clerk: Clerk, payment: Payment) -> Payment:
    """Its key is committed before any gateway hears of it."""
    payment = payments.add(clerk.conn, payment)
    dispatches.add(clerk.conn, Dispatch(payment.id, ask_at=clerk.now + FIRST_ASK_AFTER))
    clerk.send_later(PAYOUT, _lane(payment.id), {"payment": payment.id})
    settling.report(clerk, payment)
    return payment


def pay_out(app: App, job: Job) -> list[Letter]:
    """The call is marked in the book before it is made, so after a crash the gateway is asked, not paid again."""
    payment = payments.get(app.db, job.payload["payment"])
    if payment.state in UNSETTLED and dispatches.get(app.db, payment.id).called_at:
        return inquire(app, job)
    with app.clerk(payment.gateway, turn=job.turn) as clerk:
        if not _begin_call(clerk, settling.hold(clerk, payment.id)):
            OUTBOX.finish(clerk.conn, job, clerk.now)
            return clerk.letters
    word = heard_from(app, payment.gateway, lambda: gateway_called(app, payment.gateway).pay(payment))
    with app.clerk(payment.gateway, turn=job.turn) as clerk:
        payment = settling.hold(clerk, payment.id)
        if word is None and payment.state == "sending":
            dispatches.change(clerk.conn, payment.id, called_at=None)
            OUTBOX.postpone(clerk.conn, job, clerk.now + job.backoff)
        else:
            if _take_word(clerk, payment, word or Word("unknown")).state == "unknown":
                dispatches.change(clerk.conn, payment.id, ask_at=clerk.now)
            OUTBOX.finish(clerk.conn, job, clerk.now)
    return clerk.letters


def inquire(app: App, job: Job) -> list[Letter]:
    payment = payments.get(app.db, job.payload["payment"])
    word = heard_from(app, payment.gateway, lambda: _ask(app, payment)) if _is_watched(payment, app.clock()) else None
    with app.clerk(payment.gateway, turn=job.turn) as clerk:
        payment, word = settling.hold(clerk, payment.id), word or Word("unknown")
        age = clerk.now - payment.ordered_at
        if word.state == "sending" and age > LONGEST_IN_HAND:
            word = Word("unknown")
        payment = _take_word(clerk, payment, word)
        is_lost = payment.state == word.state == "unknown" and age >= ESCALATE_AFTER
        if is_lost and not dispatches.get(clerk.conn, payment.id).is_escalated:
            settling.escalate(clerk, payment)
        OUTBOX.finish(clerk.conn, job, clerk.now)
    return clerk.letters


def follow_up(app: App) -> None:
    for number in dispatches.due(app.db, app.clock(), MOST_ASKED_AT_ONCE):
        with app.clerk(CLOCK) as clerk:
            payment, dispatch = settling.hold(clerk, number), dispatches.get(clerk.conn, number)
            if dispatch.ask_at is None or dispatch.ask_at > clerk.now:
                continue
            if not _is_watched(payment, clerk.now) and (payment.state not in UNSETTLED or dispatch.is_escalated):
                dispatches.change(clerk.conn, number, ask_at=None)
                continue
            gap = min(FIRST_ASK_AFTER * 2 ** min(dispatch.asks, 10), LONGEST_ASK_GAP)
            ask_at = clerk.now + (gap if payment.state in UNSETTLED else PAID_ASK_GAP)
            dispatches.change(clerk.conn, number, ask_at=ask_at, asks=dispatch.asks + 1)
            if dispatch.called_at or payment.state != "sending":
                clerk.send_later(INQUIRY, _lane(number), {"payment": number})


def gateway_called(app: App, name: str) -> Gateway:
    """A payment stays with its gateway, even after its branch has chosen another."""
    return app.gateways.get(name) or GATEWAYS[name](app)


def heard_from(app: App, gateway: str, call: Callable[[], Word]) -> Word | None:
    """`None` where the call certainly did nothing."""
    try:
        word = call()
    except Exception as error:
        # Another error's text may quote the request.
        why = str(error) if isinstance(error, Unreached | Trouble | UserError) else type(error).__name__
        log.warning("the gateway gave no usable answer", gateway=gateway, why=why)
        app.troubles.note(gateway, why)
        return None if isinstance(error, Unreached) else Word("unknown")
    app.troubles.note(gateway, None)
    return word


def _begin_call(clerk: Clerk, payment: Payment) -> bool:
    if payment.state != "sending" or dispatches.get(clerk.conn, payment.id).called_at:
        return False
    why_not = _objection(clerk.conn, payment, clerk.now)
    if why_not is None and unset(clerk.settings, GATEWAYS[payment.gateway].needs_to_pay):
        why_not = say("payment.never_reached")
    if why_not:
        language = people.get(clerk.conn, payment.sender).language
        _take_word(clerk, payment, Word("failed", reason=why_not.render(language)))
    else:
        dispatches.change(clerk.conn, payment.id, called_at=clerk.now)
    return why_not is None


def _objection(db: Reader, payment: Payment, now: datetime) -> Phrase | None:
    """What has changed since it was ordered, so that it must not go."""
    if not (sender := people.get(db, payment.sender)).is_active:
        return say("refuse.no_access", who=sender)
    if payment.disburses:
        borrower = people.get(db, payment.details["borrower"])
        if not borrower.is_active or borrower.phone != payment.payee:
            return say("lending.number_not_theirs", borrower=borrower)
    return say("payment.never_reached") if now - payment.ordered_at > SEND_WITHIN else None


def _ask(app: App, payment: Payment) -> Word:
    gateway, dispatch = gateway_called(app, payment.gateway), dispatches.get(app.db, payment.id)
    gateway.require(gateway.needs_to_pay)
    try:
        return gateway.ask(payment, dispatch.trace)
    except NeverHeardOfIt:
        # With no call on record, the book was restored from before it, and the order may have been withdrawn since.
        is_ours_to_repeat = dispatch.called_at and payment.state in UNSETTLED and not dispatch.is_escalated
        if not (gateway.repeats_safely and is_ours_to_repeat) or _objection(app.db, payment, app.clock()):
            return Word("unknown")
    word = gateway.pay(payment)
    # That the repeat was refused says nothing of the first try.
    return Word("unknown") if word.state == "failed" else word


def _take_word(clerk: Clerk, payment: Payment, word: Word) -> Payment:
    if word.trace:
        dispatches.change(clerk.conn, payment.id, trace=word.trace)
    payment = settling.settle(clerk, payment, word)
    if payment.state not in UNSETTLED:
        next_look = clerk.now + (LONGEST_ASK_GAP if word.state == "unknown" else PAID_ASK_GAP)
        dispatches.change(clerk.conn, payment.id, ask_at=next_look if _is_watched(payment, next_look) else None)
    return payment


def _is_watched(payment: Payment, now: datetime) -> bool:
    """The news that a paid payment came back can be lost like any other."""
    age = now - payment.ordered_at
    if payment.state in UNSETTLED:
        return age < ASK_FOR
    return payment.state == "paid" and age < GATEWAYS[payment.gateway].reverses_within


def _lane(payment: int) -> str:
    return f"payment {payment}"


CHORE = Chore("payouts", 15, follow_up)
