"""Reminding borrowers before a due date and on the day that they promised."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date, timedelta
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from bot.chores.base import CLOCK, Chore
from bot.clerk import Clerk
from bot.duties.reminders import is_polite_hour
from config.countries import COUNTRIES
from config.replies import Phrase, say
from ledger.loan import Loan
from ledger.money import Money
from ledger.people import Person
from ledger.store import follow_ups, loans, milestones, people, reminders, rounds
from ledger.store.follow_ups import FollowUp
from ledger.store.rounds import Round

if TYPE_CHECKING:
    from bot.app import App

MOST_LOANS_A_RUN = 2000  # in each branch
MOST_PROMISES_A_RUN = 500
READERS_A_COMMIT = 25  # so that no turn waits long for the book

# The last loan of each branch that this process has looked at, and on which day. Losing it costs only time.
_reached: WeakKeyDictionary[App, dict[str, tuple[date, int]]] = WeakKeyDictionary()


def remind(app: App) -> None:
    if milestones.day_of(app.db, "went_live") is None:
        return
    now = app.clock()
    for branch, code in people.countries_of_branches(app.db).items():
        if is_polite_hour(COUNTRIES[code], now):
            _remind_branch(app, branch, COUNTRIES[code].day_of(now))


def _remind_branch(app: App, branch: str, today: date) -> None:
    horizon, reached = today + timedelta(days=app.settings.routine.remind_days_before), _reached.setdefault(app, {})
    day, last = reached.get(branch, (today, 0))
    numbers = rounds.unpaid_after(app.db, branch, horizon, last if day == today else 0, MOST_LOANS_A_RUN)
    due = {
        occasion: borrower.id
        for borrower, loan in rounds.with_borrowers(app.db, numbers)
        for occasion, _ in _falling_due(loan, today, horizon)
    }
    promises = follow_ups.due_on(app.db, today, *Round(branch).conditions)
    promised = {_occasion(promise): promise.borrower for promise in promises}
    borrowers = list(dict.fromkeys(_unreminded(app, due) + _unreminded(app, promised)[:MOST_PROMISES_A_RUN]))
    for first in range(0, len(borrowers), READERS_A_COMMIT):
        with app.clerk(CLOCK) as clerk:
            for borrower in people.lock(clerk.conn, borrowers[first : first + READERS_A_COMMIT]).values():
                _write(clerk, borrower, today, horizon)
    if numbers:
        reached[branch] = today, numbers[-1]


def _unreminded(app: App, borrowers: dict[str, str]) -> list[str]:
    written = reminders.written(app.db, borrowers)
    return [borrower for occasion, borrower in borrowers.items() if occasion not in written]


def _write(clerk: Clerk, borrower: Person, today: date, horizon: date) -> None:
    """One letter for all that is due, from the book as it stands under the lock."""
    theirs, currency = loans.current(clerk.conn, borrower.id), borrower.country.currency
    lines = dict(line for loan in theirs for line in _falling_due(loan, today, horizon))
    promised = {}
    for promise in follow_ups.due_on(clerk.conn, today, follow_ups.of(borrower.id)):
        if promise.state == "open":
            key = "follow_up.promised_sum" if promise.amount else "follow_up.promised"
            promised[_occasion(promise)] = say(key, amount=Money(promise.amount or 0, currency), day=today)
        elif reminders.reserve(clerk.conn, _occasion(promise), promise.made_by, clerk.now):
            _write_memo(clerk, promise, borrower)
    fresh = [
        line
        for occasion, line in (lines | promised).items()
        if reminders.reserve(clerk.conn, occasion, borrower.id, clerk.now)
    ]
    if not fresh or not borrower.is_active or reminders.has_stopped(clerk.conn, borrower.id):
        return
    arrears = Money.total((loan.latest(today).arrears for loan in theirs), currency)
    late = [say("follow_up.also_late", arrears=arrears)] if arrears and lines else []
    hello, thanks = say("follow_up.hello", name=borrower.name), say("follow_up.thanks")
    clerk.tell(borrower, hello, *fresh, *late, thanks, purpose="overdue" if arrears else "reminder")


def _write_memo(clerk: Clerk, memo: FollowUp, borrower: Person) -> None:
    maker = people.get(clerk.conn, memo.made_by)
    if maker.is_active and not reminders.has_stopped(clerk.conn, maker.id):
        clerk.tell(maker, say("follow_up.memo", borrower=borrower), purpose="reminder")


def _falling_due(loan: Loan, today: date, horizon: date) -> Iterator[tuple[str, Phrase]]:
    position = loan.latest(today)
    for day in sorted({row.due_on for row in position.owing if row.total and today <= row.due_on <= horizon}):
        amount = position.money(sum(row.total for row in position.owing if row.due_on == day))
        yield f"due {loan.id} {day}", say("follow_up.due", amount=amount, day=day)


def _occasion(promise: FollowUp) -> str:
    """By its day, so that a promise made again is not reminded of again."""
    return f"{promise.state} {promise.borrower} {promise.due_on}"


CHORE = Chore("reminders", 30, remind)
