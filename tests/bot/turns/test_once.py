"""A message or a tap has its effect once, for its owner, whatever happens on the way."""

import itertools
import threading
from contextlib import suppress
from datetime import timedelta
from unittest.mock import Mock

import pytest
from sqlalchemy import event, text

from bot.features.staff.staffing import end_access
from bot.turns import turn
from ledger.proposals import MOST_OPEN
from tests.lender import NOW

pytestmark = pytest.mark.both_databases


class Killed(BaseException):
    """Stands for the death of the process: nothing in the bot catches it."""


def break_at(lender, step, failure):
    """Raise just before the nth statement or commit. Gives a list that holds something once it has."""
    count, happened = itertools.count(), []

    def maybe(*_):
        if next(count) == step:
            happened.append(step)
            raise failure

    for engine in lender.app.db.engines:
        event.listen(engine, "before_cursor_execute", maybe)
        event.listen(engine, "commit", maybe)
    return happened


def test_a_repeated_id_gets_the_first_answer_and_no_second_effect(lender):
    first = lender.say("amina", "send 500 to 0700 000 512", id="m1")
    lender.restart()
    assert lender.say("amina", "send 500 to 0700 000 512", id="m1") == first
    assert len(lender.payments()) == 1


@pytest.mark.parametrize("by_tap", [False, True])
def test_a_kill_at_any_point_of_a_turn_books_once(lender, by_tap):
    lender.restart(cards={"repayment_from": 1 if by_tap else 10_000}, worker={"messages_a_minute": 1000})
    for step in itertools.count():
        before, amount = lender.booked("2774"), 100 + step
        line = {"text": f"2774 paid {amount}", "id": f"m{step}"}
        if by_tap:
            lender.say("amina", line.pop("text"))
            line["button"] = lender.button("amina", "Confirm")
        happened = break_at(lender, step, Killed)
        with suppress(Killed):
            lender.say("amina", **line)
        lender.reconnect()
        assert lender.say("amina", **line).outcome == "done"
        assert lender.booked("2774") - before == amount
        if not happened:
            break
    assert step > 20


def test_half_an_emoji_is_no_question_mark(lender):
    assert lender.say("amina", "8015 paid 500 \ud83d").outcome == "done"
    assert lender.booked("8015") == 500


def test_a_sandbox_payment_is_finished_by_the_repeat_of_a_run_that_died(lender, monkeypatch):
    with monkeypatch.context() as patch, suppress(Killed):
        patch.setattr("bot.features.payments.outgoing.payouts.pay_out", Mock(side_effect=Killed))
        lender.say("amina", "send 500 to 0700 000 512", id="m1")
    assert "Paid KES 500" in lender.say("amina", "send 500 to 0700 000 512", id="m1").replies[-1]["text"]
    assert [payment.state for payment in lender.payments()] == ["paid"]


def test_after_an_error_at_any_point_the_sender_is_told_the_truth(lender):
    apologies = 0
    for step in itertools.count():
        before, amount = lender.booked("2774"), 100 + step
        happened = break_at(lender, step, RuntimeError)
        try:
            answer = lender.say("amina", f"2774 paid {amount}", id=f"m{step}")
        except RuntimeError:
            answer = None  # it struck outside the turn, so the channel delivers the message again
        lender.reconnect()
        answer = answer or lender.say("amina", f"2774 paid {amount}", id=f"m{step}")
        if answer.outcome == "done":
            assert lender.booked("2774") - before == amount
        else:
            assert "Nothing from that message was booked" in answer.replies[0]["text"]
            assert lender.booked("2774") == before
            apologies += 1
        if not happened:
            break
    assert apologies > 10


def test_a_card_outlives_an_error_in_its_confirmation(lender, monkeypatch):
    lender.say("amina", "8832 paid 12,000")
    with monkeypatch.context() as patch:
        patch.setattr("bot.features.repayments.booking.book", lambda *_, **__: 1 / 0)
        assert lender.tap("amina", "Confirm").outcome == "refused"
    assert lender.tap("amina", "Confirm").outcome == "done"
    assert lender.booked("8832") == 12_000


@pytest.mark.parametrize("who", ["wekesa", "admin", "8832", "ravi"])
def test_somebody_elses_button_does_nothing(lender, who):
    lender.say("amina", "8832 paid 12,000")
    answer = lender.say(who, button=lender.button("amina", "Confirm"))
    assert (answer.outcome, answer.actions, lender.booked("8832")) == ("refused", (), 0)
    assert lender.tap("amina", "Confirm").outcome == "done"


@pytest.mark.parametrize("who", ["amina", "deepa", "8832"])
def test_only_the_branchs_supervisor_approves(lender, who):
    lender.say("amina", "send 60,000 to 0700 000 512")
    lender.tap("amina", "Confirm")
    assert lender.say(who, button=lender.button("wekesa", "Approve")).outcome == "refused"
    assert lender.payments() == []


@pytest.mark.parametrize(
    "mangle", [lambda data: data[:-1] + "7", lambda data: data[:-1] + "-1", lambda data: data[1:], lambda _: ""]
)
def test_a_made_up_button_does_nothing(lender, mangle):
    lender.say("amina", "8832 paid 12,000")
    assert lender.say("amina", button=mangle(lender.button("amina", "Confirm"))).outcome == "refused"


def test_a_card_is_dead_at_its_expiry_though_no_chore_has_run(lender):
    lender.say("amina", "8832 paid 12,000")
    lender.wait(days=3)
    assert lender.tap("amina", "Confirm").outcome == "refused"
    assert lender.say("amina", "yes").outcome == "none"


def test_a_yes_that_was_sent_before_the_card_was_shown_confirms_nothing(lender):
    offline = NOW - timedelta(minutes=10)
    lender.say("amina", "8832 paid 12,000", at=offline)
    lender.say("amina", "yes", at=offline + timedelta(seconds=5))
    assert lender.booked("8832") == 0


def test_a_payment_order_that_comes_an_hour_late_gets_a_card(lender):
    assert lender.say("amina", "send 500 to 0700 000 512", at=NOW - timedelta(minutes=61)).outcome == "confirm"
    assert lender.say("amina", "send 600 to 070000051", at=NOW - timedelta(minutes=61)).outcome == "ask"
    assert "over an hour" in lender.say("amina", "0700 000 513").replies[0]["text"]
    assert lender.payments() == []


def test_a_burst_of_sixty_notes_loses_none(lender):
    notes = [
        f"2774 paid {10_000 + n}" if n % 10 == 0 else f"Mary paid {300 + n}" if n % 10 == 5 else f"8832 paid {100 + n}"
        for n in range(60)
    ]
    outcomes = [lender.say("amina", note, at=NOW - timedelta(minutes=5)).outcome for note in notes]
    assert [outcomes.count(outcome) for outcome in ("done", "confirm", "ask")] == [48, 6, 6]
    for nth in range(6):
        lender.tap("amina", "Wanjiku", nth)
        lender.tap("amina", "Confirm", nth)
    assert [lender.booked(borrower) for borrower in ("8832", "2774", "4539")] == [6240, 60_150, 1980]


def test_the_hundred_and_first_open_card_is_refused_aloud(lender):
    for n in range(MOST_OPEN):
        lender.say("amina", f"2774 paid {10_000 + n}")
    assert "100 cards and questions open" in lender.say("amina", "2774 paid 11,000").replies[0]["text"]
    assert lender.tap("amina", "Confirm", 0).outcome == "done"


def test_a_flood_is_refused_and_holds_up_nobody_else(lender):
    lender.restart(worker={"messages_a_minute": 5})
    assert [lender.say("amina", f"8832 paid {n}").outcome for n in range(101, 108)] == ["done"] * 5 + ["refused"] * 2
    assert lender.say("ravi", "7490 paid 100").outcome == "done"
    lender.wait(seconds=61)
    assert lender.say("amina", "8832 paid 200").outcome == "done"


def test_a_message_over_the_limit_is_not_read(lender):
    assert lender.say("amina", "8832 paid 500".ljust(4097)).outcome == "refused"
    assert lender.say("amina", "8832 paid 500".ljust(4096)).outcome == "done"


@pytest.mark.parametrize(
    "odd", ["", " ", "\0", "\ud800 paid", "{0} {x!r}", "%s", "'; DROP TABLE loans; --", "9" * 4000, "/"]
)
def test_odd_text_gets_an_ordinary_answer(lender, odd):
    assert lender.say("amina", odd).replies
    assert lender.audit("error") == []


def test_what_changes_between_reading_and_commit_is_checked_again(lender, monkeypatch):
    carry_on = turn.run_turn

    def overtaken(*arguments):
        conclusion = carry_on(*arguments)
        monkeypatch.undo()
        lender.say("wekesa", "8832 paid 700")
        return conclusion

    monkeypatch.setattr(turn, "run_turn", overtaken)
    assert lender.say("amina", "8832 paid 700").outcome == "confirm"
    assert lender.booked("8832") == 700


def test_two_supervisors_approving_at_once_pay_once(lender):
    lender.say("amina", "send 60,000 to 0700 000 512")
    lender.tap("amina", "Confirm")
    approve = lender.button("wekesa", "Approve")
    taps = [
        threading.Thread(target=lender.say, args=(who,), kwargs={"button": approve}) for who in ("wekesa", "admin") * 3
    ]
    for tap in taps:
        tap.start()
    for tap in taps:
        tap.join()
    assert len(lender.payments()) == 1


def test_a_thread_keeps_one_checkpoint_and_pauses_by_interrupt(lender):
    for note in ("8832 paid 100", "8832 paid 12,000", "balance 8015", "Mary paid 500"):
        lender.say("amina", note)
    assert lender.app.db.execute(text("SELECT count(*) FROM checkpoints WHERE thread_id = 'amina'")).scalar() == 1
    assert lender.paused_at("amina") == ("ask",)
    lender.say("amina", "Atieno")
    assert lender.paused_at("amina") == ("confirm",)
    lender.say("amina", "cancel")
    assert lender.paused_at("amina") == ()


def test_the_audit_log_tells_a_turns_whole_story(lender):
    lender.say("ravi", "pay 12,000 to john@paytm")
    lender.tap("ravi", "Confirm")
    by_turn = {
        turn: [row["event"] for row in rows]
        for turn, rows in itertools.groupby(lender.audit(), lambda row: row["turn"])
    }
    assert by_turn[1] == ["message", "spans", "reading", "correction", "card", "outcome", "reply"]
    assert {"tap", "decision", "payment", "posting", "reply"} <= set(by_turn[2])


def test_with_nobody_to_approve_a_payment_is_refused_and_a_repayment_waits(lender):
    with lender.app.unit_of_work("cli") as uow:
        for who in ("wekesa", "admin"):
            end_access(uow, lender.app.person(who), "removed")
    lender.say("amina", "send 60,000 to 0700 000 512")
    answers = [lender.tap("amina", "Confirm"), lender.say("amina", "8832 paid 700 on 20/02/2026")]
    assert [answer.outcome for answer in answers] == ["refused", "approval"]
    assert all("there is no admin" in answer.replies[0]["text"] for answer in answers)
