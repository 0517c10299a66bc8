"""Bringing the book's copy of a loan in line with what Fineract gave."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, time
from typing import NamedTuple

from bot.core.context import AppContext
from bot.core.unit_of_work import UnitOfWork
from bot.features.claims import service as claims
from bot.features.fineract import links
from bot.features.fineract.balances import balance_of, terms_of
from bot.features.fineract.links import ACTOR
from bot.features.fineract.matching import Pair, match
from bot.features.payments.incoming import inflow, suspense
from bot.features.reminders import promises
from bot.features.repayments import booking
from bot.gateways.fineract.client import Fineract, Unreadable
from bot.gateways.fineract.records import Transaction, WholeLoan
from config.replies import say
from ledger.loan import Loan, Repayment
from ledger.money import Money
from ledger.people import Person
from ledger.store.fineract import copies, receipts
from ledger.store.fineract.copies import FINERACT, Copy
from ledger.store.fineract.receipts import Link
from ledger.store.gateways import confirmations
from ledger.store.identity import people
from ledger.store.lending import loan_events, loans
from ledger.store.lending.loan_events import NewLoan

GONE = "It had this repayment, and no longer has it"


class Reading(NamedTuple):
    record: WholeLoan
    at: datetime  # just before the call, so the record is no older


def read(app: AppContext, fineract: Fineract, fineract_id: int) -> Reading:
    at = app.clock()
    return Reading(fineract.loan(fineract_id), at)


def refresh(app: AppContext, fineract: Fineract, number: int) -> None:
    reading = read(app, fineract, copies.fineract_id_of(app.db, number) or 0)
    with app.unit_of_work(ACTOR) as uow:
        (borrower,) = people.lock(uow.conn, [loans.get(uow.conn, number).borrower]).values()
        copy_in(uow, borrower, reading)


def copy_in(uow: UnitOfWork, borrower: Person, reading: Reading) -> bool:
    """Gives whether anything changed. The borrower is locked. `Unreadable` is raised before any write."""
    record, currency = reading.record, borrower.country.currency
    if record.currency not in ("", currency):
        raise Unreadable(f"it is in {record.currency}, and the branch {borrower.branch} lends in {currency}")
    terms, core = terms_of(record, currency), balance_of(record, reading.at)
    copy = copies.by_fineract_id(uow.conn, [record.id]).get(record.id)
    if copy and reading.at < copy.read_at <= uow.now:  # a later reading got here first
        return False
    if copy:
        loan = loans.get(uow.conn, copy.loan)
    else:
        number = record.account_no or str(record.id)
        new = NewLoan(borrower, terms, record.loan_product_name or None, FINERACT, number)
        _refuse_a_duplicate(uow, new)
        (loan,) = loan_events.disburse(uow.conn, [new], uow.now)
    copies.save(uow.conn, [Copy(loan.id, record.id, record.totals, reading.at)])

    pairs, only_there = match(loan, receipts.of_loan(uow.conn, loan.id) if copy else [], record.repayments)
    for pair in pairs:
        if not reading.at < pair.link.changed_at <= uow.now:  # or else it is newer than the record
            loan = _follow(uow, borrower, loan, pair)
    if (loan.terms, loan.core) == (terms, core) and not only_there:
        copies.mark_current(uow.conn, [loan.id], reading.at)
        return False

    arrived, today = list(_repayments(uow, loan, only_there)), borrower.day_of(uow.now)
    if copy is None:  # so that a new loan's past is not listed as booked today
        ends = (datetime.combine(paid.on, time.max, borrower.country.zone) for paid in arrived)
        arrived = [replace(paid, booked_at=min(end, uow.now)) for paid, end in zip(arrived, ends, strict=True)]
    loan, entries = copies.restate(uow.conn, loan, replace(loan, terms=terms, core=core), arrived, today, uow.now)
    booked = loan.repayments[len(loan.repayments) - len(arrived) :]
    there = zip(booked, only_there, strict=True)
    added = [Link(paid.id, loan.id, "standing", reading.at, one.external_id or None, one.id) for paid, one in there]
    receipts.add(uow.conn, added)
    for paid in booked:
        if paid.held_in != FINERACT and (held := confirmations.lock(uow.conn, str(paid.reference))):
            suspense.rebalance(uow, replace(held, borrower=borrower.id))
    if copy:  # a new loan's past repayments are not announced, as in an import
        for entry in entries:
            uow.record_posting(entry, borrower.id, currency=currency)
        for paid in booked:
            claims.settle(uow, borrower, paid)
        promises.update_states(uow, borrower)
    return True


def _refuse_a_duplicate(uow: UnitOfWork, new: NewLoan) -> None:
    for own in (loan for loan in loans.of_borrower(uow.conn, new.borrower.id) if loan.core is None):
        has_its_number = own.loan_id and own.loan_id.lstrip("0") == str(new.loan_id).lstrip("0")
        if has_its_number or (own.terms.disbursed_on, own.terms.principal) == (
            new.terms.disbursed_on,
            new.terms.principal,
        ):
            raise Unreadable(f"the book has it already as its own loan {own.id}, of {new.borrower}")


def _follow(uow: UnitOfWork, borrower: Person, loan: Loan, pair: Pair) -> Loan:
    """Money that was booked here is never dropped because Fineract lacks it: only a reversal there takes it back."""
    paid, link, transaction = pair
    is_own = paid.booked_by != ACTOR
    if transaction:
        links.note(uow, link, paid, transaction)
        if transaction.stands and link.state == "absent" and not paid.stands:
            links.queue(uow, link, reverses=True)
        if transaction.stands:
            return loan
    elif link.state != "standing":
        return loan
    elif is_own and paid.stands:
        external_id = link.external_id or links.own_external_id(paid.id)
        receipts.change(uow.conn, link, state="absent", transaction_id=None, external_id=external_id)
        links.refuse(uow, link, loan, paid, GONE)
        return loan
    else:
        receipts.change(uow.conn, link, state="reversed")
        links.clear_refusal(uow, link)
    if not paid.stands:
        return loan
    if is_own:
        values = {"amount": paid.amount, "borrower": borrower, "day": paid.on, "number": paid.id, "who": paid.booked_by}
        uow.tell_supervisors(borrower.branch, say("fineract.reversed_there", **values))
    return booking.reverse(uow, borrower, loan, paid, ACTOR)


def _repayments(uow: UnitOfWork, loan: Loan, transactions: Sequence[Transaction]) -> Iterator[Repayment]:
    """Each keeps its payment code where that is free, so that the same money cannot be booked again in chat."""
    used = set[str]()
    for one in transactions:
        paid = Repayment(loan.id, Money(one.amount, loan.currency), one.date, FINERACT, ACTOR, uow.now)
        code = next(filter(links.PAYMENT_CODE.fullmatch, (one.receipt_number.upper(), one.external_id.upper())), None)
        if code and code not in used:
            used.add(code)
            held = confirmations.lock(uow.conn, code)
            if not inflow.noted_under(uow.conn, code) and (held is None or held.unassigned == paid.amount):
                paid = replace(paid, reference=code, held_in=held.held_in if held else FINERACT)
        yield paid
