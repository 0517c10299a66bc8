"""A top-up is a new loan that settles the old one. Only the difference is paid out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import regex

from bot.features.loans import proposed_terms
from bot.features.loans.loan_checks import RUNNING_LOAN, borrower_is_alive
from bot.features.loans.new_loans import LoanArguments, ProposeLoan, terms_of
from bot.features.loans.product_checks import as_details, completed, product_gives_the_rest, terms_are_given
from bot.features.loans.proposal_parser import with_terms
from bot.features.loans.terms_parser import any_of
from config.replies import Phrase, say
from graphs import checks
from graphs.catalogue import arguments
from graphs.catalogue.arguments import Borrower
from graphs.catalogue.request import Request
from graphs.context import TurnContext
from graphs.findings import Check, Filled, Finding, Refused
from ledger.drafts import Draft
from ledger.settlement import to_settle

_UP_TO = regex.compile(rf"{any_of('terms.up_to')}\s*$", regex.I)


class TopUpArguments(LoanArguments):
    borrower: Borrower
    is_the_whole_loan: bool = False  # "top up to 80,000", as against "by 50,000"


def _once_the_loan_is_known(check: Check) -> Check:
    return lambda draft, ctx: () if draft.loan is None else check(draft, ctx)


def old_product_stays(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    product = ctx.loan(draft).product
    if product and product.casefold() in ctx.settings.products:
        yield Filled({"details": {"product": product, **draft.details}})


def old_terms_stay(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """Those that neither the message nor the product gives."""
    yield Filled({"details": completed(draft.details, as_details(ctx.loan(draft).terms))})


def quote_still_holds(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    shown = proposed_terms.settled_by(draft.details, draft.money.currency)
    quoted_on = TopUpArguments.of(draft).quoted_on
    assert quoted_on is not None
    if to_settle(ctx.loan(draft).latest(quoted_on)) != shown:
        yield Refused(say("lending.quote_changed", borrower=ctx.borrower(draft), amount=shown))
    elif not shown:
        yield Refused(say("status.covered"))


class TopUpLoan(ProposeLoan):
    type = "top_up_loan"
    description = "Top up or refinance a running loan: a new loan settles it, and the rest is paid out"
    arguments = TopUpArguments
    checks = (
        *RUNNING_LOAN,
        borrower_is_alive,
        checks.amount_is_money,
        checks.needs("borrower", "amount"),
        checks.currency_is_the_branchs,
        *map(_once_the_loan_is_known, (old_product_stays, product_gives_the_rest, old_terms_stay, terms_are_given)),
    )
    rules = (quote_still_holds, *ProposeLoan.rules)

    def drafts_for(self, request: Request) -> Sequence[Draft]:
        if request.of("phone") and not request.of("borrower"):
            return []  # airtime
        draft, note = with_terms(Draft(type=self.type, quote=request.text), request.note)
        rest = replace(request, note=note, found={})
        draft = arguments.filled(draft, self.arguments, rest)
        is_the_whole_loan = any(_UP_TO.search(rest.text[: one.start]) for one in rest.of("figure"))
        return [draft.with_details(is_the_whole_loan="yes") if is_the_whole_loan else draft]

    def sums(self, draft: Draft, ctx: TurnContext) -> dict[str, str]:
        position = ctx.position(ctx.loan(draft))
        quote = to_settle(position)
        asked = draft.money if TopUpArguments.of(draft).is_the_whole_loan else draft.money + quote
        old = {"tops_up": str(draft.loan), "settles": str(quote.major), "quoted_on": position.day.isoformat()}
        return proposed_terms.sums_fixed(draft.details, asked, ctx.settings) | old

    def heading(self, draft: Draft, ctx: TurnContext) -> Phrase:
        sums = {"amount": terms_of(draft, ctx).principal, "old": ctx.loan(draft).terms.principal}
        return say("lending.top_up_card", borrower=ctx.borrower(draft), **sums)


ACTIONS = (TopUpLoan,)
