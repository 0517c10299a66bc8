"""Telling a repayment that closes a loan early from a plain advance."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from config.commands.words import mentions, words, words_beside
from graphs.context import TurnContext
from graphs.findings import Filled
from ledger.drafts import Draft
from ledger.loan import Loan, Repayment
from ledger.money import Money
from ledger.settlement import rebate, to_settle

SETTLE = "settle_loan"


def speaks_of_closing(draft: Draft) -> bool:
    return any(mentions("terms.closing", said) for said in (draft.quote, *(flag.said for flag in draft.flags)))


def closing_words_are_understood(draft: Draft, ctx: TurnContext) -> Iterator[Filled]:
    """The grammar does not know "to close", and would have the card say so."""
    known = set(" ".join(words("terms.closing").findall(draft.quote.casefold())).split())
    flags = tuple(
        flag
        for flag in draft.flags
        if flag.kind != "not_understood" or not known.issuperset(words_beside(flag.said.casefold(), ()))
    )
    if flags != draft.flags:
        yield Filled({"flags": flags})


def is_to_close(draft: Draft, ctx: TurnContext, *, is_alone: bool = False) -> bool:
    """Whether a note or a claim is of the quote, or of more and said to close the loan.

    A draft that `is_alone` in its message has all of that message's words, and not only its own clause.
    """
    loan, day = ctx.loan(draft), draft.date or ctx.today
    if speaks_of_closing(draft) or (is_alone and mentions("terms.closing", ctx.message.text)):
        position = loan.position(day)
        return bool(rebate(position)) and draft.money >= to_settle(position)
    return not draft.advance and _is_the_quote(draft.money, loan, day)


def with_its_purpose(repayment: Repayment, loan: Loan) -> Repayment:
    """A paybill payment carries no words, but nobody pays the very sum of the quote for another reason."""
    is_plain = repayment.purpose == "instalments" and not repayment.advance
    closes = is_plain and _is_the_quote(repayment.amount, loan, repayment.on)
    return replace(repayment, purpose="settlement") if closes else repayment


def _is_the_quote(amount: Money, loan: Loan, day: date) -> bool:
    """Exactly, or rounded up to a whole unit. A day before the loan's last event has no quote."""
    position = loan.latest(day)
    quote = to_settle(position).minor
    return position.day == day and quote <= amount.minor <= quote + -quote % 100 and amount < position.outstanding
