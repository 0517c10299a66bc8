"""Booking savings, withdrawals and fees. The member gets a receipt, as for a repayment."""

from dataclasses import replace
from datetime import date

from bot.core.unit_of_work import UnitOfWork
from bot.features.payments.incoming import suspense
from config.replies import Phrase, say
from ledger.confirmations import SAME_MONEY_WITHIN, Confirmation
from ledger.deposits import Deposit, savings_of
from ledger.journal import Entry
from ledger.loan import Account
from ledger.money import Money
from ledger.people import Person
from ledger.store.accounting import journal
from ledger.store.database import Reader
from ledger.store.gateways import confirmations
from ledger.store.identity import people
from ledger.store.lending import deposits


def book(uow: UnitOfWork, member: Person, deposit: Deposit) -> Deposit:
    """The caller has locked the member."""
    deposit = deposits.add(uow.conn, deposit)
    _post(uow, member, deposit.kind, deposit, deposit.on, debit=deposit.held_in, credit=deposit.account)
    if deposit.kind == "withdrawal":
        lines = [say("savings.withdrawal_receipt", **values_of(deposit)), say("lending.not_received")]
        lines.append(left(uow.conn, member))
    else:
        key = "savings.confirmed_receipt" if deposit.held_in.name == "gateway" else "savings.receipt"
        lines = [say(key, **values_of(deposit), code=deposit.reference), *balance(uow.conn, member)]
    uow.tell(member, *lines, purpose="receipt")
    return deposit


def book_confirmed(uow: UnitOfWork, member: Person, confirmation: Confirmation, amount: Money, by: str) -> Deposit:
    """Money that a gateway or a statement confirmed, as savings. `by` is the member, if no staff placed it."""
    taken = (amount, confirmation.day, confirmation.code, confirmation.held_in, by, uow.now)
    deposit = book(uow, member, Deposit(member.id, "savings", *taken))
    suspense.rebalance(uow, replace(confirmation, borrower=member.id))
    officer = people.at_work_in(uow.conn, member.branch, member.officer)
    if officer and officer.id != uow.actor:
        uow.tell(officer, say("savings.came_in", **values_of(deposit), borrower=member, code=confirmation.code))
    return deposit


def reverse(uow: UnitOfWork, member: Person, deposit: Deposit, by: Person) -> None:
    """Money that a gateway confirmed did arrive, so it goes to suspense."""
    confirmed = confirmations.lock(uow.conn, deposit.reference) if deposit.reference else None
    deposits.reverse(uow.conn, deposit, by.id, uow.now)
    today = member.day_of(uow.now)
    _post(uow, member, "deposit_reversal", deposit, today, debit=deposit.account, credit=deposit.held_in)
    notice = say("repayment.reversal_notice", number=deposit.number, amount=deposit.amount, day=deposit.on, by=by)
    uow.tell(member, notice, *balance(uow.conn, member), purpose="receipt")
    if confirmed and deposit.held_in == confirmed.held_in:
        # The journal keeps one confirmation's suspense in one branch.
        branch = confirmed.branch if confirmed.in_suspense else member.branch
        suspense.put_to_supervisors(uow, suspense.rebalance(uow, replace(confirmed, branch=branch)))


def move_to_gateway(uow: UnitOfWork, confirmation: Confirmation) -> None:
    """Move the deposits under a confirmed code out of the officer's cash, if it covers them."""
    currency = confirmation.amount.currency
    noted = [one for one in deposits.under_code(uow.conn, confirmation.code) if one.amount.currency == currency]
    if Money.total((deposit.amount for deposit in noted), currency) > confirmation.amount:
        return
    for deposit in noted:
        member, gateway = people.get(uow.conn, deposit.borrower), confirmation.held_in
        deposits.move(uow.conn, deposit, gateway)
        _post(uow, member, "confirmation", deposit, member.day_of(uow.now), gateway, deposit.held_in)


def alike(db: Reader, member: str, kind: str, amount: Money, day: date) -> list[Deposit]:
    """Those that may be this same money."""
    near = deposits.paid_between(db, [member], day - SAME_MONEY_WITHIN, day + SAME_MONEY_WITHIN)
    return [one for one in near if (one.kind, one.amount) == (kind, amount)]


def saved(db: Reader, member: Person) -> Money:
    return -journal.balance(db, savings_of(member.id), member.country.currency)


def left(db: Reader, member: Person) -> Phrase:
    return say("status.savings", savings=saved(db, member))


def balance(db: Reader, member: Person) -> list[Phrase]:
    """No line for a member who has none."""
    amount = saved(db, member)
    return [say("status.savings", savings=amount)] if amount else []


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
    uow: UnitOfWork, member: Person, kind: str, deposit: Deposit, day: date, debit: Account, credit: Account
) -> None:
    amount = deposit.amount
    lines = {debit: deposit.paid_in, credit: -deposit.paid_in}
    entry = Entry(kind, deposit.number, day, member.branch, amount.currency, lines)
    journal.post(uow.conn, [entry], uow.now)
    uow.record_posting(entry, member.id, amount=amount.major, currency=amount.currency, reference=deposit.reference)
