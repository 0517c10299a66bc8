"""A promise to pay, or a request to be reminded."""

from collections.abc import Iterator

from bot.actions.base import Action
from bot.clerk import Clerk
from config.commands.words import mentions
from config.replies import say
from graphs import checks
from graphs.desk import Desk
from graphs.findings import Finding, Missing
from ledger.drafts import Draft
from ledger.store import follow_ups
from ledger.store.follow_ups import State


def day_is_to_come(draft: Draft, desk: Desk) -> Iterator[Finding]:
    if draft.date and draft.date < desk.today:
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

    def perform(self, draft: Draft, desk: Desk, clerk: Clerk) -> None:
        borrower, amount = desk.borrower(draft), draft.money if draft.amount else None
        is_memo = amount is None and mentions("follow_up.remind_me", draft.quote)
        state: State = "memo" if is_memo and not mentions("follow_up.promise", draft.quote) else "open"
        follow_ups.add(clerk.conn, borrower.id, draft.date, amount, desk.sender.id, clerk.now, state)
        clerk.trail.record("follow_up", borrower=borrower.id, date=draft.date, amount=draft.amount)
        when = checks.on_day(draft.date, desk) if draft.date else say("follow_up.no_day")
        key = "noted" if desk.sender.is_staff else "you_will_pay" if state == "open" else "i_will_remind"
        key = f"follow_up.{key}_sum" if amount else f"follow_up.{key}"
        clerk.tell(desk.sender, say(key, borrower=borrower, when=when, amount=amount))


ACTIONS = (ScheduleFollowUp,)
