"""A turn for somebody who waits for its answer: the terminal and the API."""

import time
from contextlib import suppress
from datetime import timedelta

from bot.app import App
from bot.core.reception import store
from bot.features.payments.outgoing import payouts
from bot.messages import Answer, Incoming, Media
from bot.turns.turn import Fetch, take_turn
from config.errors import UserError
from graphs.audit_trail import Watcher
from ledger.store.gateways import payments as stored_payments
from ledger.store.messaging import inbox, outbox
from ledger.store.messaging.queues import INBOX, OUTBOX, LeaseLost

LONGEST_WAIT_S = 120
POLL_S = 0.05
LEASE = timedelta(seconds=LONGEST_WAIT_S)  # nobody renews it


def no_files(media: Media, most_bytes: int) -> bytes:
    raise UserError("This channel carries no files.")


def converse(app: App, incoming: Incoming, fetch: Fetch = no_files, watcher: Watcher | None = None) -> Answer:
    """A message that was delivered before gets its first answer again, and has no second effect."""
    with app.db.transaction() as conn:
        turn = store(conn, incoming, app.clock())
        jobs = INBOX.take(conn, [turn] if turn else [], app.clock(), LEASE)
    if turn is None and (earlier := inbox.find(app.db, incoming.channel, incoming.key)):
        _pay_in_sandbox(app, earlier.id, by_force=True)  # the first run may have died between its commit and this
    deadline, has_tried = time.monotonic() + LONGEST_WAIT_S, False
    while time.monotonic() < deadline:
        for job in jobs:
            with suppress(LeaseLost):
                take_turn(app, job, fetch, watcher)
                _pay_in_sandbox(app, job.id)
        row = inbox.find(app.db, incoming.channel, incoming.key)
        assert row is not None
        if row.state != "pending":
            return Answer.model_validate(row.result)
        # It was left by a run that died, or is in other hands, and only one run can commit it. So take it
        # at once the first time, and after that only when its lease is over, or two runs would take turns.
        if has_tried or jobs:
            has_tried, jobs = True, []
            time.sleep(POLL_S)
        if not has_tried or row.due_at <= app.clock():
            with app.db.transaction() as conn:
                jobs = INBOX.take(conn, [row.id], app.clock(), LEASE)
    raise UserError("The message is stored but has not been dealt with yet. Send it again with the same id.")


def _pay_in_sandbox(app: App, turn: int, by_force: bool = False) -> None:
    """A real gateway is the worker's job. The sandbox answers at once, so its result joins the turn's replies."""
    for outbox_task in outbox.pending_of_turn(app.db, turn, payouts.PAYOUT):
        if stored_payments.get(app.db, outbox_task.payload["payment"]).gateway != "sandbox":
            continue
        with app.db.transaction() as conn:
            is_free = by_force or OUTBOX.is_free(conn, outbox_task.id)  # the worker may have got there first
            jobs = OUTBOX.take(conn, [outbox_task.id] if is_free else [], app.clock())
        for job in jobs:
            messages = payouts.pay_out(app, job)
            with app.db.transaction() as conn:
                inbox.add_replies(conn, turn, [outgoing.public() for outgoing in messages])
