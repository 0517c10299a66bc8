"""The scheduled job that takes a complaint or a dispute to the admins once it has been open too long."""

from contextlib import suppress
from datetime import timedelta

from bot.actions.context import FeatureContext
from bot.core.unit_of_work import UnitOfWork
from bot.features.jobs import CLOCK, ScheduledJob
from bot.features.support import handovers
from config.replies import say
from ledger.proposals import COMPLAINT, DISPUTE, Proposal
from ledger.store import proposals
from ledger.store.database import Conflict
from ledger.store.identity import people
from ledger.store.messaging import requests


def escalate_old_complaints(app: FeatureContext) -> None:
    opened_by = app.clock() - timedelta(days=app.settings.routine.complaint_days)
    for handover in requests.opened_by(app.db, opened_by, (COMPLAINT, DISPUTE)):
        if not handover.is_escalated and any(map(handover.may_be_decided_by, people.admins(app.db))):
            with suppress(Conflict), app.unit_of_work(CLOCK) as uow:
                _escalate(uow, handover)


def _escalate(uow: UnitOfWork, handover: Proposal) -> None:
    """The supervisors' buttons go on working."""
    person = people.lock(uow.conn, [handover.owner])[handover.owner]
    handover = proposals.amend(uow.conn, handover, is_escalated=True)
    uow.trail.record("escalated", topic=handover.topic, proposal=handover.token[:6])
    admins = [one for one in people.admins(uow.conn) if handover.may_be_decided_by(one)]
    handovers.show_again(uow, handover, admins, say("handover.left_open", day=person.day_of(handover.shown_at)))
    uow.tell(person, say(f"handover.{handover.topic}_escalated", number=handover.subject))


JOB = ScheduledJob("old complaints", 300, escalate_old_complaints)
