"""Any order of a loan's events and their reversals leaves a journal that balances and agrees with the fold."""

import random
from datetime import timedelta

import pytest

from bot.features.reports.making import make_report
from ledger.journal import BRANCH, CHARGE_ACCOUNTS, LOAN_ACCOUNTS
from ledger.loan import Adjustment, Repayment
from ledger.money import Money
from ledger.schedule import Charges, LateFee
from ledger.settlement import to_settle
from ledger.store.accounting import journal, reports, standings
from ledger.store.auditing.verify import faults
from ledger.store.lending import loan_events, loans
from tests.ledger.loans import LENT_ON, terms
from tests.lender import NOW

pytestmark = pytest.mark.both_databases

LOANS, EVENTS_EACH = 12, 10
KINDS = (
    "penalty_waiver",
    "interest_waiver",
    "write_off",
    "settlement",
    "reschedule",
    "death",
    "cancellation",
    "refund",
)
ACCOUNTS = (BRANCH, *LOAN_ACCOUNTS, *CHARGE_ACCOUNTS)


def lend(conn, borrower, chance):
    some_terms = terms(
        chance.randrange(5000, 50_000),
        instalments=12,
        frequency="weekly",
        interest_method=chance.choice(["flat", "declining"]),
        late_fee=LateFee(fixed=900_00),
        charges=Charges(300_00, 150_00, 60_00),
        in_duplum=chance.random() < 0.5,
    )
    return loan_events.disburse(conn, [loan_events.NewLoan(borrower, some_terms)], NOW)[0]


def something_happens(conn, loan, by, chance):
    on = LENT_ON + timedelta(chance.randrange(69))
    match chance.choice(["repayment", "repayment", "adjustment", "holiday", "reversal"]):
        case "repayment":
            purpose = chance.choice(["instalments", "settlement", "shorter_term", "lower_instalment"])
            quote = to_settle(loan.position(on)) if purpose == "settlement" else None
            amount = quote or Money(chance.randrange(1, 9000_00), "KES")
            return loan_events.repay(
                conn, loan, Repayment(loan.id, amount, on, BRANCH, by.id, NOW, purpose=purpose)
            ).loan
        case "adjustment" if not loan.last("cancellation"):
            change = Adjustment(chance.choice(KINDS), on, 500_00, None, chance.randrange(4), chance.randrange(3))
        case "holiday":
            change = Adjustment(chance.choice(["holiday", "pushback"]), on, moved_to=on + timedelta(10))
        case _:
            return reverse(conn, loan, chance.choice(standing(loan)), by) if standing(loan) else loan
    return loan_events.adjust(conn, loan, change, "a reason", by, NOW).loan


def standing(loan):
    return [event for event in (*loan.repayments, *loan.adjustments) if event.stands]


def reverse(conn, loan, event, by):
    if isinstance(event, Repayment):
        return loan_events.reverse(conn, loan, event, by.id, NOW.date(), NOW).loan
    return loan_events.reverse_adjustment(conn, loan, event, by, NOW).loan


def assert_the_reports_agree(app):
    def total(name, column, **where):
        report = make_report(app.db, app.settings, NOW, name)
        rows = [dict(zip(report.headings, row, strict=True)) for row in report.rows]
        return sum(row[column] or 0 for row in rows if (where | {"currency": "KES"}).items() <= row.items())

    portfolio = total("trial-balance", "debit", account="portfolio")
    assert total("trial-balance", "debit") == total("trial-balance", "credit")
    assert total("trial-balance", "credit", account="overpayments") == total("loans", "overpaid")
    assert total("roll-forward", "closing") == portfolio
    assert [total(name, "principal_outstanding") for name in ("loans", "classification")] == [portfolio] * 2
    assert total("loans", "overdue") == total("arrears", "overdue")
    assert total("loans", "provision") == total("classification", "provision")


def test_the_journal_agrees_with_the_fold_and_reversals_bring_it_back(lender):
    db, chance = lender.app.db, random.Random(19)
    borrower, by = lender.app.person("8832"), lender.app.person("wekesa")
    with db.transaction() as conn:
        lent = [lend(conn, borrower, chance) for _ in range(LOANS)]
    at_first = [journal.balance(db, account, "KES") for account in ACCOUNTS]
    with db.transaction() as conn:
        for _ in range(EVENTS_EACH):
            lent = [something_happens(conn, loan, by, chance) for loan in lent]
    assert faults(db) == []
    assert [loans.get(db, loan.id) for loan in lent] == lent
    reported = {row.loan: row.overdue for row in standings.on(db, reports.Scope(), NOW.date())}
    assert [reported.get(loan.id, 0) for loan in lent] == [loan.position(NOW.date()).arrears.minor for loan in lent]
    assert_the_reports_agree(lender.app)

    with db.transaction() as conn:
        for loan in lent:
            for event in chance.sample(standing(loan), len(standing(loan))):
                loan = reverse(conn, loan, event, by)
    assert (faults(db), [journal.balance(db, account, "KES") for account in ACCOUNTS]) == ([], at_first)
