"""When a group meets, and so when a new member's instalments fall."""

from collections import Counter
from datetime import date, timedelta

from ledger.due_dates import first_due_on_weekday
from ledger.loan import Loan
from ledger.people import Person
from ledger.schedule import Frequency, periods_after
from ledger.store.database import Reader
from ledger.store.lending import groups, rounds

BY_WEEKS: tuple[Frequency, ...] = ("weekly", "fortnightly", "four_weekly")  # only these keep to a weekday


def meeting_weekday(db: Reader, branch: str, group: str, loans: list[Loan]) -> int | None:
    """A group with no day set meets on the weekday when most of its members' instalments fall."""
    if (weekday := groups.meeting_day(db, branch, group)) is not None:
        return weekday
    # By each loan's last, since a holiday may have moved the next.
    days = Counter(loan.instalments[-1].due_on.weekday() for loan in loans if loan.terms.frequency in BY_WEEKS)
    return days.most_common(1)[0][0] if days else None


def first_meeting_due(db: Reader, borrower: Person, frequency: Frequency, disbursed_on: date) -> date | None:
    """The meeting that is nearest to one period after the payout, in step with the other members' like loans."""
    if not borrower.group_name or frequency not in BY_WEEKS:
        return None
    loans = rounds.open_loans_of(db, rounds.members(db, borrower.branch, borrower.group_name))
    coming = [
        (loan.terms.frequency, [row.due_on for row in loan.instalments if row.due_on > disbursed_on])
        for loan in loans
        if loan.terms.frequency in BY_WEEKS
    ]
    running = [loan for loan in loans if loan.instalments[-1].due_on > disbursed_on]
    weekday = meeting_weekday(db, borrower.branch, borrower.group_name, running)
    if weekday is None:
        return None
    usual = periods_after(disbursed_on, 1, frequency)
    reach: timedelta = (usual - disbursed_on) / 2
    alike = (day for like, days in coming if like == frequency for day in days if day.weekday() == weekday)
    in_step = Counter(day for day in alike if -reach <= day - usual < reach).most_common(1)
    return in_step[0][0] if in_step else first_due_on_weekday(disbursed_on, frequency, weekday)
