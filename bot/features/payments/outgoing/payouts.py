"""Sending a payment: it is ordered in a turn, sent from the outbox, and asked about until its outcome is known."""

from collections.abc import Callable
from datetime import datetime, timedelta

import structlog

from bot.actions.context import FeatureContext
from bot.core.unit_of_work import UnitOfWork
from bot.features.jobs import CLOCK, ScheduledJob
from bot.features.payments.outgoing import held_payouts, payout_states
from bot.gateways import GATEWAYS
from bot.gateways.base import Gateway, GatewayError, Status, UnknownPayment, Unreachable, unset
from bot.messages import OutgoingMessage
from config.errors import UserError
from config.replies import Phrase, say
from ledger.payments import UNSETTLED, Dispatch, Payment
from ledger.store.database import Reader
from ledger.store.gateways import dispatches, payments
from ledger.store.identity import people
from ledger.store.messaging.queues import OUTBOX, Job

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


def order(uow: UnitOfWork, payment: Payment) -> Payment:
    """Its key is committed before any gateway hears of it."""
    payment = payments.add(uow.conn, payment)
    dispatches.add(uow.conn, Dispatch(payment.id, ask_at=uow.now + FIRST_ASK_AFTER))
    _queue(uow, PAYOUT, payment)
    payout_states.report(uow, payment)
    return payment


def pay_out(app: FeatureContext, job: Job) -> list[OutgoingMessage]:
    """The call is marked in the book before it is made, so after a crash the gateway is asked, not paid again."""
    payment = payments.get(app.db, job.payload["payment"])
    if payment.state in UNSETTLED and dispatches.get(app.db, payment.id).called_at:
        return inquire(app, job)
    with app.unit_of_work(payment.gateway, turn=job.turn) as uow:
        if not _begin_call(uow, payout_states.lock(uow, payment.id)):
            OUTBOX.finish(uow.conn, job, uow.now)
            return uow.messages
    status = status_from(app, payment.gateway, lambda: gateway_called(app, payment.gateway).pay(payment))
    with app.unit_of_work(payment.gateway, turn=job.turn) as uow:
        called, payment = payment, payout_states.lock(uow, payment.id)
        if payment.key != called.key:  # its refusal came before the answer to the call, and it is held already
            OUTBOX.finish(uow.conn, job, uow.now)
        elif status is None and payment.state == "sending":
            dispatches.change(uow.conn, payment.id, called_at=None)
            OUTBOX.postpone(uow.conn, job, uow.now + job.backoff)
        else:
            if _take_status(uow, payment, status or Status("unknown")).state == "unknown":
                dispatches.change(uow.conn, payment.id, ask_at=uow.now)
            OUTBOX.finish(uow.conn, job, uow.now)
    return uow.messages


def inquire(app: FeatureContext, job: Job) -> list[OutgoingMessage]:
    asked = payments.get(app.db, job.payload["payment"])
    is_worth_asking = _is_watched(asked, app.clock()) and not _is_unsent(app.db, asked)
    status = status_from(app, asked.gateway, lambda: _ask(app, asked)) if is_worth_asking else None
    with app.unit_of_work(asked.gateway, turn=job.turn) as uow:
        payment = payout_states.lock(uow, asked.id)
        if not _is_unsent(uow.conn, payment):
            _take_answer(uow, payment, status or Status("unknown"))
        OUTBOX.finish(uow.conn, job, uow.now)
    return uow.messages


def take_result(uow: UnitOfWork, payment: Payment, status: Status) -> Payment:
    """Act on what the gateway says of a payment. The caller has locked it."""
    if status.is_account_fault:
        held_payouts.alert_admins(uow, payment, status.reason)
        # One that is unknown may be in a supervisor's hands, or in a restored book that lacks its later tries.
        if payment.state == "sending":
            _queue(uow, PAYOUT, payment, after=held_payouts.keep_for_later(uow, payment, status.reason))
            return payment
    return payout_states.settle(uow, payment, status)


def follow_up(app: FeatureContext) -> None:
    for number in dispatches.due(app.db, app.clock(), MOST_ASKED_AT_ONCE):
        with app.unit_of_work(CLOCK) as uow:
            payment, dispatch = payout_states.lock(uow, number), dispatches.get(uow.conn, number)
            if not dispatches.is_due(uow.conn, number, uow.now):
                continue
            if not _is_watched(payment, uow.now) and (payment.state not in UNSETTLED or dispatch.is_escalated):
                dispatches.change(uow.conn, number, ask_at=None)
                continue
            gap = min(FIRST_ASK_AFTER * 2 ** min(dispatch.asks, 10), LONGEST_ASK_GAP)
            ask_at = uow.now + (gap if payment.state in UNSETTLED else PAID_ASK_GAP)
            dispatches.change(uow.conn, number, ask_at=ask_at, asks=dispatch.asks + 1)
            if not _is_unsent(uow.conn, payment):
                _queue(uow, INQUIRY, payment)


def gateway_called(app: FeatureContext, name: str) -> Gateway:
    """A payment stays with its gateway, even after its branch has chosen another."""
    return app.gateways.get(name) or GATEWAYS[name](app)


def status_from(app: FeatureContext, gateway: str, call: Callable[[], Status]) -> Status | None:
    """`None` where the call certainly did nothing."""
    try:
        status = call()
    except Exception as error:
        # Another error's text may quote the request.
        why = str(error) if isinstance(error, Unreachable | GatewayError | UserError) else type(error).__name__
        log.warning("the gateway gave no usable answer", gateway=gateway, why=why)
        app.failures.note(gateway, why)
        return None if isinstance(error, Unreachable) else Status("unknown")
    app.failures.note(gateway, status.reason if status.is_account_fault else None)
    return status


def _is_unsent(db: Reader, payment: Payment) -> bool:
    return payment.state == "sending" and dispatches.get(db, payment.id).called_at is None


def _begin_call(uow: UnitOfWork, payment: Payment) -> bool:
    if not _is_unsent(uow.conn, payment):
        return False
    why_not = _objection(uow.conn, payment, uow.now)
    if why_not is None and unset(uow.settings, GATEWAYS[payment.gateway].needs_to_pay):
        why_not = say("payment.never_reached")
    if why_not:
        language = people.get(uow.conn, payment.sender).language
        _take_status(uow, payment, Status("failed", reason=why_not.render(language)))
    else:
        dispatches.change(uow.conn, payment.id, called_at=uow.now, ask_at=uow.now + FIRST_ASK_AFTER, asks=0)
    return why_not is None


def _objection(db: Reader, payment: Payment, now: datetime) -> Phrase | None:
    """What has changed since it was ordered, so that it must not go."""
    if not (sender := people.get(db, payment.sender)).is_active:
        return say("refuse.no_access", who=sender)
    if payment.disburses:
        borrower = people.get(db, payment.details["borrower"])
        if not borrower.is_active or borrower.phone != payment.payee:
            return say("lending.number_not_theirs", borrower=borrower)
    within = held_payouts.HELD_FOR if dispatches.get(db, payment.id).holds else SEND_WITHIN
    return say("payment.never_reached") if abs(now - payment.ordered_at) > within else None


def _ask(app: FeatureContext, payment: Payment) -> Status:
    gateway, dispatch = gateway_called(app, payment.gateway), dispatches.get(app.db, payment.id)
    gateway.require(gateway.needs_to_pay)
    try:
        return gateway.ask(payment, dispatch.trace)
    except UnknownPayment:
        # With no call on record, the book was restored from before it, and the order may have been withdrawn since.
        is_ours_to_repeat = dispatch.called_at and payment.state in UNSETTLED and not dispatch.is_escalated
        if not (gateway.repeats_safely and is_ours_to_repeat) or _objection(app.db, payment, app.clock()):
            return Status("unknown")
    status = gateway.pay(payment)
    # That the repeat was refused says nothing of the first try.
    return Status("unknown") if status.state == "failed" else status


def _take_answer(uow: UnitOfWork, payment: Payment, status: Status) -> None:
    dispatch = dispatches.get(uow.conn, payment.id)
    age = abs(uow.now - (dispatch.called_at or payment.ordered_at))
    if status.state == "sending" and age > LONGEST_IN_HAND:
        status = Status("unknown")
    payment = _take_status(uow, payment, status)
    if payment.state == status.state == "unknown" and age >= ESCALATE_AFTER and not dispatch.is_escalated:
        payout_states.escalate(uow, payment)


def _take_status(uow: UnitOfWork, payment: Payment, status: Status) -> Payment:
    if status.trace:
        dispatches.change(uow.conn, payment.id, trace=status.trace)
    payment = take_result(uow, payment, status)
    if payment.state not in UNSETTLED:
        next_look = uow.now + (LONGEST_ASK_GAP if status.state == "unknown" else PAID_ASK_GAP)
        dispatches.change(uow.conn, payment.id, ask_at=next_look if _is_watched(payment, next_look) else None)
    return payment


def _is_watched(payment: Payment, now: datetime) -> bool:
    """The news that a paid payment came back can be lost like any other."""
    age = now - payment.ordered_at
    if payment.state in UNSETTLED:
        return age < ASK_FOR
    return payment.state == "paid" and age < GATEWAYS[payment.gateway].reverses_within


def _queue(uow: UnitOfWork, kind: str, payment: Payment, after: timedelta = timedelta(0)) -> None:
    uow.send_later(
        kind, f"payment {payment.id}", {"payment": payment.id}, pool=f"{kind} {payment.gateway}", after=after
    )


JOB = ScheduledJob("payouts", 15, follow_up)
