"""Everything that plugs in. A new action or chore is listed here."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from bot.actions import (
    claims,
    controls,
    daily,
    follow_ups,
    groups,
    handover,
    housekeeping,
    lending,
    pay_loan,
    payments,
    policy,
    receipt_numbers,
    repayments,
    reversals,
    settlements,
    sign_in,
    status,
    suspense,
)
from bot.actions.base import Action
from bot.channels import tidying
from bot.chores import daily as daily_chores
from bot.chores import expiry, upkeep
from bot.chores.base import Chore
from bot.clerk import Clerk
from bot.money import callbacks, feeds, payouts, prompting
from ledger.store.queues import Job

if TYPE_CHECKING:
    from bot.app import App

# Those with command words of their own are heard in this order.
ACTIONS: Sequence[type[Action]] = (
    *handover.ACTIONS,
    *daily.ACTIONS,
    *housekeeping.ACTIONS,
    *sign_in.ACTIONS,
    *suspense.ACTIONS,
    *settlements.ACTIONS,
    *lending.ACTIONS,
    *controls.ACTIONS,
    *receipt_numbers.ACTIONS,
    *groups.ACTIONS,
    *repayments.ACTIONS,
    *reversals.ACTIONS,
    *payments.ACTIONS,
    *pay_loan.ACTIONS,
    *claims.ACTIONS,
    *follow_ups.ACTIONS,
    *status.ACTIONS,
    *policy.ACTIONS,
)

# Outbox rows other than letters, by kind. Each runs in a thread, and finishes or postpones its own row.
ERRANDS: Mapping[str, Callable[[App, Job], object]] = {
    payouts.PAYOUT: payouts.pay_out,
    payouts.INQUIRY: payouts.inquire,
    prompting.PROMPT: prompting.see_through,
    feeds.POSTING: feeds.send_posting,
    feeds.CARD: feeds.send_card,
}

# Services' callbacks, by the inbox row's channel. Each runs inside the transaction that finishes its row.
CALLBACKS: Mapping[str, Callable[[dict[str, Any], Clerk], None]] = {**callbacks.CALLBACKS}

# Each sees every transaction of the bot just before it commits.
LISTENERS: Sequence[Callable[[Clerk], None]] = (feeds.queue_notices,)

CHORES: Sequence[Chore] = (expiry.CHORE, tidying.CHORE, payouts.CHORE, *upkeep.CHORES, *daily_chores.CHORES)
