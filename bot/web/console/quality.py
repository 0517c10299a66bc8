"""The Quality page: how well the bot reads, by what its senders did next."""

import json
import math
from dataclasses import dataclass
from datetime import timedelta
from typing import Annotated

from fastapi import Query, Response

from bot.web.console.cases import cases_of
from bot.web.console.outcomes import EVENTS, MessageOutcome, outcomes_of
from bot.web.console.pages import download, page
from bot.web.console.routing import console_router
from bot.web.console.sessions import Supervisor, Visit
from bot.web.console.timeline import turns_of
from ledger.store.auditing import audit_queries
from ledger.store.auditing.audit_queries import LOG, Step, Stored

MOST_ROWS = 50_000  # of the audit log, for one page
MOST_LISTED = 20
PERIODS = {1: "24 hours", 7: "7 days", 30: "30 days"}
SHARES = {
    "at_once": "Done at once",
    "corrected": "Corrected by the bot",
    "asked": "Asked about",
    "changed": "Changed at the card",
    "cancelled": "Cancelled at the card",
    "undone": "Undone",
}

Days = Annotated[int, Query(ge=1, le=366)]

router = console_router()


@dataclass(frozen=True, slots=True)
class Period:
    steps: list[Step]
    outcomes: list[MessageOutcome]
    stored: dict[int, Stored]

    @property
    def went_wrong(self) -> list[MessageOutcome]:
        return [outcome for outcome in self.outcomes if outcome.went_wrong and outcome.message.text]

    def reply_time_s(self, percentile: int) -> float | None:
        """By nearest rank."""
        answered = (step.turn for step in self.steps if step.event == "outcome")
        times = sorted(self.stored[turn].took_s for turn in answered if turn in self.stored)
        return times[math.ceil(len(times) * percentile / 100) - 1] if times else None


@router.get("/quality")
def quality(visit: Supervisor, days: Days = 7) -> Response:
    period = _period(visit, days)
    calls = [step for step in period.steps if step.event == "model_call"]
    return page(
        "quality",
        visit,
        days=days,
        periods=PERIODS,
        counted_from=period.steps[0].at if len(period.steps) == MOST_ROWS else None,
        messages=len(period.outcomes),
        shares={label: sum(mark in outcome.marks for outcome in period.outcomes) for mark, label in SHARES.items()},
        model_calls=len(calls),
        tokens=sum(call.detail.get("tokens") or 0 for call in calls),
        median_s=period.reply_time_s(50),
        slow_s=period.reply_time_s(95),
        went_wrong=period.went_wrong,
        most_listed=MOST_LISTED,
    )


@router.get("/quality/cases.jsonl")
def export(visit: Supervisor, days: Days = 7) -> Response:
    cases = cases_of(visit.app.db, _period(visit, days).went_wrong)
    lines = "".join(json.dumps(case) + "\n" for case in cases)
    return Response(lines, headers=download("cases.jsonl"), media_type="application/jsonl")


def _period(visit: Visit, days: int) -> Period:
    db, recent = visit.app.db, audit_queries.since(visit.app.clock() - timedelta(days=days))
    steps = audit_queries.newest(db, visit.person, MOST_ROWS, recent, LOG.event.in_(EVENTS))
    turns = [step.turn for step in steps if step.turn is not None]
    stored = audit_queries.stored_turns(db, min(turns, default=0), max(turns, default=0))
    return Period(steps, outcomes_of(one.steps for one in turns_of(steps)), stored)
