"""A seeded run of payments out and in, through a stand-in gateway that misbehaves. It replays from its seed."""

import csv
import random
from collections import Counter
from decimal import Decimal

from bot.features.payments.incoming.reconcile import book_from
from bot.features.payments.incoming.reconciliation import Reconciler
from bot.features.payments.incoming.statement import read_statement
from bot.spreadsheets import Conventions
from ledger.journal import cash_of
from ledger.settlement import to_settle
from ledger.store import proposals
from ledger.store.gateways import confirmations
from ledger.store.lending import loans
from tests.servers.daraja import SPIKE
from tests.servers.gateway import BUSY, CRASH, DRIP, SILENCE
from tests.servers.mishaps import HANG_UP
from tests.servers.razorpay import IP_REFUSED

KENYA = {"currency": "KES", "officer": "amina", "supervisor": "wekesa", "borrowers": ("8832", "2774", "9305")}
KENYA |= {"serviced": "8015"}
INDIA = {"currency": "INR", "officer": "ravi", "supervisor": "deepa", "borrowers": ("3236", "7490", "4390")}
INDIA |= {"serviced": "7292"}
ROOMY = {"payments": {"most_a_day": 10**8}, "cards": {"payment_from": 10**8}}
MISHAPS = {None: 71, SILENCE: 2, DRIP: 1, HANG_UP: 10, CRASH: 8, BUSY: 8}
NAMES = {SILENCE: "time-outs after acceptance", HANG_UP: "connections dropped after acceptance"}
NAMES |= {CRASH: "5xx after acceptance", BUSY: "5xx before acceptance", DRIP: "answers that never end"}
THROTTLES = {"daraja": SPIKE, "razorpay": (429, {}), "webhook": (429, {})}
ACCOUNT_FAULTS = {"daraja": 8006, "razorpay": IP_REFUSED}

# In this order, at seeded moments, for one borrower: who writes what, and the supervisor's tap if it needs approval.
SERVICING = (
    ("officer", "{borrower} paid {currency} 1,500", None),
    ("officer", "{borrower} saved {currency} 600", None),
    ("officer", "handed in 2,100", "Approve"),
    ("officer", "withdraw 400 from {borrower}'s savings", "Approve"),
    ("officer", "undo {borrower}'s 1,500", "Decline"),
    ("supervisor", "banked 1,500", None),
    ("officer", "pause {borrower} for 2 weeks", "Approve"),
    ("admin", "write off {borrower}, moved away", "Approve"),
    ("officer", "undo write-off {borrower}", "Approve"),
    ("officer", "top up {borrower} by 10,000, cash", "Approve"),
    ("officer", "{borrower} paid {currency} {quote} to close the loan", None),
)


class Simulation:
    def __init__(self, connected, seed, timeout_s=1):
        self.connected, self.gateway, self.dice = connected, connected.gateway, random.Random(seed)
        self.place = INDIA if self.gateway.name == "razorpay" else KENYA
        self.met, self.in_flight = Counter(), []
        self.settled_with = self.paid_twice = Decimal(0)  # the cash that the officer took and has not handed in
        connected.restart(**ROOMY, **{self.gateway.name: {"timeout_s": timeout_s}})

    def run(self, payouts):
        """One collection for every two payouts. Gives what was met, once the books are shown to agree."""
        moments = sorted(self.dice.choices(range(payouts), k=len(SERVICING)))
        for number in range(payouts):
            self._pay_out(number)
            if number % 2:
                self._collect(number)
            elif hasattr(self.gateway, "money_in") and self.dice.random() < 0.2:
                self._pay_twice(number)
            for step in (step for moment, step in zip(moments, SERVICING, strict=True) if moment == number):
                self._service(*step)
            self._disturb()
            self._deliver_some()
            self.connected.wait(seconds=self.dice.randrange(20, 200))
        self._let_it_settle()
        self._settle_by_hand()
        self._reconcile()
        self._try_to_keep_the_cash()
        self._check(payouts)
        met = self.met + Counter(self.connected.states())
        self._try_to_split_a_payout()
        return met

    def _plan(self, call):
        if self.dice.random() < 0.08:
            self.gateway.mishaps.plan(call, THROTTLES[self.gateway.name])
            self.met["calls throttled"] += 1
        (mishap,) = self.dice.choices(list(MISHAPS), list(MISHAPS.values()))
        self.gateway.mishaps.plan(call, mishap)
        self.met.update([NAMES[mishap]] if mishap else [])

    def _sum(self, number):
        cents = 0 if self.gateway.name == "daraja" else self.dice.randrange(100)
        return Decimal(100 + number) + Decimal(cents).scaleb(-2)

    def _pay_out(self, number):
        self._plan("pay")
        if self.dice.random() < 0.2:
            self.gateway.mishaps.plan("ask", BUSY)
        self.gateway.account_fault = ACCOUNT_FAULTS.get(self.gateway.name) if self.dice.random() < 0.12 else None
        self.met["payouts during an account fault"] += bool(self.gateway.account_fault)
        self.gateway.declines = self.dice.random() < 0.08
        payee = f"07000{number:05}" if self.place is KENYA else f"shop{number}@examplebank"
        order = f"send {self.place['currency']} {self._sum(number)} to {payee}"
        assert self.connected.say(self.place["officer"], order).outcome == "done"

    def _collect(self, number):
        borrower, amount = self.dice.choice(self.place["borrowers"]), self._sum(number)
        can_prompt, can_walk_in = hasattr(self.gateway, "collect"), hasattr(self.gateway, "money_in")
        if can_prompt and (not can_walk_in or self.dice.random() < 0.5):
            self._plan("collect")
            self.connected.say(borrower, f"I want to pay {self.place['currency']} {amount} on my loan")
            self.gateway.fee_paise, self.gateway.customer_bears_fee = self.dice.choice((0, 236)), True
            self.gateway.answer_prompts(pays=self.dice.random() < 0.85)
            self.gateway.fee_paise = 0  # the stand-in's record has no line for a fee that the lender bears
            return
        code = self.gateway.money_in(amount, borrower if self.dice.random() < 0.9 else "rent")
        if self.dice.random() < 0.3:
            self.connected.say(self.place["officer"], f"{borrower} paid KES {amount} ref {code}")
            self.met["notes of the same code"] += 1

    def _pay_twice(self, number):
        """In cash, and then the same sum by phone."""
        borrower, amount = self.dice.choice(self.place["borrowers"]), self._sum(number)
        assert self.connected.say(self.place["officer"], f"{borrower} paid KES {amount}").outcome == "done"
        self.gateway.money_in(amount, borrower)
        self.paid_twice += amount

    def _service(self, role, words, verdict):
        connected, who, borrower = self.connected, self.place.get(role, role), self.place["serviced"]
        quote = to_settle(self._serviced_loan()).major
        answer = connected.say(who, words.format(borrower=borrower, currency=self.place["currency"], quote=quote))
        answer = connected.tap(who, "Confirm") if answer.outcome == "confirm" else answer
        assert answer.outcome == ("approval" if verdict else "done"), answer
        if verdict:
            assert connected.tap(self.place["supervisor"], verdict).outcome == (
                "done" if verdict == "Approve" else "none"
            )
        self.settled_with += quote if "{quote}" in words else 0

    def _serviced_loan(self):
        app = self.connected.lender.app
        borrower = app.person(self.place["serviced"])
        return loans.of_borrower(app.db, borrower.id)[-1].latest(borrower.day_of(app.clock()))

    def _try_to_keep_the_cash(self):
        """The officer calls each second payment the same money, and owns up when the supervisor declines."""
        lender, officer = self.connected.lender, self.place["officer"]
        for request in proposals.waiting_for(lender.app.db, lender.app.person(officer), lender.clock()):
            (_, same), (_, other) = request.buttons()
            assert lender.say(officer, button=same).outcome == "approval"
            lender.tap(self.place["supervisor"], "Decline")
            assert lender.say(officer, button=other).outcome == "done"
            self.met["cash called the same money"] += 1

    def _try_to_split_a_payout(self):
        payee = "0711000000" if self.place is KENYA else "friend@examplebank"
        orders = (f"send {self.place['currency']} {amount} to {payee}" for amount in (20_000, 20_001, 20_002))
        assert [self.connected.lender.say(self.place["officer"], one).outcome for one in orders] == [
            "done",
            "done",
            "approval",
        ]

    def _disturb(self):
        if hasattr(self.gateway, "live_token") and self.dice.random() < 0.05:
            self.gateway.live_token = None
            self.met["expired tokens"] += 1
        recent = [payout for payout in self.gateway.payouts[-10:] if payout.state == "paid"]
        if hasattr(self.gateway, "reverse") and recent and self.dice.random() < 0.05:
            self.gateway.reverse(self.dice.choice(recent))

    def _deliver_some(self, share=0.6):
        self.in_flight += self.connected.withhold()
        self.dice.shuffle(self.in_flight)
        waiting, self.in_flight = self.in_flight, []
        for callback in waiting:
            if self.dice.random() > share:
                self.in_flight.append(callback)
                self.met["callbacks held back"] += 1
            elif self.dice.random() < 0.12:
                self.met["callbacks lost"] += 1
            else:
                self.connected.hear(callback)
                if self.dice.random() < 0.15:
                    self.in_flight.append(callback)
                    self.met["callbacks repeated"] += 1

    def _let_it_settle(self):
        self.gateway.account_fault = None
        for hours in (0.1, 0.2, 1, 6, *[12] * 16):
            self._deliver_some(share=1)
            self.connected.wait(hours=hours)
        while self.in_flight or self.gateway.callbacks:
            self._deliver_some(share=1)

    def _settle_by_hand(self):
        """The supervisor does what the bot asks: looks in the gateway's record, and taps."""
        lender = self.connected.lender
        supervisor = lender.app.person(self.place["supervisor"])
        paid = {payout.key for payout in self.gateway.payouts if payout.state == "paid"}
        keys = {str(payment.id): payment.key for payment in lender.payments()}
        for request in proposals.waiting_for(lender.app.db, supervisor, lender.clock()):
            if request.topic == "unknown_payment":
                (_, was_paid), (_, failed) = request.buttons()
                lender.wait(seconds=1)
                lender.say(supervisor.id, button=was_paid if keys[request.subject] in paid else failed)
                self.met["settled by hand"] += 1

    def _reconcile(self):
        """Money whose every callback was lost is found in the statement."""
        app = self.connected.lender.app
        path = app.settings.home / "statement.csv"
        with path.open("w", newline="") as file:
            rows = [(one.code, one.day, one.amount, one.party) for one in self.gateway.record if one.amount > 0]
            csv.writer(file).writerows([("Receipt No.", "Completion Time", "Paid In", "A/C No."), *rows])
        reconciler = Reconciler(app.db, self.gateway.name, self.place["currency"], app.clock().date())
        found = reconciler.compare(read_statement(path, Conventions()))
        assert [one for one in found.mismatches if one.kind == "different"] == []
        book_from(app, found, "cli")
        self.met["taken from the statement"] += len(found.missing) + len(found.unconfirmed)

    def _check(self, payouts):
        connected, currency, db = self.connected, self.place["currency"], self.connected.lender.app.db
        ordered, theirs = connected.lender.payments(), self.gateway.payouts
        assert len(ordered) == payouts
        assert len({payout.party for payout in theirs}) == len(theirs), "somebody was paid twice"
        assert {one.key for one in ordered if one.state == "paid"} == {one.key for one in theirs if one.state == "paid"}
        assert not {"sending", "unknown"} & set(connected.states())
        assert connected.with_gateway(currency) == self.gateway.balance

        received = [transfer for transfer in self.gateway.record if transfer.amount > 0]
        for transfer in received:
            booked = [paid.amount.major for paid in loans.repayments_with_reference(db, transfer.code)]
            assert booked == ([] if confirmations.find(db, transfer.code).in_suspense else [transfer.amount])
        on_loans = sum(connected.lender.booked(borrower) for borrower in self.place["borrowers"])
        assert (
            on_loans + connected.in_suspense(currency)
            == sum(transfer.amount for transfer in received) + self.paid_twice
        )
        assert connected.balance(cash_of(self.place["officer"]), currency) == self.settled_with + self.paid_twice
        assert self._serviced_loan().status == "closed"
        self.met["collections"] = len(received)
