"""The Portfolio page, a branch at a time since each has its own currency, and one borrower's page."""

from datetime import date, timedelta
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response

from bot.web.console.pages import ROOT, page
from bot.web.console.sessions import Visitor
from bot.web.scope import borrower_in_reach
from config.countries import COUNTRIES
from ledger.money import Money
from ledger.store.accounting import reports
from ledger.store.accounting.reports import Scope
from ledger.store.database import Reader
from ledger.store.identity import people
from ledger.store.lending import loan_list, loans

DAYS_CHARTED = 30
LOANS_A_PAGE = 25

router = APIRouter(prefix=ROOT)


@router.get("/portfolio")
def portfolio(
    visit: Visitor,
    branch: str = "",
    words: Annotated[str, Query(max_length=200)] = "",
    skip: Annotated[int, Query(ge=0, le=10**9)] = 0,
) -> Response:
    db, branch = visit.app.db, branch or visit.person.branch
    branches = {name: code for name, code in people.countries_of_branches(db).items() if visit.person.works_in(name)}
    if branch not in branches:
        raise HTTPException(404, "There is no such branch among yours.")
    country, scope = COUNTRIES[branches[branch]], Scope(branch=branch)
    today = country.day_of(visit.app.clock())
    collections = _collections(db, scope, today, country.currency)
    risks = reports.par30(db, scope, today)
    listed = loan_list.most_behind_first(db, branch, words.strip(), skip, LOANS_A_PAGE + 1)
    return page(
        "portfolio",
        visit,
        branch=branch,
        branches=sorted(branches),
        currency=country.currency,
        collections=collections,
        collected=Money.total(collections.values(), country.currency),
        bands=reports.arrears_by_age(db, scope, today),
        risks=risks,
        outstanding=Money.total((risk.outstanding for risk in risks), country.currency),
        at_risk=Money.total((risk.at_risk for risk in risks), country.currency),
        loans=[(people.get(db, loan.borrower), loan.latest(today)) for loan in listed[:LOANS_A_PAGE]],
        words=words,
        next_skip=skip + LOANS_A_PAGE if len(listed) > LOANS_A_PAGE else None,
    )


@router.get("/borrower")
def borrower(visit: Visitor, id: str) -> Response:
    person = borrower_in_reach(visit.app.db, visit.person, id)
    today = person.day_of(visit.app.clock())
    theirs = reversed(loans.of_borrower(visit.app.db, person.id))
    return page("borrower", visit, borrower=person, today=today, loans=[(loan, loan.latest(today)) for loan in theirs])


def _collections(db: Reader, scope: Scope, today: date, currency: str) -> dict[date, Money]:
    """Every day has its place in the chart, whether or not money came in."""
    days = [today - timedelta(days=back) for back in reversed(range(DAYS_CHARTED))]
    collected = {row.day: row.collected for row in reports.collections_by_day(db, scope, days[0], today)}
    return {day: collected.get(day, Money(0, currency)) for day in days}
