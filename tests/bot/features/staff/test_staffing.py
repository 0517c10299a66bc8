"""A stolen phone, and an officer who leaves."""

from uuid import uuid4

import pytest
from fastapi.testclient import TestClient

from bot.features.staff import access, staffing
from bot.messages import Incoming
from bot.turns.direct import converse
from bot.web.server import build_site
from config.errors import UserError
from ledger.journal import cash_of
from ledger.store.accounting import cash, journal
from ledger.store.identity import accounts
from ledger.store.identity.accounts import ChatAccount
from tests.gateway_lender import connect_gateway
from tests.lender import hesabu
from tests.live import go_live
from tests.servers.own_system import OwnSystem
from tests.transcript import Stage

STOLEN, NEW = ChatAccount("telegram", "1001"), ChatAccount("telegram", "1002")


def freeze(lender, who):
    lender.say("wekesa", f"freeze {who}")
    return lender.tap("wekesa", "Confirm").replies[0]["text"]


def join(lender, who, account):
    with lender.app.unit_of_work("cli") as uow:
        code = staffing.invite(uow, lender.app.person(who))
    return write(lender, account, f"/start {code}")


def write(lender, account, text, **more):
    """As a channel delivers it, where the account is all that says who is writing."""
    key, sent_at = uuid4().hex, lender.clock()
    answer = converse(lender.app, Incoming(**account._asdict(), key=key, sent_at=sent_at, text=text, **more))
    lender.replies += answer.replies
    return answer


def hire(lender, name="baraka"):
    with lender.app.unit_of_work("cli") as uow:
        staffing.add_staff(uow, name, "officer", "nairobi", None, can_pay=False)


def transfer(lender, old="amina", new="baraka", group=None):
    with lender.app.unit_of_work("cli") as uow:
        staffing.transfer(uow, lender.app.person(old), lender.app.person(new), group)
    lender.replies += [outgoing.public() for outgoing in uow.messages]
    return {outgoing.to: outgoing.text for outgoing in uow.messages}


@pytest.mark.both_databases
def test_a_freeze_stops_everything_and_an_invite_restores_only_the_person(lender):
    join(lender, "amina", STOLEN)
    site = build_site(lender.app, {})
    with lender.app.unit_of_work("cli") as uow:
        amina = lender.app.person("amina")
        key, unused_invite = access.add_key(uow, amina).secret, staffing.invite(uow, amina)
        link, unused_link = (access.sign_in_link(uow, amina, "") for _ in range(2))
    api, console = TestClient(site, headers={"Authorization": f"Bearer {key}"}), TestClient(site)
    console.post(link).raise_for_status()
    write(lender, STOLEN, "8832 paid 700")
    write(lender, STOLEN, "8832 paid 12,000")
    write(lender, STOLEN, "handed in 700")
    card, approval = lender.button("amina", "Confirm"), lender.button("wekesa", "Approve")

    def doors():
        return [
            write(lender, STOLEN, "my cash").outcome == "done",
            api.post("/track-repayment", json={"borrower_id": "8832", "raw_field_note": "balance"}).is_success,
            "nairobi" in console.get("/console/portfolio").text,
        ]

    assert doors() == [True, True, True]
    assert "Open cards voided: 2" in freeze(lender, "amina")
    assert doors() == [False, False, False]
    assert write(lender, STOLEN, f"/start {unused_invite}").outcome == "refused"

    join(lender, "amina", NEW)
    assert "amina holds KES 700" in write(lender, NEW, "my cash").replies[0]["text"]
    assert doors() == [False, False, False]
    assert not TestClient(site).post(unused_link).is_success
    assert [lender.say(who, button=data).outcome for who, data in (("amina", card), ("wekesa", approval))] == [
        "refused",
        "refused",
    ]
    assert (lender.booked("8832"), accounts.reachable(lender.app.db, "amina")) == (700, [NEW])


def test_an_unsent_payout_stays_stopped_once_its_sender_is_restored(lender):
    with connect_gateway(lender, OwnSystem) as connected:
        connected.say("amina", "send 500 to 0700 000 512")
        lender.say("amina", "send 600 to 0700 000 513")
        told = freeze(lender, "amina")
        join(lender, "amina", NEW)
        connected.work()
        connected.hear()
        assert "Unsent payouts stopped: 1" in told
        assert "ordered KES 600 to +254700000513" in told
        assert (connected.states(), [one.amount for one in connected.gateway.payouts]) == (["paid", "failed"], [-500])


def test_a_frozen_borrowers_phone_cannot_come_back_by_its_number(lender):
    freeze(lender, "8832")
    write(lender, STOLEN, "", own_phone="+254700000010")
    join(lender, "8832", ChatAccount("whatsapp", "254700000099"))
    assert write(lender, STOLEN, "balance").outcome == "refused"


@pytest.mark.both_databases
def test_a_transfer_moves_claims_and_promises_but_not_cash(lender):
    hire(go_live(lender))
    Stage(lender).play("""
amina: 8832 paid 700
amina: Peter will pay 2200 on Friday
amina: remind me to visit Samuel on Friday
8630: I paid 500
4539: I paid 300
amina taps Reject
""")
    told = transfer(lender)
    assert sorted(told) == ["2774", "4539", "8015", "8630", "8832", "9305", "baraka"]
    assert "baraka is your officer, in place of amina" in told["8832"]
    assert "KES 300" not in told["baraka"]
    Stage(lender).play("""
amina taps first Accept
= refused
baraka taps Accept
= booked 8630 500
wekesa taps Accept
= booked 4539 300
-- 2 days later --
bot to baraka: remind you today of the loan of Samuel
bot to amina never: Samuel
baraka: today
bot: Peter Otieno (8015): promised KES 2,200
amina: today
bot: Nobody is due
8832: I paid 900
bot to baraka: says that they paid KES 900
""")
    held = [cash.held_by(lender.app.db, lender.app.person(name)).major for name in ("amina", "baraka")]
    assert held == [1500, 0]


def test_a_frozen_officers_claim_is_decided_once_after_a_transfer(lender):
    hire(lender)
    lender.say("8832", "I paid 500")
    freeze(lender, "amina")
    transfer(lender)
    assert lender.tap("baraka", "Accept").outcome == "done"
    assert "Nothing is waiting" in lender.say("wekesa", "/pending").replies[0]["text"]
    assert lender.booked("8832") == 500


@pytest.mark.parametrize(
    ("new", "group", "cause"),
    [
        ("amina", None, "two different"),
        ("8832", None, "two different"),
        ("ravi", None, "works in pune"),
        ("baraka", "Ujala", "groups: Tumaini"),
    ],
)
def test_a_transfer_that_cannot_be_names_its_cause(lender, new, group, cause):
    hire(lender)
    with pytest.raises(UserError, match=cause):
        transfer(lender, new=new, group=group)


def test_one_group_is_moved_from_the_command_line(lender):
    hire(lender)
    moved = hesabu(lender.home, "staff", "transfer", "amina", "baraka", "--group", "tumaini")
    assert (moved.returncode, moved.stdout.strip()) == (0, "Borrowers moved from amina to baraka: 3.")
    officers = {one: lender.app.person(one).officer for one in ("4539", "8015", "8630", "8832")}
    assert officers == {"4539": "baraka", "8015": "baraka", "8630": "baraka", "8832": "amina"}
    assert sorted(row["detail"]["to"] for row in lender.audit("reply")) == ["4539", "8015", "8630", "baraka"]


def test_an_officer_moves_abroad_only_without_cash_and_then_hears_nothing_of_the_old_branch(lender):
    def move():
        with lender.app.unit_of_work("cli") as uow:
            staffing.add_staff(uow, "amina", "officer", "pune", None, can_pay=False)

    Stage(lender).play("amina: 8832 paid 400")
    with pytest.raises(UserError, match="amina holds KES 400"):
        move()
    Stage(lender).play("amina: handed in 400\nwekesa taps Approve")
    move()
    Stage(lender).play("4539: I paid 700\nbot to wekesa: [Accept]\nbot to amina never: Mary\nwekesa taps Accept")
    assert not journal.balance(lender.app.db, cash_of("amina"), "KES")
