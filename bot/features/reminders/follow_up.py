"""A promise to pay, or a request to be reminded."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Annotated, Literal

from bot.actions.base import Action
from bot.core.unit_of_work import UnitOfWork
from bot.features.support.officers import pass_to_officer
from config.commands.words import mentions
from config.replies import say
from graphs import checks
from graphs.catalogue.arguments import (
    Arguments,
    Borrower,
    ComingDay,
    Sum,
    Variant,
)
from graphs.context import TurnContext
from graphs.findings import Choice, Finding, Missing
from ledger.drafts import Draft
from ledger.people import BORROWERS
from ledger.store.lending import follow_ups
from ledger.store.lending.follow_ups import State

DAYS_OFFERED = (1, 3, 7)


class FollowUpArguments(Arguments):
    borrower: Borrower
    date: ComingDay = None
    amount: Sum = None
    kind: Annotated[Literal["promise", "reminder", "more_time"], Variant] = "promise"


def day_is_to_come(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    if draft.date and draft.date < ctx.today:
        yield Missing("date", say("follow_up.day_has_passed", day=draft.date))


def day_can_be_tapped(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """From the menu, a promise comes with no words to give its day."""
    if draft.date is None and draft.quote[:1] in ("", "/"):
        days = (ctx.today + timedelta(days=ahead) for ahead in DAYS_OFFERED)
        yield Missing("date", say("ask.date"), tuple(Choice(say("common.day", day=day), {"date": day}) for day in days))


class ScheduleFollowUp(Action):
    type = "schedule_follow_up"
    description = "A promise to pay later, a request for more time, or a reminder about a borrower"
    arguments = FollowUpArguments
    is_harmless = True
    has_a_grammar = True
    menu = "promise"
    menu_for = BORROWERS
    is_an_aside = True
    safe_if_forged = True
    checks = (
        checks.borrower_is_theirs,
        checks.amount_is_money,
        checks.needs("borrower"),
        checks.currency_is_the_branchs,
        day_is_to_come,
        day_can_be_tapped,
    )

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        borrower, amount = ctx.borrower(draft), draft.money if draft.amount else None
        kind = FollowUpArguments.of(draft).kind
        is_memo = amount is None and (kind == "reminder" or mentions("follow_up.remind_me", draft.quote))
        state: State = "memo" if is_memo and not mentions("follow_up.promise", draft.quote) else "open"
        follow_ups.add(uow.conn, borrower.id, draft.date, amount, ctx.sender.id, uow.now, state)
        uow.trail.record("follow_up", borrower=borrower.id, date=draft.date, amount=draft.amount)
        if kind == "more_time" and not ctx.sender.is_staff:
            pass_to_officer(uow, borrower, "follow_up.wants_more_time", draft.quote)
            if draft.date is None:
                return
        when = checks.on_day(draft.date, ctx) if draft.date else say("follow_up.no_day")
        key = "noted" if ctx.sender.is_staff else "you_will_pay" if state == "open" else "i_will_remind"
        key = f"follow_up.{key}_sum" if amount else f"follow_up.{key}"
        uow.tell(ctx.sender, say(key, borrower=borrower, when=when, amount=amount))


ACTIONS = (ScheduleFollowUp,)
