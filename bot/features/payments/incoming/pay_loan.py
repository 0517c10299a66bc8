"""A borrower wants to pay their own loan now."""

from collections.abc import Iterator, Sequence

from bot.actions.base import Action
from bot.core.unit_of_work import UnitOfWork
from bot.features.payments.incoming import payment_requests
from config.replies import Phrase, say
from graphs import checks
from graphs.context import TurnContext
from graphs.findings import Finding, Missing
from ledger.confirmations import Prompt
from ledger.drafts import Draft
from ledger.money import Money
from ledger.people import BORROWERS
from ledger.store.gateways import prompts


def sum_is_known(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """A loan that was written off has no instalment to go by, and is not paid."""
    if draft.loan is not None and checks.is_unsaid(draft, "amount") and ctx.position(ctx.loan(draft)).is_written_off:
        yield Missing("amount", say("ask.amount"))


class PayLoan(Action):
    type = "pay_loan"
    roles = BORROWERS
    moves_money = True
    safe_if_forged = True
    checks = (
        checks.borrower_is_theirs,
        checks.loan_is_chosen,
        checks.amount_is_money,
        checks.needs(),
        sum_is_known,
        checks.currency_is_the_branchs,
    )

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        return [say("payment.pay_loan_card", amount=_sum_to_pay(draft, ctx))]

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        borrower, amount = ctx.sender, _sum_to_pay(draft, ctx)
        collector = payment_requests.collector_for(ctx.settings, borrower, amount)
        if not amount:
            uow.tell(borrower, say("status.closed"))
        elif collector is None:
            payment_requests.give_details(uow, borrower, amount)
        elif prompts.is_open(ctx.db, borrower.id, amount, uow.now - payment_requests.ASK_AFTER):
            uow.tell(borrower, say("payment.prompt_open", amount=amount))
        else:
            payment_requests.begin(uow, Prompt(collector.name, borrower.id, ctx.loan(draft).id, amount, uow.now))
            asking = "payment.asking_for_a_pin" if collector.asks_for_a_pin else "payment.making_a_link"
            uow.tell(borrower, say(asking, amount=amount, phone=borrower.phone))


def _sum_to_pay(draft: Draft, ctx: TurnContext) -> Money:
    if draft.amount:
        return payment_requests.payable(draft.money)
    position = ctx.position(ctx.loan(draft))
    upcoming = position.money(position.next_instalment.total if position.next_instalment else 0)
    return payment_requests.payable(position.due_now or upcoming)


ACTIONS = (PayLoan,)
