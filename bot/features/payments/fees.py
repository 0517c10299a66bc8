"""What a gateway or a bank charges the lender."""

from datetime import date
from typing import NamedTuple

from bot.core.unit_of_work import UnitOfWork
from ledger.journal import Entry, gateway
from ledger.loan import Account
from ledger.money import Money
from ledger.store import locks
from ledger.store.accounting import journal
from ledger.store.database import Reader


class Fee(NamedTuple):
    gateway: str
    key: str  # the same however often its news comes
    amount: Money
    day: date
    branch: str


def _account(name: str) -> Account:
    return Account("gateway_fees", name)


def posted_keys(db: Reader, name: str) -> set[str]:
    return journal.sources(db, _account(name))


def post(uow: UnitOfWork, fee: Fee) -> bool:
    """False if there is none, or it was posted before."""
    if fee.amount.minor <= 0:
        return False
    account = _account(fee.gateway)
    locks.hold(uow.conn, f"fee {fee.gateway} {fee.key}")
    if journal.has_source(uow.conn, account, fee.key):
        return False
    lines = {account: fee.amount.minor, gateway(fee.gateway): -fee.amount.minor}
    entry = Entry("gateway_fee", fee.key, fee.day, fee.branch, fee.amount.currency, lines)
    journal.post(uow.conn, [entry], uow.now)
    uow.record_posting(entry, amount=fee.amount.major, currency=fee.amount.currency)
    return True
