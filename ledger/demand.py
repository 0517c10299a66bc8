"""What fell due in a period, and how much of it was met. Sums are principal and interest, in minor units."""

from datetime import date, timedelta
from typing import NamedTuple

from ledger.loan import Loan

_A_DAY = timedelta(days=1)


class Demand(NamedTuple):
    due: int = 0
    unpaid: int = 0  # of `due`, on the last day
    older_unpaid: int = 0  # of what fell due before the period


def demand_on(loan: Loan, first: date, last: date) -> Demand:
    position = loan.position(last)
    # A loan that was settled early keeps its due dates, but nobody is asked for those instalments.
    if position.is_cancelled or (position.status != "open" and loan.position(first - _A_DAY).status != "open"):
        return Demand()
    if position.is_written_off and (write_off := loan.last("write_off")):
        position = loan.position(write_off.on - _A_DAY)  # which clears the instalments, and collects none
    due = unpaid = older_unpaid = 0
    for agreed, left in zip(position.instalments, position.owing, strict=True):
        if agreed.due_on < first:
            older_unpaid += left.principal + left.interest
        elif agreed.due_on <= position.day:
            due += agreed.principal + agreed.interest
            unpaid += left.principal + left.interest
    return Demand(due, unpaid, older_unpaid)
