"""Figures for Prometheus. They are read from the book at each scrape, so a turn pays nothing for them."""

import threading
from typing import get_args

from fastapi import APIRouter, HTTPException, Response
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Counter, Gauge, Histogram, generate_latest

from bot.app import App
from bot.web.api.keys import Caller, KeyedRoute
from graphs.outcome import Outcome
from ledger.store.auditing import audit, audit_queries
from ledger.store.messaging.queues import INBOX, OUTBOX

TURN_BUCKETS_S = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300)


class Metrics:
    def __init__(self, app: App) -> None:
        self._app = app
        self._counted_to, _ = audit.head(app.db)
        self._one_scrape = threading.Lock()
        self._registry = registry = CollectorRegistry()
        self._depth = Gauge("hesabu_queue_depth", "Rows that wait.", ["queue"], registry=registry)
        self._age = Gauge("hesabu_queue_age_seconds", "The wait of the oldest row.", ["queue"], registry=registry)
        self._turns = Counter("hesabu_turns", "Finished turns.", ["outcome"], registry=registry)
        self._latency = Histogram(
            "hesabu_turn_seconds", "From a message's arrival to its commit.", buckets=TURN_BUCKETS_S, registry=registry
        )
        for outcome in get_args(Outcome):
            self._turns.labels(outcome)

    def scrape(self) -> bytes:
        with self._one_scrape:
            self._measure_queues()
            self._count_new_turns()
            return generate_latest(self._registry)

    def _measure_queues(self) -> None:
        for queue in (INBOX, OUTBOX):
            depth, since = queue.backlog(self._app.db)
            self._depth.labels(queue.table.name).set(depth)
            self._age.labels(queue.table.name).set((self._app.clock() - since).total_seconds() if since else 0)

    def _count_new_turns(self) -> None:
        for ending in audit_queries.endings_after(self._app.db, self._counted_to):
            self._turns.labels(ending.outcome).inc()
            if ending.took_s is not None:
                self._latency.observe(ending.took_s)
            self._counted_to = ending.seq


def routes(app: App) -> APIRouter:
    router, metrics = APIRouter(route_class=KeyedRoute), Metrics(app)

    @router.get("/metrics")
    def scrape(caller: Caller) -> Response:
        if caller.role != "admin":
            raise HTTPException(403, "The metrics cover every branch, so they need an admin's key.")
        return Response(metrics.scrape(), media_type=CONTENT_TYPE_LATEST)

    return router
