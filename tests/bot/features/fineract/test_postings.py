"""Each repayment and reversal reaches Fineract once, or else reaches a supervisor."""

from datetime import date

import pytest

from bot.features.fineract import links, postings
from bot.features.payments.incoming import inflow
from ledger.confirmations import Confirmation
from ledger.journal import cash_of
from ledger.money import Money
from ledger.store.fineract import receipts
from ledger.store.messaging.queues import OUTBOX
from tests.fineract_lender import ROSE, SUPERVISOR
from tests.servers.fineract import LOST, SLOW, STORED_ERROR
from tests.servers.mishaps import HANG_UP

TODAY = date(2026, 3, 11)
CODE = "UCB1CD2EF4"


def undo(front):
    front.tap(ROSE, "Undo")
    front.tap(ROSE, "Confirm")


@pytest.mark.both_databases
def test_a_repayment_and_its_reversal_go_once_through_every_mishap(front):
    front.set(timeout_s=0.5)
    mishaps = front.fineract.mishaps
    mishaps.plan("repay", LOST, 425, 409, STORED_ERROR, SLOW)
    mishaps.plan("undo", 502, HANG_UP)
    mishaps.plan("transaction", None, 503)
    front.say(ROSE, f"5101 paid 500 ref {CODE}")
    undo(front)
    front.say(ROSE, "5101 paid 640.50")
    for _ in range(10):
        front.wait(minutes=1)
    assert (front.there(), front.owed(), front.disagreements()) == ([-500, 640.5], 11789.5, {})
    assert front.loan.transactions[1].external_id == CODE
    keys = front.fineract.keys[:5]
    assert [keys.index(key) for key in keys] == [0, 0, 0, 3, 4]  # a new key only after an error
    assert front.told(SUPERVISOR) == ""


def test_a_process_that_dies_after_the_call_does_not_post_again(front, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(postings, "_conclude", lambda *_: exit())
        front.say(ROSE, "5101 paid 500")
    front.pull()
    assert front.owed() == 11930
    front.wait(minutes=1)
    assert (front.there(), front.fineract.calls["repay"], OUTBOX.backlog(front.db)[0]) == ([500], 1, 0)


def test_officers_collect_while_it_is_down_and_the_balance_says_how_old_it_is(front):
    front.fineract.mishaps.lasting["any"] = 503
    front.wait(days=1)
    assert front.say(ROSE, "5101 paid 500").outcome == "done"
    text = front.say(ROSE, "balance 5101").replies[0]["text"]
    assert "Balance: KES 11,930" in text and "as of 10:00 on 11 Mar 2026" in text and "counts KES 500" in text
    front.fineract.mishaps.lasting.clear()
    front.wait(minutes=1)
    text = front.say(ROSE, "balance 5101").replies[0]["text"]
    assert "Balance: KES 11,930" in text and "as of 10:01 on 12 Mar 2026" in text and "counts" not in text


def test_a_refusal_waits_for_a_supervisor_and_holds_up_nothing(front):
    front.fineract.holidays.add(date(2026, 3, 10))
    front.say(ROSE, "5101 paid 500 yesterday")
    front.say(ROSE, "5101 paid 320")
    front.pull()
    assert "cannot be on a holiday" in front.told(SUPERVISOR)
    assert (front.there(), front.owed()) == ([320], 11610)
    assert "was refused: Repayment date cannot be on a holiday" in front.disagreements()["000000001"]
    front.fineract.holidays.clear()
    front.tap(SUPERVISOR, "Send again")
    assert (front.there(), front.owed(), front.disagreements()) == ([320, 500], 11610, {})


def test_a_refused_repayment_can_be_reversed(front):
    front.loan.ended_as = 601
    front.say(ROSE, "5101 paid 500")
    front.tap(SUPERVISOR, "Reverse it")
    assert (front.there(), front.balance(cash_of(ROSE)), front.disagreements()) == ([], 0, {})
    assert receipts.refused(front.db) == []


def test_one_that_waits_for_a_checker_is_not_done_until_it_is_there(front):
    front.fineract.needs_a_checker = True
    front.say(ROSE, "5101 paid 500")
    assert "checker" in front.told(SUPERVISOR)
    front.fineract.enter(front.loan, 500, TODAY)
    front.pull()
    assert (front.owed(), receipts.refused(front.db)) == (11930, [])
    assert front.tap(SUPERVISOR, "Send again").outcome == "refused"


def test_a_refused_reversal_can_be_given_up(front):
    front.say(ROSE, "5101 paid 500")
    front.loan.ended_as = 601
    undo(front)
    assert "refused to reverse KES 500" in front.told(SUPERVISOR) and "written off" in front.told(SUPERVISOR)
    front.tap(SUPERVISOR, "Keep the repayment")
    assert (front.there(), front.balance(cash_of(ROSE)), front.disagreements()) == ([500], 500, {})


def test_a_reversal_made_in_fineract_is_followed_and_never_posted_again(front):
    front.say(ROSE, f"5101 paid 500 ref {CODE}")
    front.loan.transactions[-1].is_reversed = True
    front.pull()
    assert (front.there(), front.owed(), front.fineract.calls["undo"]) == ([-500], 12430, 0)
    assert "was reversed in Fineract" in front.told(SUPERVISOR)
    front.say(ROSE, f"5101 paid 550 ref {CODE}")
    assert front.there() == [-500, 550]


def test_a_repayment_that_fineract_has_lost_is_kept(front):
    front.say(ROSE, "5101 paid 500")
    front.loan.transactions.pop()
    front.pull()
    assert front.owed() == 11930 and "no longer has it" in front.told(SUPERVISOR)


def test_a_repayment_entered_in_fineract_can_be_reversed_after_a_replay(front):
    front.fineract.replay(front.loan)
    front.say(SUPERVISOR, "reverse 5101 1130")
    front.tap(SUPERVISOR, "Confirm")
    assert (front.at_counter.is_reversed, front.owed(), front.disagreements()) == (True, 13560, {})


def test_money_that_reached_fineract_another_way_is_not_doubled(front):
    front.fineract.enter(front.loan, 500, TODAY, CODE)
    front.fineract.enter(front.loan, 200, TODAY, "UCB9ZY8XW7")
    front.say(ROSE, f"5101 paid 500 ref {CODE}")
    assert front.say(ROSE, "5101 paid 200 ref UCB9ZY8XW7").outcome == "refused"
    assert (front.there(), front.owed(), front.told(SUPERVISOR)) == ([500, 200], 11730, "")


def test_a_code_that_fineract_holds_for_another_sum_goes_to_a_supervisor(front):
    front.fineract.enter(front.loan, 50, TODAY, CODE)
    front.say(ROSE, f"5101 paid 500 ref {CODE}")
    assert front.there() == [50] and "another sum" in front.told(SUPERVISOR)


def test_money_from_a_gateway_is_posted_too(front):
    with front.lender.app.unit_of_work("daraja") as uow:
        inflow.receive(uow, Confirmation(CODE, "daraja", Money(45_000, "KES"), TODAY, account="5101"))
    front.work()
    assert front.there() == [450]


def test_the_books_own_loans_are_not_sent(front):
    front.lender.say("amina", "8832 paid 500")
    assert links.POSTING not in OUTBOX.ready_pools(front.db, front.lender.clock())
