"""Backups, erasure, and telling the admins what keeps failing."""

from datetime import timedelta

from bot.core.context import AppContext
from bot.features.jobs import CLOCK, ScheduledJob
from bot.features.maintenance.backups import back_up_if_due
from config.replies import say
from ledger.store.auditing.erasure import erase_words


def erase_old_words(app: AppContext) -> int:
    days = app.settings.operations.erase_after_days
    erased = erase_words(app.db, app.clock() - timedelta(days=days)) if days else 0
    if erased:
        with app.unit_of_work(CLOCK) as uow:
            uow.trail.record("erasure", rows=erased, older_than_days=days)
    return erased


def raise_alarms(app: AppContext) -> None:
    for part, cause in app.failures.news():
        with app.unit_of_work(CLOCK) as uow:
            uow.trail.record("alarm", part=part, cause=cause)
            uow.tell_admins(say("operations.failing" if cause else "operations.recovered", part=part, cause=cause))
        app.failures.reported(part, cause)


JOBS = (ScheduledJob("backup", 300, back_up_if_due), ScheduledJob("erasure", 6 * 3600, erase_old_words))
ALARMS = ScheduledJob("alarms", 5, raise_alarms)  # in every process, since each counts its own failures
