"""Sending each branch's digest to its supervisors, once a day."""

from datetime import timedelta

from bot.actions.context import FeatureContext
from bot.features.jobs import CLOCK, ScheduledJob
from bot.features.reports.digest import Digest, since_the_last
from config.countries import COUNTRIES, Country
from ledger.store.accounting import digests, milestones
from ledger.store.identity import people


def send_digests(app: FeatureContext) -> None:
    went_live = milestones.day_of(app.db, "went_live")
    if went_live and app.clock().date() >= went_live - timedelta(days=1):  # else it is this clock that is wrong
        for branch, code in people.countries_of_branches(app.db).items():
            _send_if_due(app, branch, COUNTRIES[code])


def _send_if_due(app: FeatureContext, branch: str, country: Country) -> None:
    """After downtime one digest is sent at once, and covers all that was missed."""
    now, last = app.clock(), digests.last_day(app.db, branch)
    local = now.astimezone(country.zone)
    day = (local - timedelta(hours=app.settings.routine.digest_hour)).date()
    if last and last > local.date():
        # It was sent by a clock that ran ahead, and would stop every digest until its day came.
        with app.db.transaction() as conn:
            digests.forget_after(conn, branch, local.date())
        last = digests.last_day(app.db, branch)
    if day <= last if last else day != local.date():
        return
    lines = Digest(app.db, branch, country, day, since_the_last(app.db, branch, country, day), now).lines()
    with app.unit_of_work(CLOCK) as uow:
        if digests.reserve(uow.conn, branch, day, now):
            uow.tell_supervisors(branch, *lines)


JOB = ScheduledJob("digest", 60, send_digests)
