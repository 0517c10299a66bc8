"""What a pull brings in, and that Fineract's figures are the ones shown."""

from contextlib import nullcontext
from datetime import date

import pytest
from typer.testing import CliRunner

from bot.cli import cli
from bot.core import context
from bot.features.fineract import checkup, pull
from bot.features.importing.going_live import go_live
from bot.features.reports.views import loan_view
from bot.gateways.fineract.client import Unavailable
from config.errors import UserError
from ledger.store.accounting import standings
from ledger.store.identity import people
from tests.bot.web.conftest import Web
from tests.fineract_lender import ROSE, SUPERVISOR
from tests.servers.fineract import LOST

TODAY = date(2026, 3, 11)


@pytest.fixture
def run(unsynced, monkeypatch):
    app = unsynced.lender.app
    monkeypatch.setattr(
        context, "open_context", lambda: nullcontext(context.AppContext(app.settings, app.db, app.clock))
    )
    monkeypatch.setattr("bot.core.logs.set_up_logs", lambda settings: None)
    return lambda *arguments: CliRunner().invoke(cli, arguments, catch_exceptions=False)


@pytest.mark.both_databases
@pytest.mark.parametrize("is_terse", [False, True])
def test_people_and_loans_come_as_fineract_has_them(unsynced, is_terse):
    unsynced.fineract.is_terse, unsynced.fineract.longest_page = is_terse, 1
    unsynced.loan.rows[1]["penaltyCharges"] = 7550
    unsynced.fineract.mishaps.plan("any", None, 502, LOST, None, None, 503)
    assert unsynced.pull().left_out == []

    wanjiku = people.get(unsynced.db, "5101")
    assert (wanjiku.phone, wanjiku.branch, wanjiku.officer, wanjiku.group_name) == (
        "+254722510100",
        "nakuru",
        ROSE,
        "Umoja",
    )
    view = loan_view(wanjiku, unsynced.copy(), TODAY)
    figures = [view[name] for name in ("loan_id", "principal", "paid", "outstanding", "arrears", "penalties")]
    assert figures == ["000000001", "12000.00", "1130.00", "12505.50", "2335.50", "75.50"]
    assert view["schedule"][0] == {"due_on": "2026-01-05", "principal": "1000.00", "interest": "120.00"}
    assert unsynced.pull().counts["changed"] == 0
    assert unsynced.disagreements() == {}


def test_no_fee_is_worked_out_here(front):
    front.lender.restart(
        products={"default": {"late_fee_fixed": 500}}, fineract=dict(front.lender.app.settings.fineract)
    )
    with front.lender.app.unit_of_work("cli") as uow:
        go_live(uow)
    assert front.copy().latest(date(2027, 6, 1)).outstanding.major == 12430


def test_lists_reports_and_reminders_use_fineracts_figures(front):
    assert "KES 2,260" in front.say(ROSE, "/arrears").replies[0]["text"]
    assert "as of 10:00 on 11 Mar 2026" in front.told(ROSE)
    for day, expected in ((date(2026, 1, 4), (1_200_000, 0)), (TODAY, (1_100_000, 226_000))):
        late = next(one for one in standings.on(front.db, standings.Scope("nakuru"), day) if one.borrower == "5101")
        assert (late.principal_outstanding, late.overdue) == expected
    with front.lender.app.unit_of_work("cli") as uow:
        go_live(uow)
    front.wait(days=20)
    assert any(one["to"] == "5102" and "KES 1,070" in one["text"] for one in front.lender.run_scheduled_jobs())


@pytest.mark.parametrize("is_terse", [False, True])
def test_changes_made_in_fineract_come_in(front, is_terse):
    fineract, loan = front.fineract, front.loan
    fineract.is_terse = is_terse
    fineract.enter(loan, 700, date(2026, 2, 5))
    fineract.enter(loan, 700, date(2026, 2, 5))
    front.pull()
    fineract.replay(loan)
    loan.rows[-1] |= {"interest": 0, "dueDate": date(2027, 2, 5)}
    front.at_counter.is_reversed = True
    fineract.enter(front.other, 6500, TODAY)
    front.pull()
    assert [paid.stands for paid in front.copy().repayments] == [False, True, True]
    assert (front.owed(), front.copy().instalments[-1].due_on) == (12040, date(2027, 2, 5))
    assert front.copy("5102").latest().split.overpaid == 8000

    loan.ended_as = 601
    front.pull()
    position = front.copy().latest()
    assert (position.status, position.outstanding.minor, position.paid.major) == ("written_off", 0, 1400)
    assert front.disagreements() == {}


def test_a_disbursal_that_was_undone_is_a_cancelled_loan(front):
    front.other.ended_as = 200
    front.pull()
    assert (front.copy("5102").latest().is_cancelled, front.owed("5102")) == (True, 0)


def test_a_client_who_moves_takes_the_loan_along(front):
    front.fineract.clients[1] |= {"officeId": 1, "mobileNo": "0733510100", "displayName": "Wanjiku Kariuki"}
    front.pull()
    moved = people.get(front.db, "5101")
    assert (moved.name, moved.phone, front.copy().branch) == ("Wanjiku Kariuki", "+254733510100", "Head Office")


def test_an_id_that_is_taken_is_not_shared_and_odd_loans_are_named(unsynced):
    fineract = unsynced.fineract
    fineract.lend(fineract.add_client("Somebody Else", "8832"), 1200, TODAY)
    fineract.lend(None, 2400, TODAY, group={"id": 1})
    fineract.lend(1, 100, TODAY, currency="USD")
    fineract.lend(1, 100, TODAY).rows.clear()
    pulled = unsynced.pull()
    assert (people.get(unsynced.db, "8832").name, unsynced.owed("F3"), unsynced.owed("G1")) == (
        "Joseph Kamau",
        1464,
        2808,
    )
    assert pulled.left_out == [
        "Loan 000000005 was not copied: it is in USD, and the branch nakuru lends in KES.",
        "Loan 000000006 was not copied: it has no schedule.",
    ]


def test_a_pull_that_was_cut_short_carries_on(unsynced, monkeypatch):
    monkeypatch.setattr(pull, "LOANS_A_COMMIT", 1)
    unsynced.fineract.mishaps.plan("loan", None, *[503] * pull.TRIES)
    with pytest.raises(Unavailable):
        unsynced.pull()
    unsynced.fineract.calls.clear()
    steps = []
    unsynced.pull(progress=lambda *step: steps.append(step))
    assert (steps, unsynced.fineract.calls["loan"], unsynced.owed("5102")) == ([(1, 2), (2, 2)], 1, 6420)


def test_the_scheduled_pull_reads_only_what_has_changed_and_everything_daily(front):
    front.fineract.enter(front.other, 100, TODAY)
    for hours, loans_read in ((2, 1), (25, 2)):
        front.fineract.calls.clear()
        front.wait(hours=hours)
        pull.JOB.run(front.lender.app)
        assert (front.fineract.calls["loan"], front.copy().core.as_of) == (loans_read, front.lender.clock())
    assert front.owed("5102") == 6320


def test_the_core_systems_actions_are_refused_for_its_loans_alone(front):
    for request in (
        "new loan 5102, 20,000 at 12% flat, 12 months, cash",
        "new loan for Ann Wairimu 0722000111, 20,000 at 12% flat, 12 months, cash",
        "top up 5101 by 5000",
        "reschedule 5101, add 3 months",
        "waive penalty 5101",
        "write off 5101",
        "settle 5101",
        "cancel loan 5102",
        "move Umoja to 20 April",
        "Umoja meets on Tuesdays from now on",
    ):
        answer = front.say(SUPERVISOR, request)
        assert (answer.outcome, "done in Fineract" in answer.replies[0]["text"]) == ("refused", True), request
    assert front.say("amina", "new loan 8832, 20,000 at 12% flat, 12 months, cash").outcome == "confirm"


def test_the_commands_sync_and_list_what_differs(unsynced, run):
    synced = run("fineract", "sync")
    assert "clients: 2, groups: 1, loans: 2" in synced.stdout and "2 of 2 loans" in synced.stderr
    unsynced.lender.say(ROSE, "5101 paid 500")
    unsynced.fineract.enter(unsynced.other, 300, TODAY)
    unsynced.fineract.lend(1, 1200, TODAY)
    listed = run("fineract", "reconcile").stdout
    for line in ("(KES 500) is waiting to be sent", "KES 300 of 2026-03-11 is only in Fineract", "not in the book"):
        assert line in listed
    run("fineract", "sync")
    assert run("fineract", "reconcile", "--json").stdout == '{"agreeing": 3, "disagreeing": []}\n'


def test_doctor_names_the_fault(unsynced):
    app, url = unsynced.lender.app, unsynced.lender.app.settings.fineract.url
    assert "may read and post" in checkup.check(app)
    unsynced.fineract.permissions = ["READ_OFFICE", "READ_STAFF", "READ_CLIENT", "READ_LOAN", "REPAYMENT_LOAN"]
    for wrong, cause in (
        ({}, "permissions: READ_GROUP, ADJUST_LOAN"),
        ({"tenant": "other"}, "refused the sign-in"),
        ({"url": url.removesuffix("/fineract-provider")}, "ends in /fineract-provider"),
    ):
        unsynced.set(**wrong)
        with pytest.raises(UserError, match=cause):
            checkup.check(app)


def test_the_console_says_how_old_a_balance_is_and_gives_no_apr(front):
    page = Web(front.lender).console(SUPERVISOR).get("/console/borrower?id=5101").text
    assert "from Fineract, as of 11 Mar, 10:00" in page and "APR" not in page
