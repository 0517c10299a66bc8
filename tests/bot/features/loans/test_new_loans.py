"""A new loan that is paid out through a gateway. Each runs against a stand-in for the lender's own system."""

from datetime import date

import pytest

from ledger.journal import BRANCH
from ledger.payments import DISBURSING
from ledger.store.accounting import reports
from ledger.store.lending import loans
from tests.gateway_lender import connect_gateway
from tests.live import go_live
from tests.servers.own_system import OwnSystem

pytestmark = pytest.mark.both_databases

PROPOSAL = "new loan Jane Akinyi 0700 000 099, 10,000 at 26% flat, 10 weeks, mpesa"
AGAIN = "new loan 9306, 10,000 at 26% flat, 10 weeks, mpesa"


@pytest.fixture
def connected(lender):
    with connect_gateway(go_live(lender), OwnSystem) as connected:
        yield connected


def lend(connected, proposal=PROPOSAL):
    connected.say("amina", proposal)
    connected.tap("amina", "Confirm")
    connected.tap("wekesa", "Approve")


def come_back(connected):
    connected.gateway.reverse(connected.gateway.payouts[0])
    (news,) = connected.withhold()
    connected.hear(news, news)


def statuses(connected):
    return [loan.latest().status for loan in loans.of_borrower(connected.lender.app.db, "9306")]


def test_it_opens_only_once_the_money_is_there_and_is_not_lent_twice_meanwhile(connected):
    lend(connected)
    assert statuses(connected) == []
    assert "key facts" in connected.told("9306") and "starts on" not in connected.told("9306")
    assert "still on its way" in connected.say("amina", AGAIN).replies[0]["text"]
    connected.hear()
    assert [(one.party, one.amount) for one in connected.gateway.payouts] == [("+254700000099", -10000)]
    assert (statuses(connected), connected.with_gateway(), connected.balance(DISBURSING)) == (["open"], -10000, 0)
    assert "To repay in all: KES 10,500" in connected.told("9306")


def test_a_payout_that_fails_opens_nothing_and_can_be_proposed_again(connected):
    connected.gateway.declines = True
    lend(connected)
    connected.hear()
    assert (statuses(connected), connected.with_gateway()) == ([], 0)
    assert "was not opened. To try again, send: new loan 9306" in connected.told("amina")
    assert "did not reach borrower 9306" in connected.told("wekesa")
    connected.gateway.declines = False
    lend(connected, AGAIN)
    connected.hear()
    assert statuses(connected) == ["open"]


def test_one_that_came_back_before_it_was_known_to_be_paid_opens_nothing(connected):
    lend(connected)
    connected.withhold()
    come_back(connected)
    assert statuses(connected) == []
    assert "still open" not in connected.told("wekesa")


def test_a_loan_whose_money_came_back_waits_for_a_supervisor_who_cancels_it(connected):
    lend(connected)
    connected.hear()
    come_back(connected)
    assert connected.told("wekesa").count("came back, and the loan is still open") == 1
    assert "did not reach your phone" in connected.told("9306")
    connected.say("amina", "9306 paid 300")
    connected.wait(days=12)
    assert "Loans whose money came back: 1" in connected.say("wekesa", "digest").replies[0]["text"]
    assert "late fees" in connected.say("9306", "balance").replies[0]["text"]

    connected.tap("wekesa", "Cancel the loan")
    (loan,) = loans.of_borrower(connected.lender.app.db, "9306")
    position = loan.latest(date(2026, 6, 1))
    assert (position.outstanding.minor, position.penalties_charged, position.split.overpaid) == (0, 0, 300_00)
    assert (connected.with_gateway(), connected.balance(DISBURSING)) == (0, 0)
    assert "is cancelled. Nothing is owed on it.\nKES 300 that was paid" in connected.told("9306")
    assert connected.tap("wekesa", "Given in cash").outcome == "refused"
    rows = reports.collections(connected.lender.app.db, reports.Scope(), date(2026, 3, 11), date(2026, 4, 1))
    assert [row.net.major for row in rows] == [300]


def test_a_loan_whose_money_came_back_can_be_given_in_cash(connected):
    lend(connected)
    connected.hear()
    in_the_branch = connected.balance(BRANCH)
    come_back(connected)
    connected.tap("wekesa", "Given in cash")
    assert (statuses(connected), connected.balance(DISBURSING), in_the_branch - connected.balance(BRANCH)) == (
        ["open"],
        0,
        10000,
    )
    assert "wekesa says that Jane Akinyi (9306) got the loan of KES 10,000 in cash" in connected.told("9306")


def test_of_two_like_loans_the_one_whose_money_came_back_is_cancelled(connected):
    for proposal in (PROPOSAL, AGAIN):
        lend(connected, proposal)
        connected.hear()
    come_back(connected)
    connected.tap("wekesa", "Cancel the loan")
    assert statuses(connected) == ["closed", "open"]


def test_the_money_that_cancelled_a_loan_can_be_neither_disputed_nor_reversed(connected):
    lend(connected)
    connected.hear()
    come_back(connected)
    connected.tap("wekesa", "Cancel the loan")
    assert connected.say("9306", "this is wrong").outcome == "handover"
    assert connected.say("wekesa", "reverse 10,000 from 9306").outcome == "refused"


@pytest.mark.parametrize("change", ["freeze 9306", "change 9306 phone to 0700 000 098"])
def test_a_payout_that_is_still_queued_does_not_go_to_a_phone_that_is_no_longer_theirs(connected, change):
    for who, text in (("amina", PROPOSAL), ("wekesa", change)):
        connected.lender.say(who, text)
        connected.lender.tap(who, "Confirm")
        if who == "amina":
            connected.lender.tap("wekesa", "Approve")
    connected.wait(minutes=1)
    assert (connected.gateway.payouts, [payment.state for payment in connected.lender.payments()]) == ([], ["failed"])
