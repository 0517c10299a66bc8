"""A new loan that is paid out through a gateway. Each runs against a stand-in for the lender's own system."""

from datetime import date

import pytest

from ledger.journal import BRANCH
from ledger.payments import DISBURSING
from ledger.store.accounting import reports
from ledger.store.lending import loans
from tests.gateway_lender import till_with
from tests.live import go_live
from tests.servers.own_system import OwnSystem

pytestmark = pytest.mark.both_databases

PROPOSAL = "new loan Jane Akinyi 0700 000 099, 10,000 at 26% flat, 10 weeks, mpesa"
AGAIN = "new loan 9306, 10,000 at 26% flat, 10 weeks, mpesa"


@pytest.fixture
def till(lender):
    with till_with(go_live(lender), OwnSystem) as till:
        yield till


def lend(till, proposal=PROPOSAL):
    till.say("amina", proposal)
    till.tap("amina", "Confirm")
    till.tap("wekesa", "Approve")


def come_back(till):
    till.gateway.reverse(till.gateway.payouts[0])
    (news,) = till.withhold()
    till.hear(news, news)


def statuses(till):
    return [loan.latest().status for loan in loans.of_borrower(till.lender.app.db, "9306")]


def test_it_opens_only_once_the_money_is_there_and_is_not_lent_twice_meanwhile(till):
    lend(till)
    assert statuses(till) == []
    assert "key facts" in till.told("9306") and "starts on" not in till.told("9306")
    assert "still on its way" in till.say("amina", AGAIN).replies[0]["text"]
    till.hear()
    assert [(one.party, one.amount) for one in till.gateway.payouts] == [("+254700000099", -10000)]
    assert (statuses(till), till.with_gateway(), till.balance(DISBURSING)) == (["open"], -10000, 0)
    assert "To repay in all: KES 10,500" in till.told("9306")


def test_a_payout_that_fails_opens_nothing_and_can_be_proposed_again(till):
    till.gateway.declines = True
    lend(till)
    till.hear()
    assert (statuses(till), till.with_gateway()) == ([], 0)
    assert "was not opened. To try again, send: new loan 9306" in till.told("amina")
    assert "did not reach borrower 9306" in till.told("wekesa")
    till.gateway.declines = False
    lend(till, AGAIN)
    till.hear()
    assert statuses(till) == ["open"]


def test_one_that_came_back_before_it_was_known_to_be_paid_opens_nothing(till):
    lend(till)
    till.withhold()
    come_back(till)
    assert statuses(till) == []
    assert "still open" not in till.told("wekesa")


def test_a_loan_whose_money_came_back_waits_for_a_supervisor_who_cancels_it(till):
    lend(till)
    till.hear()
    come_back(till)
    assert till.told("wekesa").count("came back, and the loan is still open") == 1
    assert "did not reach your phone" in till.told("9306")
    till.say("amina", "9306 paid 300")
    till.wait(days=12)
    assert "Loans whose money came back: 1" in till.say("wekesa", "digest").replies[0]["text"]
    assert "late fees" in till.say("9306", "balance").replies[0]["text"]

    till.tap("wekesa", "Cancel the loan")
    (loan,) = loans.of_borrower(till.lender.app.db, "9306")
    position = loan.latest(date(2026, 6, 1))
    assert (position.outstanding.minor, position.penalties_charged, position.split.overpaid) == (0, 0, 300_00)
    assert (till.with_gateway(), till.balance(DISBURSING)) == (0, 0)
    assert "is cancelled. Nothing is owed on it.\nKES 300 that was paid" in till.told("9306")
    assert till.tap("wekesa", "Given in cash").outcome == "refused"
    days = reports.collections_by_day(till.lender.app.db, reports.Scope(), date(2026, 3, 11), date(2026, 4, 1))
    assert [day.collected.major for day in days] == [300]


def test_a_loan_whose_money_came_back_can_be_given_in_cash(till):
    lend(till)
    till.hear()
    in_the_branch = till.balance(BRANCH)
    come_back(till)
    till.tap("wekesa", "Given in cash")
    assert (statuses(till), till.balance(DISBURSING), in_the_branch - till.balance(BRANCH)) == (["open"], 0, 10000)
    assert "wekesa says that Jane Akinyi (9306) got the loan of KES 10,000 in cash" in till.told("9306")


def test_of_two_like_loans_the_one_whose_money_came_back_is_cancelled(till):
    for proposal in (PROPOSAL, AGAIN):
        lend(till, proposal)
        till.hear()
    come_back(till)
    till.tap("wekesa", "Cancel the loan")
    assert statuses(till) == ["closed", "open"]


def test_the_money_that_cancelled_a_loan_can_be_neither_disputed_nor_reversed(till):
    lend(till)
    till.hear()
    come_back(till)
    till.tap("wekesa", "Cancel the loan")
    assert till.say("9306", "this is wrong").outcome == "handover"
    assert till.say("wekesa", "reverse 10,000 from 9306").outcome == "refused"


@pytest.mark.parametrize("change", ["freeze 9306", "change 9306 phone to 0700 000 098"])
def test_a_payout_that_is_still_queued_does_not_go_to_a_phone_that_is_no_longer_theirs(till, change):
    for who, text in (("amina", PROPOSAL), ("wekesa", change)):
        till.lender.say(who, text)
        till.lender.tap(who, "Confirm")
        if who == "amina":
            till.lender.tap("wekesa", "Approve")
    till.wait(minutes=1)
    assert (till.gateway.payouts, [payment.state for payment in till.lender.payments()]) == ([], ["failed"])
