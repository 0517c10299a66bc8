"""Helping a borrower to pay: by a PIN prompt or a link where the gateway has one, and else by the lender's details."""

import math
from datetime import timedelta

from bot.actions.context import FeatureContext
from bot.core.unit_of_work import UnitOfWork
from bot.features.payments.incoming import inflow
from bot.features.payments.outgoing import payouts
from bot.gateways import GATEWAYS
from bot.gateways.base import WRONG_PIN, Collector, Status, Throttled, unset
from bot.messages import Attachment
from config.replies import say
from config.settings import Settings
from graphs.reading.entities.qr import upi_link
from ledger.confirmations import Prompt
from ledger.money import Money
from ledger.people import Person
from ledger.store.gateways import prompts
from ledger.store.identity import people
from ledger.store.messaging.queues import LONGEST_WAIT, OUTBOX, Job

PROMPT = "prompt"
SEND_WITHIN = timedelta(minutes=5)  # a prompt that comes later than that looks like fraud
ASK_AFTER = timedelta(minutes=2)
ASK_FOR = timedelta(minutes=10)
FOLLOW_A_LINK_FOR = timedelta(days=3)  # it lasts a day, and the gateway may be out of reach at its end


def payable(amount: Money) -> Money:
    """M-Pesa takes whole shillings, and rounding down would leave the borrower in arrears."""
    return Money.of(math.ceil(amount.major), "KES") if amount.currency == "KES" else amount


def collector_for(settings: Settings, borrower: Person, amount: Money) -> type[Collector] | None:
    gateway = GATEWAYS.get(settings.payments.gateway_of(borrower.branch) or "")
    if gateway is None or not issubclass(gateway, Collector) or unset(settings, gateway.needs_to_collect):
        return None
    return gateway if gateway.can_collect(borrower, amount) else None


def begin(uow: UnitOfWork, prompt: Prompt) -> None:
    prompts.add(uow.conn, prompt)
    uow.send_later(PROMPT, f"prompt {prompt.key}", {"prompt": prompt.key}, pool=f"{PROMPT} {prompt.gateway}")
    _record(uow, prompt, "new")


def send_prompt(app: FeatureContext, job: Job) -> None:
    """A prompt has no idempotency key, so it is sent once. Later runs of the task only ask how it ended."""
    prompt = prompts.find(app.db, job.payload["prompt"])
    assert prompt is not None
    gateway = payouts.gateway_called(app, prompt.gateway)
    assert isinstance(gateway, Collector)
    with app.db.transaction() as conn:
        is_new = prompts.move(conn, prompt, "sent", only_from=["new"])
    age = abs(app.clock() - prompt.made_at)
    if is_new and age <= SEND_WITHIN:
        status = _collect(app, gateway, prompt)
    elif prompt.state == "sent" and prompt.trace:
        status = payouts.status_from(app, gateway.name, lambda: gateway.ask_prompt(prompt)) or Status("unknown")
    else:
        status = Status("unknown" if prompt.state == "sent" else "failed")
    with app.unit_of_work(prompt.gateway, turn=job.turn) as uow:
        if status is None:
            prompts.move(uow.conn, prompt, "new", only_from=["sent"])
            wait: timedelta | None = job.backoff
        else:
            if is_new and status.trace:
                prompts.note_trace(uow.conn, prompt, status.trace)
            is_a_link = status.link or (prompt.trace and not gateway.asks_for_a_pin)
            wait = (_follow_link if is_a_link else _follow_prompt)(uow, prompt, status, age)
        if wait is None:
            OUTBOX.finish(uow.conn, job, uow.now)
        else:
            OUTBOX.postpone(uow.conn, job, uow.now + wait)


def end_unpaid(uow: UnitOfWork, prompt: Prompt, reason: str) -> None:
    if not _close(uow, prompt, "failed"):
        return
    borrower = people.get(uow.conn, prompt.borrower)
    why = say("payment.wrong_pin") if reason == WRONG_PIN else reason
    because = [say("payment.reason", reason=why)] if why else []
    uow.tell(borrower, say("payment.prompt_failed", amount=prompt.amount), *because)
    give_details(uow, borrower, prompt.amount)


def give_details(uow: UnitOfWork, borrower: Person, amount: Money) -> None:
    lender, paybill = uow.settings.lender, uow.settings.paybill
    if paybill and amount.currency == "KES":
        uow.tell(borrower, say("payment.by_paybill", amount=amount, paybill=paybill, account=borrower.id))
    elif lender.upi_address and amount.currency == "INR":
        link = upi_link(lender.upi_address, amount.major, name=lender.name, note=borrower.id)
        # UPI apps restrict links, and codes from the gallery, for a payee who is not a verified merchant.
        by_hand = say("payment.by_upi_address", address=lender.upi_address, account=borrower.id)
        uow.tell(borrower, say("payment.by_upi", amount=amount, link=link), by_hand, file=qr_picture(link))
    else:
        uow.tell(borrower, say("payment.by_officer", amount=amount))


def qr_picture(link: str) -> Attachment:
    from bot.media.codes import draw

    return Attachment(name="pay.png", mime_type="image/png", content=draw(link))


def _collect(app: FeatureContext, gateway: Collector, prompt: Prompt) -> Status | None:
    """`None` where the gateway only asks for a pause."""
    is_throttled = False

    def call() -> Status:
        nonlocal is_throttled
        try:
            return gateway.collect(prompt, app.person(prompt.borrower))
        except Throttled:
            is_throttled = True
            raise

    status = payouts.status_from(app, gateway.name, call)
    return None if is_throttled else status or Status("failed")


def _follow_link(uow: UnitOfWork, prompt: Prompt, status: Status, age: timedelta) -> timedelta | None:
    """The wait before asking again, in case the webhook is lost. Most links are paid at once or never."""
    if status.link:
        uow.tell(people.get(uow.conn, prompt.borrower), say("payment.by_link", amount=prompt.amount, link=status.link))
    for confirmation in status.received:
        inflow.receive(uow, confirmation, prompt)
    if status.state == "failed":
        _close(uow, prompt, status.reason)
        return None
    if status.received or (status.link and not status.trace):
        return None
    if age < FOLLOW_A_LINK_FOR:
        return min(max(age, ASK_AFTER), LONGEST_WAIT)
    _end_in_doubt(uow, prompt, Status("unknown"))
    return None


def _follow_prompt(uow: UnitOfWork, prompt: Prompt, status: Status, age: timedelta) -> timedelta | None:
    """The wait before asking again, if there is more to ask."""
    if status.state == "failed":
        end_unpaid(uow, prompt, status.reason)
    elif age < ASK_FOR and (status.trace or prompt.trace):
        return ASK_AFTER
    else:
        _end_in_doubt(uow, prompt, status)
    return None


def _end_in_doubt(uow: UnitOfWork, prompt: Prompt, status: Status) -> None:
    borrower = people.get(uow.conn, prompt.borrower)
    if status.state == "paid" and _close(uow, prompt, "paid, with no receipt"):
        uow.tell(borrower, say("payment.prompt_no_receipt", amount=prompt.amount))
        uow.tell_supervisors(borrower.branch, say("payment.receipt_lost", amount=prompt.amount, borrower=borrower))
    elif status.state != "paid" and _close(uow, prompt, "unknown"):
        uow.tell(borrower, say("payment.prompt_unknown", amount=prompt.amount))
        give_details(uow, borrower, prompt.amount)


def _close(uow: UnitOfWork, prompt: Prompt, ending: str) -> bool:
    is_closed = prompts.move(uow.conn, prompt, "closed", only_from=["sent"])
    if is_closed:
        _record(uow, prompt, ending)
    return is_closed


def _record(uow: UnitOfWork, prompt: Prompt, state: str) -> None:
    uow.trail.record(
        "prompt", borrower=prompt.borrower, gateway=prompt.gateway, amount=prompt.amount.major, state=state
    )
