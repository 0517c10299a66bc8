"""Reminding borrowers before a due date and on the day that they promised."""

from collections.abc import Iterator
from datetime import date, timedelta
from weakref import WeakKeyDictionary

from bot.actions.context import FeatureContext
from bot.core.unit_of_work import UnitOfWork
from bot.features.jobs import CLOCK, ScheduledJob
from bot.features.reminders import promises
from bot.features.reminders.sending_hours import is_sending_hour
from bot.features.repayments.standing import freshness
from config.countries import COUNTRIES
from config.replies import Phrase, say
from ledger.loan import Loan
from ledger.money import Money
from ledger.people import Person
from ledger.store.accounting import milestones
from ledger.store.identity import people
from ledger.store.lending import follow_ups, loans, reminders, rounds
from ledger.store.lending.follow_ups import FollowUp
from ledger.store.lending.rounds import Round

MOST_LOANS_A_RUN = 2000  # in each branch
MOST_PROMISES_A_RUN = 500
READERS_A_COMMIT = 25  # so that no turn waits long for the book

# The last loan of each branch that this process has looked at, and on which day. Losing it costs only time.
_reached: WeakKeyDictionary[FeatureContext, dict[str, tuple[date, int]]] = WeakKeyDictionary()
MOST_PROMISES_AT_ONCE = 500


def remind(app: FeatureContext) -> None:
    if milestones.day_of(app.db, "went_live") is None:
        return
    now = app.clock()
    for branch, code in people.countries_of_branches(app.db).items():
        if is_sending_hour(COUNTRIES[code], now):
            _remind_branch(app, branch, COUNTRIES[code].day_of(now))


def _remind_branch(app: FeatureContext, branch: str, today: date) -> None:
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
        with app.unit_of_work(CLOCK) as uow:
            for borrower in people.lock(uow.conn, borrowers[first : first + READERS_A_COMMIT]).values():
                _write(uow, borrower, today, horizon)
    if numbers:
        reached[branch] = today, numbers[-1]


def _unreminded(app: FeatureContext, borrowers: dict[str, str]) -> list[str]:
    written = reminders.written(app.db, borrowers)
    return [borrower for occasion, borrower in borrowers.items() if occasion not in written]


def _write(uow: UnitOfWork, borrower: Person, today: date, horizon: date) -> None:
    """One message for all that is due, from the book as it stands under the lock."""
    theirs, currency = loans.current(uow.conn, borrower.id), borrower.country.currency
    is_reported_dead = any(loan.is_reported_dead for loan in theirs)
    lines = dict(line for loan in theirs for line in _falling_due(loan, today, horizon))
    promised = {}
    for promise in follow_ups.due_on(uow.conn, today, follow_ups.of(borrower.id)):
        if promise.state == "open":
            key = "follow_up.promised_sum" if promise.amount else "follow_up.promised"
            promised[_occasion(promise)] = say(key, amount=Money(promise.amount or 0, currency), day=today)
        elif reminders.reserve(uow.conn, _occasion(promise), promise.made_by, uow.now):
            _write_memo(uow, promise, borrower)
    fresh = [
        line
        for occasion, line in (lines | promised).items()
        if reminders.reserve(uow.conn, occasion, borrower.id, uow.now)
    ]
    if not fresh or is_reported_dead or not borrower.is_active or reminders.has_stopped(uow.conn, borrower.id):
        return
    arrears = Money.total((loan.latest(today).arrears for loan in theirs), currency)
    late = [say("follow_up.also_late", arrears=arrears)] if arrears and lines else []
    hello, thanks = say("follow_up.hello", name=borrower.name), say("follow_up.thanks")
    as_of = freshness(loan.latest(today) for loan in theirs if loan.core)
    uow.tell(borrower, hello, *fresh, *late, *as_of, thanks, purpose="overdue" if arrears else "reminder")


def _write_memo(uow: UnitOfWork, memo: FollowUp, borrower: Person) -> None:
    maker = people.get(uow.conn, memo.made_by)
    if maker.is_active and not reminders.has_stopped(uow.conn, maker.id):
        uow.tell(maker, say("follow_up.memo", borrower=borrower), purpose="reminder")


def _falling_due(loan: Loan, today: date, horizon: date) -> Iterator[tuple[str, Phrase]]:
    position = loan.latest(today)
    for day in sorted({row.due_on for row in position.owing if row.total and today <= row.due_on <= horizon}):
        amount = position.money(sum(row.total for row in position.owing if row.due_on == day))
        yield f"due {loan.id} {day}", say("follow_up.due", amount=amount, day=day)


def _occasion(promise: FollowUp) -> str:
    """By its day, so that a promise made again is not reminded of again."""
    return f"{promise.state} {promise.borrower} {promise.due_on}"


def close_past_promises(app: FeatureContext) -> None:
    for branch, code in people.countries_of_branches(app.db).items():
        today = COUNTRIES[code].day_of(app.clock())
        for promise in follow_ups.open_past(app.db, branch, today, MOST_PROMISES_AT_ONCE):
            with app.unit_of_work(CLOCK) as uow:
                promises.update_states(uow, people.lock(uow.conn, [promise.borrower])[promise.borrower])


JOBS = (ScheduledJob("reminders", 30, remind), ScheduledJob("promises", 300, close_past_promises))
