"""A made-up lender of any size. Borrowers' ids have seven digits, so no sum is mistaken for one."""

from datetime import timedelta
from decimal import Decimal
from itertools import islice

from sqlalchemy import insert, update

from bot.core.unit_of_work import UnitOfWork
from bot.features.savings import service as savings
from config.settings import Settings
from ledger.deposits import Deposit
from ledger.journal import BRANCH, Entry, difference
from ledger.loan import Adjustment, Loan, Repayment
from ledger.money import Money
from ledger.people import Person
from ledger.schedule import Terms
from ledger.store.accounting import journal
from ledger.store.identity import accounts, people
from ledger.store.identity.accounts import ChatAccount
from ledger.store.lending import loan_events
from ledger.store.schema.book import loans, repayments

FIRST_NAMES = ("Akinyi", "Baraka", "Chebet", "Daudi", "Eshe", "Faraji", "Gathoni", "Hamisi", "Imani", "Jelani")
SYLLABLES = ("ka", "mo", "ri", "tu", "ne", "wa", "si", "lo", "bu", "ge")
SUPERVISOR = "boss"
BRANCH_NAME = "town"
FIRST_SET_ASIDE = 5_000_000
SMALL_LOAN, OWED_ON_IT = 20_000, 22_000
SAVED = Money.of(1000, "KES")  # enough for a withdrawal to be doubled
PAST_REPAYMENT = Money.of(50, "KES")


def officer(number):
    return f"officer{number}"


def borrower(number):
    return str(1_000_000 + number)


def fill(db, now, *, loans_count, officers, repayments_each=0):
    """Every borrower has the same terms and history, so that one fold serves for all."""
    terms = _terms(5_000_000, now)
    with db.transaction() as conn:
        people.add_branch(conn, BRANCH_NAME, "KE")
        staff = [Person(officer(number), officer(number), "officer", BRANCH_NAME, "KE") for number in range(officers)]
        people.add(conn, [*staff, Person(SUPERVISOR, SUPERVISOR, "supervisor", BRANCH_NAME, "KE")])
    numbers = iter(range(loans_count))
    while page := [_borrower(number, officers) for number in islice(numbers, 2000)]:
        with db.transaction() as conn:
            people.add(conn, page)
            opened = loan_events.disburse(conn, [loan_events.NewLoan(one, terms) for one in page], now)
            if repayments_each:
                _add_history(conn, opened, repayments_each, now)


def set_aside(db, now, kinds, officers):
    """One more borrower for each of these kinds of intention, whose loan is ready for it. Gives their ids by kind."""
    ready = {kind: [] for kind in kinds}
    with db.transaction() as conn:
        supervisor, uow = people.get(conn, SUPERVISOR), UnitOfWork(conn, Settings(), now, SUPERVISOR)
        for number, kind in enumerate(kinds, FIRST_SET_ASIDE):
            people.add(conn, [person := _borrower(number, officers)])
            (loan,) = loan_events.disburse(conn, [loan_events.NewLoan(person, _terms(SMALL_LOAN, now))], now)
            if kind == "write-off reversal":
                write_off = Adjustment("write_off", now.date(), loan.latest(now.date()).outstanding.minor)
                loan_events.adjust(conn, loan, write_off, "moved away", supervisor, now)
            if kind == "withdrawal":
                saved = Deposit(person.id, "savings", SAVED, now.date(), None, BRANCH, SUPERVISOR, now)
                savings.book(uow, person, saved)
            ready[kind].append(person.id)
    return ready


def link(db, now, channel, addresses):
    with db.transaction() as conn:
        for person, address in addresses.items():
            accounts.link(conn, ChatAccount(channel, str(address)), person, now)


def _terms(principal, now):
    return Terms(Money.of(principal, "KES"), Decimal(20), "flat", 26, "weekly", now.date() - timedelta(days=90))


def _borrower(number, officers):
    surname = "".join(SYLLABLES[int(digit)] for digit in f"{number // 10 % 10_000:04}").title()
    name = f"{FIRST_NAMES[number % 10]} {surname}"
    return Person(borrower(number), name, "borrower", BRANCH_NAME, "KE", officer=officer(number % officers))


def _add_history(conn, opened, count, now):
    terms = opened[0].terms
    days = [terms.disbursed_on + timedelta(days=number) for number in range(count)]
    history = [Repayment(0, PAST_REPAYMENT, day, BRANCH, "past", now) for day in days]
    positions = [Loan(0, "", BRANCH_NAME, terms, None, tuple(history[:upto])).latest() for upto in range(count + 1)]
    for paid, before, after in zip(history, positions, positions[1:], strict=False):
        row, lines = loan_events.repayment_row(paid), {BRANCH: PAST_REPAYMENT.minor} | difference(before, after)
        conn.execute(insert(repayments), [row | {"loan": loan.id} for loan in opened])
        journal.post(
            conn, [Entry("repayment", "past", paid.on, BRANCH_NAME, "KES", lines, loan.id) for loan in opened], now
        )
    conn.execute(
        update(loans).where(loans.c.id.between(opened[0].id, opened[-1].id)).values(loan_events.summary(positions[-1]))
    )
