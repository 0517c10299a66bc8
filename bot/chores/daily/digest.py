"""Sending each branch's digest to its supervisors, once a day."""

from __future__ import annotations

from datetime import timedelta
from typing import TYPE_CHECKING

from bot.chores.base import CLOCK, Chore
from bot.duties.digest import Digest, since_the_last
from config.countries import COUNTRIES, Country
from ledger.store import digests, milestones, people

if TYPE_CHECKING:
    from bot.app import App


def send_digests(app: App) -> None:
    if milestones.day_of(app.db, "went_live") is not None:
        for branch, code in people.countries_of_branches(app.db).items():
            _send_if_due(app, branch, COUNTRIES[code])


def _send_if_due(app: App, branch: str, country: Country) -> None:
    """After downtime one digest is sent at once, and covers all that was missed."""
    now, last = app.clock(), digests.last_day(app.db, branch)
    local = now.astimezone(country.zone)
    day = (local - timedelta(hours=app.settings.routine.digest_hour)).date()
    if day <= last if last else day != local.date():
        return
    lines = Digest(app.db, branch, country, day, since_the_last(app.db, branch, country, day), now).lines()
    with app.clerk(CLOCK) as clerk:
        if digests.reserve(clerk.conn, branch, day, now):
            clerk.tell_supervisors(branch, *lines)


CHORE = Chore("digest", 60, send_digests)
