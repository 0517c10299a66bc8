"""The two buttons under a posting that Fineract refused."""

from collections.abc import Iterator
from dataclasses import replace

from bot.actions.base import Action
from bot.core.unit_of_work import UnitOfWork
from bot.features.fineract import links
from bot.features.repayments import booking
from bot.features.repayments.standing import standing
from config.replies import say
from graphs.catalogue.arguments import Arguments, Borrower
from graphs.context import TurnContext
from graphs.findings import Refused
from ledger.drafts import Draft
from ledger.people import SUPERVISORS
from ledger.store.fineract import receipts
from ledger.store.fineract.receipts import Link
from ledger.store.lending import loans


class RefusedPosting(Arguments):
    borrower: Borrower
    receipt: int = 0


def _link(draft: Draft, ctx: TurnContext) -> Link:
    link = receipts.find(ctx.db, RefusedPosting.of(draft).receipt)
    assert link is not None, "the rules have not been checked"
    return link


def is_still_refused(draft: Draft, ctx: TurnContext) -> Iterator[Refused]:
    link = receipts.find(ctx.db, RefusedPosting.of(draft).receipt)
    if link is None or link.refusal is None:
        yield Refused(say("fineract.dealt_with", number=RefusedPosting.of(draft).receipt))


class _Remedy(Action):
    arguments = RefusedPosting
    roles = SUPERVISORS
    rules = (is_still_refused,)


class SendAgain(_Remedy):
    type = links.SEND_AGAIN

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        link = _link(draft, ctx)
        links.send_again(uow, link)
        uow.tell(ctx.sender, say("fineract.sending_again", number=link.receipt))


class FollowFineract(_Remedy):
    """A refused repayment is reversed here, and a repayment whose reversal was refused is booked again."""

    type = links.FOLLOW

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        link, borrower = _link(draft, ctx), ctx.borrower(draft)
        loan = loans.get(uow.conn, link.loan)
        paid = links.receipt_in(loan, link)
        links.clear_refusal(uow, link)
        values = {"amount": paid.amount, "borrower": borrower, "day": paid.on}
        if paid.stands:
            loan = booking.reverse(uow, borrower, loan, paid, ctx.sender.id)
            done = say("repayment.reversed", **values, number=paid.id)
        else:
            is_free = paid.reference and not loans.repayments_with_reference(uow.conn, paid.reference)
            again = replace(paid, id=0, booked_at=uow.now, reversed_by=None, reversed_at=None)
            loan = booking.book(uow, borrower, loan, again if is_free else replace(again, reference=None))
            receipts.change(uow.conn, link, receipt=loan.repayments[-1].id)
            done = say("fineract.booked_again", **values, number=loan.repayments[-1].id)
        uow.tell(ctx.sender, done, *standing(ctx.position(loan)))


ACTIONS = (SendAgain, FollowFineract)
