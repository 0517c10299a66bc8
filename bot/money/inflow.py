"""Money that a gateway or a statement confirms. One receipt code is one repayment, in whatever order its news comes."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta

from bot.clerk import Clerk
from bot.duties import booking, savings
from bot.money import same_money, suspense
from config.errors import UserError
from config.replies import Phrase, say
from ledger.confirmations import Confirmation, Prompt
from ledger.deposits import Deposit
from ledger.journal import Entry
from ledger.loan import Loan, Repayment
from ledger.money import Money
from ledger.people import Person
from ledger.store import confirmations, deposits, journal, loans, people, prompts
from ledger.store.database import Conflict, Reader

PROMPT_ANSWERED_WITHIN = timedelta(days=1)

Noted = Repayment | Deposit


def receive(clerk: Clerk, confirmation: Confirmation, prompt: Prompt | None = None) -> None:
    conn = clerk.conn
    prompt = prompt or prompts.with_account(conn, confirmation.account)
    named = people.get(conn, prompt.borrower) if prompt else borrower_named(conn, confirmation)
    if named and not prompt:
        prompt = prompts.awaiting(conn, named.id, confirmation.amount, clerk.now - PROMPT_ANSWERED_WITHIN)
    confirmation, known, noted = _locked(clerk, confirmation, named)
    if prompt:
        prompts.move(conn, prompt, "paid", only_from=("new", "sent", "closed"))
    if known:
        _heard_again(clerk, known, confirmation, named if prompt else None, prompt)
        return

    holder = people.get(conn, holder_of(conn, noted[0])) if noted else named
    confirmation = replace(
        confirmation, branch=_branch(clerk, confirmation, holder), borrower=holder.id if holder else None
    )
    confirmations.add(conn, confirmation)
    detail = {"reference": confirmation.code, "amount": confirmation.amount.major, "gateway": confirmation.gateway}
    clerk.trail.record("confirmation", borrower=confirmation.borrower, text=None, **detail)
    if noted:
        _meet_notes(clerk, confirmation, noted, named)
    else:
        _place(clerk, confirmation, named, prompt)


def vouch(clerk: Clerk, confirmation: Confirmation, loan: Loan, repayment: Repayment) -> None:
    """What was booked as an officer's cash is with the gateway."""
    confirmations.vouch_for(clerk.conn, confirmation, repayment)
    if repayment.held_in == confirmation.held_in:
        return
    lines = {confirmation.held_in: repayment.amount.minor, repayment.held_in: -repayment.amount.minor}
    today = people.get(clerk.conn, loan.borrower).day_of(clerk.now)
    entry = Entry("confirmation", str(repayment.id), today, loan.branch, loan.currency, lines, loan.id)
    journal.post(clerk.conn, [entry], clerk.now)
    clerk.record_posting(
        entry, loan.borrower, amount=repayment.amount.major, currency=loan.currency, reference=confirmation.code
    )


def noted_under(db: Reader, code: str) -> list[Noted]:
    """One repayment, or the shares, savings and fees that one payment was split into."""
    return [*loans.repayments_with_reference(db, code), *deposits.under_code(db, code)]


def holder_of(db: Reader, noted: Noted) -> str:
    return loans.get(db, noted.loan).borrower if isinstance(noted, Repayment) else noted.borrower


def total_of(noted: Sequence[Noted]) -> Money:
    return Money(sum(one.amount.minor for one in noted), noted[0].amount.currency)


def borrower_named(db: Reader, confirmation: Confirmation) -> Person | None:
    """Only spaces, case and the marks around it are forgiven: a near miss is somebody else's id."""
    typed = confirmation.account
    for spelling in filter(None, dict.fromkeys((typed, "".join(typed.split()).strip("#.,:;-'\"")))):
        person = people.find(db, spelling)
        if person and not person.is_staff and person.country.currency == confirmation.amount.currency:
            return person
    return None


def _locked(
    clerk: Clerk, confirmation: Confirmation, named: Person | None
) -> tuple[Confirmation, Confirmation | None, list[Noted]]:
    """The confirmation, what was known under its code, and the entries that carry the code."""
    conn = clerk.conn
    if confirmation.trace:
        confirmation = replace(confirmation, code=_code_for(conn, confirmation.code, confirmation.trace))
    noted = noted_under(conn, confirmation.code)
    people.lock(conn, {holder_of(conn, one) for one in noted} | ({named.id} if named else set()))
    known = confirmations.lock(conn, confirmation.code)
    if known:
        return confirmation, known, []
    if noted_under(conn, confirmation.code) != noted:
        raise Conflict(f"{confirmation.code} was booked meanwhile")
    return confirmation, None, noted


def _code_for(db: Reader, code: str, trace: str) -> str:
    """The gateway's own id decides what is one payment: two banks can give the same UTR."""
    if same := confirmations.with_trace(db, trace):
        return same.code
    other = confirmations.find(db, code)
    return trace if other and other.trace else code


def _heard_again(
    clerk: Clerk, known: Confirmation, again: Confirmation, asked: Person | None, prompt: Prompt | None
) -> None:
    if known.amount != again.amount:
        _alert(clerk, known, say("suspense.told_twice", code=known.code, first=known.amount, second=again.amount))
    elif asked and known.borrower is None and known.unassigned == known.amount:
        # A till's confirmation names no account, but the prompt that it answered does.
        _place(clerk, replace(known, borrower=asked.id), asked, prompt)


def _place(clerk: Clerk, confirmation: Confirmation, borrower: Person | None, prompt: Prompt | None) -> None:
    loan = loans.get(clerk.conn, prompt.loan) if prompt else _most_overdue(clerk.conn, borrower)
    if borrower is None or loan is None:
        suspense.put_to_supervisors(clerk, suspense.square(clerk, confirmation))
    elif twin := same_money.twin_of(clerk.conn, confirmation, borrower):
        same_money.ask(clerk, confirmation, loan, twin)
    else:
        _book(clerk, confirmation, borrower, loan)


def _most_overdue(db: Reader, borrower: Person | None) -> Loan | None:
    def oldest_due(loan: Loan) -> date:
        unpaid = loan.latest().oldest_unpaid
        return unpaid.due_on if unpaid else date.max

    return min(loans.current(db, borrower.id) if borrower else (), key=oldest_due, default=None)


def _book(clerk: Clerk, confirmation: Confirmation, borrower: Person, loan: Loan) -> None:
    repayment = confirmation.repayment(loan, confirmation.amount, confirmation.gateway, clerk.now)
    booking.tell_officer(clerk, borrower, booking.book(clerk, borrower, loan, repayment))


def _meet_notes(clerk: Clerk, confirmation: Confirmation, noted: Sequence[Noted], named: Person | None) -> None:
    """The notes say whose money it is, and the gateway says how much."""
    conn, currency = clerk.conn, confirmation.amount.currency
    holders = [people.get(conn, holder_of(conn, one)) for one in noted]
    said = total_of(noted)
    values = {"code": confirmation.code, "who": noted[0].booked_by, "borrower": holders[0]}
    if said != confirmation.amount:
        _alert(clerk, confirmation, say("suspense.sums_differ", **values, said=said, amount=confirmation.amount))
    if named and named not in holders:
        _alert(clerk, confirmation, say("suspense.accounts_differ", **values, named=named))

    savings.vouch(clerk, confirmation)
    # Of a payment that was split, nobody can say which share was wrong.
    lone = noted[0] if len(noted) == 1 and isinstance(noted[0], Repayment) else None
    is_covered = said == confirmation.amount or (not lone and said.currency == currency and said < confirmation.amount)
    for paid, holder in zip(noted, holders, strict=True):
        if isinstance(paid, Repayment) and is_covered:
            vouch(clerk, confirmation, loans.get(conn, paid.loan), paid)
        elif isinstance(paid, Repayment):
            booking.take_back(clerk, holder, loans.get(conn, paid.loan), paid, confirmation.gateway)
    if said.currency != currency:
        _place(clerk, replace(confirmation, borrower=named.id if named else None), named, None)
    elif lone and not is_covered:
        _book(clerk, confirmation, holders[0], loans.get(conn, lone.loan))
    elif (squared := suspense.square(clerk, confirmation)).in_suspense:
        suspense.put_to_supervisors(clerk, squared)


def _branch(clerk: Clerk, confirmation: Confirmation, holder: Person | None) -> str:
    if holder and holder.country.currency == confirmation.amount.currency:
        return holder.branch
    taking = suspense.branches_taking(clerk.conn, confirmation.amount.currency)
    for branch in taking or sorted(people.countries_of_branches(clerk.conn)):
        return branch
    raise UserError("The book has no branch to hold this money yet. Load the loans with `hesabu import`.")


def _alert(clerk: Clerk, confirmation: Confirmation, warning: Phrase) -> None:
    clerk.trail.record("discrepancy", borrower=confirmation.borrower, reference=confirmation.code, about=warning.key)
    clerk.tell_supervisors(confirmation.branch, warning)
