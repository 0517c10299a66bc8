"""Paying a third party. Staff spend the lender's money; a borrower gets checked details to pay from their own app."""

import math
import re
from collections.abc import Iterator, Sequence
from datetime import timedelta
from decimal import Decimal

from bot.actions.base import Action
from bot.core.unit_of_work import UnitOfWork
from bot.features.payments.incoming.payment_requests import qr_picture
from bot.features.payments.outgoing import payouts
from bot.features.payments.outgoing.payout_states import payee_of, sandbox_notice
from bot.gateways import GATEWAYS
from bot.gateways.base import unset
from bot.gateways.daraja import LONGEST_PAYBILL_ACCOUNT
from config.replies import Phrase, say, verbatim
from config.settings import Settings
from graphs import checks
from graphs.catalogue.arguments import Arguments, Payee, Sum
from graphs.context import TurnContext
from graphs.findings import Caution, Choice, Filled, Finding, Mended, Missing, NeedsApproval, Refused
from graphs.reading.entities.qr import upi_link
from graphs.reading.note import Note
from ledger.drafts import Draft
from ledger.money import Money
from ledger.payments import Payment
from ledger.proposals import Question
from ledger.store.gateways import payments

A_DAY = timedelta(hours=24)
ORDER_LIFETIME = timedelta(hours=1)
DUPLICATE_WITHIN = timedelta(days=2)

_ACCOUNT = re.compile(r"(?:(?:account|acc|akaunti)\.?(?: no\.?| number)?:? )?([\w#/-]+)", re.IGNORECASE)


class PaymentArguments(Arguments):
    amount: Sum
    target: Payee
    account: str | None = None  # at a paybill
    purpose: str = ""


def sender_may_pay(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    sender, settings = ctx.sender, ctx.settings.payments
    if not sender.is_staff:
        return
    if not (sender.can_pay or settings.payers == "officers"):
        yield Refused(say("payment.no_right"))
    elif settings.gateway_of(sender.branch) is None:
        yield Refused(say("payment.no_gateway"))


def method_is_known(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    if draft.target and checks.is_unsaid(draft, "method"):
        yield Missing("target", say("ask.target"))


def paybill_has_an_account(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """An account that was cut to fit could be somebody else's."""
    if draft.method == "paybill" and not 0 < len(draft.details.get("account", "")) <= LONGEST_PAYBILL_ACCOUNT:
        yield Missing("account", say("payment.which_account", paybill=draft.target, most=LONGEST_PAYBILL_ACCOUNT))


def cents_can_be_sent(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    reach = GATEWAYS[_gateway(ctx)].reach if ctx.sender.is_staff else None
    if reach and reach.whole_units and draft.currency == reach.currency and draft.amount and draft.amount % 1:
        wholes = filter(None, (math.floor(draft.amount), math.ceil(draft.amount)))
        choices = (Choice(verbatim(Money.of(whole, reach.currency)), {"amount": Decimal(whole)}) for whole in wholes)
        yield Missing("amount", say("payment.whole_shillings", amount=draft.money), tuple(choices))


def gateway_can_pay(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    order = (str(draft.method), str(draft.target), draft.money)
    if ctx.sender.is_staff and (objection := gateway_objection(ctx.settings, ctx.sender.branch, *order)):
        yield Refused(objection)


def upi_takes_rupees(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    if (draft.link or "").lower().startswith("upi:") and draft.currency != "INR":
        yield Refused(say("payment.upi_takes_rupees", amount=draft.money))


def gateway_objection(settings: Settings, branch: str, method: str, payee: str, amount: Money) -> Phrase | None:
    """Why the branch's gateway cannot make this payout."""
    name = settings.payments.gateway_of(branch)
    if name is None:
        return say("payment.no_gateway")
    gateway = GATEWAYS[name]
    if lacking := unset(settings, gateway.needs_to_pay):
        return say("payment.not_set_up", gateway=gateway.title, settings=", ".join(lacking))
    if (reach := gateway.reach) is None:
        return None
    is_abroad = method == "mobile" and not payee.startswith(reach.dialling_code)
    if amount.currency != reach.currency or method not in reach.methods or is_abroad:
        return say("payment.out_of_reach", gateway=gateway.title, amount=amount, payee=payee)
    least, most = Money.of(reach.least, reach.currency), Money.of(reach.most, reach.currency)
    if not least <= amount <= most:
        return say("payment.out_of_range", gateway=gateway.title, least=least, most=most)
    return say("payment.no_cents", amount=amount) if reach.whole_units and amount.major % 1 else None


def address_becomes_a_link(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    if draft.method == "qr_code" and draft.target and draft.amount:
        link = upi_link(draft.target, draft.amount, draft.link)
        if link != draft.link:
            yield Mended({"link": link}, "a gateway pays a upi:// link that holds the address and the sum")


def within_limits(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    if not ctx.sender.is_staff:
        return
    limits, currency = ctx.settings.payments, draft.money.currency
    if draft.money > (most := Money.of(limits.most_at_once[currency], currency)):
        yield Refused(say("payment.over_single_limit", most=most))
    committed = _spent_in_a_day(draft, ctx) + _total(_awaiting_approval(ctx), currency)
    if committed + _total(ctx.batch, currency) > (most := Money.of(limits.most_a_day[currency], currency)):
        yield Refused(say("payment.over_day_limit", most=most, used=committed))


def large_sum(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    if (_spent_in_a_day(draft, ctx) + draft.money).major >= ctx.settings.cards.payment_from[draft.money.currency]:
        yield Caution("large")


def arrived_late(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """A flag, so that it lasts through any question to the card."""
    if ctx.now - ctx.message.sent_at > ORDER_LIFETIME and ctx.message.button is None:
        yield Filled({"flags": draft.flagged("late").flags})


def likely_duplicate(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    if not ctx.sender.is_staff:
        return
    reason, values = f"duplicate {draft.target}", {"amount": draft.money, "payee": draft.target}
    orders = [(other.target, other.amount) for other in (*_awaiting_approval(ctx), *ctx.batch)]
    if payments.sent_since(ctx.db, str(draft.target), draft.money, ctx.now - DUPLICATE_WITHIN):
        yield Caution(reason, say("payment.duplicate", **values))
    elif orders.count((draft.target, draft.amount)) > 1:
        yield Caution(reason, say("payment.duplicate_waiting", **values))


def large_or_new_is_approved(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    if not ctx.sender.is_staff:
        return
    settings, currency = ctx.settings.payments, draft.money.currency
    to_this_payee = _total([other for other in ctx.batch if other.target == draft.target], currency)
    already = payments.paid_to_since(ctx.db, str(draft.target), ctx.now - A_DAY, currency)
    if already + to_this_payee >= (threshold := Money.of(settings.approval_from[currency], currency)):
        key = "payment.day_needs_approval" if already else "payment.large_needs_approval"
        yield NeedsApproval(say(key, threshold=threshold, already=already, payee=_payee(draft)))
    elif settings.approve_new_payees and not _was_paid_before(draft, ctx):
        yield NeedsApproval(say("payment.new_payee", payee=_payee(draft)))


def _awaiting_approval(ctx: TurnContext) -> list[Draft]:
    return [draft for item in ctx.open_proposals if item.kind == "approval" for draft in item.drafts]


def _was_paid_before(draft: Draft, ctx: TurnContext) -> bool:
    return payments.was_paid_before(ctx.db, str(draft.target), _gateway(ctx), PaymentArguments.of(draft).account)


def _payee(draft: Draft) -> Phrase:
    return payee_of(str(draft.target), draft.method, PaymentArguments.of(draft).account)


def _spent_in_a_day(draft: Draft, ctx: TurnContext) -> Money:
    return payments.spent_since(ctx.db, ctx.sender.id, ctx.now - A_DAY, draft.money.currency)


def _total(drafts: Sequence[Draft], currency: str) -> Money:
    return Money.total((draft.money for draft in drafts if draft.type == SendPayment.type), currency)


def _gateway(ctx: TurnContext) -> str:
    return str(ctx.settings.payments.gateway_of(ctx.sender.branch))


class SendPayment(Action):
    type = "send_payment"
    description = "An order to pay a phone number or UPI address now"
    arguments = PaymentArguments
    has_a_grammar = True
    moves_money = True
    card_lifetime = ORDER_LIFETIME
    checks = (
        sender_may_pay,
        arrived_late,
        checks.amount_is_money,
        checks.needs("target", "amount"),
        method_is_known,
        paybill_has_an_account,
        checks.currency_is_the_branchs,
        cents_can_be_sent,
        address_becomes_a_link,
    )
    rules = (within_limits, gateway_can_pay, upi_takes_rupees, large_sum, likely_duplicate, large_or_new_is_approved)

    def answer(self, note: Note, drafts: tuple[Draft, ...], question: Question) -> tuple[Draft, ...] | None:
        if question.field != "account":
            return super().answer(note, drafts, question)
        if not (typed := _ACCOUNT.fullmatch(note.text.strip())):
            return None
        # Any word can be an account, so a card shows what was taken for one.
        answered = drafts[question.index].with_details(account=typed[1]).flagged("corrected")
        return (*drafts[: question.index], answered, *drafts[question.index + 1 :])

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        if not ctx.sender.is_staff:
            return [say("payment.own_money_card", amount=draft.money, payee=_payee(draft))]
        purpose = [say("payment.purpose", purpose=said)] if (said := PaymentArguments.of(draft).purpose) else []
        return [say("payment.card", amount=draft.money, payee=_payee(draft)), *purpose, *sandbox_notice(_gateway(ctx))]

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        sender, payee = ctx.sender, str(draft.target)
        target = draft.link if draft.method == "qr_code" and draft.link else payee
        if not sender.is_staff:
            how = say("payment.pay_it_yourself", amount=draft.money, payee=_payee(draft), target=target)
            uow.tell(sender, how, file=qr_picture(target) if draft.method == "qr_code" else None)
            return
        details = dict(draft.details)
        purpose = details.pop("purpose", "")
        order = Payment(
            sender.id,
            sender.branch,
            _gateway(ctx),
            str(draft.method),
            payee,
            target,
            draft.money,
            uow.now,
            purpose,
            details,
        )
        payouts.order(uow, order)


ACTIONS = (SendPayment,)
