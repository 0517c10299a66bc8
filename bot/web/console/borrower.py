"""One borrower's page: their loans, with each schedule and history, and their savings."""

from collections.abc import Mapping
from datetime import date, datetime
from typing import NamedTuple

from fastapi import Response

from bot.features.savings.service import saved
from bot.features.staff import rights
from bot.web.console.pages import day, page
from bot.web.console.routing import Search, console_router
from bot.web.console.sessions import Visitor
from bot.web.scope import borrower_in_reach
from ledger.apr import apr_percent
from ledger.deposits import Deposit
from ledger.loan import Adjustment, Loan, Repayment
from ledger.money import Money
from ledger.settlement import to_settle
from ledger.store.lending import deposits, loan_list, loans
from ledger.store.lending.loan_list import Authorship
from ledger.store.schema import routine

_TITLES = {
    "instalments": "Repayment",
    "settlement": "Early settlement",
    "shorter_term": "Prepayment, for a shorter term",
    "lower_instalment": "Prepayment, for a lower instalment",
    "insurance": "Paid by the insurer",
    "pushback": "Schedule pushed back",
    "meeting_day": "New meeting day",
    "penalty_waiver": "Late fees waived",
    "interest_waiver": "Interest waived",
    "write_off": "Written off",
    "reschedule": "Rescheduled",
    "death_report": "Death reported",
    "death": "Death confirmed",
    "cancellation": "Loan cancelled",
    "refund": "Overpayment refunded",
    "withdrawal": "Savings withdrawn",
}

router = console_router()


class HistoryRow(NamedTuple):
    on: date
    title: str
    amount: Money | None
    receipt: str | None
    facts: list[str | None]
    reversed_by: str | None
    reversed_at: datetime | None


@router.get("/borrower")
def borrower(visit: Visitor, id: Search) -> Response:
    db = visit.app.db
    person = borrower_in_reach(db, visit.person, id)
    today, authors = person.day_of(visit.app.clock()), loan_list.authors_of_adjustments(db, person.id)
    theirs = loans.of_borrower(db, person.id)
    return page(
        "borrower",
        visit,
        borrower=person,
        today=today,
        loans=[(loan, loan.latest(today), _history(loan, authors)) for loan in reversed(theirs)],
        numbers={loan.id: loan.loan_id or loan.id for loan in theirs},
        replaced_by={loan.replaces: loan.id for loan in theirs},
        savings=saved(db, person),
        deposits=_newest_first(list(map(_of_deposit, deposits.where(db, routine.deposits.c.borrower == person.id)))),
        may_invite=rights.may_manage(visit.person, person),
        apr_percent=apr_percent,
        to_settle=to_settle,
    )


def _history(loan: Loan, authors: Mapping[int, Authorship]) -> list[HistoryRow]:
    changes = (_of_adjustment(change, loan.currency, authors[change.id]) for change in loan.adjustments)
    return _newest_first([*map(_of_repayment, loan.repayments), *changes])


def _newest_first(rows: list[HistoryRow]) -> list[HistoryRow]:
    return sorted(rows, key=lambda row: row.on)[::-1]


def _title(kind: str) -> str:
    return _TITLES.get(kind, kind.replace("_", " ").capitalize())


def _of_repayment(paid: Repayment) -> HistoryRow:
    advance = f"{Money(paid.advance, paid.amount.currency)} in advance" if paid.advance else None
    facts = [paid.reference, advance, f"booked by {paid.booked_by}"]
    return HistoryRow(
        paid.on, _title(paid.purpose), paid.amount, str(paid.id), facts, paid.reversed_by, paid.reversed_at
    )


def _of_deposit(one: Deposit) -> HistoryRow:
    facts = [one.reference, f"booked by {one.booked_by}"]
    return HistoryRow(one.on, _title(one.kind), one.amount, one.number, facts, one.reversed_by, one.reversed_at)


def _of_adjustment(change: Adjustment, currency: str, author: Authorship) -> HistoryRow:
    facts = [
        f"moved to {day(change.moved_to)}" if change.moved_to else None,
        f"instalments added: {change.extra_instalments}" if change.extra_instalments else None,
        f"periods paused: {change.paused_periods}" if change.paused_periods else None,
        f"by {author.made_by}",
        author.reason,
    ]
    amount = Money(change.amount, currency) if change.amount else None
    return HistoryRow(change.on, _title(change.kind), amount, None, facts, author.reversed_by, change.reversed_at)
