"""A supervisor has looked at the gateway's statement, and says how an unknown payment ended."""

from collections.abc import Iterator, Sequence

from bot.actions.base import Action
from bot.clerk import Clerk
from bot.gateways.base import Word
from bot.money import settling
from config.commands import heard
from config.replies import Phrase, say
from graphs.desk import Desk
from graphs.findings import Caution, Finding, Refused
from graphs.reading.note import Note
from ledger.drafts import Draft
from ledger.payments import Payment
from ledger.people import SUPERVISORS
from ledger.store import payments, people
from ledger.store.database import Conflict


def payment_is_unknown(draft: Draft, desk: Desk) -> Iterator[Finding]:
    payment, sender = _payment(draft, desk), desk.sender
    if payment is None or not sender.works_in(payment.branch):
        yield Refused(say("payment.not_unknown", number=draft.details["payment"]))
    elif payment.sender == sender.id and people.supervisors(desk.db, payment.branch, but=[sender.id]):
        yield Refused(say("payment.not_your_own"))
    else:
        yield Caution("settlement")


def _payment(draft: Draft, desk: Desk) -> Payment | None:
    return next((one for one in payments.unknown(desk.db) if str(one.id) == draft.details["payment"]), None)


class SettlePayment(Action):
    type = settling.SETTLE
    roles = SUPERVISORS
    moves_money = True
    before_answers = True
    rules = (payment_is_unknown,)

    def hear(self, note: Note, desk: Desk) -> Sequence[Draft]:
        for state in ("paid", "failed"):
            slots = heard(f"payment.settle_{state}", note.text)
            if slots and slots["number"].isdecimal():
                code = slots.get("code", "").upper() or None
                return [Draft(type=self.type, reference=code, details={"payment": slots["number"], "state": state})]
        return []

    def correct(self, note: Note, drafts: tuple[Draft, ...]) -> None:
        return None

    def describe(self, draft: Draft, desk: Desk) -> Sequence[Phrase]:
        payment = _payment(draft, desk)
        assert payment is not None
        state = say(f"payment.state_{draft.details['state']}")
        return [say("payment.settle_card", **settling.values_of(payment), state=state)]

    def perform(self, draft: Draft, desk: Desk, clerk: Clerk) -> None:
        payment = settling.hold(clerk, int(draft.details["payment"]))
        if payment.state != "unknown":
            raise Conflict(f"payment {payment.id} was settled meanwhile")
        word = Word("paid" if draft.details["state"] == "paid" else "failed", draft.reference)
        settling.settle(clerk, payment, word, by=desk.sender.id)
        state = say(f"payment.state_{word.state}")
        for person in dict.fromkeys((desk.sender, people.get(clerk.conn, payment.sender))):
            clerk.tell(person, say("payment.settled_by_hand", number=payment.id, who=desk.sender, state=state))


ACTIONS = (SettlePayment,)
