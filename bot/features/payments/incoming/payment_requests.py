"""Helping a borrower to pay: by a PIN prompt or a link where the gateway has one, and else by the lender's details."""

import math
from datetime import timedelta

from bot.actions.context import FeatureContext
from bot.core.unit_of_work import UnitOfWork
from bot.features.payments.outgoing import payouts
from bot.gateways import GATEWAYS
from bot.gateways.base import Collector, Status, unset
from bot.messages import Attachment
from config.replies import say
from config.settings import Settings
from graphs.reading.entities.qr import upi_link
from ledger.confirmations import Prompt
from ledger.money import Money
from ledger.people import Person
from ledger.store.gateways import prompts
from ledger.store.identity import people
from ledger.store.messaging.queues import OUTBOX, Job

PROMPT = "prompt"
SEND_WITHIN = timedelta(minutes=5)  # a prompt that comes later than that looks like fraud
ASK_AFTER = timedelta(minutes=2)
ASK_FOR = timedelta(minutes=10)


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
    word, age = None, app.clock() - prompt.made_at
    if is_new and age <= SEND_WITHIN:
        word = payouts.heard_from(app, gateway.name, lambda: gateway.collect(prompt, app.person(prompt.borrower)))
    elif prompt.state == "sent" and prompt.trace:
        word = payouts.heard_from(app, gateway.name, lambda: gateway.ask_prompt(prompt)) or Status("unknown")
    with app.unit_of_work(prompt.gateway, turn=job.turn) as uow:
        if is_new and word and word.trace:
            prompts.note_trace(uow.conn, prompt, word.trace)
        if _take_word(uow, prompt, word or Status("unknown" if prompt.state == "sent" else "failed"), age):
            OUTBOX.finish(uow.conn, job, uow.now)
        else:
            OUTBOX.postpone(uow.conn, job, uow.now + ASK_AFTER)


def end_unpaid(uow: UnitOfWork, prompt: Prompt, reason: str) -> None:
    if not _close(uow, prompt, "failed"):
        return
    borrower = people.get(uow.conn, prompt.borrower)
    because = [say("payment.reason", reason=reason)] if reason else []
    uow.tell(borrower, say("payment.prompt_failed", amount=prompt.amount), *because)
    give_details(uow, borrower, prompt.amount)


def give_details(uow: UnitOfWork, borrower: Person, amount: Money) -> None:
    lender, daraja = uow.settings.lender, uow.settings.daraja
    paybill = lender.paybill or ("" if daraja.till else daraja.shortcode)
    if paybill and amount.currency == "KES":
        uow.tell(borrower, say("payment.by_paybill", amount=amount, paybill=paybill, account=borrower.id))
    elif lender.upi_address and amount.currency == "INR":
        link = upi_link(lender.upi_address, amount.major, name=lender.name, note=borrower.id)
        uow.tell(borrower, say("payment.by_upi", amount=amount, link=link), file=qr_picture(link))
    else:
        uow.tell(borrower, say("payment.by_officer", amount=amount))


def qr_picture(link: str) -> Attachment:
    from bot.media.codes import draw

    return Attachment(name="pay.png", mime_type="image/png", content=draw(link))


def _take_word(uow: UnitOfWork, prompt: Prompt, word: Status, age: timedelta) -> bool:
    """Whether there is nothing more to ask."""
    borrower = people.get(uow.conn, prompt.borrower)
    if word.link:
        uow.tell(borrower, say("payment.by_link", amount=prompt.amount, link=word.link))
    elif word.state == "failed":
        end_unpaid(uow, prompt, word.reason)
    elif age < ASK_FOR and (word.trace or prompt.trace):
        return False
    elif word.state == "paid" and _close(uow, prompt, "paid, with no receipt"):
        uow.tell(borrower, say("payment.prompt_no_receipt", amount=prompt.amount))
        uow.tell_supervisors(borrower.branch, say("payment.receipt_lost", amount=prompt.amount, borrower=borrower))
    elif word.state != "paid" and _close(uow, prompt, "unknown"):
        uow.tell(borrower, say("payment.prompt_unknown", amount=prompt.amount))
        give_details(uow, borrower, prompt.amount)
    return True


def _close(uow: UnitOfWork, prompt: Prompt, ending: str) -> bool:
    is_closed = prompts.move(uow.conn, prompt, "closed", only_from=["sent"])
    if is_closed:
        _record(uow, prompt, ending)
    return is_closed


def _record(uow: UnitOfWork, prompt: Prompt, state: str) -> None:
    uow.trail.record(
        "prompt", borrower=prompt.borrower, gateway=prompt.gateway, amount=prompt.amount.major, state=state
    )
