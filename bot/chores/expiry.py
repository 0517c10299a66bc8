"""Closing what was never answered, and saying so."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from bot.chores.base import CLOCK, Chore
from config.replies import say
from ledger.store import people, proposals
from ledger.store.database import Conflict

if TYPE_CHECKING:
    from bot.app import App

MOST_AT_ONCE = 500


def expire(app: App) -> None:
    with app.db.transaction() as conn:
        proposals.drop_expired_offers(conn, app.clock())
    for proposal in proposals.expired(app.db, app.clock(), MOST_AT_ONCE):
        with suppress(Conflict), app.clerk(CLOCK) as clerk:
            clerk.decide(proposal, "expired")
            clerk.tell(people.get(clerk.conn, proposal.owner), say("card.expired"), *proposal.text)


CHORE = Chore("expiry", 30, expire)
