"""Closing what was never answered, and saying so."""

from contextlib import suppress

from bot.actions.context import FeatureContext
from bot.features.jobs import CLOCK, ScheduledJob
from config.replies import say
from ledger.store import proposals
from ledger.store.database import Conflict
from ledger.store.identity import people

MOST_AT_ONCE = 500


def expire(app: FeatureContext) -> None:
    with app.db.transaction() as conn:
        proposals.drop_expired_offers(conn, app.clock())
    for proposal in proposals.expired(app.db, app.clock(), MOST_AT_ONCE):
        with suppress(Conflict), app.unit_of_work(CLOCK) as uow:
            uow.decide(proposal, "expired")
            uow.tell(people.get(uow.conn, proposal.owner), say("card.expired"), *proposal.text)


JOB = ScheduledJob("expiry", 30, expire)
