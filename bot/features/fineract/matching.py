"""Which of Fineract's transactions on a loan is which of the book's receipts."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from bot.gateways.fineract.records import Transaction
from ledger.loan import Loan, Repayment
from ledger.store.fineract.receipts import Link


class Pair(NamedTuple):
    paid: Repayment
    link: Link
    transaction: Transaction | None


class Matches(NamedTuple):
    pairs: list[Pair]
    only_there: list[Transaction]  # those that stand


def match(loan: Loan, links: Sequence[Link], transactions: Sequence[Transaction]) -> Matches:
    receipts = {paid.id: paid for paid in loan.repayments}
    free = sorted(transactions, key=lambda one: not one.stands)  # a replay leaves a reversed copy behind
    found: dict[int, Transaction] = {}
    for fits in _RULES:
        for link in (link for link in links if link.receipt not in found):
            paid = receipts[link.receipt]
            at = next(
                (at for at, one in enumerate(free) if one.amount == paid.amount.minor and fits(paid, link, one)), None
            )
            if at is not None:
                found[link.receipt] = free.pop(at)
    pairs = [Pair(receipts[link.receipt], link, found.get(link.receipt)) for link in links]
    return Matches(pairs, [one for one in free if one.stands])


def _by_external_id(paid: Repayment, link: Link, transaction: Transaction) -> bool:
    """A reversed transaction under the id of a receipt that was never seen there may be an older one."""
    return transaction.external_id == link.external_id and (transaction.stands or link.state != "absent")


def _by_number(paid: Repayment, link: Link, transaction: Transaction) -> bool:
    return transaction.id == link.transaction_id


def _by_day(paid: Repayment, link: Link, transaction: Transaction) -> bool:
    """It was replayed under a new number, or was refused and then entered by hand."""
    is_expected = link.state == "standing" or (link.refusal is not None and paid.stands)
    return is_expected and transaction.stands and transaction.date == paid.on


_RULES: Sequence[Callable[[Repayment, Link, Transaction], bool]] = (_by_external_id, _by_number, _by_day)
