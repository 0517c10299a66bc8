"""Money that a gateway or a statement confirms. One receipt code is one repayment, in whatever order its news comes."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta

from bot.core.unit_of_work import UnitOfWork
from bot.features.payments import fees
from bot.features.payments.incoming import same_money, suspense
from bot.features.repayments import booking
from bot.features.savings import service as savings
from config.commands.words import mentions, words
from config.errors import UserError
from config.replies import Phrase, say
from ledger.confirmations import Confirmation, Prompt
from ledger.deposits import Deposit
from ledger.journal import Entry
from ledger.loan import Loan, Repayment
from ledger.money import Money
from ledger.people import Person
from ledger.store.accounting import journal
from ledger.store.database import Conflict, Reader
from ledger.store.gateways import confirmations, prompts
from ledger.store.identity import people
from ledger.store.lending import deposits, loans

PROMPT_ANSWERED_WITHIN = timedelta(days=1)

Noted = Repayment | Deposit


def receive(uow: UnitOfWork, confirmation: Confirmation, prompt: Prompt | None = None) -> None:
    conn = uow.conn
    prompt = prompt or prompts.with_account(conn, confirmation.account)
    named = people.get(conn, prompt.borrower) if prompt else borrower_named(conn, confirmation)
    if named and not prompt and not mentions("savings.account", confirmation.account):
        prompt = prompts.awaiting(conn, named.id, confirmation.amount, uow.now - PROMPT_ANSWERED_WITHIN)
    confirmation, known, noted = _locked(uow, confirmation, named)
    if prompt:
        prompts.move(conn, prompt, "paid", only_from=("new", "sent", "closed"))
    if known:
        _post_fee(uow, confirmation, known.branch)
        _take_repeat(uow, known, confirmation, named if prompt else None, prompt)
        return

    holder = people.get(conn, holder_of(conn, noted[0])) if noted else named
    confirmation = replace(
        confirmation, branch=_branch(uow, confirmation, holder), borrower=holder.id if holder else None
    )
    confirmations.add(conn, confirmation)
    detail = {"reference": confirmation.code, "amount": confirmation.amount.major, "gateway": confirmation.gateway}
    uow.trail.record("confirmation", borrower=confirmation.borrower, text=None, **detail)
    _post_fee(uow, confirmation, confirmation.branch)
    if noted:
        _match_notes(uow, confirmation, noted, named)
    else:
        _place(uow, confirmation, named, prompt)


def move_to_gateway(uow: UnitOfWork, confirmation: Confirmation, loan: Loan, repayment: Repayment) -> None:
    """Move what was booked as an officer's cash to the gateway's account."""
    confirmations.attach(uow.conn, confirmation, repayment)
    if repayment.held_in == confirmation.held_in:
        return
    lines = {confirmation.held_in: repayment.amount.minor, repayment.held_in: -repayment.amount.minor}
    today = people.get(uow.conn, loan.borrower).day_of(uow.now)
    entry = Entry("confirmation", str(repayment.id), today, loan.branch, loan.currency, lines, loan.id)
    journal.post(uow.conn, [entry], uow.now)
    uow.record_posting(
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
    """By their id, or else by a loan number or national id that is theirs alone."""
    spellings, currency = _spellings(confirmation.account), confirmation.amount.currency
    for spelling in spellings:
        person = people.find(db, spelling)
        if person and not person.is_staff and person.country.currency == currency:
            return person
    named = {people.get(db, loan.borrower) for loan in _loans_named(db, confirmation)}
    named.update(person for spelling in spellings for person in people.borrowers_with_national_id(db, spelling))
    named = {person for person in named if person.country.currency == currency}
    return named.pop() if len(named) == 1 else None


def _spellings(typed: str) -> list[str]:
    """As typed, and then without the word that asks for savings, as in "8832 savings"."""
    return list(dict.fromkeys(_whole_spellings(typed) + _whole_spellings(words("savings.account").sub("", typed))))


def _whole_spellings(typed: str) -> list[str]:
    """Only spaces, case and the marks around it are forgiven: a near miss is somebody else's number."""
    return list(filter(None, dict.fromkeys((typed, "".join(typed.split()).strip("#.,:;-'\"")))))


def _loans_named(db: Reader, confirmation: Confirmation) -> list[Loan]:
    return [loan for spelling in _spellings(confirmation.account) for loan in loans.with_loan_id(db, spelling)]


def _locked(
    uow: UnitOfWork, confirmation: Confirmation, named: Person | None
) -> tuple[Confirmation, Confirmation | None, list[Noted]]:
    """The confirmation, what was known under its code, and the entries that carry the code."""
    conn = uow.conn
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


def _post_fee(uow: UnitOfWork, confirmation: Confirmation, branch: str) -> None:
    fee = Money(confirmation.fee, confirmation.amount.currency)
    fees.post(uow, fees.Fee(confirmation.gateway, confirmation.code, fee, confirmation.day, branch))


def _code_for(db: Reader, code: str, trace: str) -> str:
    """The gateway's own id decides what is one payment: two banks can give the same UTR."""
    if same := confirmations.with_trace(db, trace):
        return same.code
    other = confirmations.find(db, code)
    return trace if other and other.trace else code


def _take_repeat(
    uow: UnitOfWork, known: Confirmation, again: Confirmation, asked: Person | None, prompt: Prompt | None
) -> None:
    if known.amount != again.amount:
        _alert(uow, known, say("suspense.told_twice", code=known.code, first=known.amount, second=again.amount))
    elif asked and known.borrower is None and known.unassigned == known.amount:
        # A till's confirmation names no account, but the prompt that it answered does.
        _place(uow, replace(known, borrower=asked.id), asked, prompt)


def _place(uow: UnitOfWork, confirmation: Confirmation, borrower: Person | None, prompt: Prompt | None) -> None:
    loan = loans.get(uow.conn, prompt.loan) if prompt else _loan_for(uow.conn, borrower, confirmation)
    if borrower and loan is None and _can_be_saved(uow.conn, borrower, confirmation):
        savings.book_confirmed(uow, borrower, confirmation, confirmation.amount, borrower.id)
    elif borrower is None or loan is None:
        suspense.put_to_supervisors(uow, suspense.rebalance(uow, confirmation))
    elif uncoded := same_money.matching_note(uow.conn, confirmation, borrower):
        same_money.ask(uow, confirmation, loan, uncoded)
    else:
        _book(uow, confirmation, borrower, loan)


def _loan_for(db: Reader, borrower: Person | None, confirmation: Confirmation) -> Loan | None:
    """The running loan whose number the payer typed, or else their most overdue. None for savings."""
    if mentions("savings.account", confirmation.account) and not _is_an_id(db, confirmation):
        return None

    def oldest_due(loan: Loan) -> date:
        unpaid = loan.latest().oldest_unpaid
        return unpaid.due_on if unpaid else date.max

    theirs = loans.current(db, borrower.id) if borrower else []
    named = {loan.id for loan in _loans_named(db, confirmation)} if len(theirs) > 1 else set()
    return min([loan for loan in theirs if loan.id in named] or theirs, key=oldest_due, default=None)


def _is_an_id(db: Reader, confirmation: Confirmation) -> bool:
    """As a lender's "SAV-12" may be, of a borrower or a loan."""
    return any(people.find(db, one) or loans.with_loan_id(db, one) for one in _whole_spellings(confirmation.account))


def _can_be_saved(db: Reader, member: Person, confirmation: Confirmation) -> bool:
    """Not if an officer may have noted the same money without its code."""
    alike = savings.alike(db, member.id, "savings", confirmation.amount, confirmation.day)
    return member.standing != "removed" and all(one.reference for one in alike)


def _book(uow: UnitOfWork, confirmation: Confirmation, borrower: Person, loan: Loan) -> None:
    repayment = confirmation.repayment(loan, confirmation.amount, confirmation.gateway, uow.now)
    booking.tell_officer(uow, borrower, booking.book(uow, borrower, loan, repayment))


def _match_notes(uow: UnitOfWork, confirmation: Confirmation, noted: Sequence[Noted], named: Person | None) -> None:
    """The notes say whose money it is, and the gateway says how much."""
    conn, currency = uow.conn, confirmation.amount.currency
    holders = [people.get(conn, holder_of(conn, one)) for one in noted]
    said = total_of(noted)
    values = {"code": confirmation.code, "who": noted[0].booked_by, "borrower": holders[0]}
    if said != confirmation.amount:
        _alert(uow, confirmation, say("suspense.sums_differ", **values, said=said, amount=confirmation.amount))
    if named and named not in holders:
        _alert(uow, confirmation, say("suspense.accounts_differ", **values, named=named))

    savings.move_to_gateway(uow, confirmation)
    # Of a payment that was split, nobody can say which share was wrong.
    lone = noted[0] if len(noted) == 1 and isinstance(noted[0], Repayment) else None
    is_covered = said == confirmation.amount or (not lone and said.currency == currency and said < confirmation.amount)
    for paid, holder in zip(noted, holders, strict=True):
        if isinstance(paid, Repayment) and is_covered:
            move_to_gateway(uow, confirmation, loans.get(conn, paid.loan), paid)
        elif isinstance(paid, Repayment):
            booking.take_back(uow, holder, loans.get(conn, paid.loan), paid, confirmation.gateway)
    if said.currency != currency:
        _place(uow, replace(confirmation, borrower=named.id if named else None), named, None)
    elif lone and not is_covered:
        _book(uow, confirmation, holders[0], loans.get(conn, lone.loan))
    elif (rebalanced := suspense.rebalance(uow, confirmation)).in_suspense:
        suspense.put_to_supervisors(uow, rebalanced)


def _branch(uow: UnitOfWork, confirmation: Confirmation, holder: Person | None) -> str:
    if holder and holder.country.currency == confirmation.amount.currency:
        return holder.branch
    taking = suspense.branches_taking(uow.conn, confirmation.amount.currency)
    for branch in taking or sorted(people.countries_of_branches(uow.conn)):
        return branch
    raise UserError("The book has no branch to hold this money yet. Load the loans with `hesabu import`.")


def _alert(uow: UnitOfWork, confirmation: Confirmation, warning: Phrase) -> None:
    uow.trail.record("discrepancy", borrower=confirmation.borrower, reference=confirmation.code, about=warning.key)
    uow.tell_supervisors(confirmation.branch, warning)
