import json
import re
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import text

from bot.features.payments.incoming import inflow
from bot.features.savings.service import saved
from bot.turns import turn
from ledger.confirmations import SUSPENSE, Confirmation
from ledger.money import Money
from ledger.store.accounting import cash, journal
from ledger.store.auditing.verify import faults
from ledger.store.lending import imports, references
from tests.admin import HEADINGS, loan_row
from tests.lender import Lender
from tests.transcript import Stage

CODE = "UCB4X7K2M9"
ORDERS = {
    "deposit": ("8630 saved {}", 1),
    "withdrawal": ("withdraw {} from 8630's savings", -1),
    "offset": ("use {} of 8630's savings to pay her loan", -1),
}


def savings(lender, member="8630"):
    return saved(lender.app.db, lender.app.person(member)).major


def in_suspense(lender):
    return -journal.balance(lender.app.db, SUSPENSE, "KES").major


def carried_through(lender, order):
    answer = lender.say("wekesa", order)
    for outcome, who, label in (("confirm", "wekesa", "Confirm"), ("approval", "admin", "Approve")):
        answer = lender.tap(who, label) if answer.outcome == outcome else answer
    return answer


def paybill(lender, account, amount=700, code=CODE):
    with lender.app.unit_of_work("daraja") as uow:
        inflow.receive(uow, Confirmation(code, "daraja", Money.of(amount, "KES"), uow.now.date(), account))


events = st.tuples(st.sampled_from([*ORDERS, "deposit", "reversal", "reversal"]), st.integers(1, 9))


@settings(max_examples=4)
@given(events=st.lists(events, min_size=10, max_size=10))
def test_savings_agree_with_the_journal_after_any_events_and_reversals(demo_home, tmp_path_factory, events):
    with closing(Lender(shutil.copytree(demo_home, tmp_path_factory.mktemp("savings") / "home"))) as lender:
        standing = {}  # by receipt: its kind, and what it added to the savings
        for kind, size in [("deposit", 9), *events]:
            lender.wait(minutes=5)
            if kind == "reversal" and standing:
                receipt = list(standing)[size % len(standing)]
                order, after = f"undo receipt {receipt}", {key: one for key, one in standing.items() if key != receipt}
            else:
                words, sign = ORDERS.get(kind, ORDERS["deposit"])
                order, after = words.format(size * 100), standing | {None: (kind, sign * size * 100)}
            answer, fits = carried_through(lender, order), sum(change for _, change in after.values()) >= 0
            assert answer.outcome == ("done" if fits else "refused")
            if fits:
                told = re.search(r"Receipt (D?\d+)", " ".join(reply["text"] for reply in answer.replies))
                standing = {key or told[1]: one for key, one in after.items()}
            assert savings(lender) == sum(change for _, change in standing.values())
            assert lender.booked("8630") == -sum(change for one, change in standing.values() if one == "offset")
        assert faults(lender.app.db) == []


def test_verifying_names_savings_that_disagree_with_the_journal(lender):
    carried_through(lender, "8630 saved 500")
    with lender.app.db.transaction() as conn:
        conn.execute(text("UPDATE deposits SET kind = 'withdrawal'"))
    assert faults(lender.app.db) == ["the savings of 8630 disagree with the journal"]
    with lender.app.db.transaction() as conn:
        conn.execute(text("UPDATE deposits SET kind = 'savings'"))


@pytest.mark.both_databases
def test_a_withdrawal_and_an_offset_that_race_do_not_overdraw(lender, monkeypatch):
    carried_through(lender, "8630 saved 1000")
    buttons = []
    for who, order in (("amina", ORDERS["withdrawal"][0]), ("8630", "use {} of my savings to pay the loan")):
        lender.say(who, order.format(700))
        lender.tap(who, "Confirm")
        buttons.append(lender.button("wekesa", "Approve"))
    have_read, both, carry_out = set(), threading.Barrier(2, timeout=30), turn.carry_out

    def once_both_have_read(*arguments):
        if threading.get_ident() not in have_read:
            have_read.add(threading.get_ident())
            both.wait()
        carry_out(*arguments)

    if lender.app.db.url.get_backend_name() != "sqlite":  # which lets only one writer in
        monkeypatch.setattr(turn, "carry_out", once_both_have_read)
    with ThreadPoolExecutor(2) as threads:
        answers = threads.map(lambda who, button: lender.say(who, button=button), ("wekesa", "admin"), buttons)
    assert sorted(answer.outcome for answer in answers) == ["done", "refused"]
    assert savings(lender) == 300


@pytest.mark.parametrize("account", ["8630 savings", "SAV8630", "8630-akiba"])
def test_a_paybill_account_can_ask_for_savings(lender, account):
    paybill(lender, account)
    paybill(lender, account)
    assert (savings(lender), lender.booked("8630"), in_suspense(lender)) == (700, 0, 0)


def test_savings_are_found_under_either_code_of_their_payment(lender):
    carried_through(lender, f"8630 paid 500 plus 200 savings {CODE}")
    with lender.app.db.transaction() as conn:
        references.pair_up(conn, [CODE, "UCB9ZY8XW7"])
    assert "UCB9ZY8XW7" in imports.standing_references(lender.app.db)
    paybill(lender, "8630", code="UCB9ZY8XW7")
    assert (savings(lender), lender.booked("8630"), in_suspense(lender)) == (200, 500, 0)
    assert cash.held_by(lender.app.db, lender.app.person("wekesa")).minor == 0


def test_a_member_with_no_loan_saves_by_paybill(lender):
    carried_through(lender, "add member Faith Chebet 0711222333")
    paybill(lender, "9306")
    assert savings(lender, "9306") == 700


def test_savings_that_an_officer_may_have_noted_wait_in_suspense(lender):
    carried_through(lender, "8630 saved 700")
    paybill(lender, "8630 savings")
    assert (savings(lender), in_suspense(lender)) == (700, 700)


def test_suspense_goes_to_savings_and_back(lender):
    paybill(lender, "rent")
    Stage(lender).play(f"wekesa: put {CODE} in Grace's savings\nbot: to the savings of Grace\nwekesa taps Confirm")
    assert (savings(lender), lender.booked("8630"), in_suspense(lender)) == (700, 0, 0)
    Stage(lender).play("wekesa taps Undo\nwekesa taps Confirm")
    assert (savings(lender), in_suspense(lender)) == (0, 700)


def test_an_offset_is_not_taken_for_a_paybill_payment_of_the_same_sum(lender):
    carried_through(lender, "8630 saved 700")
    carried_through(lender, ORDERS["offset"][0].format(700))
    paybill(lender, "8630")
    assert (savings(lender), lender.booked("8630"), in_suspense(lender)) == (0, 1400, 0)


def test_loan_show_gives_the_savings_of_a_borrower_and_of_a_member_with_no_loan(admin):
    saver = "2,Jane Akinyi,,kisumu,KE,akinyi,,,,,,,800"
    admin.run("import", admin.file(f"{HEADINGS},savings", f"{loan_row(1)},2500", saver))
    shown = [json.loads(admin.run("loan", "show", who, "--json")) for who in (1, 2)]
    assert [(one["savings"], len(one["schedule"])) for one in shown] == [("2500.00", 12), ("800.00", 0)]
