from contextlib import closing
from datetime import date, timedelta

from bot.features.groups.calendar import first_meeting_due
from ledger.store.identity import people
from ledger.store.lending import groups, loans
from tests.admin import HEADINGS, loan_row
from tests.lender import Lender


def regroup(lender, borrower, group):
    with lender.app.db.transaction() as conn:
        people.change(conn, people.get(conn, borrower), group_name=group)


def payers(lender, words):
    return [action["borrower"] for action in lender.say("amina", words).actions if "borrower" in action]


def test_a_group_is_known_by_its_short_name_unless_two_share_it(lender):
    regroup(lender, "9305", "Umoja Women Group")
    assert payers(lender, "Umoja all paid") == ["9305"]
    regroup(lender, "8015", "Umoja Youth Group")
    assert payers(lender, "Umoja all paid") == []
    assert payers(lender, "umoja youth group all paid") == ["8015"]


def test_a_group_that_bears_a_borrowers_name_does_not_take_her_payment(lender):
    regroup(lender, "9305", "Grace Women Group")
    assert payers(lender, "Grace paid 500") == ["8630"]


def test_a_centre_stands_for_its_groups(lender):
    regroup(lender, "9305", "Kibera A")
    regroup(lender, "8832", "Kibera B")
    assert payers(lender, "Kibera centre all paid 100 each") == ["8832", "9305"]
    with lender.app.db.transaction() as conn:
        for group in ("Tumaini", "Kibera A"):
            groups.change(conn, "nairobi", group, centre="Rampur Centre")
    assert set(payers(lender, "Rampur all paid 100 each")) == {"4539", "8015", "8630", "9305"}


def test_the_import_keeps_each_groups_centre(admin):
    rows = [f"{loan_row(number)},{group},Rampur" for number, group in ((1, "Lakshmi"), (2, "Durga"), (3, ""))]
    admin.run("import", admin.file(f"{HEADINGS},group,centre", *rows))
    member = people.get(admin.db, "3")
    assert member.group_name == "Rampur"
    assert groups.centres(admin.db, member.branch) == {"Lakshmi": "Rampur", "Durga": "Rampur"}


def test_a_fortnightly_loan_is_in_step_with_the_groups(lender):
    regroup(lender, "2774", "Umoja")
    theirs = {row.due_on for row in loans.current(lender.app.db, "2774")[0].instalments}
    member = lender.app.person("2774")
    for days in range(14):
        paid_out = date(2026, 3, 11) + timedelta(days=days)
        first = first_meeting_due(lender.app.db, member, "fortnightly", paid_out)
        assert first in theirs
        assert 7 <= (first - paid_out).days <= 21


def test_what_the_import_brought_forward_is_no_meetings_payment_and_no_receipt(admin):
    admin.run("import", admin.file(f"{HEADINGS},group,paid", f"{loan_row(1)},Umoja,3360"), "--as-of", "2026-03-04")
    with closing(Lender(admin.folder)) as lender:
        assert lender.say("akinyi", "Umoja same as last week").outcome == "refused"
        card = lender.say("akinyi", "Umoja all paid 500 each on 4 March").replies[0]["text"]
        assert ("KES 500 from Borrower 1" in card, "Already booked" in card) == (True, False)
        dispute = lender.say("1", "this is wrong")
        assert [action["type"] for action in dispute.actions] == ["request_human"]
