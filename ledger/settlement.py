"""Ending a loan's interest before its term: an early settlement, or the borrower's death."""

from collections.abc import Iterator
from decimal import Decimal

from ledger.money import Money, rounded
from ledger.position import Position
from ledger.schedule import SettlementRule


def to_settle(position: Position) -> Money:
    """What closes the loan on the position's day: all that is outstanding, less the interest not yet earned."""
    return position.money(max(0, position.outstanding.minor - rebate(position).minor))


def rebate(position: Position) -> Money:
    """The interest that an early settlement drops. What was paid of it in advance counts as principal."""
    if position.status != "open":
        return position.money(0)
    return position.money(sum(amount for _, amount in _unearned(position, position.terms.early_settlement)))


def settle(position: Position, paid: int) -> None:
    """A sum that falls short, as when an earlier repayment was reversed since, is a plain advance."""
    if position.status == "open" and paid >= to_settle(position).minor:
        stop_interest(position, position.terms.early_settlement)
    position.allocate(paid)


def stop_interest(position: Position, rule: SettlementRule) -> None:
    """The principal keeps its due dates."""
    paid_ahead = 0
    for index, amount in list(_unearned(position, rule)):
        row = position.owing[index]
        row.earned = row.interest + row.interest_paid - amount
        refund = max(0, row.interest_paid - row.earned)
        row.interest_paid -= refund
        row.interest = row.earned - row.interest_paid
        position.instalments[index] = position.instalments[index]._replace(interest=row.earned)
        paid_ahead += refund
    position.bears_interest = False
    position.split.interest -= paid_ahead
    position.allocate(paid_ahead)


def _unearned(position: Position, rule: SettlementRule) -> Iterator[tuple[int, int]]:
    """Each instalment that is not yet due, by its index, and how much of its interest is not earned."""
    if rule == "whole":
        return
    day, start, room = position.day, position.terms.disbursed_on, position.room_under_cap
    for index, (agreed, row) in enumerate(zip(position.instalments, position.owing, strict=True)):
        if row.due_on > day:
            earned, charged = row.earned, row.interest + row.interest_paid
            if start < day:
                days = (row.due_on - start).days
                days_run = days if rule == "period_end" else (day - start).days
                earned += rounded(Decimal(agreed.interest - row.earned) * days_run / days)
            if room is not None:
                earned = min(earned, row.interest_paid + room)
            yield index, max(0, charged - earned)
        start = row.due_on
