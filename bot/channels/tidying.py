"""Forgetting deliveries and reply codes once nothing can refer to them."""

from datetime import timedelta

from bot.chores.base import Chore
from bot.office import Office
from ledger.store import deliveries, reply_codes

KEPT_FOR = timedelta(days=40)  # WhatsApp tries a message for 30 days, and its report for 7 more


def tidy(office: Office) -> None:
    with office.db.transaction() as conn:
        for store in (deliveries, reply_codes):
            store.forget(conn, office.clock() - KEPT_FOR)


CHORE = Chore("tidying channels", 3600, tidy)
