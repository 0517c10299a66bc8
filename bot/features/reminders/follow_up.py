"""A promise to pay, or a request to be reminded."""

from collections.abc import Iterator

from bot.actions.base import Action
from bot.core.unit_of_work import UnitOfWork
from config.commands.words import mentions
from config.replies import say
from graphs import checks
from graphs.context import TurnContext
from graphs.findings import Finding, Missing
from ledger.drafts import Draft
from ledger.store.lending import follow_ups
from ledger.store.lending.follow_ups import State


def day_is_to_come(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    if draft.date and draft.date < ctx.today:
        yield Missing("date", say("follow_up.day_has_passed", day=draft.date))


class ScheduleFollowUp(Action):
    type = "schedule_follow_up"
    is_an_aside = True
    safe_if_forged = True
    checks = (
        checks.borrower_is_theirs,
        checks.amount_is_money,
        checks.needs("borrower"),
        checks.currency_is_the_branchs,
        day_is_to_come,
    )

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        borrower, amount = ctx.borrower(draft), draft.money if draft.amount else None
        is_memo = amount is None and mentions("follow_up.remind_me", draft.quote)
        state: State = "memo" if is_memo and not mentions("follow_up.promise", draft.quote) else "open"
        follow_ups.add(uow.conn, borrower.id, draft.date, amount, ctx.sender.id, uow.now, state)
        uow.trail.record("follow_up", borrower=borrower.id, date=draft.date, amount=draft.amount)
        when = checks.on_day(draft.date, ctx) if draft.date else say("follow_up.no_day")
        key = "noted" if ctx.sender.is_staff else "you_will_pay" if state == "open" else "i_will_remind"
        key = f"follow_up.{key}_sum" if amount else f"follow_up.{key}"
        uow.tell(ctx.sender, say(key, borrower=borrower, when=when, amount=amount))


ACTIONS = (ScheduleFollowUp,)
