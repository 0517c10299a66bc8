"""The reports of any day: collections, arrears, portfolio at risk, the journal and the roll-forward."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from functools import cache

from bot.features.reports.accounts import code_of
from bot.features.reports.report import Report, Request, debit_and_credit, major
from ledger.loan import Account
from ledger.money import Money
from ledger.store.accounting import reports, standings
from ledger.store.accounting.reports import Risk, Scope
from ledger.store.database import Reader

ALL = "(all)"


def collections(db: Reader, request: Request) -> Report:
    figures = ("repayments", "booked", "reversed", "collected", "principal", "interest", "late_fees", "other")
    rows = []
    for row in reports.collections(db, request.scope, request.since or date.min, request.day):
        other = row.net - row.principal - row.interest - row.late_fees
        sums = _figures(row.booked, row.reversed, row.net, row.principal, row.interest, row.late_fees, other)
        rows.append((row.day, row.branch, row.officer, row.net.currency, row.repayments, *sums))
    return Report(f"Collections {request.period}", ("date", "branch", "officer", "currency", *figures), rows, figures)


def arrears(db: Reader, request: Request) -> Report:
    figures = ("loans", "overdue", "principal_outstanding")
    bands = reports.arrears_by_age(db, request.scope, request.day, with_overdue=True)
    rows = [(row.band, row.overdue.currency, row.loans, *_figures(row.overdue, row.principal)) for row in bands]
    return Report(f"Arrears by age as of {request.day}", ("days_late", "currency", *figures), rows, figures)


def late_loans(db: Reader, request: Request) -> Report:
    day, figures = request.day, ("overdue", "principal_outstanding")
    late = [loan for loan in standings.on(db, request.scope, day) if loan.days_late(day)]
    late.sort(key=lambda loan: (loan.branch, loan.officer, loan.oldest_unpaid_due_on, loan.loan))
    rows = (
        (loan.branch, loan.officer, loan.borrower, loan.name, loan.loan, loan.days_late(day), loan.currency,
         major(loan.overdue), major(loan.principal_outstanding), loan.loan_id)
        for loan in late
    )  # fmt: skip
    headings = ("branch", "officer", "borrower", "name", "loan", "days_late", "currency", *figures, "loan_id")
    return Report(f"Late loans as of {day}", headings, rows, figures)


def par30(db: Reader, request: Request) -> Report:
    rows = (
        (risk.branch, risk.officer, risk.at_risk.currency, risk.loans, risk.outstanding.major,
         risk.loans_at_risk, risk.at_risk.major, risk.percent)
        for risk in _with_subtotals(reports.par30(db, request.scope, request.day), request.scope)
    )  # fmt: skip
    figures = ("loans", "principal_outstanding", "loans_at_risk", "principal_at_risk", "par30_percent")
    return Report(f"PAR30 as of {request.day}", ("branch", "officer", "currency", *figures), rows)


def journal(db: Reader, request: Request) -> Report:
    lines = reports.journal_lines(db, request.scope, request.since or date.min, request.day)
    code = cache(lambda name, holder: code_of(Account(name, holder), request.settings.account_codes) or None)
    rows = (
        (*entry, name, holder, currency, *debit_and_credit(minor), loan_id, code(name, holder))
        for *entry, name, holder, currency, minor, loan_id in lines
    )
    entry = ("date", "entry", "kind", "branch", "loan", "borrower", "name", "reference")
    headings = (*entry, "account", "holder", "currency", "debit", "credit", "loan_id", "code")
    return Report(f"Journal {request.period}", headings, rows, ("debit", "credit"))


def roll_forward(db: Reader, request: Request) -> Report:
    since = request.since or request.day.replace(day=1)
    figures = ("opening", "disbursed", "repaid", "written_off", "closing")
    rows = [
        (row.branch, row.closing.currency, *_figures(*(getattr(row, figure) for figure in figures)))
        for row in reports.roll_forward(db, request.scope, since, request.day)
    ]
    return Report(f"Principal from {since} to {request.day}", ("branch", "currency", *figures), rows, figures)


def _with_subtotals(risks: Sequence[Risk], scope: Scope) -> Iterator[Risk]:
    """Each branch follows its officers, and each currency its branches."""
    by_currency: defaultdict[str, defaultdict[str, list[Risk]]] = defaultdict(lambda: defaultdict(list))
    for risk in risks:
        by_currency[risk.outstanding.currency][risk.branch].append(risk)
    for _, branches in sorted(by_currency.items()):
        for branch, officers in branches.items():
            yield from officers
            if not scope.officer:
                yield Risk.together(officers, branch, ALL)
        if len(branches) > 1:
            yield Risk.together([risk for officers in branches.values() for risk in officers], ALL, ALL)


def _figures(*sums: Money) -> list[Decimal]:
    return [money.major for money in sums]
