"""An officer received money that closes a loan early, or that changes its remaining instalments."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import regex

from bot.actions.base import Action
from bot.actions.command import always_a_card
from bot.core.unit_of_work import UnitOfWork
from bot.features.loans import adjusting, key_facts
from bot.features.loans.loan_checks import RUNNING_LOAN
from bot.features.loans.terms_parser import any_of
from bot.features.repayments.closing import SETTLE, closing_words_are_understood
from bot.features.repayments.record import RecordRepayment, RepaymentArguments, more_than_is_owed, repayment_of
from config.commands.words import mentions
from config.replies import Phrase, say, verbatim
from graphs import checks
from graphs.catalogue.arguments import Sum
from graphs.catalogue.request import Request
from graphs.context import TurnContext
from graphs.findings import Caution, Choice, Filled, Finding, Missing, Refused
from graphs.reading.note import Note
from ledger.drafts import Draft
from ledger.loan import Adjustment, Loan
from ledger.people import STAFF
from ledger.position import Position
from ledger.proposals import Question
from ledger.settlement import rebate, to_settle
from ledger.store.lending import loans

PREPAYMENT_PURPOSES = ("shorter_term", "lower_instalment")


class SettlementArguments(RepaymentArguments):
    amount: Sum = None
    sum_was_asked: bool = False


def _when_paid(draft: Draft, ctx: TurnContext) -> Position:
    return ctx.loan(draft).position(draft.date or ctx.today)


def _with_it_booked(draft: Draft, ctx: TurnContext) -> Loan:
    loan = ctx.loan(draft)
    return replace(loan, repayments=(*loan.repayments, repayment_of(draft, ctx)))


def sum_is_given(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """As "she paid it all" may mean only what was due, the quote is offered and never assumed."""
    details = {**draft.details, "purpose": "settlement"}
    if draft.loan is not None and checks.is_unsaid(draft, "amount") and (quote := to_settle(_when_paid(draft, ctx))):
        details["sum_was_asked"] = "yes"
        question = say("servicing.ask_sum", borrower=ctx.borrower(draft), quote=quote)
        yield Missing("amount", question, (Choice(verbatim(quote), {"amount": quote.major}),))
    yield Filled({"details": details})


def sum_is_the_quote(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """Money that was received is booked whatever it comes to. The card says what it will not do."""
    quote, after = to_settle(_when_paid(draft, ctx)), _with_it_booked(draft, ctx).latest()
    if draft.money < quote:
        yield Caution(f"short of {quote}", say("servicing.falls_short", quote=quote, short=quote - draft.money))
    elif (over := after.money(after.split.overpaid)).major >= 1:  # less is the quote, rounded up
        yield Caution(f"over by {over}", say("servicing.too_much", quote=draft.money - over, over=over))


def _as_it_turned_out(draft: Draft, ctx: TurnContext) -> Draft:
    """A complete draft has no sum only where advances cover the quote. An answer below it is a plain repayment."""
    if draft.amount is None:
        return draft.settled(type=CloseLoan.type, details={})
    if SettlementArguments.of(draft).sum_was_asked and draft.money < to_settle(_when_paid(draft, ctx)):
        return draft.settled(type=RecordRepayment.type, details={})
    return draft


class SettleLoan(RecordRepayment):
    type = SETTLE
    description = "A borrower paid to close the whole loan early"
    arguments = SettlementArguments
    belongs_to_core = True
    has_a_grammar = False
    checks = (
        *RUNNING_LOAN,
        checks.amount_is_money,
        checks.needs("borrower"),
        checks.paid_on_a_past_day,
        sum_is_given,
        closing_words_are_understood,
        checks.currency_is_the_branchs,
    )
    rules = (
        *(rule for rule in RecordRepayment.rules if rule is not more_than_is_owed),
        sum_is_the_quote,
        always_a_card,
    )

    def rework(self, drafts: tuple[Draft, ...], ctx: TurnContext) -> tuple[Draft, ...]:
        return tuple(_as_it_turned_out(draft, ctx) if draft.type == self.type else draft for draft in drafts)

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        position = _when_paid(draft, ctx)
        closes = [say("servicing.closes", rebate=rebate(position))] if draft.money >= to_settle(position) else []
        return [*super().describe(draft, ctx), *closes]


def advances_cover_the_quote(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    if quote := to_settle(_when_paid(draft, ctx)):
        yield Refused(say("status.to_clear", amount=quote))


class CloseLoan(Action):
    type = "close_loan"
    roles = STAFF
    belongs_to_core = True
    moves_money = True
    checks = RUNNING_LOAN
    rules = (advances_cover_the_quote, always_a_card)

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        dropped = rebate(_when_paid(draft, ctx))
        return [say("servicing.closing_card", borrower=ctx.borrower(draft)), say("servicing.closes", rebate=dropped)]

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> Draft:
        borrower, change = ctx.borrower(draft), Adjustment("settlement", _when_paid(draft, ctx).day)
        loan = adjusting.adjust(uow, ctx.loan(draft), change, draft.quote, ctx.sender)
        adjusting.announce(uow, ctx.sender, borrower, loan, say("servicing.closed", borrower=borrower))
        return adjusting.undoing(loan)


def purpose_is_chosen(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """A sum that covers the quote closes the loan, and on a flat loan there is nothing to choose."""
    if draft.loan is None or draft.amount is None:
        return
    if draft.amount >= to_settle(_when_paid(draft, ctx)).major:
        yield Filled({"details": {**draft.details, "purpose": "settlement"}})
    elif ctx.loan(draft).terms.interest_method == "flat":
        yield Filled({"details": {**draft.details, "purpose": "instalments"}})
    elif "purpose" not in draft.details:
        choices = (
            Choice(say(f"servicing.{purpose}"), {"details": {**draft.details, "purpose": purpose}})
            for purpose in (*PREPAYMENT_PURPOSES, "instalments")
        )
        yield Missing("purpose", say("servicing.ask_prepayment"), tuple(choices))


def schedule_changes(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    loan = ctx.loan(draft)
    if loan.terms.interest_method == "flat":
        yield Caution("flat loan", say("servicing.flat_loan"))
    elif (
        RepaymentArguments.of(draft).purpose in PREPAYMENT_PURPOSES
        and _with_it_booked(draft, ctx).instalments == loan.instalments
    ):
        yield Caution("nothing over", say("servicing.nothing_over"))


def _purposes_in(text: str) -> list[str]:
    """In "keep the term, lower the EMI", what is kept is not what changes."""
    terms = any_of(*(f"terms.{purpose}" for purpose in PREPAYMENT_PURPOSES))
    text = regex.sub(rf"(?i){any_of('terms.kept')}(?:\s+\w+)??\s+{terms}|{terms}\s+{any_of('terms.kept')}", "", text)
    return [purpose for purpose in PREPAYMENT_PURPOSES if mentions(f"terms.{purpose}", text)]


class PrepayLoan(RecordRepayment):
    type = "prepay_loan"
    description = "A borrower paid a lump sum, to shorten the term or to lower the instalment"
    belongs_to_core = True
    has_a_grammar = False
    checks = (
        *RUNNING_LOAN,
        checks.amount_is_money,
        checks.needs("borrower", "amount"),
        checks.currency_is_the_branchs,
        checks.paid_on_a_past_day,
        purpose_is_chosen,
    )
    rules = (*RecordRepayment.rules, schedule_changes, always_a_card)

    def drafts_for(self, request: Request) -> Sequence[Draft]:
        return [_with_purpose(draft, request.text) or draft for draft in super().drafts_for(request)]

    def answer(self, note: Note, drafts: tuple[Draft, ...], question: Question) -> tuple[Draft, ...] | None:
        if question.field != "purpose":
            return super().answer(note, drafts, question)
        chosen = None if note.sums else _with_purpose(drafts[question.index], note.text)
        return (*drafts[: question.index], chosen, *drafts[question.index + 1 :]) if chosen else None

    def rework(self, drafts: tuple[Draft, ...], ctx: TurnContext) -> tuple[Draft, ...]:
        return tuple(
            draft.settled(type=SETTLE)
            if draft.details.get("purpose") == "settlement" and draft.type == self.type
            else draft
            for draft in drafts
        )

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        lines = list(super().describe(draft, ctx))
        if (purpose := RepaymentArguments.of(draft).purpose) in PREPAYMENT_PURPOSES:
            lines += [say(f"servicing.{purpose}"), *key_facts.what_is_left(ctx.position(_with_it_booked(draft, ctx)))]
        return lines

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> Draft:
        before, undo = ctx.loan(draft), super().perform(draft, ctx, uow)
        if (loan := loans.get(uow.conn, before.id)).instalments != before.instalments:
            adjusting.send_schedule(uow, ctx.sender, ctx.borrower(draft), loan)
        return undo


def _with_purpose(draft: Draft, text: str) -> Draft | None:
    purposes = _purposes_in(text)
    return draft.with_details(purpose=purposes[0]) if len(purposes) == 1 else None


ACTIONS = (SettleLoan, CloseLoan, PrepayLoan)
