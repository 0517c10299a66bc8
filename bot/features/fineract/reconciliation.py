"""Every loan on which the book and Fineract disagree right now. It changes nothing."""

from collections.abc import Iterator
from typing import NamedTuple

from bot.core.context import AppContext
from bot.features.fineract.balances import balance_of, terms_of
from bot.features.fineract.copying import Reading
from bot.features.fineract.matching import Pair, match
from bot.features.fineract.pull import TRIES, LoansDone, read_loans
from bot.gateways.fineract.client import Fineract, FineractError
from bot.gateways.fineract.records import DISBURSED
from ledger.core_system import CorePosition
from ledger.loan import Loan
from ledger.money import Money
from ledger.store.database import Reader
from ledger.store.fineract import copies, receipts
from ledger.store.lending import loans


class Disagreement(NamedTuple):
    loan_id: str | None
    borrower: str | None
    book: Money | None  # what is outstanding
    fineract: Money | None
    reasons: list[str]


class Reconciled(NamedTuple):
    agreeing: int
    disagreements: list[Disagreement]


def reconcile(app: AppContext, progress: LoansDone) -> Reconciled:
    fineract, known = Fineract(app.settings.fineract, TRIES), copies.by_fineract_id(app.db)
    listed = {loan.id: loan for loan in fineract.loans()}
    found = [
        Disagreement(loan.account_no or str(loan.id), None, None, None, ["It is not in the book."])
        for loan in listed.values()
        if loan.id not in known and loan.status in DISBURSED
    ]
    for copy in (copy for copy in known.values() if copy.fineract_id not in listed):
        found.append(_unchecked(loans.get(app.db, copy.loan), "It is not in Fineract."))
    shared, agreeing, done = [loan for loan in listed.values() if loan.id in known], 0, 0
    for batch in read_loans(app, fineract, shared):
        with app.db.snapshot() as book:
            compared = [_compare(book, loans.get(book, known[loan.id].loan), reading) for loan, reading in batch]
        found += [one for one in compared if one.reasons]
        agreeing, done = agreeing + sum(not one.reasons for one in compared), done + len(batch)
        progress(done, len(shared))
    return Reconciled(agreeing, found)


def _compare(db: Reader, loan: Loan, reading: Reading | FineractError) -> Disagreement:
    try:
        if isinstance(reading, FineractError):
            raise reading
        terms, core = terms_of(reading.record, loan.currency), balance_of(reading.record, reading.at)
    except FineractError as error:
        return _unchecked(loan, f"It cannot be read: {error.reason}.")
    here = loan.latest()
    there = CorePosition(terms, core, core.counted, here.day)
    pairs, only_there = match(loan, receipts.of_loan(db, loan.id), reading.record.repayments)
    reasons = [reason for pair in pairs for reason in _about_a_receipt(pair)]
    reasons += [f"{here.money(one.amount)} of {one.date} is only in Fineract." for one in only_there]
    if here.status != there.status:
        reasons.append(f"It is {here.status} here, and {there.status} in Fineract.".replace("_", " "))
    if here.outstanding != there.outstanding:
        reasons.append("The balances differ.")
    if loan.instalments != core.instalments:
        reasons.append("The schedules differ.")
    return Disagreement(loan.loan_id, loan.borrower, here.outstanding, there.outstanding, reasons)


def _about_a_receipt(pair: Pair) -> Iterator[str]:
    paid, link, transaction = pair
    if paid.stands == bool(transaction and transaction.stands):
        return
    what = f"{'Receipt' if paid.stands else 'The reversal of receipt'} {paid.id} ({paid.amount})"
    if link.refusal:
        yield f"{what} was refused: {link.refusal}."
    elif paid.stands and link.state != "absent":
        yield f"{what} {'was reversed' if transaction else 'is no longer'} in Fineract."
    else:
        yield f"{what} is waiting to be sent."


def _unchecked(loan: Loan, reason: str) -> Disagreement:
    return Disagreement(loan.loan_id, loan.borrower, loan.latest().outstanding, None, [reason])
