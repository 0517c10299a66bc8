"""Giving a borrower back what they overpaid. It is recorded here, and handed over or sent by a person."""

from collections.abc import Iterator, Sequence
from typing import Literal, get_args

from bot.actions.command import CommandAction, always_a_card
from bot.core.unit_of_work import UnitOfWork
from bot.features.loans import adjusting
from bot.features.loans.loan_checks import a_supervisor_decides
from bot.features.repayments.standing import standing
from config.commands.words import mentions
from config.replies import Phrase, say
from graphs import checks
from graphs.catalogue.arguments import Arguments, Borrower, Sum
from graphs.catalogue.request import Request
from graphs.context import TurnContext
from graphs.findings import Filled, Finding, Refused
from ledger.drafts import Draft
from ledger.journal import BANK, BRANCH, gateway
from ledger.loan import Account, Adjustment, Loan
from ledger.money import Money
from ledger.people import STAFF
from ledger.store.lending import loans

Way = Literal["cash", "bank", "phone"]


class RefundArguments(Arguments):
    borrower: Borrower
    amount: Sum = None
    way: Way = "cash"


def _overpaid(loan: Loan) -> Money:
    return Money(loan.latest().split.overpaid, loan.currency)


def loan_was_overpaid(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """Of all the borrower's loans, since an overpaid one has ended and they may have a newer. The oldest is first."""
    if (borrower := checks.known_borrower(draft, ctx)) is None:
        return
    theirs = (loan for loan in loans.of_borrower(ctx.db, borrower.id) if draft.loan in (None, loan.id))
    if overpaid := next(filter(_overpaid, theirs), None):
        yield Filled({"loan": overpaid.id})
    else:
        yield Refused(say("refund.nothing_overpaid", borrower=borrower))


def sum_was_overpaid(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """With no sum named, it is all of it."""
    if draft.loan is None or not (most := _overpaid(ctx.loan(draft))):
        return
    if checks.is_unsaid(draft, "amount"):
        yield Filled({"amount": most.major})
    elif draft.amount and draft.amount > most.major:
        yield Refused(say("refund.too_much", borrower=ctx.borrower(draft), most=most))


def _source(draft: Draft, ctx: TurnContext) -> Account:
    way, own_gateway = RefundArguments.of(draft).way, ctx.settings.payments.gateway_of(ctx.loan(draft).branch)
    if way == "phone" and own_gateway:
        return gateway(own_gateway)
    return BRANCH if way == "cash" else BANK


def _values(draft: Draft, ctx: TurnContext) -> dict[str, object]:
    return {"amount": draft.money, "borrower": ctx.borrower(draft), "who": ctx.sender}


class RefundOverpayment(CommandAction):
    type = "refund_overpayment"
    description = "Give a borrower back what they overpaid"
    arguments = RefundArguments
    roles = STAFF
    belongs_to_core = True
    moves_money = True
    checks = (
        checks.borrower_is_theirs,
        loan_was_overpaid,
        checks.amount_is_money,
        checks.needs("borrower"),
        sum_was_overpaid,
        checks.currency_is_the_branchs,
    )
    rules = (always_a_card, a_supervisor_decides)

    def drafts_for(self, request: Request) -> Sequence[Draft]:
        (draft,) = super().drafts_for(request)
        way = next((way for way in get_args(Way) if mentions(f"refund.{way}", request.text)), None)
        return [draft.with_details(way=way) if way else draft]

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        way = say(f"refund.by_{RefundArguments.of(draft).way}")
        card = say("refund.card", **_values(draft, ctx), way=way, overpaid=_overpaid(ctx.loan(draft)))
        return [card, say("refund.not_sent")]

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> Draft:
        borrower, loan, way = ctx.borrower(draft), ctx.loan(draft), RefundArguments.of(draft).way
        change = Adjustment("refund", ctx.position(loan).day, draft.money.minor)
        loan = adjusting.adjust(uow, loan, change, way, ctx.sender, _source(draft, ctx))
        done = say("refund.done", **_values(draft, ctx), way=say(f"refund.by_{way}"))
        uow.tell(ctx.sender, done, *standing(ctx.position(loan)))
        uow.tell(borrower, done, say("refund.if_not_received"), purpose="receipt")
        return adjusting.undoing(loan)


ACTIONS = (RefundOverpayment,)
