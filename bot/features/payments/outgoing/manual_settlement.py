"""A supervisor has looked at the gateway's statement, and says how an unknown payment ended."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Literal

from bot.actions.base import Action, Lock
from bot.core.unit_of_work import UnitOfWork
from bot.features.payments.outgoing import payout_states
from bot.gateways.base import Status
from config.replies import Phrase, say
from graphs.catalogue.arguments import Arguments, Code, Number, Variant
from graphs.catalogue.request import Request
from graphs.context import TurnContext
from graphs.findings import Caution, Finding, Refused
from graphs.reading.note import Note
from ledger.drafts import Draft
from ledger.payments import Payment
from ledger.people import SUPERVISORS
from ledger.store.gateways import payments
from ledger.store.identity import people


class SettlementArguments(Arguments):
    payment: Number
    state: Annotated[Literal["paid", "failed"], Variant]
    reference: Code = None


def payment_is_unknown(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    payment, sender = _payment(draft, ctx), ctx.sender
    if payment is None or not sender.works_in(payment.branch):
        yield Refused(say("payment.not_unknown", number=SettlementArguments.of(draft).payment))
    elif payment.sender == sender.id and people.supervisors(ctx.db, payment.branch, but=[sender.id]):
        yield Refused(say("payment.not_your_own"))
    else:
        yield Caution("settlement")


def _payment(draft: Draft, ctx: TurnContext) -> Payment | None:
    return next((one for one in payments.unknown(ctx.db) if str(one.id) == SettlementArguments.of(draft).payment), None)


class SettlePayment(Action):
    type = payout_states.SETTLE
    description = "Say how a payment whose outcome is unknown ended, by its number"
    arguments = SettlementArguments
    roles = SUPERVISORS
    moves_money = True
    before_answers = True
    rules = (payment_is_unknown,)

    def drafts_for(self, request: Request) -> Sequence[Draft]:
        """A gateway's code may have any form, so it is the last word of the command."""
        (draft,) = super().drafts_for(request)
        last = request.text.split()[-1].upper().strip(".")
        is_a_code = any(map(str.isdigit, last)) and last != draft.details.get("payment") and request.variant == "paid"
        return [draft.settled(reference=last) if is_a_code and not draft.reference else draft]

    def correct(self, note: Note, drafts: tuple[Draft, ...]) -> None:
        return None

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        payment = _payment(draft, ctx)
        assert payment is not None
        state = say(f"payment.state_{SettlementArguments.of(draft).state}")
        return [say("payment.settle_card", **payout_states.values_of(payment), state=state)]

    def locks(self, draft: Draft, ctx: TurnContext) -> Iterator[Lock]:
        """A payment changes only under its sender's lock."""
        yield Lock("person", payments.get(ctx.db, int(SettlementArguments.of(draft).payment)).sender)

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        payment = payments.get(uow.conn, int(SettlementArguments.of(draft).payment))
        status = Status(SettlementArguments.of(draft).state, draft.reference)
        payout_states.settle(uow, payment, status, by=ctx.sender.id)
        state = say(f"payment.state_{status.state}")
        for person in dict.fromkeys((ctx.sender, people.get(uow.conn, payment.sender))):
            uow.tell(person, say("payment.settled_by_hand", number=payment.id, who=ctx.sender, state=state))


ACTIONS = (SettlePayment,)
