"""What time alone changes: a promise's day passes, and a claim has waited too long."""

from __future__ import annotations

from contextlib import suppress
from datetime import timedelta
from typing import TYPE_CHECKING

from bot.chores.base import CLOCK, Chore
from bot.clerk import Clerk
from bot.duties import claims, promises
from config.countries import COUNTRIES
from config.replies import say
from ledger.claims import Claim
from ledger.store import claims as stored_claims
from ledger.store import follow_ups, people
from ledger.store.database import Conflict

if TYPE_CHECKING:
    from bot.app import App

MOST_AT_ONCE = 500


def weigh_promises(app: App) -> None:
    for branch, code in people.countries_of_branches(app.db).items():
        today = COUNTRIES[code].day_of(app.clock())
        for promise in follow_ups.open_past(app.db, branch, today, MOST_AT_ONCE):
            with app.clerk(CLOCK) as clerk:
                promises.weigh(clerk, people.lock(clerk.conn, [promise.borrower])[promise.borrower])


def raise_old_claims(app: App) -> None:
    filed_by = app.clock() - timedelta(days=app.settings.routine.claim_days)
    for claim in stored_claims.filed_before(app.db, filed_by, MOST_AT_ONCE):
        with suppress(Conflict), app.clerk(CLOCK) as clerk:
            _raise(clerk, claim)


def _raise(clerk: Clerk, claim: Claim) -> None:
    """The officer's buttons go on working, and whoever decides first decides."""
    borrower = people.lock(clerk.conn, [claim.borrower])[claim.borrower]
    claim = stored_claims.move(clerk.conn, claim, "overdue")
    request, *_ = claims.requests_about(clerk, claim)
    if request.decider:
        why = say("claim.left_lying", who=request.decider, day=borrower.day_of(claim.filed_at))
        claims.put_to_supervisors(clerk, borrower, claim, request.drafts[0], why)
    else:
        for supervisor in clerk.deciders_of(request):
            clerk.tell(supervisor, *request.text, buttons=request.buttons())
    clerk.tell(borrower, say("claim.still_waiting", amount=claim.amount, day=claim.on))


CHORES = (Chore("promises", 300, weigh_promises), Chore("old claims", 300, raise_old_claims))
