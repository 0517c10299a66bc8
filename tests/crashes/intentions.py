"""What people mean to happen. It is the independent model: it knows nothing of how the bot works."""

from collections import Counter
from dataclasses import dataclass

from sqlalchemy import select

from ledger.store.schema.book import loans, repayments
from tests.crashes import book

NO_LIMITS = 10**9
SETTINGS = {
    "payments": {"gateway": "sandbox", "payers": "officers", "approve_new_payees": False, "most_a_day": NO_LIMITS},
    "cards": {"payment_from": 1},
    "worker": {"messages_a_minute": NO_LIMITS},
}


@dataclass(frozen=True)
class Wish:
    """No two have the same party and sum, so each can be found in the book."""

    kind: str
    sender: str
    party: str  # a borrower or a payee
    amount: int
    goes_through: bool = True

    @property
    def text(self):
        if self.kind == "payment":
            return f"send {self.amount} to {self.party}"
        return f"{self.party} paid {self.amount}" + (f" or {self.amount + 5000}" if self.kind == "question" else "")

    def choice(self, buttons):
        """The data of the button that the sender wants, among these labels."""
        return next((buttons[label] for label in self._wanted() if label in buttons), None)

    def _wanted(self):
        return f"KES {self.amount:,}", "Confirm" if self.goes_through else "Cancel"


class Wishes:
    def __init__(self, chance, loans_count, officers):
        self._chance, self._loans, self._officers = chance, loans_count, officers
        self._made_for = Counter()
        self.all = []

    def make(self, kinds=("note", "note", "note", "question", "card", "payment", "callback")):
        chance, kind = self._chance, self._chance.choice(kinds)
        party = (
            f"+254700000{chance.randrange(1000):03}"
            if kind == "payment"
            else book.borrower(chance.randrange(self._loans))
        )
        self._made_for[party] += 1
        amount = self._made_for[party] + (10_000 if kind == "card" else 100)
        goes_through = kind not in ("card", "payment") or chance.random() < 0.8
        self.all.append(Wish(kind, book.officer(chance.randrange(self._officers)), party, amount, goes_through))
        return self.all[-1]

    def reckon(self, db, paid_out, with_a_supervisor=()):
        """A payment whose fate nobody can know is not lost while it waits for a supervisor."""
        standing = select(loans.c.borrower, repayments.c.amount).join(loans).where(repayments.c.reversed_at.is_(None))
        happened = Counter((party, minor // 100) for party, minor in db.execute(standing)) + Counter(paid_out)
        meant = Counter((wish.party, wish.amount) for wish in self.all if wish.goes_through)
        return {"lost": (meant - happened - Counter(with_a_supervisor)).total(), "doubled": (happened - meant).total()}
