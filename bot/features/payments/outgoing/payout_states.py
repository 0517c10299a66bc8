"""Moving a payment to the state that a gateway or a supervisor reports, and telling those concerned."""

from dataclasses import replace

from bot.core.unit_of_work import UnitOfWork
from bot.features.loans import origination
from bot.features.payments import fees
from bot.gateways import GATEWAYS
from bot.gateways.base import Status
from config.replies import Phrase, say
from ledger.drafts import Draft
from ledger.money import Money
from ledger.payments import UNSETTLED, Payment, next_state
from ledger.proposals import Option
from ledger.store.accounting import journal
from ledger.store.gateways import dispatches, payments
from ledger.store.identity import people
from ledger.store.messaging import requests

TOPIC = "unknown_payment"
SETTLE = "settle_payment"


def lock(uow: UnitOfWork, number: int) -> Payment:
    """A payment changes only under its sender's lock. A top-up's also changes a loan, so its borrower is locked too."""
    payment = payments.get(uow.conn, number)
    people.lock(uow.conn, [payment.sender, payment.details.get("borrower", payment.sender)])
    return payments.get(uow.conn, number)


def settle(uow: UnitOfWork, payment: Payment, status: Status, by: str | None = None) -> Payment:
    """The caller has locked the payment. `by` is the supervisor, if the status is theirs and not the gateway's."""
    if status.amount not in (None, payment.amount) and status.state == "paid":
        _alert(uow, payment, say("payment.other_sum", **values_of(payment), told=status.amount))
        status = Status("unknown")
    was_settled_by_hand = dispatches.get(uow.conn, payment.id).settled_by is not None
    has_come_back = (payment.state, status.state) == ("paid", "failed") and GATEWAYS[payment.gateway].fails_after_paying
    if has_come_back and not was_settled_by_hand:
        status = replace(status, state="reversed")
    state = next_state(payment.state, status.state, by_hand=was_settled_by_hand)
    is_contradicted = {payment.state, status.state} == {"paid", "failed"}
    if is_contradicted:
        key = "payment.overruled" if was_settled_by_hand else "payment.contradicted"
        _alert(uow, payment, say(key, **values_of(payment), state=say(f"payment.state_{status.state}")))
    if status.state not in UNSETTLED:
        dispatches.change(uow.conn, payment.id, settled_by=by)
    if status.fee and status.state == state == "paid":
        today, fee = people.get(uow.conn, payment.sender).day_of(uow.now), Money(status.fee, payment.amount.currency)
        fees.post(uow, fees.Fee(payment.gateway, f"payment {payment.id}", fee, today, payment.branch))
    if state == payment.state:
        # The code can come later than the money, and a statement is matched by it.
        if status.state == state == "paid" and status.receipt and (was_settled_by_hand or not payment.receipt):
            payments.move(uow.conn, payment, state, only_from=[state], receipt=status.receipt)
        return payment

    receipt = status.receipt if state == "paid" else None
    payments.move(uow.conn, payment, state, only_from=[payment.state], receipt=receipt)
    if "paid" in (state, payment.state):
        _post(uow, payment, came_back=state != "paid")
    payment = payments.get(uow.conn, payment.id)
    report(uow, payment, status.reason)
    if state not in UNSETTLED:
        _close_requests(uow, payment)
    if payment.disburses:
        origination.payout_settled(uow, payment, state)
    if state == "reversed" or (state == "failed" and payment.disburses):
        key = "payment.disbursement_failed" if payment.disburses else "payment.came_back"
        _alert(uow, payment, say(key, **values_of(payment), borrower=payment.details.get("borrower")))
    return payment


def escalate(uow: UnitOfWork, payment: Payment) -> None:
    options = [
        Option(
            label=say(f"payment.it_was_{state}"),
            drafts=(Draft(type=SETTLE, details={"payment": str(payment.id), "state": state}),),
        )
        for state in ("paid", "failed")
    ]
    sender = people.get(uow.conn, payment.sender)
    text = [say("payment.escalated", **values_of(payment), day=sender.day_of(payment.ordered_at))]
    uow.request(TOPIC, sender, text, options, subject=payment.id)
    uow.tell(sender, say("payment.with_a_supervisor", **values_of(payment)))
    dispatches.change(uow.conn, payment.id, is_escalated=True)


def report(uow: UnitOfWork, payment: Payment, reason: str = "") -> None:
    sent = {"method": payment.method, "target": payment.target, "amount": payment.amount.major}
    sent["currency"] = payment.amount.currency
    uow.trail.record(
        "payment", borrower=None, text=None, payment=payment.id, state=payment.state, gateway=payment.gateway, **sent
    )
    news = [say(f"payment.{payment.state}", **values_of(payment))]
    if payment.state == "paid" and payment.receipt:
        news.append(say("repayment.reference", reference=payment.receipt))
    elif payment.state in ("failed", "reversed") and reason:
        news.append(say("payment.reason", reason=reason))
    uow.tell(people.get(uow.conn, payment.sender), *news, *sandbox_notice(payment.gateway))


def sandbox_notice(gateway: str) -> list[Phrase]:
    return [say("payment.sandbox")] if gateway == "sandbox" else []


def payee_of(target: str, method: str | None, account: str | None) -> Phrase:
    key = f"payment.to_{method}" if method == "till" or (method == "paybill" and account) else "common.verbatim"
    return say(key, text=target, account=account)


def values_of(payment: Payment) -> dict[str, object]:
    payee = payee_of(payment.payee, payment.method, payment.details.get("account"))
    return {"number": payment.id, "amount": payment.amount, "payee": payee, "sender": payment.sender}


def _post(uow: UnitOfWork, payment: Payment, *, came_back: bool) -> None:
    entry = payment.entry(people.get(uow.conn, payment.sender).day_of(uow.now), came_back=came_back)
    journal.post(uow.conn, [entry], uow.now)
    uow.record_posting(entry, amount=payment.amount.major, currency=entry.currency, purpose=payment.purpose)


def _close_requests(uow: UnitOfWork, payment: Payment) -> None:
    for request in requests.about(uow.conn, str(payment.id), [TOPIC]):
        uow.decide(request, "voided")
        for supervisor in uow.deciders_of(request):
            if supervisor.id != uow.actor:
                state = say(f"payment.state_{payment.state}")
                uow.tell(supervisor, say("payment.settled", **values_of(payment), state=state))


def _alert(uow: UnitOfWork, payment: Payment, warning: Phrase) -> None:
    uow.trail.record("payment_alert", payment=payment.id, about=warning.key)
    uow.tell_supervisors(payment.branch, warning)
