"""Every money action against itself, on PostgreSQL. Both turns read the book before either writes."""

import threading
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import pytest
from sqlalchemy import text

from bot import registry
from bot.actions.base import Action
from bot.features.payments.incoming import inflow
from bot.features.payments.outgoing import payout_states
from bot.gateways.base import Status
from bot.turns import commit, turn
from ledger.confirmations import Confirmation
from ledger.money import Money
from ledger.payments import Dispatch, Payment
from ledger.store.gateways import dispatches, payments
from tests.live import go_live
from tests.servers.daraja import Daraja
from tests.servers.loopback import eventually, free_port
from tests.transcript import Stage

EFFECTS = ("posting", "claim", "payment", "prompt", "reschedule", "reschedule_reversal")
CODE = "TCA9GF4S1L"
on_postgres = pytest.mark.parametrize("database", ["postgres"], indirect=True)


class Race(NamedTuple):
    """After the steps `before`, two people do the same thing at once, and it may take effect only once."""

    order: str | None  # which each writes first, if the race is for a button
    last: str = "taps Confirm"
    before: tuple = ()  # lines of a transcript, or functions of the lender
    racers: tuple[str, str] = ("wekesa", "admin")


def money_comes(account):
    def receive(lender):
        with lender.app.unit_of_work("daraja") as uow:
            inflow.receive(uow, Confirmation(CODE, "daraja", Money.of(700, "KES"), uow.now.date(), account))
        lender.replies += [outgoing.public() for outgoing in uow.messages]

    return receive


def mpesa_is_set_up(lender):
    """The outbox is not worked, so nothing calls it."""
    nobody = f"http://127.0.0.1:{free_port()}"
    lender.restart(
        payments={"gateway": "daraja"}, daraja=Daraja(lender.clock).settings(nobody), web={"public_url": nobody}
    )


def a_payment_is_unknown(lender):
    with lender.app.unit_of_work("cli") as uow:
        order = ("sandbox", "mobile", "+254700000512", "+254700000512", Money.of(500, "KES"), uow.now)
        payment = payments.add(uow.conn, Payment("amina", "nairobi", *order))
        dispatches.add(uow.conn, Dispatch(payment.id))
        payout_states.settle(uow, payment, Status("unknown"))


def confirmed(who, order, approver=None):
    return f"{who}: {order}", f"{who} taps Confirm", *([f"{approver} taps Approve"] if approver else [])


def approved_twice(order, before=()):
    """Two supervisors approve one officer's request."""
    return Race(None, "taps Approve", (*before, *confirmed("amina", order)))


PAID = ("amina: 8832 paid 2,001",)
NEW_LOAN = "new loan Jane Akinyi, 20,000 at 24% flat, 12 months, cash"
LENT = confirmed("amina", NEW_LOAN, "wekesa")
SAVED = confirmed("amina", "8832 saved 500")

RACES = {
    "record_repayment": Race("8832 paid 12,000"),
    "reverse_repayment": Race("undo 8832's 2,001", before=PAID),
    "claim_repayment": Race(None, "I paid 700", racers=("8832", "8832")),
    "pay_loan": Race(None, "I want to pay 700 on my loan", (mpesa_is_set_up,), racers=("8832", "8832")),
    "record_deposit": Race("8832 saved 500"),
    "reverse_deposit": Race("undo 8832's savings", before=SAVED),
    "withdraw_savings": approved_twice("withdraw 400 from 8832's savings", SAVED),
    "offset_savings": approved_twice("use 400 of 8832's savings to pay his loan", SAVED),
    "hand_in_cash": Race(None, "taps Approve", (*PAID, "amina: handed in 2,001")),
    "receive_cash": Race("received 2001 from amina", before=PAID),
    "undo_hand_in": Race("undo amina's hand-in", before=(*PAID, *confirmed("wekesa", "received 2001 from amina"))),
    "bank_cash": Race("banked 2,001"),
    "undo_banking": Race("undo the banking", before=confirmed("wekesa", "banked 2,001")),
    "send_payment": Race("send 30,000 to 0700 000 512"),
    "settle_payment": Race("settle payment 1 as paid", before=(a_payment_is_unknown,)),
    "assign_money": Race(f"assign {CODE} to 8832", before=(money_comes("rent"),)),
    "match_money": Race(None, "taps Approve", ("amina: 8832 paid 700", money_comes("8832"), "amina taps Same money")),
    "refund_overpayment": Race("refund 8832", before=confirmed("amina", "8832 paid 50,000")),
    "propose_loan": approved_twice(NEW_LOAN),
    "top_up_loan": approved_twice("top up 8832 by 50,000, cash"),
    "reschedule_loan": approved_twice("pause 8015 for two weeks"),
    "cancel_loan": approved_twice("cancel loan 9306", LENT),
    "correct_loan": approved_twice("loan 9306 should be 15,000 not 20,000", LENT),
    "settle_loan": Race("8832 paid 41,892.86 to close the loan"),
    "close_loan": Race("settle 8832", before=confirmed("amina", "8832 paid 45,000")),
    "prepay_loan": Race("2774 paid 50,000, keep the term and lower her instalments"),
    "claim_insurance": Race(
        "the insurer paid 20,000 for Grace", before=("amina: 8630 died yesterday", "wekesa taps Confirm")
    ),
    "waive_penalty": Race("waive 9306 penalty, she was ill", before=(go_live, *LENT, "-- 40 days later --")),
    "waive_interest": Race("waive interest for 8832, early settlement"),
    "write_off": Race("write off 9305, he moved away", before=("-- set loans.approve_write_offs = false --",)),
    "reverse_write_off": Race("undo write-off 9305", before=confirmed("wekesa", "write off 9305, he left", "admin")),
    "undo_loan_change": Race(
        "undo the rescheduling of 8015", before=confirmed("amina", "pause 8015 for two weeks", "wekesa")
    ),
}


def turns_that_took_effect(lender, kind, monkeypatch):
    race, stage = RACES[kind], Stage(lender)
    for step in race.before:
        step(lender) if callable(step) else stage.step(step)
    for who in race.racers if race.order else ():
        lender.say(who, race.order)
    label = race.last.removeprefix("taps ")
    if label == race.last:
        lines = [{"text": race.last}] * 2
    else:
        lines = [{"button": lender.button(who if race.order else "wekesa", label)} for who in race.racers]

    seen = len(lender.audit())
    ended = interleave(lender, monkeypatch)

    def run(who, line):
        try:
            return lender.say(who, **line)
        finally:
            ended.add(threading.get_ident())

    with ThreadPoolExecutor(2) as threads:
        answers = list(threads.map(run, race.racers, lines))
    assert lender.audit("error") == []
    assert any(answer.outcome == "done" and kind in (one["type"] for one in answer.actions) for answer in answers)
    return {row["turn"] for row in lender.audit()[seen:] if row["event"] in EFFECTS}


def interleave(lender, monkeypatch):
    """Neither commits until both have read, nor writes until the other has passed its checks too or waits for a lock.

    Gives the set in which a thread says that it will pass no more checks.
    """
    read, checked, carry_out, validate = set(), set(), turn.carry_out, commit.validate_drafts
    blocked = text(
        "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"
    )

    def once_both_have_read(*arguments):
        read.add(threading.get_ident())
        eventually(lambda: len(read) == 2)
        carry_out(*arguments)

    def until_the_other_has_checked(*arguments):
        validation = validate(*arguments)
        checked.add(threading.get_ident())
        eventually(lambda: len(checked) == 2 or lender.app.db.execute(blocked).scalar())
        return validation

    monkeypatch.setattr(turn, "carry_out", once_both_have_read)
    monkeypatch.setattr(commit, "validate_drafts", until_the_other_has_checked)
    return checked


def test_every_money_action_has_a_race():
    assert RACES.keys() == {action.type for action in registry.ACTIONS if action.moves_money}


@on_postgres
@pytest.mark.parametrize("kind", RACES)
def test_it_takes_effect_once(lender, kind, monkeypatch):
    assert len(turns_that_took_effect(lender, kind, monkeypatch)) == 1


@on_postgres
def test_the_race_is_lost_without_the_locks(lender, monkeypatch):
    monkeypatch.setattr(Action, "locks", lambda *_: ())
    assert len(turns_that_took_effect(lender, "receive_cash", monkeypatch)) == 2
