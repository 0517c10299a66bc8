"""The reports of a month's end: the trial balance, every loan, savings, demand, and classification."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date
from itertools import islice
from typing import Any

from bot.features.reports.accounts import code_of, heading_of
from bot.features.reports.report import Report, Request, debit_and_credit, major, percent_of
from ledger.classification import Grade, Rules, rules_for
from ledger.demand import Demand, demand_on
from ledger.money import rounded
from ledger.store.accounting import balances, standings
from ledger.store.accounting.balances import LoanThen
from ledger.store.accounting.standings import Standing
from ledger.store.database import Reader
from ledger.store.lending.loans import PAGE


def trial_balance(db: Reader, request: Request) -> Report:
    codes, totals = request.settings.account_codes, Counter[tuple[str, str, str]]()
    for account, balance in balances.of_accounts(db, request.scope.branch, request.day):
        totals[balance.currency, code_of(account, codes), heading_of(account, codes)] += balance.minor
    rows = [
        (heading, code or None, currency, *debit_and_credit(minor))
        for (currency, code, heading), minor in sorted(totals.items())
        if minor
    ]
    headings = ("account", "code", "currency", "debit", "credit")
    return Report(f"Trial balance as of {request.day}", headings, rows, ("debit", "credit"))


def loans(db: Reader, request: Request) -> Report:
    whose = ("loan_id", "loan", "borrower", "name", "branch", "officer", "product", "disbursed_on")
    state = ("status", "rescheduled", "deceased", "days_late", "class", "currency")
    figures = ("principal", "paid", "principal_outstanding", "outstanding", "overdue", "overpaid", "provision")
    rows = (_loan_row(one, request) for one in balances.of_loans(db, request.scope, request.day))
    return Report(f"Loans as of {request.day}", (*whose, *state, *figures), rows, figures)


def savings(db: Reader, request: Request) -> Report:
    savers = balances.of_savers(db, request.scope, request.day)
    rows = ((*whose, balance.currency, balance.major) for *whose, balance in savers)
    headings = ("branch", "group", "borrower", "name", "currency", "balance")
    return Report(f"Savings as of {request.day}", headings, rows, ("balance",))


def demand(db: Reader, request: Request) -> Report:
    since = request.since or request.day.replace(day=1)
    by_officer: defaultdict[tuple[str, str, str], list[Demand]] = defaultdict(list)
    for one in balances.of_loans(db, request.scope, request.day):
        if any(asked := demand_on(one.loan, since, request.day)):
            by_officer[one.branch, one.officer, one.loan.currency].append(asked)
    rows = []
    for whose, theirs in sorted(by_officer.items()):
        due, unpaid, older = (major(sum(column)) for column in zip(*theirs, strict=True))
        rows.append((*whose, len(theirs), due, due - unpaid, unpaid, older, percent_of(due - unpaid, due)))
    figures = ("loans", "demand", "met", "unpaid", "older_unpaid")
    headings = ("branch", "officer", "currency", *figures, "efficiency_percent")
    return Report(f"Demand from {since} to {request.day}", headings, rows, figures)


def classification(db: Reader, request: Request) -> Report:
    by_currency: defaultdict[str, list[Standing]] = defaultdict(list)
    for loan in standings.on(db, request.scope, request.day, with_overdue=False):
        by_currency[loan.currency].append(loan)
    rows = [
        row for currency, running in sorted(by_currency.items()) for row in _classes(db, request, currency, running)
    ]
    figures = ("loans", "principal_outstanding", "provision")
    headings = ("class", "days_late", "percent", "rules", "currency", *figures)
    return Report(f"Classification as of {request.day}", headings, rows, figures)


def _loan_row(one: LoanThen, request: Request) -> tuple[Any, ...]:
    loan, left = one.loan, one.principal_outstanding
    position = loan.position(request.day)
    grade = rules_for(request.settings.classification, loan.currency).grade(loan, position, left) if left > 0 else None
    sums = (
        position.outstanding.minor,
        position.arrears.minor,
        position.split.overpaid,
        grade.provision if grade else 0,
    )
    return (
        *(loan.loan_id, loan.id, loan.borrower, one.name, one.branch, one.officer, loan.product),
        loan.terms.disbursed_on,
        "cancelled" if position.is_cancelled else position.status,
        *("yes" if loan.last(kind) else None for kind in ("reschedule", "death")),
        *(position.days_late, grade.band.name if grade else None, loan.currency),
        *map(major, (loan.terms.principal.minor, position.paid.minor, left, *sums)),
    )


def _classes(db: Reader, request: Request, currency: str, running: list[Standing]) -> Iterator[tuple[Any, ...]]:
    rules = rules_for(request.settings.classification, currency)
    counts, principal, provision = Counter[int](), Counter[int](), Counter[int]()  # by the band's first day
    for loan, grade in _graded(db, rules, running, request.day):
        counts[grade.band.from_day] += 1
        principal[grade.band.from_day] += loan.principal_outstanding
        provision[grade.band.from_day] += grade.provision
    for band, later in zip(rules.bands, (*rules.bands[1:], None), strict=True):
        first = band.from_day
        days = f"{first} or more" if later is None else " to ".join(map(str, sorted({first, later.from_day - 1})))
        sums = major(principal[first]), major(provision[first])
        yield band.name, days, band.percent, rules.name, currency, counts[first], *sums
    if (lacking := rounded(principal.total() * rules.least_percent / 100) - provision.total()) > 0:
        yield "up to the least provision", None, rules.least_percent, rules.name, currency, 0, major(0), major(lacking)


def _graded(db: Reader, rules: Rules, running: list[Standing], day: date) -> Iterator[tuple[Standing, Grade]]:
    """A loan's events are read only where its age is not enough."""
    to_read = []
    for loan in running:
        if rules.needs_the_loan(age := rules.age(loan.oldest_unpaid_due_on, day)):
            to_read.append(loan)
        else:
            yield loan, rules.by_age(age, loan.principal_outstanding)
    rest = iter(to_read)
    while page := {one.loan: one for one in islice(rest, PAGE)}:
        for whole in standings.loans_as_of(db, list(page), day):
            yield page[whole.id], rules.grade(whole, whole.position(day), page[whole.id].principal_outstanding)
