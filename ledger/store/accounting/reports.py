"""The figures of the reports. Flows come from the journal, whose past never changes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Text, and_, case, cast, func, select

from ledger.journal import INTEREST_INCOME, LENDING_KINDS, LOSSES, PENALTY_INCOME, PORTFOLIO
from ledger.money import Money
from ledger.payments import DISBURSING
from ledger.store.accounting import standings
from ledger.store.accounting.standings import OFFICER_THEN, ON_A_LOAN_ACCOUNT, Query
from ledger.store.accounting.standings import Scope as Scope
from ledger.store.database import Reader, Rows
from ledger.store.lending.imports import BROUGHT_FORWARD
from ledger.store.schema.book import journal, loans, repayments
from ledger.store.schema.people import people
from ledger.store.schema.periods import closed_loans

AT_RISK_AFTER_DAYS = 30
BANDS = {"1-30": 1, "31-60": 31, "61-90": 61, "91-180": 91, "over 180": 181}  # each with its first day late

_line = journal.c
_WITH_OFFICERS = journal.outerjoin(loans).outerjoin(people).outerjoin(closed_loans, standings.covering(_line.day))
_ITS_REPAYMENT = and_(
    _line.kind.in_(("repayment", "reversal")),
    repayments.c.loan == _line.loan,
    cast(repayments.c.id, Text) == _line.source,
)


class Collection(NamedTuple):
    day: date
    branch: str
    officer: str
    repayments: int
    booked: Money
    reversed: Money
    principal: Money
    interest: Money
    late_fees: Money
    standing: Money  # of what was booked, the part that has not been reversed since

    @property
    def net(self) -> Money:
        return self.booked - self.reversed


class AgeBand(NamedTuple):
    band: str
    loans: int
    principal: Money  # all that is outstanding on these loans
    overdue: Money


class Risk(NamedTuple):
    branch: str
    officer: str
    loans: int
    outstanding: Money
    loans_at_risk: int
    at_risk: Money

    @classmethod
    def together(cls, risks: Sequence["Risk"], branch: str, officer: str) -> "Risk":
        currency = risks[0].outstanding.currency
        return cls(
            branch,
            officer,
            sum(risk.loans for risk in risks),
            Money.total((risk.outstanding for risk in risks), currency),
            sum(risk.loans_at_risk for risk in risks),
            Money.total((risk.at_risk for risk in risks), currency),
        )

    @property
    def percent(self) -> Decimal:
        return (Decimal(100 * self.at_risk.minor) / (self.outstanding.minor or 1)).quantize(Decimal("0.01"))


class Movement(NamedTuple):
    """Of principal."""

    branch: str
    opening: Money
    disbursed: Money
    written_off: Money
    closing: Money

    @property
    def repaid(self) -> Money:
        return self.opening + self.disbursed - self.written_off - self.closing


def collections(db: Reader, scope: Scope, since: date, until: date) -> list[Collection]:
    """By day and by the borrower's officer. A sum that an import brought forward was not collected on that day."""
    money_in = and_(~ON_A_LOAN_ACCOUNT, _line.kind == "repayment")
    keys = (_line.day, _line.branch, OFFICER_THEN.label("officer_then"), _line.currency)
    query = _lines(
        scope,
        until,
        *keys,
        func.count(case((money_in, 1))),
        _sum(money_in),
        -_sum(and_(~ON_A_LOAN_ACCOUNT, _line.kind == "reversal")),
        -_sum(_line.account.in_((PORTFOLIO.name, LOSSES.name))),
        -_sum(_line.account == INTEREST_INCOME.name),
        -_sum(_line.account == PENALTY_INCOME.name),
        _sum(and_(money_in, repayments.c.reversed_at.is_(None))),
    ).join(repayments, _ITS_REPAYMENT)
    query = query.where(_line.day >= since, ~func.coalesce(repayments.c.reference, "").startswith(BROUGHT_FORWARD))
    query = query.where(repayments.c.account != DISBURSING.name)  # nor was a top-up, or a cancelled loan's own money
    return [
        Collection(day, branch, officer, count, *(Money(int(minor), currency) for minor in sums))
        for day, branch, officer, currency, count, *sums in db.execute(query.group_by(*keys).order_by(*keys))
    ]


def arrears_by_age(db: Reader, scope: Scope, day: date, *, with_overdue: bool = False) -> list[AgeBand]:
    """A loan is as late as its oldest instalment that is not fully paid. Empty bands are given too."""
    by_currency: defaultdict[str, list[standings.Standing]] = defaultdict(list)
    for loan in standings.on(db, scope, day, with_overdue=with_overdue):
        by_currency[loan.currency].append(loan)
    bands = []
    for currency, open_loans in sorted(by_currency.items()):
        in_band = defaultdict(list)
        for loan in open_loans:
            in_band[band_of(loan.days_late(day))].append(loan)
        for band in BANDS:
            late = in_band[band]
            overdue = Money(sum(loan.overdue for loan in late), currency)
            bands.append(AgeBand(band, len(late), _principal(late, currency), overdue))
    return bands


def band_of(days_late: int) -> str | None:
    return next((band for band, first_day in reversed(BANDS.items()) if days_late >= first_day), None)


def par30(db: Reader, scope: Scope, day: date) -> list[Risk]:
    """All the principal of loans more than 30 days late, against the principal of all open loans."""
    by_officer = defaultdict(list)
    for loan in standings.on(db, scope, day, with_overdue=False):
        by_officer[loan.branch, loan.officer, loan.currency].append(loan)
    risks = []
    for (branch, officer, currency), theirs in sorted(by_officer.items()):
        late = [loan for loan in theirs if loan.days_late(day) > AT_RISK_AFTER_DAYS]
        risks.append(
            Risk(branch, officer, len(theirs), _principal(theirs, currency), len(late), _principal(late, currency))
        )
    return risks


def roll_forward(db: Reader, scope: Scope, since: date, until: date) -> list[Movement]:
    lent, within = _line.account == PORTFOLIO.name, _line.day >= since
    keys = (_line.branch, _line.currency)
    query = select(
        *keys,
        _sum(and_(lent, ~within)),
        _sum(and_(lent, within, _line.kind.in_(LENDING_KINDS))),
        _sum(and_(_line.account == LOSSES.name, within)),
        _sum(lent),
    ).where(_line.day <= until, _line.account.in_((PORTFOLIO.name, LOSSES.name)))
    if scope.branch:
        query = query.where(_line.branch == scope.branch)
    return [
        Movement(branch, *(Money(int(minor), currency) for minor in sums))
        for branch, currency, *sums in db.execute(query.group_by(*keys).order_by(*keys))
    ]


def journal_lines(db: Reader, scope: Scope, since: date, until: date) -> Rows:
    entry = (_line.day, _line.entry, _line.kind, _line.branch)
    whose = (_line.loan, loans.c.borrower, people.c.name, repayments.c.reference)
    query = _lines(scope, until, *entry, *whose, _line.account, _line.holder, _line.currency, _line.amount)
    query = query.add_columns(loans.c.loan_id).outerjoin(repayments, _ITS_REPAYMENT).where(_line.day >= since)
    return db.execute(query.order_by(_line.day, _line.id))


def _lines(scope: Scope, until: date, *columns: ColumnElement[Any]) -> Query:
    return select(*columns).select_from(_WITH_OFFICERS).where(_line.day <= until, *scope.conditions(_line.branch))


def _sum(condition: ColumnElement[bool]) -> ColumnElement[int]:
    return func.sum(case((condition, _line.amount), else_=0))


def _principal(some: Iterable[standings.Standing], currency: str) -> Money:
    return Money(sum(loan.principal_outstanding for loan in some), currency)
