"""What people mean to happen. It is the independent model: it knows nothing of how the bot works."""

from collections import Counter
from dataclasses import dataclass
from math import ceil

from sqlalchemy import select

from ledger.payments import DISBURSING
from ledger.store.accounting import bankings
from ledger.store.schema.book import adjustments, loans, repayments
from ledger.store.schema.routine import deposits
from tests.crashes import book

NO_LIMITS = 10**9
SETTINGS = {
    "payments": {"gateway": "sandbox", "payers": "officers", "approve_new_payees": False, "most_a_day": NO_LIMITS},
    "cards": {"payment_from": 1},
    "worker": {"messages_a_minute": NO_LIMITS},
}
WORDS = {
    "note": "{party} paid {amount}",
    "card": "{party} paid {amount}",
    "question": "{party} paid {amount} or {more}",
    "payment": "send {amount} to {party}",
    "banking": "banked {amount}",
    "settlement": "{party} paid {amount} to close the loan",
    "top-up": "top up {party} by {amount}, cash",
    "rescheduling": "pause {party} for 2 weeks",
    "write-off reversal": "undo write-off {party}",
    "withdrawal": "withdraw {amount} from {party}'s savings",
}
# Each of these is done once, for a borrower who is set aside for it. The sum is what they name, if any.
ONCE = {"settlement": book.OWED_ON_IT, "top-up": 10_000, "rescheduling": 0, "write-off reversal": 0, "withdrawal": 400}
EVERYDAY = ("note", "note", "note", "question", "card", "payment", "callback")
PLAIN = ("note", "question", "callback")  # which have no card to cancel


@dataclass(frozen=True)
class Intention:
    """No two have the same party and sum, so each can be found in the book."""

    kind: str
    sender: str
    party: str  # a borrower, a payee or the branch
    amount: int
    goes_through: bool = True

    @property
    def text(self):
        return WORDS[self.kind].format(party=self.party, amount=self.amount, more=self.amount + 5000)

    def is_shown_in(self, text):
        has_the_sum = f" {self.amount} " in text.replace(",", "").replace("\n", " ")
        return self.party in text and (has_the_sum or self.kind in ONCE)

    def choice(self, buttons):
        """The data of the button that the sender or the supervisor wants, among these labels."""
        return next((buttons[label] for label in self._wanted() if label in buttons), None)

    def _wanted(self):
        return f"KES {self.amount:,}", "Confirm" if self.goes_through else "Cancel", "Approve"


class Intentions:
    def __init__(self, chance, db, now, loans_count, officers, most, rare_share):
        """Of about `most` intentions, `rare_share` are for a banking or for one of `ONCE`."""
        self._rare_share = rare_share
        self._set_aside = book.set_aside(db, now, list(ONCE) * ceil(most * rare_share / len(ONCE)), officers)
        self._chance, self._loans, self._officers = chance, loans_count, officers
        self._made_for = Counter()
        self.all = []

    def make(self, kinds=EVERYDAY):
        chance, rare = self._chance, ["banking", *(kind for kind in ONCE if self._set_aside[kind])]
        kind = chance.choice(rare if chance.random() < self._rare_share else kinds)
        party = self._party(kind)
        self._made_for[party] += 1
        amount = ONCE.get(kind, self._made_for[party] + (10_000 if kind == "card" else 100))
        sender = book.SUPERVISOR if kind == "banking" else book.officer(chance.randrange(self._officers))
        self.all.append(Intention(kind, sender, party, amount, kind in PLAIN or chance.random() < 0.8))
        return self.all[-1]

    def _party(self, kind):
        if kind in ONCE:
            return self._set_aside[kind].pop()
        if kind == "payment":
            return f"+254700000{self._chance.randrange(1000):03}"
        return book.BRANCH_NAME if kind == "banking" else book.borrower(self._chance.randrange(self._loans))

    def reckon(self, db, paid_out, with_a_supervisor=()):
        """A payment whose fate nobody can know is not lost while it waits for a supervisor."""
        happened = Counter(_in_the_book(db)) + Counter(paid_out)
        meant = Counter((intention.party, intention.amount) for intention in self.all if intention.goes_through)
        return {"lost": (meant - happened - Counter(with_a_supervisor)).total(), "doubled": (happened - meant).total()}


def _in_the_book(db):
    """The party and the sum of all that was done. A top-up's repayment of the old loan is part of the top-up."""
    paid, changed = repayments.c, adjustments.c
    repaid = select(loans.c.borrower, paid.amount).join(loans)
    for party, minor in db.execute(repaid.where(paid.reversed_at.is_(None), paid.account != DISBURSING.name)):
        yield party, minor // 100
    for party in db.execute(select(loans.c.borrower).where(loans.c.replaces.is_not(None))).scalars():
        yield party, ONCE["top-up"]
    is_intended = (changed.kind == "reschedule") | changed.reversed_at.is_not(None)
    for party in db.execute(select(loans.c.borrower).join(adjustments).where(is_intended)).scalars():
        yield party, 0
    taken_out = select(deposits.c.borrower, deposits.c.amount).where(deposits.c.kind == "withdrawal")
    for party, minor in db.execute(taken_out):
        yield party, minor // 100
    for banking in bankings.of_branch(db, book.BRANCH_NAME):
        yield banking.branch, int(banking.amount.major)
