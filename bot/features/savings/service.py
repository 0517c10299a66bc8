"""Booking savings and fees. The borrower gets a receipt, as for a repayment."""

from datetime import date

from bot.core.unit_of_work import UnitOfWork
from config.replies import Phrase, say
from ledger.confirmations import Confirmation
from ledger.deposits import Deposit, savings_of
from ledger.journal import Entry
from ledger.loan import Account
from ledger.money import Money
from ledger.people import Person
from ledger.store.accounting import journal
from ledger.store.database import Reader
from ledger.store.identity import people
from ledger.store.lending import deposits


def book(uow: UnitOfWork, borrower: Person, deposit: Deposit) -> Deposit:
    deposit = deposits.add(uow.conn, deposit)
    _post(uow, borrower, deposit.kind, deposit, deposit.on, debit=deposit.held_in, credit=deposit.account)
    receipt = say("savings.receipt", **values_of(deposit))
    uow.tell(borrower, receipt, *balance(uow.conn, borrower), purpose="receipt")
    return deposit


def reverse(uow: UnitOfWork, borrower: Person, deposit: Deposit, by: Person) -> None:
    deposits.reverse(uow.conn, deposit, by.id, uow.now)
    today = borrower.day_of(uow.now)
    _post(uow, borrower, "deposit_reversal", deposit, today, debit=deposit.account, credit=deposit.held_in)
    notice = say("repayment.reversal_notice", number=deposit.number, amount=deposit.amount, day=deposit.on, by=by)
    uow.tell(borrower, notice, *balance(uow.conn, borrower), purpose="receipt")


def vouch(uow: UnitOfWork, confirmation: Confirmation) -> Money:
    """Move the deposits under a confirmed code out of the officer's cash, if it covers them, and say how much."""
    currency = confirmation.amount.currency
    noted = [one for one in deposits.under_code(uow.conn, confirmation.code) if one.amount.currency == currency]
    total = Money.total((deposit.amount for deposit in noted), currency)
    if total > confirmation.amount:
        return Money(0, currency)
    for deposit in noted:
        borrower, gateway = people.get(uow.conn, deposit.borrower), confirmation.held_in
        deposits.move(uow.conn, deposit, gateway)
        _post(uow, borrower, "confirmation", deposit, borrower.day_of(uow.now), gateway, deposit.held_in)
    return total


def balance(db: Reader, borrower: Person) -> list[Phrase]:
    saved = -journal.balance(db, savings_of(borrower.id), borrower.country.currency)
    return [say("status.savings", savings=saved)] if saved else []


def values_of(deposit: Deposit) -> dict[str, object]:
    kind = say(f"savings.{deposit.kind}")
    return {
        "number": deposit.number,
        "amount": deposit.amount,
        "kind": kind,
        "day": deposit.on,
        "by": deposit.booked_by,
    }


def _post(
    uow: UnitOfWork, borrower: Person, kind: str, deposit: Deposit, day: date, debit: Account, credit: Account
) -> None:
    amount = deposit.amount
    lines = {debit: amount.minor, credit: -amount.minor}
    entry = Entry(kind, deposit.number, day, borrower.branch, amount.currency, lines)
    journal.post(uow.conn, [entry], uow.now)
    uow.record_posting(entry, borrower.id, amount=amount.major, currency=amount.currency, reference=deposit.reference)
