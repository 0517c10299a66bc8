"""Notices to the lender's own systems: every posting, in order, and every card that waits."""

from __future__ import annotations

import json
import uuid
from typing import TYPE_CHECKING, Any

import httpx
import structlog

from bot.clerk import Clerk
from bot.gateways import signing
from bot.gateways.base import Trouble, Unreached
from config.replies import DEFAULT_LANGUAGE, render
from ledger.proposals import Proposal
from ledger.store import locks, proposals
from ledger.store.queues import OUTBOX, Job

if TYPE_CHECKING:
    from bot.app import App

POSTING = "posting notice"
CARD = "card notice"

log = structlog.get_logger()


def queue_notices(clerk: Clerk) -> None:
    """In the transaction that they tell of, so that neither is committed without the other."""
    settings = clerk.settings.webhook
    postings = [event for event in clerk.trail.events if event.name == "posting"] if settings.postings_url else []
    if postings:
        locks.hold(clerk.conn, POSTING)  # so that the rows are numbered in the order of their commits
    for posting in postings:
        notice = {"type": "posting", "borrower": posting.borrower, "by": clerk.actor, **posting.detail}
        _queue(clerk, POSTING, POSTING, notice)
    for card in clerk.proposed if settings.cards_url else ():
        if card.kind != "question":
            _queue(clerk, CARD, f"card {card.token}", _card_notice(clerk, card))


def send_posting(app: App, job: Job) -> None:
    _deliver(app, job, app.settings.webhook.postings_url, job.payload | {"sequence": job.id})


def send_card(app: App, job: Job) -> None:
    card = proposals.find(app.db, job.payload["card"])
    is_waiting = card and card.state == "open" and not card.has_expired(app.clock())
    _deliver(app, job, app.settings.webhook.cards_url if is_waiting else None, job.payload)


def _card_notice(clerk: Clerk, card: Proposal) -> dict[str, Any]:
    return {
        "type": "card.pending",
        "card": card.token,
        "kind": card.kind,
        "owner": card.owner,
        "deciders": [person.id for person in clerk.deciders_of(card)],
        "text": render(card.text, DEFAULT_LANGUAGE),
        "actions": [draft.public() for draft in card.drafts],
        "buttons": [{"label": label.render(DEFAULT_LANGUAGE), "data": data} for label, data in card.buttons()],
        "expires_at": card.expires_at and card.expires_at.isoformat(),
    }


def _queue(clerk: Clerk, kind: str, lane: str, notice: dict[str, Any]) -> None:
    stamped = notice | {"id": uuid.uuid4().hex, "at": clerk.now.isoformat()}
    clerk.send_later(kind, lane, json.loads(json.dumps(stamped, default=str)))


def _deliver(app: App, job: Job, url: str | None, notice: dict[str, Any]) -> None:
    is_over = url is None or _is_taken(app, url, notice)
    with app.db.transaction() as conn:
        if is_over:
            OUTBOX.finish(conn, job, app.clock())
        else:
            OUTBOX.postpone(conn, job, app.clock() + job.backoff)


def _is_taken(app: App, url: str, notice: dict[str, Any]) -> bool:
    try:
        status, _ = signing.send(app, url, notice["id"], notice)
        if not httpx.codes.is_success(status):
            raise Trouble(f"HTTP {status}")
    except (Unreached, Trouble) as error:
        log.warning("the notice will be sent again", type=notice["type"], why=str(error))
        app.troubles.note(f"webhook ({notice['type']})", str(error))
        return False
    app.troubles.note(f"webhook ({notice['type']})", None)
    return True
