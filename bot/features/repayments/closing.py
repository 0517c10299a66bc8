"""Telling a repayment that closes a loan early from a plain advance."""

from collections.abc import Iterator
from dataclasses import replace

from config.commands.words import mentions, words, words_beside
from graphs.context import TurnContext
from graphs.findings import Filled
from ledger.drafts import Draft
from ledger.loan import Loan, Repayment
from ledger.settlement import rebate, to_settle

SETTLE = "settle_loan"


def speaks_of_closing(draft: Draft) -> bool:
    return mentions("terms.closing", draft.quote)


def closing_words_are_understood(draft: Draft, ctx: TurnContext) -> Iterator[Filled]:
    """The grammar does not know "to close", and would have the card say so."""
    known = set(" ".join(words("terms.closing").findall(draft.quote.casefold())).split())
    flags = tuple(
        flag
        for flag in draft.flags
        if flag.kind != "not_understood" or not known.issuperset(words_beside(flag.said.casefold(), ()))
    )
    if speaks_of_closing(draft) and flags != draft.flags:
        yield Filled({"flags": flags})


def is_to_close(draft: Draft, ctx: TurnContext) -> bool:
    """Whether a note or a claim says that its sum closes the loan, and the sum is enough."""
    if not speaks_of_closing(draft):
        return False
    position = ctx.loan(draft).position(draft.date or ctx.today)
    return bool(rebate(position)) and draft.money >= to_settle(position)


def with_its_purpose(repayment: Repayment, loan: Loan) -> Repayment:
    """A payment of exactly the quote, or of the quote rounded up to a whole unit, closes the loan.

    A paybill payment carries no words, and nobody pays that very sum for another reason.
    """
    if repayment.purpose != "instalments" or repayment.advance:
        return repayment
    position = loan.latest(repayment.on)
    quote = to_settle(position).minor
    is_the_quote = quote <= repayment.amount.minor <= quote + -quote % 100
    closes = is_the_quote and position.day == repayment.on and repayment.amount < position.outstanding
    return replace(repayment, purpose="settlement") if closes else repayment
