"""A borrower wants to pay their own loan now."""

from collections.abc import Iterator, Sequence

from bot.actions.base import Action
from bot.core.unit_of_work import UnitOfWork
from bot.features.payments.incoming import payment_requests
from bot.features.repayments.closing import closing_words_are_understood, speaks_of_closing
from config.replies import Phrase, say
from graphs import checks
from graphs.catalogue.arguments import (
    Arguments,
    Sum,
)
from graphs.context import TurnContext
from graphs.conversation.validation import GUESSED
from graphs.findings import Finding, Missing
from ledger.confirmations import Prompt
from ledger.drafts import Draft
from ledger.money import Money
from ledger.people import BORROWERS, STAFF
from ledger.proposals import Option
from ledger.settlement import to_settle
from ledger.store.gateways import prompts


class PayArguments(Arguments):
    amount: Sum = None
    how: bool = False  # they are only told how


def sum_is_known(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """A loan that was written off has no instalment to go by, and is not paid."""
    if draft.loan is not None and checks.is_unsaid(draft, "amount") and ctx.position(ctx.loan(draft)).is_written_off:
        yield Missing("amount", say("ask.amount"))


class PayLoan(Action):
    type = "pay_loan"
    description = "A borrower wants to pay their loan now, or asks how or where to pay"
    arguments = PayArguments
    has_a_grammar = True
    menu = "pay"
    roles = BORROWERS
    moves_money = True
    safe_if_forged = True
    checks = (
        checks.borrower_is_theirs,
        checks.loan_is_chosen,
        checks.amount_is_money,
        checks.needs(),
        sum_is_known,
        closing_words_are_understood,
        checks.currency_is_the_branchs,
    )

    def rework(self, drafts: tuple[Draft, ...], ctx: TurnContext) -> tuple[Draft, ...]:
        """On a guess nobody is asked for their PIN. They are told how to pay, with a button to do it."""

        def unguessed(draft: Draft) -> Draft:
            flags = tuple(flag for flag in draft.flags if flag.kind not in GUESSED)
            is_a_guess = draft.type == self.type and draft.amount is None and flags != draft.flags
            return draft.settled(flags=flags).with_details(how="yes") if is_a_guess else draft

        return tuple(map(unguessed, drafts))

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        return [say("payment.pay_loan_card", amount=_sum_to_pay(draft, ctx))]

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        borrower, amount = ctx.sender, _sum_to_pay(draft, ctx)
        collector = payment_requests.collector_for(ctx.settings, borrower, amount)
        if not amount:
            uow.tell(borrower, say("status.closed"))
        elif collector is None:
            payment_requests.give_details(uow, borrower, amount)
        elif PayArguments.of(draft).how:
            payment_requests.give_details(uow, borrower, amount)
            at_once = Draft(type=self.type, quote=draft.quote)
            uow.tell(borrower, buttons=uow.offer(borrower, Option(label=self.label(), drafts=(at_once,))))
        elif prompts.is_open(ctx.db, borrower.id, amount, uow.now - payment_requests.ASK_AFTER):
            uow.tell(borrower, say("payment.prompt_open", amount=amount))
        else:
            payment_requests.begin(uow, Prompt(collector.name, borrower.id, ctx.loan(draft).id, amount, uow.now))
            asking = "payment.asking_for_a_pin" if collector.asks_for_a_pin else "payment.making_a_link"
            uow.tell(borrower, say(asking, amount=amount, phone=borrower.phone))


class ShowPaymentDetails(Action):
    type = "show_payment_details"
    description = "Staff ask where borrowers can pay: the paybill or the UPI address"
    roles = STAFF
    is_harmless = True
    safe_if_forged = True

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        lender, paybill, currency = ctx.settings.lender, ctx.settings.paybill, ctx.sender.country.currency
        if paybill and currency == "KES":
            uow.tell(ctx.sender, say("status.our_paybill", paybill=paybill))
        elif lender.upi_address and currency == "INR":
            uow.tell(ctx.sender, say("status.our_upi", address=lender.upi_address))
        else:
            uow.tell(ctx.sender, say("status.only_cash"))


def _sum_to_pay(draft: Draft, ctx: TurnContext) -> Money:
    if draft.amount:
        return payment_requests.payable(draft.money)
    position = ctx.position(ctx.loan(draft))
    if speaks_of_closing(draft) and (quote := to_settle(position)):
        return payment_requests.payable(quote)
    upcoming = position.money(position.next_instalment.total if position.next_instalment else 0)
    return payment_requests.payable(position.due_now or upcoming)


ACTIONS = (PayLoan, ShowPaymentDetails)
