"""Sending a repayment or a reversal to Fineract exactly once.

Fineract takes an external id only once, and that is the guard. Nothing counts as done until it has been read back.
"""

from contextlib import suppress
from dataclasses import dataclass

import httpx
import structlog

from bot.core.context import AppContext
from bot.features.fineract import copying, links
from bot.features.fineract.links import ACTOR, POSTING
from bot.gateways.fineract.client import Fineract, FineractError, Refusal, Unavailable
from bot.gateways.fineract.records import Transaction
from ledger.loan import Repayment
from ledger.store.fineract import copies, receipts
from ledger.store.fineract.receipts import Link
from ledger.store.identity import people
from ledger.store.lending import loans
from ledger.store.messaging import outbox
from ledger.store.messaging.queues import OUTBOX, Job, LeaseLost

MOST_ERRORS = 60  # from a server that answers reads, before the supervisors hear; about an hour of tries
LONGEST_RUNNING = 10  # tries for which Fineract may say that the first call is still running

NOT_BOOKED = "It took the call and changed nothing. It may be waiting for a checker's approval"
NOT_THERE = "It no longer has this repayment"
REVERSED_THERE = "It has a repayment under this id, which was reversed there"
OTHER_SUM = "It has a repayment of another sum under this id"

log = structlog.get_logger()


@dataclass
class _Sending:
    app: AppContext
    job: Job
    fineract: Fineract
    fineract_id: int
    link: Link
    paid: Repayment

    def repay(self) -> Transaction:
        found = self._look_up() if self.job.attempts > 1 else None
        if found is None:
            found = self._send_and_read_back()
        if found.amount != self.paid.amount.minor:
            raise Refusal(OTHER_SUM)
        return found

    def reverse(self) -> Transaction | None:
        """`None` if Fineract never had the repayment."""
        found = self._look_up()
        if found is None or found.amount != self.paid.amount.minor:
            if self.link.state == "absent":
                return None
            raise Refusal(NOT_THERE)
        return self._send_and_read_back() if found.stands else found

    def _send_and_read_back(self) -> Transaction:
        """A refusal may only mean that an earlier call got through, so it counts only once the reading agrees."""
        refusal = Refusal(NOT_BOOKED)
        try:
            self._send()
        except Refusal as error:
            refusal = error
        except Unavailable as error:
            if not self._has_failed_for_good(error):
                raise
            refusal = Refusal(error.reason)
        found = self._look_up()
        if found is None or (self.job.payload["reverses"] and found.stands):
            raise refusal
        return found

    def _send(self) -> None:
        paid, own = self.paid, self.job.payload["key"]
        key = f"{own}-{self.job.result or 0}"
        if self.job.payload["reverses"]:
            self.fineract.reverse(self.fineract_id, self._name, paid.on, f"hesabu-{paid.id}-undo-{own[:8]}", key=key)
        else:
            note = f"Hesabu receipt {paid.id}, booked by {paid.booked_by}"
            self.fineract.repay(
                self.fineract_id, paid.amount, paid.on, str(self._name), key=key, note=note, reference=paid.reference
            )

    def _has_failed_for_good(self, error: Unavailable) -> bool:
        """Fineract repeats its stored error for a key, so each error changes the key. Silence leaves it as it is."""
        is_running = error.status == httpx.codes.TOO_EARLY and self.job.attempts < LONGEST_RUNNING
        if error.status is None or is_running:
            return False
        errors: int = (self.job.result or 0) + 1
        with self.app.db.transaction() as conn:
            OUTBOX.note_progress(conn, self.job, errors)
        return errors >= MOST_ERRORS

    def _look_up(self) -> Transaction | None:
        return self.fineract.transaction(self.fineract_id, self._name)

    @property
    def _name(self) -> str | int:
        return self.link.external_id or self.link.transaction_id or 0


def send_posting(app: AppContext, job: Job) -> None:
    try:
        _send_posting(app, job)
    except FineractError as error:
        log.warning("the posting will be sent again", receipt=job.payload["receipt"], why=error.reason)
        app.failures.note(ACTOR, error.reason)
        with app.db.transaction() as conn:
            OUTBOX.postpone(conn, job, app.clock() + job.backoff)
    else:
        app.failures.note(ACTOR, None)


def send_ready(app: AppContext) -> None:
    """For a command that runs with no worker. A posting that fails is not due again before this ends."""
    started_at = app.clock()
    while True:
        with app.db.transaction() as conn:
            jobs = OUTBOX.claim(conn, 1, started_at, POSTING)
            OUTBOX.renew(conn, jobs, app.clock())
        if not jobs:
            return
        with suppress(LeaseLost):
            send_posting(app, jobs[0])


def _send_posting(app: AppContext, job: Job) -> None:
    fineract, receipt, reverses = Fineract(app.settings.fineract), job.payload["receipt"], job.payload["reverses"]
    link = receipts.find(app.db, receipt)
    if link and reverses and not link.external_id:
        copying.refresh(app, fineract, link.loan)  # since a replay may have given it a new number
        link = receipts.find(app.db, receipt)
    if link is None or link.state == "reversed" or (link.state == "standing" and not reverses):
        with app.db.transaction() as conn:
            OUTBOX.finish(conn, job, app.clock())
        return

    paid = links.receipt_in(loans.get(app.db, link.loan), link)
    sending = _Sending(app, job, fineract, copies.fineract_id_of(app.db, link.loan) or 0, link, paid)
    try:
        _conclude(app, job, link, sending.reverse() if reverses else sending.repay())
    except Refusal as refusal:
        _conclude(app, job, link, None, refusal.reason)
    if not outbox.is_holding_up_others(app.db, job):
        with suppress(FineractError):  # the next pull brings the balance
            copying.refresh(app, fineract, link.loan)


def _conclude(app: AppContext, job: Job, sent: Link, found: Transaction | None, refusal: str | None = None) -> None:
    with app.unit_of_work(ACTOR) as uow:
        people.lock(uow.conn, [loans.payer_of(uow.conn, sent.receipt) or ""])
        OUTBOX.finish(uow.conn, job, uow.now, refusal)
        link, loan = receipts.find(uow.conn, sent.receipt), loans.get(uow.conn, sent.loan)
        if link is None or link.state != sent.state:  # a pull has seen it meanwhile
            return
        paid = links.receipt_in(loan, link)
        if found and paid.stands and not found.stands:
            refusal = REVERSED_THERE
        elif found:
            links.note(uow, link, paid, found)
        if refusal in (REVERSED_THERE, OTHER_SUM):  # that id is spent, so sending it again needs another
            receipts.change(uow.conn, link, external_id=links.own_external_id(paid.id))
        if refusal and paid.stands != (link.state == "standing") and link.refusal is None:
            links.refuse(uow, link, loan, paid, refusal)
