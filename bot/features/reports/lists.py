"""Who is due, who is late and what was booked: on a day or in a period, for a group, an officer or the branch."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta

from bot.actions.command import CommandAction, branch_is_theirs, only_supervisors_see_others
from bot.core.unit_of_work import UnitOfWork
from bot.features.repayments.standing import freshness
from config.replies import Phrase, say
from graphs.catalogue.arguments import (
    Arguments,
    Branch,
    ComingPeriod,
    Group,
    Officer,
    PastPeriod,
)
from graphs.catalogue.periods import Period
from graphs.context import TurnContext
from ledger.drafts import Draft
from ledger.loan import Loan
from ledger.money import Money
from ledger.people import STAFF, Person
from ledger.store.lending import follow_ups, rounds
from ledger.store.lending.rounds import Round

MOST_LISTED = 40  # loans, and promises, in one list
MOST_BOOKINGS_LISTED = 100
MOST_LOOKED_AT = 2000  # loans, for a period


class RoundArguments(Arguments):
    group: Group = ""
    officer: Officer = ""
    branch: Branch = ""

    def round_of(self, sender: Person) -> Round:
        """With nobody named, it is an officer's own borrowers, or a supervisor's branch."""
        is_own = not (self.group or self.officer or self.branch or sender.supervises)
        return Round(self.branch or sender.branch, sender.id if is_own else self.officer or None, self.group or None)


class DueArguments(RoundArguments):
    period: ComingPeriod = None


class PastArguments(RoundArguments):
    period: PastPeriod = None


class RoundList(CommandAction):
    roles = STAFF
    is_harmless = True
    checks = (branch_is_theirs,)


class Today(RoundList):
    type = "list_today"
    description = "Who is due or has promised, today or in a period"
    arguments = DueArguments
    menu = "today"
    before_answers = False  # "today" also answers "On which day?"

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        asked, today = DueArguments.of(draft), ctx.sender.day_of(ctx.now)
        round_ = asked.round_of(ctx.sender)
        if asked.period and asked.period != (today, today):
            uow.tell(ctx.sender, *_falling_due(round_, asked.period, ctx, only_unpaid=False))
            return
        numbers = rounds.unpaid_since(ctx.db, round_, today, MOST_LISTED + 1, latest_first=True)
        owing = rounds.with_borrowers(ctx.db, numbers[:MOST_LISTED])
        promised = follow_ups.due_on(ctx.db, today, *round_.conditions, limit=MOST_LISTED + 1)
        promisers = rounds.by_id(ctx.db, {promise.borrower for promise in promised})

        lines = [(borrower, _marked(_owing(borrower, loan, today), loan)) for borrower, loan in owing]
        for promise in promised[:MOST_LISTED]:
            borrower = promisers[promise.borrower]
            key = (
                "lists.memo"
                if promise.state == "memo"
                else "lists.promised_sum"
                if promise.amount
                else "lists.promised"
            )
            line = say(key, borrower=borrower, amount=Money(promise.amount or 0, borrower.country.currency))
            lines.append((borrower, _marked(line, *ctx.loans_of(borrower.id))))
        if not lines:
            uow.tell(ctx.sender, say("lists.nobody_today", day=today))
            return
        uow.tell(ctx.sender, say("lists.today", day=today), *_by_group(lines))
        if owing:
            positions = [loan.latest(today) for _, loan in owing]
            total = say("lists.due_in_all", total=_total([position.due_now for position in positions]))
            uow.tell(ctx.sender, total, *freshness(positions))
        if max(len(numbers), len(promised)) > MOST_LISTED:
            uow.tell(ctx.sender, say("lists.more", most=MOST_LISTED))


class Arrears(RoundList):
    type = "list_arrears"
    description = "Who is late, or has not paid what fell due in a period"
    arguments = PastArguments
    menu = "arrears"

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        asked, today = PastArguments.of(draft), ctx.sender.day_of(ctx.now)
        round_ = asked.round_of(ctx.sender)
        if asked.period == (today, today):  # "who has not paid today" counts today's instalments too
            Today(self.app).perform(draft, ctx, uow)
            return
        if asked.period and asked.period.first <= today:
            so_far = Period(asked.period.first, min(asked.period.last, today))
            uow.tell(ctx.sender, *_falling_due(round_, so_far, ctx, only_unpaid=True))
            if so_far.last < today:
                return
        numbers = rounds.unpaid_since(ctx.db, round_, today - timedelta(days=1), MOST_LISTED + 1)
        late = rounds.with_borrowers(ctx.db, numbers[:MOST_LISTED])
        if not late:
            if not (asked.period and asked.period.first <= today):  # it would seem to contradict the list above
                uow.tell(ctx.sender, say("lists.no_arrears"))
            return
        positions = [loan.latest(today) for _, loan in late]
        lines = [
            _marked(say("lists.late", borrower=borrower, amount=owed.arrears, days=owed.days_late), loan)
            for (borrower, loan), owed in zip(late, positions, strict=True)
        ]
        total = say("lists.arrears_in_all", total=_total([owed.arrears for owed in positions]))
        uow.tell(ctx.sender, say("lists.arrears", day=today), *lines, total, *freshness(positions))
        if len(numbers) > MOST_LISTED:
            uow.tell(ctx.sender, say("lists.more", most=MOST_LISTED))


class Booked(RoundList):
    type = "list_booked"
    description = "What was booked or collected, today or in a period"
    arguments = PastArguments
    menu = "booked"
    checks = (only_supervisors_see_others,)

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        sender, asked, today = ctx.sender, PastArguments.of(draft), ctx.sender.day_of(ctx.now)
        period, round_ = asked.period or Period(today, today), asked.round_of(sender)
        since, until = (datetime.combine(day, time.min, sender.country.zone) for day in (period.first, period.last))
        booked = rounds.booked_in(ctx.db, round_, since, until + timedelta(days=1))
        whose = "booked_in"
        if round_.officer and period == (today, today):
            whose = "booked" if round_.officer == sender.id else "booked_by"
        values = {
            "officer": round_.officer,
            "who": round_.group or round_.officer or round_.branch,
            "when": period.phrase,
        }
        if not booked:
            uow.tell(sender, say(f"lists.nothing_{whose}", **values))
            return
        shown = booked[-MOST_BOOKINGS_LISTED:]
        borrowers = rounds.by_id(ctx.db, {booking.borrower for booking in shown})
        uow.tell(sender, say(f"lists.{whose}", **values))
        if len(shown) < len(booked):
            uow.tell(sender, say("lists.only_the_last", most=MOST_BOOKINGS_LISTED))
        for borrower, paid in shown:
            key = "lists.booking" if paid.stands else "lists.booking_reversed"
            uow.tell(sender, say(key, borrower=borrowers[borrower], amount=paid.amount, number=paid.id))
        standing = [booking.repayment.amount for booking in booked if booking.repayment.stands]
        for currency in sorted({booking.repayment.amount.currency for booking in booked}):
            sums = [amount for amount in standing if amount.currency == currency]
            uow.tell(sender, say("lists.booked_in_all", count=len(sums), total=Money.total(sums, currency)))


def _falling_due(round_: Round, period: Period, ctx: TurnContext, *, only_unpaid: bool) -> Iterator[Phrase]:
    """Each loan's instalments of the period, and what is left of them."""
    numbers = rounds.open_loans(ctx.db, round_, MOST_LOOKED_AT + 1)
    lines, due, unpaid = [], [], []
    for borrower, loan in rounds.with_borrowers(ctx.db, numbers[:MOST_LOOKED_AT]):
        position = ctx.position(loan)
        rows = [row for row in loan.instalments if period.first <= row.due_on <= period.last]
        left = position.money(sum(row.total for row in position.owing if period.first <= row.due_on <= period.last))
        if rows and (left or not only_unpaid):
            due.append(position.money(sum(row.principal + row.interest for row in rows)))
            unpaid.append(left)
            key = "lists.due_on" if left else "lists.due_and_paid"
            line = say(key, borrower=borrower, amount=left or due[-1], day=rows[0].due_on)
            lines.append((borrower, _marked(line, loan)))
    heading = "unpaid" if only_unpaid else "due"
    yield say(f"lists.{heading}_in" if lines else f"lists.nothing_{heading}_in", when=period.phrase)
    yield from _by_group(lines[:MOST_LISTED])
    if lines:
        yield say("lists.period_in_all", count=len(lines), due=_total(due), unpaid=_total(unpaid))
    if len(lines) > MOST_LISTED:
        yield say("lists.more", most=MOST_LISTED)
    if len(numbers) > MOST_LOOKED_AT:
        yield say("lists.only_the_first", most=MOST_LOOKED_AT)


def _owing(borrower: Person, loan: Loan, today: date) -> Phrase:
    position = loan.latest(today)
    key = "lists.late" if position.days_late else "lists.due"
    return say(key, borrower=borrower, amount=position.due_now, days=position.days_late)


def _marked(line: Phrase, *loans: Loan) -> Phrase:
    """The money is still owed, but nobody should ask a family for it without knowing of the death."""
    for loan in loans:
        if death := loan.last("death", "death_report"):
            return say(f"lists.{death.kind}", line=line, day=death.on)
    return line


def _by_group(lines: list[tuple[Person, Phrase]]) -> Iterator[Phrase]:
    groups: defaultdict[str, list[Phrase]] = defaultdict(list)
    for borrower, line in sorted(lines, key=lambda line: line[0].name):
        groups[borrower.group_name or ""].append(line)
    for group in sorted(groups, key=lambda group: (not group, group)):
        if group or len(groups) > 1:
            yield say("lists.group" if group else "lists.no_group", group=group)
        yield from groups[group]


def _total(sums: list[Money]) -> Money:
    return Money.total(sums, sums[0].currency)


ACTIONS = (Today, Arrears, Booked)
