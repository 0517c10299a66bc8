"""No shilling that was collected goes missing, whatever happens to it and in whatever order."""

import shutil
from contextlib import closing
from decimal import Decimal

from hypothesis import given, settings
from hypothesis import strategies as st

from ledger.journal import BRANCH, cash_of
from ledger.store.accounting import cash, journal
from tests.gateway_lender import connect_gateway
from tests.lender import NOW, Lender
from tests.servers.own_system import OwnSystem

OFFICERS = ("amina", "wekesa")
COUNTER = {"amina": "wekesa", "wekesa": "admin"}
DEEDS = ("cash", "savings", "invented code", "true code", "paybill", "callbacks", "undo", "hand in", "miscount")


class Day:
    """What the people of a branch did, counted apart from the book."""

    def __init__(self, connected):
        self.connected, self.collected, self.with_gateway, self.handed_in = connected, 0, 0, 0
        self.held = dict.fromkeys(OFFICERS, 0)
        self.unconfirmed = []  # true codes whose callback is still to come, each with its officer and sum
        self.unbooked = 0  # paid in with no officer, and not yet heard of

    def agree(self, who, words):
        if self.connected.say(who, words).outcome == "confirm":
            self.connected.tap(who, "Confirm")

    def book(self, officer, words, amount):
        self.agree(officer, words)
        self.collected += amount
        self.held[officer] += amount

    def do(self, number, deed, officer, borrower, amount):
        paid = f"{borrower} paid {amount} bob"
        if deed == "cash":
            self.book(officer, paid, amount)
        elif deed == "savings":
            self.book(officer, f"{paid} and 50 savings", amount + 50)
        elif deed == "invented code":
            self.book(officer, f"{paid} code TCA9GF4S{number:02}", amount)
        elif deed == "true code":
            self.book(officer, f"{paid} code {self.connected.gateway.money_in(amount, borrower)}", amount)
            self.unconfirmed.append((officer, amount))
        elif deed == "paybill":
            self.connected.gateway.money_in(amount, borrower)
            self.unbooked += amount
        elif deed == "callbacks":
            self.hear_the_gateway()
        elif deed == "undo":
            self.agree(officer, paid)
            self.agree(officer, "undo")
        elif deed == "hand in":
            self.agree(officer, f"handed in {amount}")
            self.connected.tap(COUNTER[officer], "Approve")
            self.held[officer] -= amount
            self.handed_in += amount
        else:
            self.agree(COUNTER[officer], f"counted {amount} from {officer}")
            self.agree(COUNTER[officer], f"undo {officer}'s hand-in")

    def hear_the_gateway(self):
        self.connected.hear()
        for officer, amount in self.unconfirmed:
            self.held[officer] -= amount
            self.with_gateway += amount
        self.collected += self.unbooked
        self.with_gateway += self.unbooked
        self.unconfirmed, self.unbooked = [], 0


deeds = st.tuples(
    st.sampled_from(DEEDS), st.sampled_from(OFFICERS), st.sampled_from(("8832", "2774")), st.integers(1, 30)
)


@settings(max_examples=12)
@given(st.lists(deeds, min_size=6, max_size=12))
def test_cash_held_and_handed_in_and_gateway_money_are_all_that_was_collected(demo_home, tmp_path_factory, deeds):
    home = shutil.copytree(demo_home, tmp_path_factory.mktemp("cash") / "home")
    with closing(Lender(home)) as lender, connect_gateway(lender, OwnSystem) as connected:
        day, in_the_branch = Day(connected), connected.balance(BRANCH)
        for number, (deed, officer, borrower, hundreds) in enumerate(deeds):
            # No two sums are alike, or the bot would rightly ask whether they are the same money.
            day.do(number, deed, officer, borrower, 100 * hundreds + number)
            held = {one: connected.balance(cash_of(one)) for one in OFFICERS}
            handed_in = sum(cash.handed_in(lender.app.db, lender.app.person(one), NOW).major for one in OFFICERS)
            assert (held, handed_in, connected.with_gateway()) == (day.held, day.handed_in, day.with_gateway)
            assert connected.balance(BRANCH) - in_the_branch == handed_in
            savings = Decimal(50) * sum(done[0] == "savings" for done in deeds[: number + 1])
            on_loans = lender.booked("8832") + lender.booked("2774")
            assert sum(held.values()) + handed_in + connected.with_gateway() == on_loans + savings == day.collected


def test_another_countrys_money_that_an_admin_books_is_with_its_branch(lender):
    before = journal.balance(lender.app.db, BRANCH, "INR")
    lender.say("admin", "7490 paid 500")
    assert (journal.balance(lender.app.db, BRANCH, "INR") - before).major == 500
