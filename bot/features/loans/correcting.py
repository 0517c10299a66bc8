"""Correcting a loan that has no repayments. It is cancelled, and the right one is opened on the same day."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import cast

import regex

from bot.actions.command import CommandAction, always_a_card, days_ahead
from bot.core.unit_of_work import UnitOfWork
from bot.features.loans import adjusting, key_facts, origination, proposed_terms
from bot.features.loans.cancelling import can_be_taken_back, sent_to_the_phone, the_unpaid_loan_is_meant, top_up_of
from bot.features.loans.loan_checks import a_second_person_agrees
from bot.features.loans.product_checks import (
    as_details,
    completed,
    product_objections,
    schedule_objections,
    terms_are_given,
)
from bot.features.loans.proposed_terms import CHARGE_SETTINGS, Details, StatedTerms
from bot.features.loans.terms_parser import any_of, in_figures, terms_in
from config.commands.words import mentions
from config.replies import Phrase, say
from graphs import checks, reading
from graphs.catalogue import arguments
from graphs.catalogue.arguments import Borrower, Sum
from graphs.catalogue.request import Request
from graphs.context import TurnContext
from graphs.findings import Filled, Finding, Missing, Refused
from graphs.reading.note import Note
from ledger.drafts import Draft
from ledger.loan import Adjustment
from ledger.money import Money, rounded
from ledger.people import STAFF
from ledger.products import priced
from ledger.proposals import Question
from ledger.schedule import Charges, Frequency, InterestMethod, Terms
from ledger.store.lending import disbursements, loan_events, loans
from ledger.store.lending.loan_events import NewLoan

_CONTRAST = regex.compile(f"({any_of('terms.instead_of')})", regex.I)
_TERMS = ("rate", "interest", "frequency", "instalments")


class CorrectionArguments(StatedTerms):
    borrower: Borrower
    amount: Sum = None
    words: str = ""  # the message, which gives the other terms
    back_to: int | None = None  # on an Undo button: the loan whose terms are restored


def _with_words(draft: Draft, note: Note) -> tuple[Draft, Note]:
    """The note comes back without its terms, so that its sums are the loan's."""
    words = in_figures(note)
    rest = reading.preparse("".join(terms_in(piece)[1] for piece in _CONTRAST.split(words)), note.scene)
    days = days_ahead(rest) if mentions("lending.first_due", words) else []
    first_due = {"first_due_said": days[0].isoformat()} if days else {}
    return draft.with_details(words=words, **first_due), rest


def what_differs_is_meant(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """Of "15,000 not 20,000" in any language or order, the right figure is the one that the loan does not have."""
    if draft.loan is None:
        return
    terms = ctx.loan(draft).terms
    if doubt := draft.doubt_about("amount"):
        others = [Decimal(choice) for choice in doubt.choices if Decimal(choice) != terms.principal.major]
        yield from [Filled({"amount": others[0]})] if len(others) == 1 else ()
    now, said = as_details(terms), dict[str, str]()
    for piece in _CONTRAST.split(CorrectionArguments.of(draft).words):
        for name, value in completed(terms_in(piece)[0], {}).items():
            is_as_now = Decimal(value) == terms.annual_rate_percent if name == "rate" else value == now.get(name)
            if name in (*_TERMS, *CHARGE_SETTINGS) and not is_as_now:
                said.setdefault(name, value)
    yield Filled({"details": said | draft.details})


def something_changes(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    if draft.loan is None or draft.doubts:
        return
    loan = ctx.loan(draft)
    unclear = list(terms_are_given(draft.settled(details=_details(draft, ctx)), ctx))
    if unclear or _corrected(draft, ctx) == loan.terms:
        yield Missing("terms", say("servicing.ask_correction"))


def _details(draft: Draft, ctx: TurnContext) -> Details:
    loan = ctx.loan(draft)
    product = {"product": loan.product} if loan.product and loan.product.casefold() in ctx.settings.products else {}
    fixed = {"payout": "cash", "lent_on": loan.terms.disbursed_on.isoformat()}
    return as_details(loan.terms) | product | draft.details | fixed


def _corrected(draft: Draft, ctx: TurnContext) -> Terms:
    if earlier := CorrectionArguments.of(draft).back_to:
        return loans.get(ctx.db, earlier).terms
    old, details = ctx.loan(draft).terms, _details(draft, ctx)
    terms = replace(
        _repriced(draft, ctx),
        annual_rate_percent=Decimal(details["rate"]),
        interest_method=cast(InterestMethod, details["interest"]),
        frequency=cast(Frequency, details["frequency"]),
        instalments=int(details["instalments"]),
    )
    if "first_due_said" not in details and terms.frequency == old.frequency:
        return terms
    first = proposed_terms.first_period_fixed(details, old.disbursed_on)
    return replace(
        terms, first_due_on=date.fromisoformat(first["first_due_on"]), first_period=Decimal(first["first_period"])
    )


def _repriced(draft: Draft, ctx: TurnContext) -> Terms:
    """Charges that are stated, or that came from the product, are worked out again. Others keep their share."""
    old, product = ctx.loan(draft).terms, proposed_terms.product_of(_details(draft, ctx), ctx.settings)
    was_asked = proposed_terms.asked_for(old, product)
    asked = was_asked if draft.amount is None else Money.of(draft.amount, old.principal.currency)
    if any(name in draft.details for name in CHARGE_SETTINGS) or priced(product, was_asked)[1] == old.charges:
        principal, charges = priced(product, asked)
        return replace(old, principal=principal, charges=charges)
    share = Decimal(asked.minor) / was_asked.minor
    principal = Money(rounded(old.principal.minor * share), asked.currency)
    return replace(old, principal=principal, charges=Charges(*(rounded(charge * share) for charge in old.charges)))


def correction_is_possible(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    loan, terms, borrower = ctx.loan(draft), _corrected(draft, ctx), ctx.borrower(draft)
    if top_up_of(ctx.db, loan):
        yield Refused(say("servicing.top_up_is_not_corrected"))
    if (sent := sent_to_the_phone(ctx.db, loan)) and sent != terms.net_disbursed:
        yield Refused(say("servicing.money_has_gone", amount=sent, borrower=borrower))
    for change in loan.adjustments:
        if change.stands and not change.moved_to:
            yield Refused(say("servicing.has_changes", borrower=borrower, change=adjusting.name_of(change, loan)))
    # An imported loan may be older than its product's limits.
    if not any(product_objections(_details(draft, ctx), loan.terms, ctx)):
        yield from product_objections(_details(draft, ctx), terms, ctx)
    yield from schedule_objections(terms, terms.net_disbursed)


class CorrectLoan(CommandAction):
    type = "correct_loan"
    description = "Correct the sum, rate or term of a loan that was entered wrongly and has no repayments"
    arguments = CorrectionArguments
    roles = STAFF
    belongs_to_core = True
    moves_money = True
    checks = (
        checks.borrower_is_theirs,
        the_unpaid_loan_is_meant,
        checks.loan_is_chosen,
        can_be_taken_back,
        what_differs_is_meant,
        checks.amount_is_money,
        checks.needs("borrower"),
        checks.currency_is_the_branchs,
        something_changes,
    )
    rules = (correction_is_possible, always_a_card, a_second_person_agrees)

    def drafts_for(self, request: Request) -> Sequence[Draft]:
        draft, rest = _with_words(Draft(type=self.type, quote=request.text), request.note)
        return [arguments.filled(draft, self.arguments, replace(request, note=rest, found={}))]

    def answer(self, note: Note, drafts: tuple[Draft, ...], question: Question) -> tuple[Draft, ...] | None:
        if question.field != "terms":
            return super().answer(note, drafts, question)
        draft, rest = _with_words(drafts[0].settled(details={}), note)
        if rest.of("borrower") or not (
            rest.sums or terms_in(draft.details["words"])[0] or "first_due_said" in draft.details
        ):
            return None
        return (draft.settled(amount=rest.sums[0]) if rest.sums else draft,)

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        old, terms = ctx.loan(draft).terms, _corrected(draft, ctx)
        key = "servicing.correct_terms_card" if terms.principal == old.principal else "servicing.correct_card"
        heading = say(key, borrower=ctx.borrower(draft), old=old.principal, amount=terms.principal)
        was = [] if as_details(old) == as_details(terms) else [say("servicing.was", terms=next(key_facts.costs(old)))]
        return [heading, *was, *key_facts.in_short(terms)]

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> Draft:
        wrong, borrower, terms = ctx.loan(draft), ctx.borrower(draft), _corrected(draft, ctx)
        (source,) = disbursements.paid_from(uow.conn, wrong.id)
        today = ctx.position(wrong).day
        adjusting.adjust(uow, wrong, Adjustment("cancellation", today), draft.quote, ctx.sender)
        loan_events.give_up_loan_id(uow.conn, wrong)
        right = NewLoan(borrower, terms, wrong.product, source, wrong.loan_id, replaces=wrong.id, posted_on=today)
        loan = origination.disburse(uow, right)
        for holiday in (change for change in wrong.adjustments if change.stands):
            loan = adjusting.adjust(uow, loan, holiday, "carried over", ctx.sender)
        news = say("servicing.corrected", borrower=borrower, amount=terms.principal, day=terms.disbursed_on)
        uow.tell(ctx.sender, news)
        uow.tell(borrower, news, purpose="receipt")
        origination.disclose(uow, borrower, ctx.sender, terms)
        return Draft(type=self.type, borrower=borrower.id, loan=loan.id, details={"back_to": str(wrong.id)})


ACTIONS = (CorrectLoan,)
