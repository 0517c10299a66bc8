"""Booking savings and fees. The borrower gets a receipt, as for a repayment."""

from datetime import date

from bot.clerk import Clerk
from config.replies import Phrase, say
from ledger.confirmations import Confirmation
from ledger.deposits import Deposit, savings_of
from ledger.journal import Entry
from ledger.loan import Account
from ledger.money import Money
from ledger.people import Person
from ledger.store import deposits, journal, people
from ledger.store.database import Reader


def book(clerk: Clerk, borrower: Person, deposit: Deposit) -> Deposit:
    deposit = deposits.add(clerk.conn, deposit)
    _post(clerk, borrower, deposit.kind, deposit, deposit.on, debit=deposit.held_in, credit=deposit.account)
    receipt = say("savings.receipt", **values_of(deposit))
    clerk.tell(borrower, receipt, *balance(clerk.conn, borrower), purpose="receipt")
    return deposit


def reverse(clerk: Clerk, borrower: Person, deposit: Deposit, by: Person) -> None:
    deposits.reverse(clerk.conn, deposit, by.id, clerk.now)
    today = borrower.day_of(clerk.now)
    _post(clerk, borrower, "deposit_reversal", deposit, today, debit=deposit.account, credit=deposit.held_in)
    notice = say("repayment.reversal_notice", number=deposit.number, amount=deposit.amount, day=deposit.on, by=by)
    clerk.tell(borrower, notice, *balance(clerk.conn, borrower), purpose="receipt")


def vouch(clerk: Clerk, confirmation: Confirmation) -> Money:
    """Move the deposits under a confirmed code out of the officer's cash, if it covers them, and say how much."""
    currency = confirmation.amount.currency
    noted = [one for one in deposits.under_code(clerk.conn, confirmation.code) if one.amount.currency == currency]
    total = Money.total((deposit.amount for deposit in noted), currency)
    if total > confirmation.amount:
        return Money(0, currency)
    for deposit in noted:
        borrower, gateway = people.get(clerk.conn, deposit.borrower), confirmation.held_in
        deposits.move(clerk.conn, deposit, gateway)
        _post(clerk, borrower, "confirmation", deposit, borrower.day_of(clerk.now), gateway, deposit.held_in)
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
    clerk: Clerk, borrower: Person, kind: str, deposit: Deposit, day: date, debit: Account, credit: Account
) -> None:
    amount = deposit.amount
    lines = {debit: amount.minor, credit: -amount.minor}
    entry = Entry(kind, deposit.number, day, borrower.branch, amount.currency, lines)
    journal.post(clerk.conn, [entry], clerk.now)
    clerk.record_posting(entry, borrower.id, amount=amount.major, currency=amount.currency, reference=deposit.reference)
