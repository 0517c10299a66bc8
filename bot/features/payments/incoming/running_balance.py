"""Checking a statement's sums against its running balance."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from itertools import groupby
from typing import NamedTuple


class Step(NamedTuple):
    row: int
    day: date | None
    amount: Decimal  # below zero for money out
    balances: set[Decimal]  # all that the cell could mean; none if it is blank


class Check(NamedTuple):
    agreeing: list[Step]
    opposite: list[Step]  # the balance moves by the sum, but the other way
    unexplained: list[Step]  # it moves by something else


def check(steps: Sequence[Step]) -> Check:
    """In whichever order of rows the balance follows best."""
    checks = [_follow(order) for order in _orders(steps)]
    best = min(checks, key=lambda one: (len(one.unexplained), len(one.opposite)))
    if not best.unexplained:
        return best
    # With rows missing or out of order, two equal payments can look like one that went out.
    balances = {balance for step in steps for balance in step.balances}
    opposite = [step for step in best.opposite if not balances & {after - step.amount for after in step.balances}]
    return best._replace(opposite=opposite)


def _orders(steps: Sequence[Step]) -> list[Sequence[Step]]:
    """Days run from the oldest or from the newest, and so, apart from that, do the rows of one day."""
    days = [step.day for step in steps if step.day]
    orders = [steps] * (days[:1] <= days[-1:]) + [steps[::-1]] * (days[:1] >= days[-1:])
    runs = [list(run) for _, run in groupby(orders[0], key=lambda step: step.day)]
    return [*orders, [step for run in runs for step in reversed(run)]]


def _follow(steps: Sequence[Step]) -> Check:
    found = Check([], [], [])
    before: set[Decimal] = set()
    moved = Decimal(0)  # since the last row that gave a balance
    for step in steps:
        moved += step.amount
        if not step.balances:
            continue
        changes = {new - old for old in before for new in step.balances}
        if moved in changes:
            found.agreeing.extend([step] if moved else [])
        elif -moved in changes:
            found.opposite.append(step)
        elif changes:
            found.unexplained.append(step)
        before, moved = step.balances, Decimal(0)
    return found
