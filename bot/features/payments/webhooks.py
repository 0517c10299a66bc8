"""Notices to the lender's own systems: every posting, in order, and every card that waits."""

import json
import uuid
from typing import Any

import httpx
import structlog

from bot.actions.context import FeatureContext
from bot.core.unit_of_work import UnitOfWork
from bot.gateways import signing
from bot.gateways.base import GatewayError, Unreachable
from config.replies import DEFAULT_LANGUAGE, render
from ledger.proposals import Proposal
from ledger.store import locks, proposals
from ledger.store.messaging.queues import OUTBOX, Job

POSTING = "posting notice"
CARD = "card notice"

log = structlog.get_logger()


def queue_notices(uow: UnitOfWork) -> None:
    """In the transaction that they tell of, so that neither is committed without the other."""
    settings = uow.settings.webhook
    postings = [event for event in uow.trail.events if event.name == "posting"] if settings.postings_url else []
    if postings:
        locks.hold(uow.conn, POSTING)  # so that the rows are numbered in the order of their commits
    for posting in postings:
        notice = {"type": "posting", "borrower": posting.borrower, "by": uow.actor, **posting.detail}
        _queue(uow, POSTING, POSTING, notice)
    for card in uow.proposed if settings.cards_url else ():
        if card.kind != "question":
            _queue(uow, CARD, f"card {card.token}", _card_notice(uow, card))


def send_posting(app: FeatureContext, job: Job) -> None:
    _deliver(app, job, app.settings.webhook.postings_url, job.payload | {"sequence": job.id})


def send_card(app: FeatureContext, job: Job) -> None:
    card = proposals.find(app.db, job.payload["card"])
    is_waiting = card and card.state == "open" and not card.has_expired(app.clock())
    _deliver(app, job, app.settings.webhook.cards_url if is_waiting else None, job.payload)


def _card_notice(uow: UnitOfWork, card: Proposal) -> dict[str, Any]:
    return {
        "type": "card.pending",
        "card": card.token,
        "kind": card.kind,
        "owner": card.owner,
        "deciders": [person.id for person in uow.deciders_of(card)],
        "text": render(card.text, DEFAULT_LANGUAGE),
        "actions": [draft.public() for draft in card.drafts],
        "buttons": [{"label": label.render(DEFAULT_LANGUAGE), "data": data} for label, data in card.buttons()],
        "expires_at": card.expires_at and card.expires_at.isoformat(),
    }


def _queue(uow: UnitOfWork, kind: str, lane: str, notice: dict[str, Any]) -> None:
    stamped = notice | {"id": uuid.uuid4().hex, "at": uow.now.isoformat()}
    uow.send_later(kind, lane, json.loads(json.dumps(stamped, default=str)))


def _deliver(app: FeatureContext, job: Job, url: str | None, notice: dict[str, Any]) -> None:
    is_over = url is None or _is_taken(app, url, notice)
    with app.db.transaction() as conn:
        if is_over:
            OUTBOX.finish(conn, job, app.clock())
        else:
            OUTBOX.postpone(conn, job, app.clock() + job.backoff)


def _is_taken(app: FeatureContext, url: str, notice: dict[str, Any]) -> bool:
    try:
        status, _ = signing.send(app, url, notice["id"], notice)
        if not httpx.codes.is_success(status):
            raise GatewayError(f"HTTP {status}")
    except (Unreachable, GatewayError) as error:
        log.warning("the notice will be sent again", type=notice["type"], why=str(error))
        app.failures.note(f"webhook ({notice['type']})", str(error))
        return False
    app.failures.note(f"webhook ({notice['type']})", None)
    return True
