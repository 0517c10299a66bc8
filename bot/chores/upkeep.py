"""Backups, erasure, and telling the admins what keeps failing."""

from datetime import timedelta

from bot.chores.base import CLOCK, Chore
from bot.office import Office
from bot.operations.backups import back_up_if_due
from config.replies import say
from ledger.store.erasing import erase_words


def erase_old_words(office: Office) -> int:
    days = office.settings.operations.erase_after_days
    erased = erase_words(office.db, office.clock() - timedelta(days=days)) if days else 0
    if erased:
        with office.clerk(CLOCK) as clerk:
            clerk.trail.record("erasure", rows=erased, older_than_days=days)
    return erased


def raise_alarms(office: Office) -> None:
    for part, cause in office.troubles.news():
        with office.clerk(CLOCK) as clerk:
            clerk.trail.record("alarm", part=part, cause=cause)
            clerk.tell_admins(say("operations.failing" if cause else "operations.recovered", part=part, cause=cause))
        office.troubles.reported(part, cause)


CHORES = (Chore("backup", 300, back_up_if_due), Chore("erasure", 6 * 3600, erase_old_words))
ALARMS = Chore("alarms", 5, raise_alarms)  # in every process, since each counts its own failures
