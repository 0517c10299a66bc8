"""Everything that plugs in. A new action, outbox task or scheduled job is listed here."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from bot.actions.base import Action
from bot.actions.context import FeatureContext
from bot.core.unit_of_work import UnitOfWork
from bot.features.cash import actions as cash
from bot.features.cash import banking
from bot.features.claims import actions as claims
from bot.features.claims import jobs as claim_jobs
from bot.features.fineract import actions as fineract
from bot.features.fineract import links, postings, pull
from bot.features.groups import attendance, date_changes, holidays, meeting_days, meetings, overview, splits
from bot.features.jobs import ScheduledJob
from bot.features.loans import (
    applications,
    cancelling,
    correcting,
    deaths,
    early_repayment,
    new_loans,
    refunds,
    rescheduling,
    returned_payouts,
    status,
    top_ups,
    undoing,
    waivers,
)
from bot.features.maintenance import channel_cleanup, expiry, upkeep
from bot.features.payments import callbacks, webhooks
from bot.features.payments.incoming import pay_loan, payment_requests, suspense_actions
from bot.features.payments.outgoing import manual_settlement, payouts, send_payment
from bot.features.policy import actions as policy
from bot.features.policy import saving
from bot.features.reminders import follow_up, opt_out
from bot.features.reminders import jobs as reminder_jobs
from bot.features.repayments import receipt_numbers, record, reversals
from bot.features.reports import jobs as report_jobs
from bot.features.reports import lists, show_digest, show_report
from bot.features.savings import actions as savings
from bot.features.savings import members, withdrawals
from bot.features.savings import reversals as deposit_reversals
from bot.features.staff import freeze, phones, sign_in
from bot.features.support import actions as support
from bot.features.support import declines, general
from bot.features.support import jobs as support_jobs
from ledger.store.messaging.queues import Job

# The catalogue. Menus list it in this order, and of two actions that add to the grammar the first is tried first.
ACTIONS: Sequence[type[Action]] = (
    *status.ACTIONS,
    *pay_loan.ACTIONS,
    *follow_up.ACTIONS,
    *support.ACTIONS,
    *declines.ACTIONS,
    *lists.ACTIONS,
    *cash.ACTIONS,
    *banking.ACTIONS,
    *show_digest.ACTIONS,
    *show_report.ACTIONS,
    *receipt_numbers.ACTIONS,
    *meetings.ACTIONS,
    *attendance.ACTIONS,
    *overview.ACTIONS,
    *splits.ACTIONS,
    *deposit_reversals.ACTIONS,
    *savings.ACTIONS,
    *withdrawals.ACTIONS,
    *members.ACTIONS,
    *holidays.ACTIONS,
    *meeting_days.ACTIONS,
    *date_changes.ACTIONS,
    *record.ACTIONS,
    *reversals.ACTIONS,
    *refunds.ACTIONS,
    *claims.ACTIONS,
    *send_payment.ACTIONS,
    *suspense_actions.ACTIONS,
    *manual_settlement.ACTIONS,
    *new_loans.ACTIONS,
    *applications.ACTIONS,
    *returned_payouts.ACTIONS,
    *top_ups.ACTIONS,
    *early_repayment.ACTIONS,
    *rescheduling.ACTIONS,
    *cancelling.ACTIONS,
    *correcting.ACTIONS,
    *deaths.ACTIONS,
    *waivers.ACTIONS,
    *undoing.ACTIONS,
    *fineract.ACTIONS,
    *freeze.ACTIONS,
    *phones.ACTIONS,
    *opt_out.ACTIONS,
    *policy.ACTIONS,
    *saving.ACTIONS,
    *general.ACTIONS,
    *sign_in.ACTIONS,
)

# Outbox rows other than messages, by kind. Each runs in a thread, and finishes or postpones its own row.
OUTBOX_TASKS: Mapping[str, Callable[[FeatureContext, Job], object]] = {
    payouts.PAYOUT: payouts.pay_out,
    payouts.INQUIRY: payouts.inquire,
    payment_requests.PROMPT: payment_requests.send_prompt,
    webhooks.POSTING: webhooks.send_posting,
    webhooks.CARD: webhooks.send_card,
    links.POSTING: postings.send_posting,
}

# Services' callbacks, by the inbox row's channel. Each runs inside the transaction that finishes its row.
CALLBACKS: Mapping[str, Callable[[dict[str, Any], UnitOfWork], None]] = {**callbacks.CALLBACKS}

# Each sees every transaction of the bot just before it commits.
LISTENERS: Sequence[Callable[[UnitOfWork], None]] = (
    links.queue_postings,
    webhooks.queue_notices,
)

JOBS: Sequence[ScheduledJob] = (
    expiry.JOB,
    channel_cleanup.JOB,
    payouts.JOB,
    *upkeep.JOBS,
    *reminder_jobs.JOBS,
    claim_jobs.JOB,
    support_jobs.JOB,
    report_jobs.JOB,
    pull.JOB,
)
