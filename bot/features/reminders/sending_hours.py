"""When a reminder may go. It is asked as one is written, and again as it is sent."""

from datetime import datetime

from bot.core.context import AppContext
from config.countries import Country
from ledger.store.identity import people
from ledger.store.lending import reminders
from ledger.store.messaging import outbox
from ledger.store.messaging.queues import OUTBOX, Job

SENDING_HOURS = range(9, 18)  # branch time
MOST_TRIES_AHEAD_OF_OTHERS = 3


def is_sending_hour(country: Country, now: datetime) -> bool:
    return now.astimezone(country.zone).hour in SENDING_HOURS


def withdraw_if_untimely(app: AppContext, job: Job) -> bool:
    """A reminder that was held up must not arrive at night, on another day or after STOP, nor delay a reply.

    If it is still due, the next day's round writes it afresh.
    """
    reader, now = people.get(app.db, job.lane), app.clock()
    is_timely = is_sending_hour(reader.country, now) and reader.day_of(job.queued_at) == reader.day_of(now)
    is_in_the_way = job.attempts > MOST_TRIES_AHEAD_OF_OTHERS and outbox.is_holding_up_others(app.db, job)
    if is_timely and not is_in_the_way and not reminders.has_stopped(app.db, reader.id):
        return False
    with app.db.transaction() as conn:
        OUTBOX.finish(conn, job, now, {"why": "the reminder was withdrawn"})
        reminders.release(conn, reader.id, job.queued_at)
    return True
