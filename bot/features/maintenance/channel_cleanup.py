"""Forgetting deliveries and reply codes once nothing can refer to them."""

from datetime import timedelta

from bot.core.context import AppContext
from bot.features.jobs import ScheduledJob
from ledger.store.messaging import deliveries, reply_codes

KEPT_FOR = timedelta(days=40)  # WhatsApp tries a message for 30 days, and its report for 7 more


def tidy(app: AppContext) -> None:
    with app.db.transaction() as conn:
        for store in (deliveries, reply_codes):
            store.forget(conn, app.clock() - KEPT_FOR)


JOB = ScheduledJob("tidying channels", 3600, tidy)
