"""Helping a borrower to pay: by a PIN prompt or a link where the gateway has one, and else by the lender's details."""

from __future__ import annotations

import math
from datetime import timedelta
from typing import TYPE_CHECKING

from bot.clerk import Clerk
from bot.gateways import GATEWAYS
from bot.gateways.base import Collector, Word, unset
from bot.messages import Attachment
from bot.money import payouts
from config.replies import say
from config.settings import Settings
from graphs.reading.qr import upi_link
from ledger.confirmations import Prompt
from ledger.money import Money
from ledger.people import Person
from ledger.store import people, prompts
from ledger.store.queues import OUTBOX, Job

if TYPE_CHECKING:
    from bot.app import App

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


def begin(clerk: Clerk, prompt: Prompt) -> None:
    prompts.add(clerk.conn, prompt)
    clerk.send_later(PROMPT, f"prompt {prompt.key}", {"prompt": prompt.key})
    _record(clerk, prompt, "new")


def see_through(app: App, job: Job) -> None:
    """A prompt has no idempotency key, so it is sent once. Later runs of the errand only ask how it ended."""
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
        word = payouts.heard_from(app, gateway.name, lambda: gateway.ask_prompt(prompt)) or Word("unknown")
    with app.clerk(prompt.gateway, turn=job.turn) as clerk:
        if is_new and word and word.trace:
            prompts.note_trace(clerk.conn, prompt, word.trace)
        if _take_word(clerk, prompt, word or Word("unknown" if prompt.state == "sent" else "failed"), age):
            OUTBOX.finish(clerk.conn, job, clerk.now)
        else:
            OUTBOX.postpone(clerk.conn, job, clerk.now + ASK_AFTER)


def end_unpaid(clerk: Clerk, prompt: Prompt, reason: str) -> None:
    if not _close(clerk, prompt, "failed"):
        return
    borrower = people.get(clerk.conn, prompt.borrower)
    because = [say("payment.reason", reason=reason)] if reason else []
    clerk.tell(borrower, say("payment.prompt_failed", amount=prompt.amount), *because)
    give_details(clerk, borrower, prompt.amount)


def give_details(clerk: Clerk, borrower: Person, amount: Money) -> None:
    lender, daraja = clerk.settings.lender, clerk.settings.daraja
    paybill = lender.paybill or ("" if daraja.till else daraja.shortcode)
    if paybill and amount.currency == "KES":
        clerk.tell(borrower, say("payment.by_paybill", amount=amount, paybill=paybill, account=borrower.id))
    elif lender.upi_address and amount.currency == "INR":
        link = upi_link(lender.upi_address, amount.major, name=lender.name, note=borrower.id)
        clerk.tell(borrower, say("payment.by_upi", amount=amount, link=link), file=qr_picture(link))
    else:
        clerk.tell(borrower, say("payment.by_officer", amount=amount))


def qr_picture(link: str) -> Attachment:
    from bot.media.codes import draw

    return Attachment(name="pay.png", mime_type="image/png", content=draw(link))


def _take_word(clerk: Clerk, prompt: Prompt, word: Word, age: timedelta) -> bool:
    """Whether there is nothing more to ask."""
    borrower = people.get(clerk.conn, prompt.borrower)
    if word.link:
        clerk.tell(borrower, say("payment.by_link", amount=prompt.amount, link=word.link))
    elif word.state == "failed":
        end_unpaid(clerk, prompt, word.reason)
    elif age < ASK_FOR and (word.trace or prompt.trace):
        return False
    elif word.state == "paid" and _close(clerk, prompt, "paid, with no receipt"):
        clerk.tell(borrower, say("payment.prompt_no_receipt", amount=prompt.amount))
        clerk.tell_supervisors(borrower.branch, say("payment.receipt_lost", amount=prompt.amount, borrower=borrower))
    elif word.state != "paid" and _close(clerk, prompt, "unknown"):
        clerk.tell(borrower, say("payment.prompt_unknown", amount=prompt.amount))
        give_details(clerk, borrower, prompt.amount)
    return True


def _close(clerk: Clerk, prompt: Prompt, ending: str) -> bool:
    is_closed = prompts.move(clerk.conn, prompt, "closed", only_from=["sent"])
    if is_closed:
        _record(clerk, prompt, ending)
    return is_closed


def _record(clerk: Clerk, prompt: Prompt, state: str) -> None:
    clerk.trail.record(
        "prompt", borrower=prompt.borrower, gateway=prompt.gateway, amount=prompt.amount.major, state=state
    )
