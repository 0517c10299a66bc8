"""What a meeting books for each member: their dues, a sum from each, or what they paid last time."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal
from typing import get_args

from bot.features.groups.attendance import LeaveOut, LeaveOutArguments
from bot.features.groups.meeting_parser import OWN_DAY, PROMISE
from bot.features.importing.repayments import is_brought_forward
from bot.features.savings.actions import DepositArguments
from bot.features.savings.parser import DEPOSIT, REPAYMENT
from graphs.catalogue.arguments import Arguments, Branch, Day, Group
from graphs.context import TurnContext
from ledger.deposits import PaidInKind, is_from_savings
from ledger.drafts import Draft
from ledger.loan import Loan
from ledger.money import Money
from ledger.people import Person
from ledger.store.lending import deposits, rounds

NEAR = timedelta(days=3)  # a due date or a payment this close to a meeting belongs to it
LAST_MEETING_WITHIN = timedelta(days=35)
_SAVINGS = {"type": DEPOSIT, "details": {"kind": "savings"}}


class MeetingArguments(Arguments):
    group: Group  # several are on a line each
    branch: Branch = ""
    date: Day = None
    each: Decimal | None = None  # what every member paid on their loan
    savings: Decimal | None = None
    fee: Decimal | None = None
    tax: Decimal | None = None
    other: Decimal | None = None  # from each member, for something that must be asked
    as_before: bool = False  # each paid what they paid at the last meeting
    only_as_before: bool = False  # and one who paid nothing then paid nothing now
    bare_sum: bool = False  # the draft's sum may be each member's or the total
    as_one: bool = False  # the group made one payment
    unsaid: str = ""  # what the note lacks

    @property
    def groups(self) -> list[str]:
        return self.group.splitlines()


def entries_of(meeting: Draft, exceptions: list[Draft], ctx: TurnContext) -> tuple[list[Draft], list[Person]]:
    """What one meeting books, and those for whom it books no repayment."""
    asked, day = MeetingArguments.of(meeting), meeting.date or ctx.today
    members = [
        one for group in asked.groups for one in rounds.members(ctx.db, asked.branch or ctx.sender.branch, group)
    ]
    loans = rounds.open_loans_of(ctx.db, members)
    no_savings = [one for one in exceptions if one.type == LeaveOut.type and LeaveOutArguments.of(one).of_savings]
    exceptions = [one for one in exceptions if one not in no_savings]
    excepted = {draft.borrower for draft in exceptions if draft.type in (REPAYMENT, PROMISE, LeaveOut.type)}
    excepted |= {loan.borrower for loan in loans if loan.is_reported_dead}
    before = _last_meeting(members, loans, day, ctx) if asked.as_before else []
    usual = [one for one in before if one.type == REPAYMENT] if asked.each is None else []
    if asked.each:  # once a member, who is asked about if they have two loans
        borrowers = dict.fromkeys(loan.borrower for loan in loans)
        usual = [Draft(type=REPAYMENT, borrower=one, amount=asked.each) for one in borrowers]
    elif asked.each is None and not asked.only_as_before:
        usual += _dues([loan for loan in loans if all(one.loan != loan.id for one in usual)], day, ctx)
    for kind in get_args(PaidInKind):
        own = [one for one in exceptions if one.type == DEPOSIT and DepositArguments.of(one).kind == kind]
        in_its_place = {one.borrower for one in own if not DepositArguments.of(one).on_top}
        in_its_place |= {one.borrower for one in no_savings if kind == "savings"}
        each = Draft(type=DEPOSIT, amount=getattr(asked, kind), details={"kind": kind})
        repeated = [one for one in before if one.details == each.details and each.amount is None]
        shared = [each.settled(borrower=member.id) for member in members if each.amount] or repeated
        usual += [one for one in shared if one.borrower not in in_its_place]
    paid = [draft.settled(date=day) for draft in usual if draft.borrower not in excepted]
    paid += [_dated(draft, day, ctx) for draft in exceptions if draft.type != LeaveOut.type]
    unpaid = ({loan.borrower for loan in loans} | excepted) - {one.borrower for one in paid if one.type == REPAYMENT}
    others = {one.borrower for one in paid if one.type == DEPOSIT} if asked.each == 0 else set()
    return paid, [person for one in sorted(filter(None, unpaid - others)) if (person := ctx.person(one))]


def _dated(exception: Draft, day: date, ctx: TurnContext) -> Draft:
    """The checks have given today to one that named no day. It takes the meeting's instead."""
    if OWN_DAY in exception.details:
        return exception.settled(details={name: said for name, said in exception.details.items() if name != OWN_DAY})
    is_undated = exception.type in (REPAYMENT, DEPOSIT) and exception.date in (ctx.today, ctx.written_on)
    return exception.settled(date=day) if is_undated else exception


def _dues(loans: list[Loan], day: date, ctx: TurnContext) -> Iterator[Draft]:
    """With an instalment that falls just after the meeting, as that of a member who joined a day late does."""
    for loan in loans:
        through = day if loan.terms.frequency == "daily" else day + NEAR
        positions = (loan.position(day), ctx.position(loan))
        if due := min(one.money(sum(row.total for row in one.owing if row.due_on <= through)) for one in positions):
            yield Draft(type=REPAYMENT, borrower=loan.borrower, loan=loan.id, amount=due.major).flagged("from_book")


def _last_meeting(members: list[Person], loans: list[Loan], day: date, ctx: TurnContext) -> list[Draft]:
    """What was paid on the last day when at least half as many members paid as on any recent one. Fees are left out."""
    first, last = day - LAST_MEETING_WITHIN, day - NEAR
    paid: list[tuple[date, str, int | None, Money]] = [
        (one.on, loan.borrower, loan.id, one.amount)
        for loan in loans
        for one in loan.repayments
        if one.stands and first <= one.on < last and one.purpose == "instalments" and not is_from_savings(one)
        if not is_brought_forward(one)
    ]
    saved = deposits.paid_between(ctx.db, [member.id for member in members], first, last - timedelta(days=1))
    paid += [(one.on, one.borrower, None, one.amount) for one in saved if one.kind == "savings"]
    payers = Counter(on for on, _ in {entry[:2] for entry in paid})
    met_on = max((on for on, count in payers.items() if count * 2 >= max(payers.values())), default=None)
    sums = defaultdict[tuple[str, int | None], Decimal](Decimal)
    for on, member, loan, amount in paid:
        sums[member, loan] += amount.major if met_on and abs(on - met_on) <= NEAR else 0
    said = Draft(type=REPAYMENT).flagged("as_before", str(met_on))
    return [
        said.settled(borrower=member, loan=loan, amount=amount, **{} if loan else _SAVINGS)
        for (member, loan), amount in sums.items()
        if amount
    ]
