"""The scheduled job that takes a claim to the supervisors once it has waited too long."""

from contextlib import suppress
from datetime import timedelta

from bot.actions.context import FeatureContext
from bot.core.unit_of_work import UnitOfWork
from bot.features.claims import service as claims
from bot.features.jobs import CLOCK, ScheduledJob
from config.replies import say
from ledger.claims import Claim
from ledger.store import proposals
from ledger.store.database import Conflict
from ledger.store.identity import people
from ledger.store.lending import claims as stored_claims

MOST_AT_ONCE = 500


def escalate_old_claims(app: FeatureContext) -> None:
    filed_by = app.clock() - timedelta(days=app.settings.routine.claim_days)
    for claim in stored_claims.filed_before(app.db, filed_by, MOST_AT_ONCE):
        with suppress(Conflict), app.unit_of_work(CLOCK) as uow:
            _escalate(uow, claim)


def _escalate(uow: UnitOfWork, claim: Claim) -> None:
    """The officer's buttons go on working, and whoever decides first decides."""
    borrower = people.lock(uow.conn, [claim.borrower])[claim.borrower]
    asked = claims.requests_about(uow, claim)
    if not asked or asked[0].token in proposals.awaiting_approval(uow.conn, uow.now):
        return
    claim, request = stored_claims.move(uow.conn, claim, "overdue"), asked[0]
    if request.decider:
        why = say("claim.left_lying", who=request.decider, day=borrower.day_of(claim.filed_at))
        claims.put_to_supervisors(uow, borrower, claim, request.drafts[0], why)
    else:
        for supervisor in uow.deciders_of(request):
            uow.tell(supervisor, *request.text, buttons=request.buttons())
    uow.tell(borrower, say("claim.still_waiting", amount=claim.amount, day=claim.on))


JOB = ScheduledJob("old claims", 300, escalate_old_claims)
