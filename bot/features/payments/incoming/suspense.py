"""Suspense holds whatever was confirmed and is on no loan, until a person says whose it is."""

import re
from dataclasses import replace

from bot.core.unit_of_work import UnitOfWork
from bot.gateways import GATEWAYS
from config.countries import COUNTRIES
from config.replies import Phrase, has_phrase, say, verbatim
from graphs.reading.entities.payees import mobile_number
from ledger.confirmations import SUSPENSE, Confirmation
from ledger.drafts import Draft
from ledger.journal import Entry
from ledger.money import Money
from ledger.people import Person
from ledger.proposals import Option, Proposal
from ledger.store.accounting import journal
from ledger.store.database import Reader
from ledger.store.gateways import confirmations
from ledger.store.identity import people
from ledger.store.lending import deposits, loans
from ledger.store.messaging import requests

TOPIC = "suspense"
SAME_MONEY = "same_money"
ASSIGN = "assign_money"
MOST_GUESSES = 3

_ID_LIKE = (r"[^\W_]+", r"\d+", r"[1-9]\d*")


def rebalance(uow: UnitOfWork, confirmation: Confirmation) -> Confirmation:
    """After any change under its code, make suspense hold exactly what the loans do not. The code is locked."""
    on_loans = sum(paid.amount.minor for paid in loans.repayments_with_reference(uow.conn, confirmation.code))
    rebalanced = replace(confirmation, in_suspense=for_loans(uow.conn, confirmation).minor - on_loans)
    confirmations.save(uow.conn, rebalanced)
    if change := rebalanced.in_suspense - confirmation.in_suspense:
        lines = {confirmation.held_in: change, SUSPENSE: -change}
        country = people.country_of_branch(uow.conn, confirmation.branch)
        today = country.day_of(uow.now)
        entry = Entry("suspense", confirmation.code, today, confirmation.branch, confirmation.amount.currency, lines)
        journal.post(uow.conn, [entry], uow.now)
        uow.record_posting(entry, currency=entry.currency, reference=confirmation.code)
        for request in requests_about(uow.conn, confirmation.code):
            uow.decide(request, "voided")
    return rebalanced


def for_loans(db: Reader, confirmation: Confirmation) -> Money:
    """All of it, but for any savings or fee under the same code."""
    return confirmation.amount - Money(deposits.confirmed_under(db, confirmation.code), confirmation.amount.currency)


def put_to_supervisors(uow: UnitOfWork, confirmation: Confirmation) -> None:
    """Money that was never anybody's belongs to no branch, so every branch that takes its currency is asked."""
    is_placed = confirmation.borrower is not None
    branches = [confirmation.branch] if is_placed else branches_taking(uow.conn, confirmation.amount.currency)
    supervisors = {one.id: one for branch in branches for one in people.supervisors(uow.conn, branch)}
    text = [say("suspense.held"), described(confirmation), say("suspense.how", code=confirmation.code)]
    guesses = _guesses(uow.conn, confirmation)
    for supervisor in supervisors.values():
        options = [
            Option(label=say("suspense.to", borrower=borrower), drafts=(assignment(confirmation, borrower),))
            for borrower in guesses
            if supervisor.may_see(borrower)
        ]
        options.append(Option(label=say("suspense.choose"), drafts=(assignment(confirmation),)))
        options.append(Option(label=say("suspense.leave")))
        uow.request(TOPIC, supervisor, text, options, subject=confirmation.code, decider=supervisor.id)


def announce_assignment(uow: UnitOfWork, confirmation: Confirmation, borrower: Person, amount: Money) -> None:
    news = say("suspense.assigned", who=uow.actor, amount=amount, code=confirmation.code, borrower=borrower)
    for supervisor in people.supervisors(uow.conn, borrower.branch):
        if supervisor.id != uow.actor:
            uow.tell(supervisor, news)


def assignment(confirmation: Confirmation, borrower: Person | None = None) -> Draft:
    return Draft(type=ASSIGN, reference=confirmation.code, borrower=borrower.id if borrower else None)


def requests_about(db: Reader, code: str) -> list[Proposal]:
    return requests.about(db, code, (TOPIC, SAME_MONEY))


def branches_taking(db: Reader, currency: str) -> list[str]:
    countries = people.countries_of_branches(db)
    return sorted(branch for branch, country in countries.items() if COUNTRIES[country].currency == currency)


def is_in_reach(confirmation: Confirmation, person: Person) -> bool:
    is_unplaced = confirmation.borrower is None and confirmation.amount.currency == person.country.currency
    return is_unplaced or person.works_in(confirmation.branch)


def described(confirmation: Confirmation) -> Phrase:
    return say(
        "suspense.line" if confirmation.account else "suspense.line_no_account",
        amount=confirmation.unassigned,
        code=confirmation.code,
        day=confirmation.day,
        account=confirmation.account,
        payer=confirmation.payer or "-",
    )


def source_of(gateway: str) -> Phrase:
    key = f"suspense.source_{gateway if gateway in GATEWAYS else 'bank'}"
    return say(key) if has_phrase(key) else verbatim(GATEWAYS[gateway].title)


def _guesses(db: Reader, confirmation: Confirmation) -> list[Person]:
    """Payers type "loan 8832", their name or their phone. That is good enough for a button, and not for a booking."""
    words = [word for pattern in _ID_LIKE for word in re.findall(pattern, confirmation.account)]
    typed = sorted(confirmation.account.casefold().split())
    for branch in branches_taking(db, confirmation.amount.currency) if typed else ():
        words += [id for id, name in people.borrowers_names(db, branch) if sorted(name.casefold().split()) == typed]
    found = [people.find(db, word) for word in dict.fromkeys(words)]
    for country in COUNTRIES:
        if phone := mobile_number(confirmation.account.replace(" ", ""), country):
            found += people.borrowers_with_phone(db, phone)
    borrowers = (one for one in found if one and not one.is_staff)
    return [one for one in borrowers if one.country.currency == confirmation.amount.currency][:MOST_GUESSES]
