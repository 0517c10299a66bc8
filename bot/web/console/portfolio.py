"""The Portfolio page, a branch at a time since each has its own currency, and the search for a borrower."""

from datetime import date, timedelta
from itertools import count
from typing import Annotated, Any, NamedTuple

from fastapi import HTTPException, Query, Response

from bot.web.console.pages import page
from bot.web.console.routing import Search, console_router
from bot.web.console.sessions import Visit, Visitor
from config.countries import COUNTRIES
from ledger.loan import Loan
from ledger.money import Money
from ledger.store.accounting import reports
from ledger.store.accounting.reports import Scope
from ledger.store.database import Reader
from ledger.store.identity import people
from ledger.store.lending import loan_list

DAYS_CHARTED = 30
LOANS_A_PAGE = 25

router = console_router()


class Day(NamedTuple):
    on: date
    collected: Money  # the receipts of this day that still stand
    reversed: Money  # the receipts, of any day, that were reversed on it


@router.get("/portfolio")
def portfolio(
    visit: Visitor, branch: Search = "", words: Search = "", skip: Annotated[int, Query(ge=0, le=10**9)] = 0
) -> Response:
    db, branch = visit.app.db, branch or visit.person.branch
    branches = {name: code for name, code in people.countries_of_branches(db).items() if visit.person.works_in(name)}
    if branch not in branches:
        raise HTTPException(404, "There is no such branch among yours.")
    if words.strip():
        found = loan_list.search(db, branches, words, skip, LOANS_A_PAGE + 1)
        return page("search", visit, branch=branch, words=words, **_listing(visit, found, skip))
    country, scope = COUNTRIES[branches[branch]], Scope(branch=branch)
    today, currency = country.day_of(visit.app.clock()), country.currency
    days, risks = _days(db, scope, today, currency), reports.par30(db, scope, today)
    return page(
        "portfolio",
        visit,
        branch=branch,
        branches=sorted(branches),
        words="",
        days=days,
        scale=_top_of_scale(max(max(one.collected, one.reversed) for one in days)),
        collected=Money.total((one.collected for one in days), currency),
        reversed=Money.total((one.reversed for one in days), currency),
        bands=reports.arrears_by_age(db, scope, today),
        risks=risks,
        outstanding=Money.total((risk.outstanding for risk in risks), currency),
        at_risk=Money.total((risk.at_risk for risk in risks), currency),
        **_listing(visit, loan_list.most_behind_first(db, branch, skip, LOANS_A_PAGE + 1), skip),
    )


def _listing(visit: Visit, found: list[Loan], skip: int) -> dict[str, Any]:
    theirs = [(people.get(visit.app.db, loan.borrower), loan) for loan in found[:LOANS_A_PAGE]]
    return {
        "loans": [(borrower, loan, loan.latest(borrower.day_of(visit.app.clock()))) for borrower, loan in theirs],
        "next_skip": skip + LOANS_A_PAGE if len(found) > LOANS_A_PAGE else None,
    }


def _days(db: Reader, scope: Scope, today: date, currency: str) -> list[Day]:
    """Every day has its place in the chart, whether or not money came in."""
    dates = [today - timedelta(days=back) for back in reversed(range(DAYS_CHARTED))]
    rows = reports.collections(db, scope, dates[0], today)
    return [
        Day(
            on,
            Money.total((row.standing for row in rows if row.day == on), currency),
            Money.total((row.reversed for row in rows if row.day == on), currency),
        )
        for on in dates
    ]


def _top_of_scale(highest: Money) -> Money:
    """The least round sum that holds it, and whose half is round too."""
    round_sums = (step * 10**power for power in count(4) for step in (1, 2, 3, 4, 6, 8))
    return Money(next(minor for minor in round_sums if minor >= highest.minor), highest.currency)
